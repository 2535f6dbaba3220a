/* Allows for the number of tests: among many p-values, some are small by chance. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Replaces each p-value by its Benjamini-Hochberg q-value. A NAN stays, and is not counted. */
int false_discovery_adjust(double *p_values, size_t count, Error *error);
