/* The web page's style sheet, and the class that gives each meaning its look. */
#pragma once

#include "view/meaning.h"

extern const char html_style[];

const char *html_class(Meaning meaning);
