/* The inner loops of resampling, for several pools at once: one in each lane of a vector. */
#pragma once

#include "stats/pool.h"

#define LANE_COUNT 4
#define SLICE_BYTES 4
#define SLICE_BITS (8 * SLICE_BYTES)

/* The alignment is stated, since the default differs with the instruction set. */
typedef int64_t Lanes __attribute__((vector_size(LANE_COUNT * sizeof(int64_t)), aligned(32)));

typedef struct SliceMask {
    uint8_t bytes[SLICE_BYTES];
} SliceMask;

/* SLICE_BITS values of each pool, and which of them each resample chooses. */
typedef struct Slice {
    Lanes values[SLICE_BITS];
    const SliceMask *masks;
    size_t resamples;
    bool is_first; /* the sums start here, whatever they held */
} Slice;

typedef struct LaneTails {
    Lanes tie_low;
    Lanes tie_high;
    Lanes below; /* the result: how many sums are under tie_low */
    Lanes above; /* the result: how many are over tie_high */
} LaneTails;

typedef struct LaneKernel {
    void (*add_slice)(Lanes *sums, const Slice *slice);
    void (*count_tails)(LaneTails *tails, const Lanes *sums, size_t resamples);
} LaneKernel;

/* The fastest that this processor runs, unless `portable` is asked for. */
LaneKernel lanes_kernel(bool portable);
