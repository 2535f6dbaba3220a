#include "analysis/series/suite.h"

#include "analysis/series/earlier.h"

#include <math.h>

#define FEWEST_SUITE_ROWS 8
/* The weight of the suite's usual variance in each row's. */
#define BORROWED_DEGREES 2
/* The share of its rows' degrees of freedom that a robust spread is worth. */
#define SPREAD_EFFICIENCY 0.6
/* Rows that differ by more than this deviation really changed. */
#define WIDEST_SPREAD 0.15
/* Another machine moves rows unevenly, and their level by about this many times as much. */
#define LEVEL_PER_UNEVENNESS 2
/* Fewer runs than this may not have met every kind of machine in a pool. */
#define POOL_DEGREES 10

/* How far one run of one row lies from the row's other runs in its group. */
typedef struct Residual {
    RunLevel *run;
    double value;
} Residual;

static int compare_residuals(const void *left, const void *right)
{
    size_t a = ((const Residual *)left)->run->run;
    size_t b = ((const Residual *)right)->run->run;
    return (a > b) - (a < b);
}

/* Finds the suite's level in each run of a group, from the baseline's, and subtracts it. */
static void take_out_group(MetricFit *metric, Arena *arena, RunGroup group)
{
    LIST(Residual) residuals = {0};
    Doubles values = {0};
    LIST_EACH (fit, &metric->rows) {
        if (!fit->is_in_suite || fit->runs[group].count == 0)
            continue;
        double level = fit_level(fit, group);
        LIST_PUSH(arena, &values, level - fit_level(fit, RUNS_BASELINE));
        LIST_EACH (run, &fit->runs[group])
            LIST_PUSH(arena, &residuals, (Residual){run, run->level - level});
    }
    if (values.count < FEWEST_SUITE_ROWS)
        return;
    double group_level = doubles_median(&values);
    if (group == RUNS_TREATMENT)
        metric->suite.shift = metric->suite.own_shift = group_level;

    LIST_SORT(&residuals, compare_residuals);
    for (size_t first = 0, end; first < residuals.count && !arena->failed; first = end) {
        size_t run = residuals.items[first].run->run;
        values.count = 0;
        for (end = first; end < residuals.count && residuals.items[end].run->run == run; end++)
            LIST_PUSH(arena, &values, residuals.items[end].value);
        /* The few rows of a partial run would take their own noise for its level. */
        bool is_whole = values.count >= FEWEST_SUITE_ROWS / 2;
        double level = group_level + (is_whole ? doubles_median(&values) : 0);
        for (size_t i = first; i < end; i++)
            residuals.items[i].run->level -= level;
        if (is_whole)
            LIST_PUSH(arena, &metric->suite.runs[group], (RunLevel){.run = run, .level = level});
    }
}

static void take_out_levels(MetricFit *metric, Arena *arena)
{
    metric->suite.scale = (LevelScale){.is_log = true, .unit = 1};
    /* The baseline is the others' reference, so it is moved last. */
    take_out_group(metric, arena, RUNS_HISTORY);
    take_out_group(metric, arena, RUNS_TREATMENT);
    take_out_group(metric, arena, RUNS_BASELINE);
    LIST_EACH (fit, &metric->rows)
        if (fit->is_in_suite)
            fit->own_shift = fit->shift - metric->suite.shift;
}

/* Without repeats, or beyond them, a level is held against what machines of a kind differ by. */
static void fit_suite_noise(MetricFit *metric, Arena *arena, double unevenness, double degrees)
{
    Fit *suite = &metric->suite;
    Fit machines = *suite;
    machines.variance = MACHINE_DEVIATION * MACHINE_DEVIATION;
    machines.degrees = MACHINE_DEGREES;
    machines.sources = FROM_SUITE;
    if (suite->runs[RUNS_BASELINE].count > 0 && suite->runs[RUNS_TREATMENT].count > 0)
        fit_between_runs(suite, arena);
    bool is_calm = suite->variance <= machines.variance;
    bool may_meet_stranger = fit_has_lone_run(suite) && suite->degrees < POOL_DEGREES;
    double of_median = M_PI_2 * metric->spread * metric->spread / (double)metric->members;
    fit_add_variance(suite, of_median + pow(LEVEL_PER_UNEVENNESS * unevenness, 2), degrees);
    bool is_steady = suite->variance < STEADY_ERROR * STEADY_ERROR;
    if (!suite->sources || (may_meet_stranger && is_calm && !is_steady) ||
        (is_calm && fit_p_value(&machines, suite->shift) < fit_p_value(suite, suite->shift)))
        *suite = machines;
}

/* Pulls each member's variance toward the median of those that were learned alike. */
static void borrow_variance(MetricFit *metric, Arena *arena, bool between_runs)
{
    Doubles variances = {0};
    LIST_EACH (fit, &metric->rows)
        if (fit->is_in_suite && fit->sources && fit_is_between_runs(fit) == between_runs)
            LIST_PUSH(arena, &variances, fit->variance);
    if (variances.count < FEWEST_SUITE_ROWS)
        return;
    double usual = doubles_median(&variances);
    LIST_EACH (fit, &metric->rows) {
        if (!fit->is_in_suite || fit_is_between_runs(fit) != between_runs)
            continue;
        double squares = fit->variance * fit->degrees + usual * BORROWED_DEGREES;
        fit->degrees += BORROWED_DEGREES;
        fit->variance = squares / fit->degrees;
    }
}

/* Only what exceeds the rows' usual variance by more than the spread's own error is news. */
static double excess_of(double spread, double degrees, Doubles *variances)
{
    double surely = spread / (1 + sqrt(2 / degrees));
    return fmax(0, surely * surely - doubles_median(variances));
}

/* For the members that have one run an arm, and history. */
static void use_history(MetricFit *metric, Arena *arena)
{
    Doubles shifts = {0};
    LIST_EACH (fit, &metric->rows) {
        if (fit->is_in_suite && earlier_stands_alone(fit))
            earlier_steady_baseline(fit);
        if (fit->is_in_suite)
            LIST_PUSH(arena, &shifts, fit->own_shift + fit->luck);
    }
    if (arena->failed)
        return;
    double spread = fmin(doubles_spread(&shifts, arena), WIDEST_SPREAD);
    double degrees = SPREAD_EFFICIENCY * (double)(metric->members - 1);
    Doubles variances = {0};
    LIST_EACH (fit, &metric->rows) {
        if (fit->is_in_suite && earlier_stands_alone(fit)) {
            earlier_hear_today(fit, spread);
            LIST_PUSH(arena, &variances, fit->variance);
        }
    }
    double excess = variances.count > 0 ? excess_of(spread, degrees, &variances) : 0;
    LIST_EACH (fit, &metric->rows)
        if (fit->is_in_suite && earlier_stands_alone(fit) && excess > 0)
            fit_add_variance(fit, excess, degrees);
}

/* A lone run may have had luck that no other run shows, but the rest of its rows do. */
static void add_spread(MetricFit *metric, Arena *arena)
{
    Doubles shifts = {0};
    Doubles variances = {0};
    LIST_EACH (fit, &metric->rows) {
        if (fit->is_in_suite) {
            LIST_PUSH(arena, &shifts, fit->own_shift);
            LIST_PUSH(arena, &variances, fit->variance);
        }
    }
    if (arena->failed)
        return;
    double spread = fmin(doubles_spread(&shifts, arena), WIDEST_SPREAD);
    double degrees = SPREAD_EFFICIENCY * (double)(metric->members - 1);
    double excess = excess_of(spread, degrees, &variances);
    metric->spread = spread;
    LIST_EACH (fit, &metric->rows) {
        if (!fit->is_in_suite)
            continue;
        if (!fit_is_between_runs(fit))
            fit_add_variance(fit, spread * spread, degrees);
        else if (fit_has_lone_run(fit) && !earlier_stands_alone(fit) && excess > 0)
            fit_add_variance(fit, excess, degrees);
        fit->sources |= FROM_SUITE;
    }
    fit_suite_noise(metric, arena, sqrt(excess), degrees);
}

static void count_members(MetricFit *metric)
{
    LIST_EACH (fit, &metric->rows)
        metric->members += fit->is_in_suite;
    if (metric->members >= FEWEST_SUITE_ROWS)
        return;
    metric->members = 0;
    LIST_EACH (fit, &metric->rows)
        fit->is_in_suite = false;
}

MetricFit suite_fit(Arena *arena, SeriesResult *rows, size_t count, FitRules rules)
{
    MetricFit metric = {0};
    for (size_t i = 0; i < count; i++) {
        Fit fit;
        if (fit_open(&fit, arena, &rows[i], rules))
            LIST_PUSH(arena, &metric.rows, fit);
    }
    count_members(&metric);
    if (metric.members > 0)
        take_out_levels(&metric, arena);
    LIST_EACH (fit, &metric.rows) {
        fit_between_runs(fit, arena);
        if (!fit->sources && rules.looks_inside_runs)
            fit_inside_runs(fit);
    }
    if (metric.members > 0) {
        borrow_variance(&metric, arena, true);
        borrow_variance(&metric, arena, false);
        add_spread(&metric, arena);
        use_history(&metric, arena);
    }
    LIST_EACH (fit, &metric.rows) {
        fit_keep_above_samples(fit);
        fit_lean_on_usual(fit);
    }
    return metric;
}
