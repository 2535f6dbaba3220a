#include "model/series_copies.h"

#include <math.h>
#include <string.h>

/* With this many noisy values that differ, two runs do not agree by chance. */
enum { TELLING_VALUES = 3 };

/* Any time or rate of four digits is noisy, and so is a fraction among several samples. */
static size_t count_noisy_values(const Series *series)
{
    bool is_timed = !isnan(unit_factor(series->unit, "s")) ||
                    !isnan(unit_factor(series->unit, "s/op")) ||
                    !isnan(unit_factor(series->unit, "s/iter")) ||
                    unit_direction(series->unit) == BETTER_HIGHER;
    size_t count = is_timed && series->moments.count > 0;
    const double *values = series->values.items;
    for (size_t i = 0; i < series->values.count; i++) {
        bool is_whole = values[i] == floor(values[i]);
        bool is_fine = is_timed ? !is_whole || (values[i] > 1000 && fmod(values[i], 10) != 0)
                                : !is_whole && series->values.count >= TELLING_VALUES;
        count += is_fine && (i == 0 || values[i] != values[i - 1]);
    }
    return series->is_exact ? 0 : count;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

uint64_t series_fingerprint(const Series *series, size_t count)
{
    uint64_t hash = HASH_START;
    size_t noisy = 0;
    for (size_t i = 0; i < count; i++) {
        hash = hash_text(hash, series[i].metric);
        LIST_EACH (dimension, &series[i].dimensions)
            hash = hash_text(hash, dimension->value);
        hash = hash_bytes(hash, series[i].values.items, series[i].values.count * sizeof(double));
        hash = hash_bytes(hash, &series[i].moments.mean, sizeof(double));
        hash = hash_text(hash, series[i].failure ? series[i].failure : "");
        if (noisy < TELLING_VALUES)
            noisy += count_noisy_values(&series[i]);
    }
    return noisy < TELLING_VALUES ? 0 : hash;
}

const char *series_mismatch(const Series *baseline, const Series *treatment, bool is_one_run)
{
    if (baseline->version && treatment->version &&
        strcmp(baseline->version, treatment->version) != 0)
        return "the benchmark's own code differs between the arms, by its harness's version of it";
    uint64_t fingerprint = treatment->may_be_stale ? series_fingerprint(treatment, 1) : 0;
    if (fingerprint && !is_one_run && fingerprint == series_fingerprint(baseline, 1))
        return "its samples are the baseline's own, which criterion leaves in place when a "
               "benchmark panics or is not run";
    return NULL;
}
