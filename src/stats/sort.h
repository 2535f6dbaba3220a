#pragma once

#include <stddef.h>

/* Copies finite values into `sorted`, ascending. `spare` has room for as many, and is overwritten.
 */
void sort_doubles(double *sorted, double *spare, const double *values, size_t count);
