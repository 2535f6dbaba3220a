#include "stats/masks.h"

#include <assert.h>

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

/* Sets each bit independently, with a chance of `numerator` in 2 to the `precision`. */
static void fill(uint64_t *mask, size_t bits, uint64_t numerator, int precision, Random *random)
{
    Random local = *random;
    size_t words = mask_words(bits);
    int digit = numerator ? __builtin_ctzll(numerator) : precision;
    for (size_t i = 0; i < words; i++)
        mask[i] = numerator ? random_word(&local) : 0;
    while (++digit < precision) {
        for (size_t i = 0; i < words; i++) {
            uint64_t coins = random_word(&local);
            mask[i] = numerator >> digit & 1 ? mask[i] | coins : mask[i] & coins;
        }
    }
    if (bits % 64)
        mask[bits / 64] &= (UINT64_C(1) << bits % 64) - 1;
    *random = local;
}

void mask_draw_any(uint64_t *mask, size_t bits, Random *random)
{
    fill(mask, bits, 1, 1, random);
}

/*
 * By hand, since __builtin_popcountll is a call for each word on baseline x86-64. This saves a
 * fifth of the whole time in the benchmark of a million samples.
 */
size_t mask_count(const uint64_t *mask, size_t bits)
{
    size_t ones = 0;
    for (size_t i = 0; i < mask_words(bits); i++) {
        uint64_t sums = mask[i] - (mask[i] >> 1 & UINT64_MAX / 3);
        sums = (sums & UINT64_MAX / 5) + (sums >> 2 & UINT64_MAX / 5);
        sums = (sums + (sums >> 4)) & UINT64_MAX / 17;
        ones += (sums * (UINT64_MAX / 255)) >> 56;
    }
    return ones;
}

/* Flips bits that are `from`, chosen at random. */
static void flip(uint64_t *mask, size_t bits, uint64_t from, size_t flips, Random *random)
{
    Random local = *random;
    /* Lemire's method: without these few products, every position is equally likely. */
    uint32_t biased = -(uint32_t)bits % (uint32_t)bits;
    while (flips > 0) {
        uint64_t coins = random_word(&local);
        for (int half = 0; half < 2; half++, coins >>= 32) {
            uint64_t product = (coins & UINT32_MAX) * bits;
            uint64_t bit = product >> 32;
            uint64_t helps = ((mask[bit / 64] >> bit % 64 & 1) == from) &
                             ((uint32_t)product >= biased) & (flips > 0);
            mask[bit / 64] ^= helps << bit % 64;
            flips -= helps;
        }
    }
    *random = local;
}

/*
 * Sets about the right share of bits, then flips random ones until the count is right. Neither
 * step favours any position, so all masks of that count are equally likely.
 */
void mask_draw(uint64_t *mask, size_t bits, size_t ones, Random *random)
{
    assert(bits > 0 && ones <= bits);
    /* A finer share than this would be lost in the count's own spread. */
    int precision = (64 - __builtin_clzll(bits)) / 2;
    uint64_t numerator = (((uint64_t)ones << precision) + bits / 2) / bits;
    fill(mask, bits, numerator - (numerator >> precision), precision, random);

    size_t drawn = mask_count(mask, bits);
    flip(mask, bits, drawn > ones, drawn > ones ? drawn - ones : ones - drawn, random);
}
