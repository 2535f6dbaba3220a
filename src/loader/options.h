/* What a user's options ask of the loader. */
#pragma once

#include "loader/loader.h"
#include "options/options.h"

/* The result points into `options`. */
LoaderOptions loader_options_from(const Options *options);
