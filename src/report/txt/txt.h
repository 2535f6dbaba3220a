/* A document as text, for a terminal or a log. */
#pragma once

#include "report/document.h"
#include "report/txt/plain.h"

void write_txt(Plain plain, Document *document);
