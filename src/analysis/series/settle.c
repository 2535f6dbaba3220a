#include "analysis/series/settle.h"

#include "stats/student.h"

#include <math.h>

/* Rows are a crowd when they are one in this many of their suite. */
#define CROWD_ONE_IN 3
/* A row is surely ahead of its crowd with a p-value under this. Its own test comes after. */
#define OUTRUNNING_P 0.05

static void give_back_level(Fit *fit, const Fit *suite)
{
    fit->own_shift = fit->shift;
    fit_add_variance(fit, suite->variance, suite->degrees);
}

static bool is_steady(const Fit *suite)
{
    return suite->variance < STEADY_ERROR * STEADY_ERROR;
}

static bool has_moved(double shift, int sign, double noise)
{
    return shift * sign > 0 && change_exceeds(expm1(shift), noise);
}

/* Such a row changed even if it is the crowd that shows the machine. */
static bool outruns_crowd(const Fit *fit, double crowd, int sign, double noise)
{
    double lead = fit->shift + fit->luck - crowd;
    return has_moved(lead, sign, noise) && fit_p_value(fit, lead) < OUTRUNNING_P;
}

/*
 * When a crowd of rows moved one way, it may be they that show the machine, and the rest that
 * changed. Unless the rest plainly stayed put, the crowd must outdo the machine's noise as well.
 */
static void weigh_crowd(MetricFit *metric, Arena *arena, int sign, double noise)
{
    bool is_loss = metric->better != (sign > 0 ? BETTER_HIGHER : BETTER_LOWER);
    Doubles rest = {0};
    Doubles crowd = {0};
    LIST_EACH (fit, &metric->members) {
        double shift = fit->shift + fit->luck;
        Doubles *shifts = has_moved(shift - metric->suite.shift, sign, noise) ? &crowd : &rest;
        LIST_PUSH(arena, shifts, shift);
    }
    if (rest.count == 0 || CROWD_ONE_IN * crowd.count < metric->members.count)
        return;
    double level = doubles_median(&rest);
    if (fabs(level) <= noise / 2 && metric->unevenness <= noise)
        return;
    double crowd_level = doubles_median(&crowd);
    /* Beside a crowd that lost, a gain is no news unless the machine is known to be steady. */
    Fit machine = metric->suite;
    if (level * sign < 0 && !is_loss && !is_steady(&machine)) {
        machine.variance = fmax(machine.variance, MACHINE_DEVIATION * MACHINE_DEVIATION);
        machine.degrees = MACHINE_DEGREES;
    }
    LIST_EACH (fit, &metric->members) {
        if (!has_moved(fit_agreed_shift(fit), sign, noise))
            continue;
        fit->is_in_losing_crowd |=
            is_loss && fit_p_value(fit, fit_tested_shift(fit)) < OUTRUNNING_P;
        if (!is_loss || !outruns_crowd(fit, crowd_level, sign, noise))
            give_back_level(fit, &machine);
        /* The rest would then have moved the other way, unless they too went the crowd's. */
        metric->may_hide_rise |= sign < 0 && level > -noise;
        metric->may_hide_fall |= sign > 0 && level < noise;
    }
}

void suite_settle(MetricFit *metric, Arena *arena, const Criteria *criteria)
{
    if (metric->members.count == 0)
        return;
    const Fit *suite = &metric->suite;
    /* In a pool of unlike machines, each arm's few runs may all have drawn one kind. */
    bool is_no_machine =
        is_steady(suite) ||
        student_p_value(suite->shift, MACHINE_DEVIATION, MACHINE_DEGREES) < criteria->significance;
    /* It would speak for every row, so it has to allow for their number. */
    double level = criteria->significance / (double)metric->members.count;
    metric->is_real = is_no_machine && fit_p_value(suite, suite->shift) < level;
    if (metric->is_real) {
        LIST_EACH (fit, &metric->members)
            give_back_level(fit, suite);
    } else {
        weigh_crowd(metric, arena, 1, criteria->noise);
        weigh_crowd(metric, arena, -1, criteria->noise);
    }
}
