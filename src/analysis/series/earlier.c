#include "analysis/series/earlier.h"

#include "stats/student.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* More runs would add little, and a slow drift would come in with them. */
#define LATEST_RUNS 6
/* A baseline that lies this improbably far from them has a level of its own. */
#define AGREEMENT 0.05
/* What the two runs' own evidence is worth beside the history's. */
#define TODAY_DEGREES 4
/* An earlier run sides with the baseline when it lies within this share of the shift from it. */
#define NEAR_SHARE 0.2

bool earlier_stands_alone(const Fit *fit)
{
    return (fit->sources & FROM_HISTORY) && !fit_has_trials(fit);
}

void earlier_steady_baseline(Fit *fit)
{
    const RunLevels *runs = &fit->runs[RUNS_HISTORY];
    size_t first = runs->count > LATEST_RUNS ? runs->count - LATEST_RUNS : 0;
    double count = (double)(runs->count - first);
    double gap = fit_level(fit, RUNS_BASELINE);
    for (size_t i = first; i < runs->count; i++)
        gap -= runs->items[i].level / count;
    /* This is in variances of the shift, which is a gap between two runs. */
    double gap_weight = (1 + 1 / count) / 2;
    if (!(student_p_value(gap, sqrt(fit->variance * gap_weight), fit->degrees) > AGREEMENT))
        return;
    fit->luck = gap * count / (count + 1);
    fit->steadied_by = runs->count - first;
    double squares = fit->variance * fit->degrees + gap * gap / gap_weight;
    fit->degrees++;
    fit->variance = squares / fit->degrees * fit_variance_share(fit);
}

static double variance_inside(const Fit *fit)
{
    NoiseSource source;
    double variance = scatter_variance(fit_scatter_inside_runs(fit, &source));
    return isfinite(variance) ? variance : 0;
}

void earlier_hear_today(Fit *fit, double spread)
{
    double today = variance_inside(fit) * fit_variance_share(fit) + spread * spread;
    double squares = fit->variance * fit->degrees + today * TODAY_DEGREES;
    fit->degrees += TODAY_DEGREES;
    fit->variance = squares / fit->degrees;
}

bool earlier_may_hide_shift(const Fit *fit, double spread, double significance, Arena *scratch)
{
    Doubles distances = {0};
    LIST_EACH (run, &fit->runs[RUNS_HISTORY])
        LIST_PUSH(scratch, &distances, fabs(run->level - fit_level(fit, RUNS_BASELINE)));
    if (distances.count == 0)
        return false;
    gsl_sort(distances.items, 1, distances.count);
    double error = sqrt(variance_inside(fit) + spread * spread);
    return distances.items[(distances.count - 1) / 2] < NEAR_SHARE * fabs(fit->own_shift) &&
           student_p_value(fit->own_shift, error, fit->degrees + TODAY_DEGREES) < significance;
}
