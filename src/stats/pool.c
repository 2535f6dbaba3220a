#include "stats/pool.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#define SUM_BITS 60
#define LARGEST_WHOLE 0x1p53
/* A value's relative error after it was parsed and its unit converted. */
#define VALUE_ROUNDING (2 * DBL_EPSILON)
/* A difference carries the rounding of the larger numbers that it came from. */
#define DIFFERENCE_ROUNDING 1e-12

typedef struct Sample {
    const double *values;
    size_t count;
} Sample;

typedef struct Scale {
    double centre;
    double rounding;
    double factors[2]; /* powers of two, whose product may be too large for a double */
} Scale;

/* Halves keep the difference of any two doubles finite. */
static double half_offset(double value, double centre)
{
    return value / 2 - centre / 2;
}

static double widest_half_offset(Sample sample, double centre)
{
    double widest = 0;
    for (size_t i = 0; i < sample.count; i++) {
        double offset = fabs(half_offset(sample.values[i], centre));
        widest = offset > widest ? offset : widest;
    }
    return widest;
}

static Scale scale_for(Sample first, Sample second, double centre, double rounding)
{
    int value_bits;
    int count_bits;
    frexp(fmax(widest_half_offset(first, centre), widest_half_offset(second, centre)), &value_bits);
    frexp((double)(first.count + second.count), &count_bits);
    int shift = SUM_BITS - value_bits - count_bits;
    return (Scale){centre, rounding, {ldexp(1, shift / 2), ldexp(1, shift - shift / 2)}};
}

/* Whole numbers are taken as exact. */
static double rounding_of(double value, double share)
{
    bool is_whole = fabs(value) < LARGEST_WHOLE && (double)(int64_t)value == value;
    return is_whole ? 0 : fabs(value) * share;
}

/* Returns how far rounding may have moved the sum of these values. */
static double convert(int64_t *out, Sample sample, const Scale *scale)
{
    double slack = 0;
    for (size_t i = 0; i < sample.count; i++) {
        double value = sample.values[i];
        double offset = half_offset(value, scale->centre);
        out[i] = (int64_t)(offset * scale->factors[0] * scale->factors[1]);
        slack += fabs(offset) * DBL_EPSILON + rounding_of(value, scale->rounding) / 2;
    }
    return slack * scale->factors[0] * scale->factors[1] + (double)sample.count;
}

static Pool pool_of(int64_t *storage, Sample observed, Sample rest, double centre, double rounding)
{
    Scale scale = scale_for(observed, rest, centre, rounding);
    double slack = convert(storage, observed, &scale);
    slack += convert(storage + observed.count, rest, &scale);
    int64_t tolerance = (int64_t)fmin(slack, ldexp(2, SUM_BITS));

    int64_t sum = 0;
    for (size_t i = 0; i < observed.count; i++)
        sum += storage[i];
    return (Pool){.values = storage,
                  .count = observed.count + rest.count,
                  .chosen = observed.count,
                  .step = 2 / scale.factors[0] / scale.factors[1],
                  .tie_low = sum - tolerance,
                  .tie_high = sum + tolerance};
}

/* An order that ignores which side is the baseline, so that swapping them keeps the p-value. */
static bool comes_before(Sample x, Sample y)
{
    if (x.count != y.count)
        return x.count < y.count;
    for (size_t i = 0; i < x.count; i++) {
        double slack =
            rounding_of(x.values[i], VALUE_ROUNDING) + rounding_of(y.values[i], VALUE_ROUNDING);
        if (fabs(x.values[i] - y.values[i]) > slack)
            return x.values[i] < y.values[i];
    }
    return false;
}

Pool pool_of_sides(int64_t *storage, const PermutationTest *test)
{
    assert(test->a_count > 0 && test->b_count > 0);
    Sample a = {test->a, test->a_count};
    Sample b = {test->b, test->b_count};
    bool chooses_b = comes_before(b, a);
    Sample observed = chooses_b ? b : a;
    Sample rest = chooses_b ? a : b;
    Pool pool = pool_of(storage, observed, rest, rest.values[rest.count / 2], VALUE_ROUNDING);
    pool.chooses_b = chooses_b;
    return pool;
}

Pool pool_of_differences(int64_t *storage, const double *differences, size_t count)
{
    Pool pool = pool_of(storage, (Sample){differences, count}, (Sample){0}, 0, DIFFERENCE_ROUNDING);
    pool.chosen = ANY_SIZE;
    return pool;
}

/* Counts each way to add `missing` more values, from `start` on, to `sum`. */
static void count_subsets(Pool *pool, size_t start, size_t missing, int64_t sum)
{
    if (missing == 0) {
        pool->tails.lower += sum <= pool->tie_high;
        pool->tails.upper += sum >= pool->tie_low;
        return;
    }
    for (size_t i = start; i + missing <= pool->count; i++)
        count_subsets(pool, i + 1, missing - 1, sum + pool->values[i]);
}

void pool_count_all(Pool *pool)
{
    if (pool->chosen != ANY_SIZE) {
        count_subsets(pool, 0, pool->chosen, 0);
        return;
    }
    for (size_t size = 0; size <= pool->count; size++)
        count_subsets(pool, 0, size, 0);
}
