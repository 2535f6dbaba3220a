#include "stats/lanes.h"

/* Compiled once into each caller, with that caller's instruction set. */
#define KERNEL inline __attribute__((always_inline))

/* The sum of every subset of 8 values, indexed by its mask. */
static KERNEL void build_table(Lanes *table, const Lanes *values)
{
    table[0] = (Lanes){0};
#pragma GCC unroll 8
    for (size_t bit = 0; bit < 8; bit++) {
        size_t known = (size_t)1 << bit;
        Lanes value = values[bit];
#pragma GCC unroll 4
        for (size_t i = 0; i < known; i++)
            table[known + i] = table[i] + value;
    }
}

static KERNEL void add_rows(Lanes *sums, const Slice *slice, Lanes (*tables)[256], bool is_first)
{
    const SliceMask *masks = slice->masks;
    size_t resamples = slice->resamples;
#pragma GCC unroll 4
    for (size_t i = 0; i < resamples; i++) {
        const uint8_t *rows = masks[i].bytes;
        Lanes sum =
            tables[0][rows[0]] + tables[1][rows[1]] + tables[2][rows[2]] + tables[3][rows[3]];
        sums[i] = is_first ? sum : sums[i] + sum;
    }
}

static KERNEL void add_slice(Lanes *sums, const Slice *slice)
{
    Lanes tables[SLICE_BYTES][256];
    for (size_t i = 0; i < SLICE_BYTES; i++)
        build_table(tables[i], slice->values + 8 * i);
    if (slice->is_first)
        add_rows(sums, slice, tables, true);
    else
        add_rows(sums, slice, tables, false);
}

static KERNEL void count_tails(LaneTails *tails, const Lanes *sums, size_t resamples)
{
    typedef uint64_t Bits __attribute__((vector_size(sizeof(Lanes))));
    Lanes tie_low = tails->tie_low;
    Lanes tie_high = tails->tie_high;
    Bits below = {0};
    Bits above = {0};
    /* By the sign of a difference, since SSE2 cannot compare 64-bit lanes. */
#pragma GCC unroll 2
    for (size_t i = 0; i < resamples; i++) {
        below += (Bits)(sums[i] - tie_low) >> 63;
        above += (Bits)(tie_high - sums[i]) >> 63;
    }
    tails->below = (Lanes)below;
    tails->above = (Lanes)above;
}

static void add_slice_portable(Lanes *sums, const Slice *slice)
{
    add_slice(sums, slice);
}

static void count_tails_portable(LaneTails *tails, const Lanes *sums, size_t resamples)
{
    count_tails(tails, sums, resamples);
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

static WITH_AVX2 void add_slice_avx2(Lanes *sums, const Slice *slice)
{
    add_slice(sums, slice);
}

static WITH_AVX2 void count_tails_avx2(LaneTails *tails, const Lanes *sums, size_t resamples)
{
    count_tails(tails, sums, resamples);
}
#endif

LaneKernel lanes_kernel(bool portable)
{
#ifdef __x86_64__
    if (!portable && __builtin_cpu_supports("avx2"))
        return (LaneKernel){add_slice_avx2, count_tails_avx2};
#else
    (void)portable;
#endif
    return (LaneKernel){add_slice_portable, count_tails_portable};
}
