#include "analysis/series/suite.h"

#include "analysis/series/earlier.h"

#include <math.h>

/* The weight of the suite's usual variance in each row's. */
#define BORROWED_DEGREES 2
/* The share of its rows' degrees of freedom that a robust spread is worth. */
#define SPREAD_EFFICIENCY 0.6
/* Rows that differ by more than this deviation really changed. */
#define WIDEST_SPREAD 0.15
/* However noisy the usual row is, this share of the spread's variance may be the machine's. */
#define LEAST_SHARED 0.25
/* Another machine moves rows unevenly, and their level by about this many times as much. */
#define LEVEL_PER_UNEVENNESS 2
/* Fewer runs than this may not have met every kind of machine in a pool. */
#define POOL_DEGREES 10

/* Finds the suite's level in each run of a group, from the baseline's, and subtracts it. */
static void take_out_group(MetricFit *metric, Arena *arena, RunGroup group)
{
    size_t run_count = fits_count_runs(&metric->members, group);
    /* By run, how far each member lies from its other runs in the group. */
    Doubles *residuals = ARENA_NEW(arena, Doubles, run_count + 1);
    double *levels = ARENA_NEW(arena, double, run_count + 1);
    Doubles shifts = {0};
    LIST_EACH (fit, &metric->members) {
        if (fit->runs[group].count == 0 || arena->failed)
            continue;
        double level = fit_level(fit, group);
        LIST_PUSH(arena, &shifts, level - fit_level(fit, RUNS_BASELINE));
        LIST_EACH (run, &fit->runs[group])
            LIST_PUSH(arena, &residuals[run->run], run->level - level);
    }
    if (shifts.count < FEWEST_SUITE_ROWS)
        return;
    double group_level = doubles_median(&shifts);
    if (group == RUNS_TREATMENT)
        metric->suite.shift = metric->suite.own_shift = group_level;

    for (size_t run = 0; run < run_count; run++) {
        levels[run] = group_level;
        /* The few rows of a partial run would take their own noise for its level. */
        if (residuals[run].count < FEWEST_SUITE_ROWS / 2)
            continue;
        levels[run] += doubles_median(&residuals[run]);
        LIST_PUSH(arena, &metric->suite.runs[group], (RunLevel){.run = run, .level = levels[run]});
    }
    LIST_EACH (fit, &metric->members)
        LIST_EACH (run, &fit->runs[group])
            run->level -= levels[run->run];
}

static void take_out_levels(MetricFit *metric, Arena *arena)
{
    metric->suite.scale = (LevelScale){.is_log = true, .unit = 1};
    /* The baseline is the others' reference, so it is moved last. */
    take_out_group(metric, arena, RUNS_HISTORY);
    take_out_group(metric, arena, RUNS_TREATMENT);
    take_out_group(metric, arena, RUNS_BASELINE);
    LIST_EACH (fit, &metric->members)
        fit->own_shift = fit->shift - metric->suite.shift;
}

/* The robust deviation of the members' shifts, each without its baseline's luck. */
static double spread_of_shifts(const MetricFit *metric, Arena *arena)
{
    Doubles shifts = {0};
    LIST_EACH (fit, &metric->members)
        LIST_PUSH(arena, &shifts, fit->own_shift + fit->luck);
    return arena->failed ? 0 : fmin(doubles_spread(&shifts, arena), WIDEST_SPREAD);
}

static double spread_degrees(const MetricFit *metric)
{
    return SPREAD_EFFICIENCY * (double)(metric->members.count - 1);
}

/* A spread also holds the usual row's own variance, which must not count twice. */
static double shared_variance(double spread, double usual)
{
    return fmax(spread * spread - usual, LEAST_SHARED * spread * spread);
}

static double unevenness_of(const MetricFit *metric, Arena *arena)
{
    Doubles variances = {0};
    LIST_EACH (fit, &metric->members)
        LIST_PUSH(arena, &variances, fit_inside(fit).variance);
    return arena->failed ? 0 : sqrt(shared_variance(metric->spread, doubles_median(&variances)));
}

static double usual_variance(const MetricFit *metric, Arena *arena)
{
    Doubles variances = {0};
    LIST_EACH (fit, &metric->members)
        LIST_PUSH(arena, &variances, fit->variance);
    return arena->failed ? 0 : doubles_median(&variances);
}

/* Without repeats, or beyond them, a level is held against what machines of a kind differ by. */
static void fit_suite_noise(MetricFit *metric, Arena *arena)
{
    /* Only what exceeds the rows' usual variance by more than the spread's own error is news. */
    double degrees = spread_degrees(metric);
    double surely = metric->spread / (1 + sqrt(2 / degrees));
    double excess = fmax(0, surely * surely - usual_variance(metric, arena));

    Fit *suite = &metric->suite;
    Fit machines = *suite;
    machines.variance = MACHINE_DEVIATION * MACHINE_DEVIATION;
    machines.degrees = MACHINE_DEGREES;
    machines.sources = FROM_SUITE;
    if (suite->runs[RUNS_BASELINE].count > 0 && suite->runs[RUNS_TREATMENT].count > 0)
        fit_between_runs(suite, arena);
    if (earlier_stands_alone(suite))
        earlier_hear_baseline(suite);
    bool is_calm = suite->variance <= machines.variance;
    bool may_meet_stranger = fit_has_lone_run(suite) && suite->degrees < POOL_DEGREES;
    double of_median = M_PI_2 * metric->spread * metric->spread / (double)metric->members.count;
    fit_add_variance(suite, of_median + LEVEL_PER_UNEVENNESS * LEVEL_PER_UNEVENNESS * excess,
                     degrees);
    bool is_steady = suite->variance < STEADY_ERROR * STEADY_ERROR;
    if (!suite->sources || (may_meet_stranger && is_calm && !is_steady) ||
        (is_calm && fit_p_value(&machines, suite->shift) < fit_p_value(suite, suite->shift)))
        *suite = machines;
}

/* Pulls each member's variance toward the median of those that were learned alike. */
static void borrow_variance(MetricFit *metric, Arena *arena, bool between_runs)
{
    Doubles variances = {0};
    LIST_EACH (fit, &metric->members)
        if (fit->sources && fit_is_between_runs(fit) == between_runs)
            LIST_PUSH(arena, &variances, fit->variance);
    if (variances.count < FEWEST_SUITE_ROWS)
        return;
    double usual = doubles_median(&variances);
    LIST_EACH (fit, &metric->members)
        if (fit_is_between_runs(fit) == between_runs)
            fit_pool_variance(fit, usual, BORROWED_DEGREES);
}

/* A lone run may have had luck that no other run shows, but the rest of its rows do. */
static void add_spread(MetricFit *metric, Arena *arena)
{
    double spread = spread_of_shifts(metric, arena);
    double usual = usual_variance(metric, arena);
    LIST_EACH (fit, &metric->members) {
        if (fit_has_lone_run(fit))
            fit_add_variance(fit, shared_variance(spread, fit->degrees > 0 ? usual : 0),
                             spread_degrees(metric));
        fit->sources |= FROM_SUITE;
    }
}

static void learn_from_suite(MetricFit *metric, Arena *arena)
{
    metric->unevenness = unevenness_of(metric, arena);
    fit_suite_noise(metric, arena);
    LIST_EACH (fit, &metric->members)
        if (earlier_stands_alone(fit))
            earlier_hear_today(fit);
    borrow_variance(metric, arena, true);
    borrow_variance(metric, arena, false);
    LIST_EACH (fit, &metric->members)
        if (fit->is_baseline_unlike || earlier_stands_alone(fit))
            earlier_steady_baseline(fit);
    add_spread(metric, arena);
}

/* A slower machine moves times and rates opposite ways, so only the commoner kind makes a suite. */
static void choose_members(MetricFit *metric)
{
    size_t counts[BETTER_HIGHER + 1] = {0};
    LIST_EACH (fit, &metric->rows) {
        counts[fit->row->better] += fit->is_in_suite;
        if (counts[fit->row->better] > counts[metric->better])
            metric->better = fit->row->better;
    }
    metric->members.items = metric->rows.items;
    LIST_EACH (fit, &metric->rows) {
        fit->is_in_suite &=
            fit->row->better == metric->better && counts[metric->better] >= FEWEST_SUITE_ROWS;
        if (!fit->is_in_suite)
            continue;
        Fit member = *fit;
        *fit = metric->members.items[metric->members.count];
        metric->members.items[metric->members.count++] = member;
    }
}

MetricFit suite_fit(Arena *arena, SeriesResult *rows, size_t count, FitRules rules)
{
    MetricFit metric = {0};
    for (size_t i = 0; i < count; i++) {
        Fit fit;
        if (fit_open(&fit, arena, &rows[i], rules))
            LIST_PUSH(arena, &metric.rows, fit);
    }
    choose_members(&metric);
    if (metric.members.count > 0) {
        take_out_levels(&metric, arena);
        metric.spread = spread_of_shifts(&metric, arena);
        earlier_keep_alike(&metric.members, arena, metric.spread, spread_degrees(&metric));
    }
    LIST_EACH (fit, &metric.rows) {
        fit_between_runs(fit, arena);
        if (!fit->sources && rules.looks_inside_runs)
            fit_inside_runs(fit);
    }
    if (metric.members.count > 0)
        learn_from_suite(&metric, arena);
    LIST_EACH (fit, &metric.rows) {
        fit_keep_above_samples(fit);
        fit_lean_on_usual(fit);
    }
    return metric;
}
