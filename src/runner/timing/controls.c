#include "runner/timing/controls.h"

#include "stats/paired.h"

#include <math.h>

#define SHORTEST_SECONDS 1e-6
#define INTERVAL_LEVEL 0.05
#define PROOF_LEVEL 0.01

double controls_log_ratio(double treatment, double baseline)
{
    return log(fmax(treatment, SHORTEST_SECONDS) / fmax(baseline, SHORTEST_SECONDS));
}

Recheck controls_recheck(const Controls *baseline, const Controls *treatment, Cost cost,
                         double shared)
{
    Differences gaps = {0};
    double squares = 0;
    for (size_t i = 0; i < baseline->count && i < treatment->count; i++) {
        const Control *a = &baseline->items[i];
        const Control *b = &treatment->items[i];
        double gap = controls_log_ratio(b->apart.costs[cost], a->apart.costs[cost]) -
                     controls_log_ratio(b->cpu_shared, a->cpu_shared);
        double step = gap - gaps.mean;
        gaps.mean += step / ++gaps.count;
        squares += step * (gap - gaps.mean);
    }
    Recheck recheck = {.apart = gaps.count > 0 ? shared + gaps.mean : NAN, .margin = INFINITY};
    if (gaps.count < 2 || squares == 0)
        return recheck;
    gaps.deviation = sqrt(squares / (gaps.count - 1));
    recheck.margin = paired_margin(&gaps, INTERVAL_LEVEL);
    /* A doubt brings more controls, so their count depends on what they show. */
    gaps.is_sequential = true;
    recheck.disagrees = paired_p_value(&gaps) < PROOF_LEVEL;
    return recheck;
}

double controls_crowding(const Controls *controls)
{
    double sum = 0;
    LIST_EACH (control, controls)
        sum += controls_log_ratio(control->cpu_shared, control->apart.costs[COST_CPU]);
    return controls->count < 2 ? NAN : exp(sum / (double)controls->count);
}
