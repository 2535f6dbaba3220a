/*
 * Steps and strays are taken out one by one, the largest first, and tested only afterwards, as in
 * Rosner's test for outliers. Two of them would otherwise hide each other.
 */
#include "stats/steady.h"

#include "stats/student.h"

#include <assert.h>
#include <math.h>

/* How often plain noise may be taken for a step or a stray. */
#define CUT_LEVEL 0.02
/* A least variance that exceeds the one seen is a safe guess, and worth this many values. */
#define FLOOR_DEGREES 15
/* Where more than one value in this many needs a cut, the jumps are the noise. */
#define VALUES_PER_CUT 3

typedef struct Breaks {
    bool is_stray[STEADY_MOST_VALUES];
    bool follows_step[STEADY_MOST_VALUES];
} Breaks;

static Scatter scatter_between(const Breaks *cuts, const double *values, size_t count)
{
    Scatter scatter = {0};
    double stretch[STEADY_MOST_VALUES];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (cuts->follows_step[i]) {
            scatter = scatter_pool(scatter, scatter_of(stretch, length));
            length = 0;
        }
        if (!cuts->is_stray[i])
            stretch[length++] = values[i];
    }
    return scatter_pool(scatter, scatter_of(stretch, length));
}

/* Adds the cut that leaves the least scatter. A lone value at either end counts as a stray. */
static void cut_once(Breaks *cuts, const double *values, size_t count)
{
    Breaks best = *cuts;
    double least = scatter_between(cuts, values, count).squares;
    for (size_t choice = 0; choice < 2 * count; choice++) {
        Breaks tried = *cuts;
        if (choice < count)
            tried.is_stray[choice] = true;
        else
            tried.follows_step[choice - count] = true;
        double squares = scatter_between(&tried, values, count).squares;
        if (squares < least) {
            least = squares;
            best = tried;
        }
    }
    *cuts = best;
}

static bool stands_out(double removed, Scatter rest, double least_variance, size_t count)
{
    if (rest.degrees < 1 || !(removed > 0))
        return false;
    double deviation = sqrt(fmax(scatter_variance(rest), least_variance));
    if (scatter_variance(rest) < least_variance)
        rest.degrees += FLOOR_DEGREES;
    /* Any value could have been the stray, and any gap but the outer two the step. */
    double choices = 2 * (double)count - 3;
    return choices * student_p_value(sqrt(removed), deviation, rest.degrees) < CUT_LEVEL;
}

Steady steady_fit(const double *values, size_t count, Scatter known, double least_variance)
{
    assert(count <= STEADY_MOST_VALUES && least_variance > 0);
    Breaks cuts = {0};
    Breaks accepted = cuts;
    double before = scatter_of(values, count).squares;
    for (size_t made = 0; made < count / VALUES_PER_CUT; made++) {
        cut_once(&cuts, values, count);
        Scatter after = scatter_between(&cuts, values, count);
        if (stands_out(before - after.squares, scatter_pool(after, known), least_variance, count))
            accepted = cuts;
        before = after.squares;
    }

    Steady steady = {.scatter = scatter_between(&accepted, values, count)};
    for (size_t i = count; i-- > 0;) {
        steady.is_latest[i] = steady.steps == 0 && !accepted.is_stray[i];
        steady.steps += accepted.follows_step[i];
        steady.strays += accepted.is_stray[i];
    }
    return steady;
}
