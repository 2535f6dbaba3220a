#include "stats/masks.h"

#include <stdbool.h>

/* SplitMix64. GSL's generators give 32 bits for an indirect call, several times slower. */
static uint64_t random_word(Random *random)
{
    uint64_t word = random->state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

Random random_branch(Random parent, uint64_t label)
{
    Random mixer = {random_word(&parent) ^ label};
    return (Random){random_word(&mixer)};
}

/* Lemire's method, which has no bias. */
static uint32_t random_below(Random *random, uint32_t limit)
{
    for (;;) {
        uint64_t product = (random_word(random) >> 32) * limit;
        if ((uint32_t)product >= limit || (uint32_t)product >= -limit % limit)
            return (uint32_t)(product >> 32);
    }
}

/* Sets each bit independently, with a chance of `numerator` in 2 to the `precision`. */
static void fill(uint64_t *mask, size_t bits, uint64_t numerator, int precision, Random *random)
{
    int first_digit = numerator ? __builtin_ctzll(numerator) : precision;
    for (size_t i = 0; i < mask_words(bits); i++) {
        uint64_t word = 0;
        for (int digit = first_digit; digit < precision; digit++) {
            uint64_t coins = random_word(random);
            word = numerator >> digit & 1 ? word | coins : word & coins;
        }
        mask[i] = word;
    }
    if (bits % 64)
        mask[bits / 64] &= (UINT64_C(1) << bits % 64) - 1;
}

void mask_draw_any(uint64_t *mask, size_t bits, Random *random)
{
    fill(mask, bits, 1, 1, random);
}

size_t mask_count(const uint64_t *mask, size_t bits)
{
    size_t ones = 0;
    for (size_t i = 0; i < mask_words(bits); i++)
        ones += (size_t)__builtin_popcountll(mask[i]);
    return ones;
}

/*
 * Sets about the right share of bits, then flips random ones until the count is right. Neither
 * step favours any position, so all masks of that count are equally likely.
 */
void mask_draw(uint64_t *mask, size_t bits, size_t ones, Random *random)
{
    Random local = *random;
    /* A finer share than this would be lost in the count's own spread. */
    int precision = (64 - __builtin_clzll(bits)) / 2;
    uint64_t numerator = (((uint64_t)ones << precision) + bits / 2) / bits;
    fill(mask, bits, numerator - (numerator >> precision), precision, &local);

    size_t drawn = mask_count(mask, bits);
    bool too_few = drawn < ones;
    for (size_t flips = too_few ? ones - drawn : drawn - ones; flips > 0;) {
        uint32_t bit = random_below(&local, (uint32_t)bits);
        uint64_t helps = (mask[bit / 64] >> bit % 64 & 1) ^ too_few;
        mask[bit / 64] ^= helps << bit % 64;
        flips -= helps;
    }
    *random = local;
}
