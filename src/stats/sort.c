/* A merge sort whose comparisons never branch: qsort and gsl_sort take longer than the tests do. */
#include "stats/sort.h"

#define SHORT_RUN 8

static void sort_short(double *sorted, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double carried = values[i];
        for (size_t j = 0; j < i; j++) {
            double held = sorted[j];
            sorted[j] = held < carried ? held : carried;
            carried = held > carried ? held : carried;
        }
        sorted[i] = carried;
    }
}

/* Works from both ends at once. The halves differ by one at most, so neither end runs out. */
static void merge_halves(double *out, const double *halves, size_t count)
{
    size_t half = count / 2;
    size_t left = 0;
    size_t right = half;
    size_t left_end = half;
    size_t right_end = count;
    for (size_t i = 0; i < half; i++) {
        size_t right_is_lower = halves[right] < halves[left];
        out[i] = halves[right_is_lower ? right : left];
        right += right_is_lower;
        left += 1 - right_is_lower;

        size_t left_is_higher = halves[right_end - 1] < halves[left_end - 1];
        out[count - 1 - i] = halves[(left_is_higher ? left_end : right_end) - 1];
        left_end -= left_is_higher;
        right_end -= 1 - left_is_higher;
    }
    if (count % 2)
        out[half] = halves[left < left_end ? left : right];
}

void sort_doubles(double *sorted, double *spare, const double *values, size_t count)
{
    if (count <= SHORT_RUN) {
        sort_short(sorted, values, count);
        return;
    }
    size_t half = count / 2;
    double *halves = spare;
    double *unused = sorted;
    sort_doubles(halves, unused, values, half);
    sort_doubles(halves + half, unused + half, values + half, count - half);
    merge_halves(sorted, halves, count);
}
