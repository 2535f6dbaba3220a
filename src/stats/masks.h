/* Random subsets as bit masks. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

/* A generator of its own for each `label`. */
Random random_branch(Random parent, uint64_t label);

static inline size_t mask_words(size_t bits)
{
    return (bits + 63) / 64;
}

/* Each bit is set with even odds. */
void mask_draw_any(uint64_t *mask, size_t bits, Random *random);
/* Exactly `ones` bits are set, and each such mask is as likely as any other. */
void mask_draw(uint64_t *mask, size_t bits, size_t ones, Random *random);
size_t mask_count(const uint64_t *mask, size_t bits);
