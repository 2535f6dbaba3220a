#include "stats/false_discovery.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

int false_discovery_adjust(double *p_values, size_t count, Error *error)
{
    size_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return error_no_memory(error);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(p_values[i]))
            p_values[i] = INFINITY;
        else
            known++;
    }
    gsl_sort_index(order, p_values, 1, count);

    double lowest = 1;
    for (size_t rank = count; rank > 0; rank--) {
        double *value = &p_values[order[rank - 1]];
        lowest = fmin(lowest, *value * (double)known / (double)rank);
        *value = rank <= known ? lowest : NAN;
    }
    free(order);
    return 0;
}
