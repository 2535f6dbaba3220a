#include "analysis/series/earlier.h"

#include "stats/student.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* More runs would add little, and a slow drift would come in with them. */
#define LATEST_RUNS 6
/* A baseline that lies this improbably far from them has a level of its own. */
#define AGREEMENT 0.05
/* The most that the two runs' insides are worth beside the history's. */
#define TODAY_DEGREES 4
/* An earlier run sides with the baseline when it lies within this share of the shift from it. */
#define NEAR_SHARE 0.2
/* A run is unlike the treatment when its rows scatter this much more than another run's do. */
#define UNLIKE_FACTOR 2
/* With few rows it takes more, so that chance does it no more often than this. */
#define UNLIKE_CHANCE 0.005
/* Rows that scatter by less than this say nothing of the machines. */
#define LEAST_SPREAD 0.01

/* By earlier run, the spread of the members' gaps to the treatment; NAN when it has too few. */
static Doubles spreads_to_treatment(const Fits *members, Arena *arena)
{
    size_t run_count = fits_count_runs(members, RUNS_HISTORY);
    Doubles *gaps = ARENA_NEW(arena, Doubles, run_count + 1);
    if (!gaps)
        return (Doubles){0};
    LIST_EACH (fit, members)
        LIST_EACH (run, &fit->runs[RUNS_HISTORY])
            LIST_PUSH(arena, &gaps[run->run], fit_level(fit, RUNS_TREATMENT) - run->level);
    Doubles spreads = {0};
    for (size_t i = 0; i < run_count; i++)
        LIST_PUSH(arena, &spreads,
                  gaps[i].count < FEWEST_SUITE_ROWS ? NAN : doubles_spread(&gaps[i], arena));
    return spreads;
}

/* The widest spread that is still like the least of so many. */
static double widest_alike(double least, size_t count, double degrees)
{
    double score = gsl_cdf_ugaussian_Qinv(UNLIKE_CHANCE / (double)count);
    return fmax(least, LEAST_SPREAD) * fmax(UNLIKE_FACTOR, exp(score / sqrt(degrees)));
}

void earlier_keep_alike(Fits *members, Arena *arena, double spread, double degrees)
{
    Doubles spreads = spreads_to_treatment(members, arena);
    if (!spreads.items || arena->failed)
        return;
    double least = spread;
    LIST_EACH (each, &spreads)
        least = fmin(least, *each);
    bool is_baseline_unlike = spread > widest_alike(least, spreads.count + 1, degrees);
    double widest = widest_alike(is_baseline_unlike ? least : spread, 1, degrees);
    LIST_EACH (fit, members) {
        if (fit_has_trials(fit))
            continue;
        RunLevels *runs = &fit->runs[RUNS_HISTORY];
        size_t kept = 0;
        LIST_EACH (run, runs)
            if (!(spreads.items[run->run] > widest))
                runs->items[kept++] = *run;
        fit->unlike_runs = runs->count - kept;
        fit->is_baseline_unlike = is_baseline_unlike && kept > 0;
        runs->count = kept;
    }
}

bool earlier_stands_alone(const Fit *fit)
{
    return (fit->sources & FROM_HISTORY) && !fit_has_trials(fit);
}

void earlier_hear_today(Fit *fit)
{
    InsideNoise today = fit_inside(fit);
    if (today.variance > fit->variance) {
        fit->variance = today.variance;
        fit->degrees = fmin(today.degrees, fit->degrees + TODAY_DEGREES);
    } else {
        fit_pool_variance(fit, today.variance, fmin(today.degrees, TODAY_DEGREES));
    }
}

/* How far the baseline lies from the mean of the latest earlier runs. */
typedef struct BaselineGap {
    size_t runs;
    double size;
    double weight; /* its variance, in variances of the shift, which is a gap between two runs */
} BaselineGap;

static BaselineGap gap_of_baseline(const Fit *fit)
{
    const RunLevels *runs = &fit->runs[RUNS_HISTORY];
    BaselineGap gap = {.runs = runs->count < LATEST_RUNS ? runs->count : LATEST_RUNS,
                       .size = fit_level(fit, RUNS_BASELINE)};
    for (size_t i = runs->count - gap.runs; i < runs->count; i++)
        gap.size -= runs->items[i].level / (double)gap.runs;
    gap.weight = (1 + 1 / (double)gap.runs) / 2;
    return gap;
}

void earlier_hear_baseline(Fit *fit)
{
    BaselineGap gap = gap_of_baseline(fit);
    fit_pool_variance(fit, gap.size * gap.size / gap.weight, 1);
}

void earlier_steady_baseline(Fit *fit)
{
    BaselineGap gap = gap_of_baseline(fit);
    if (fit->is_baseline_unlike) {
        fit->luck = gap.size;
        fit->sources |= FROM_HISTORY;
    } else if (student_p_value(gap.size, sqrt(fit->variance * gap.weight), fit->degrees) >
               AGREEMENT) {
        fit->luck = gap.size * (double)gap.runs / (double)(gap.runs + 1);
        earlier_hear_baseline(fit);
    } else {
        return;
    }
    fit->steadied_by = gap.runs;
    fit->variance *= fit_variance_share(fit);
}

bool earlier_may_hide_shift(const Fit *fit, double spread, double significance, Arena *scratch)
{
    Doubles distances = {0};
    LIST_EACH (run, &fit->runs[RUNS_HISTORY])
        LIST_PUSH(scratch, &distances, fabs(run->level - fit_level(fit, RUNS_BASELINE)));
    if (distances.count == 0)
        return false;
    gsl_sort(distances.items, 1, distances.count);
    double error = sqrt(fit_inside(fit).variance + spread * spread);
    bool is_near = distances.items[(distances.count - 1) / 2] < NEAR_SHARE * fabs(fit->own_shift);
    return (is_near || !fit->is_in_suite) &&
           student_p_value(fit->own_shift, error, fit->degrees + TODAY_DEGREES) < significance;
}
