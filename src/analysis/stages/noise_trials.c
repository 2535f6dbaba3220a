#include "analysis/stages/noise_trials.h"

#define INTERVAL_LEVEL 0.05

static bool fit_trials(TrialTest *test, const OpenRow *row, const StageContext *context)
{
    TrialCost *costs[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    EACH_SIDE (side) {
        counts[side] = trial_count(context, side);
        costs[side] = ARENA_NEW(context->scratch, TrialCost, counts[side]);
        if (!costs[side])
            return false;
        for (size_t trial = 0; trial < counts[side]; trial++) {
            costs[side][trial] = row->trials[side][trial].cpu;
            if (row->has_unequal_shards)
                costs[side][trial].blocks[0] = NAN;
        }
    }
    return trial_test_fit(test, costs[SIDE_BASELINE], counts[SIDE_BASELINE], costs[SIDE_TREATMENT],
                          counts[SIDE_TREATMENT]);
}

bool noise_from_trials(OpenRow *row, const StageContext *context)
{
    TrialTest test;
    if (!fit_trials(&test, row, context))
        return false;
    Estimate *estimate = &row->result.estimate;
    double level = context->settings->significance.value;
    double threshold = context->settings->noise.value;
    double expected = log(row->work_scale);
    double margin = trial_test_margin(&test, INTERVAL_LEVEL);
    estimate->p_value = trial_test_p_value(&test, expected);
    estimate->low = expm1(test.difference - expected - margin);
    estimate->high = expm1(test.difference - expected + margin);
    estimate->detectable = fmax(expm1(trial_test_margin(&test, level)), threshold);
    estimate->basis = "blocks";
    if (test.used_trials)
        estimate->basis = test.used_blocks ? "trials+blocks" : "trials";
    if (!row->obstacle && change_exceeds(estimate->change, threshold) &&
        !(estimate->p_value < level))
        row->result.repeats_needed = trial_test_trials_needed(&test, expected, level);
    return true;
}
