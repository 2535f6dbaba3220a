#include "stats/course.h"

#include "stats/splits.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { CONFIRMING_VALUES = 4, SHORTEST_TREND = 10 };

/* A step of just the threshold is measured a hair under it half of the time, and still counts. */
#define THRESHOLD_SHARE 0.98
/* A series is flat when, without its spikes, it stays within this share of the threshold. */
#define FLAT_SHARE 0.8
/* What one more step must explain, in variances, to be preferred to a straight line. */
#define STEP_COST 12.0
/* In standard errors for a trend, and in deviations for the newest value. */
#define TREND_SCORE 6.0
#define JUMP_SCORE 6.0

static double figure_of(const StepSearch *search, double level)
{
    return search->is_log ? exp(level) : level * search->unit;
}

static double change_of(const StepSearch *search, double before, double after)
{
    return search->is_log ? expm1(after - before) : (after - before) / fabs(before);
}

static bool matters(const StepSearch *search, double change)
{
    return fabs(change) > search->threshold * THRESHOLD_SHARE;
}

/*
 * Where a slow night tends to follow a slow night, values further apart differ more, and a level
 * wanders more than its neighbours suggest. The correlation is taken less its own error.
 */
static double wander_of(const StepSearch *search, double *spare)
{
    if (search->count < SPLIT_WINDOW)
        return 1;
    double near = search->noise / splits_noise(spare, search->values, search->count, 4);
    double correlation = fmin(1 - near * near - 1 / sqrt((double)search->count), 0.6);
    return correlation > 0 ? sqrt(1 + correlation) / (1 - correlation) : 1;
}

typedef struct FittedLine {
    double before;
    double after;
    double squares; /* that it leaves unexplained */
} FittedLine;

static FittedLine fit_line(const StepSearch *search, size_t first, size_t end)
{
    FittedLine line;
    double slope, unused[3];
    gsl_fit_linear(search->places, 1, search->smooth + first, 1, end - first, &line.before, &slope,
                   &unused[0], &unused[1], &unused[2], &line.squares);
    line.after = line.before + slope * (double)(end - first - 1);
    return line;
}

/* Whether one straight line explains these neighbouring cuts better than they do as steps. */
static bool is_creep(const StepSearch *search, const Split *splits, size_t count)
{
    size_t first = splits[0].first, end = splits[count - 1].end;
    double squares = STEP_COST * (double)(count - 1) * search->noise * search->noise;
    for (size_t i = 0, from = first; i <= count; i++) {
        size_t until = i < count ? splits[i].cut : end;
        squares += gsl_stats_tss(search->smooth + from, 1, until - from);
        from = until;
    }
    return fit_line(search, first, end).squares < squares;
}

static bool rises(const Split *split)
{
    return split->after > split->before;
}

/* A creep looks like a flight of stairs: several cuts in one direction. */
static void mark_creep(const StepSearch *search, Splits *splits)
{
    for (size_t first = 0, end = 0; first < splits->count; first = end) {
        Split *flight = &splits->items[first];
        while (end < splits->count && rises(&splits->items[end]) == rises(flight))
            end++;
        bool is_all_creep = end - first > 1 && is_creep(search, flight, end - first);
        for (size_t i = 0; i < end - first; i++)
            flight[i].is_creep = is_all_creep || is_creep(search, &flight[i], 1);
    }
}

static CourseStep step_of(const StepSearch *search, const Split *split)
{
    double margin = gsl_cdf_tdist_Qinv(0.025, split->degrees) * split->error;
    return (CourseStep){.index = split->cut,
                        .before = figure_of(search, split->before),
                        .after = figure_of(search, split->after),
                        .change = change_of(search, split->before, split->after),
                        .low = change_of(search, split->before, split->after - margin),
                        .high = change_of(search, split->before, split->after + margin),
                        .p_value = split->p_value,
                        .is_confirmed = search->count - split->cut >= CONFIRMING_VALUES};
}

static void add_trend(Course *course, Arena *arena, const StepSearch *search, size_t first,
                      size_t end)
{
    if (end - first < SHORTEST_TREND)
        return;
    FittedLine line = fit_line(search, first, end);
    double change = change_of(search, line.before, line.after);
    double error = search->noise * search->wander * sqrt(12 / (double)(end - first));
    /* A line through a small step overshoots it, so the values at the ends must differ too. */
    size_t edge = (size_t)fmin(SPLIT_WINDOW, fmax(SHORTEST_LEVEL, (double)(end - first) / 10));
    double between_ends = change_of(search, splits_median(search->values + first, edge),
                                    splits_median(search->values + end - edge, edge));
    if (matters(search, change) && matters(search, between_ends) &&
        fabs(line.after - line.before) > TREND_SCORE * error)
        LIST_PUSH(arena, &course->trends,
                  (CourseTrend){first, end, figure_of(search, line.before),
                                figure_of(search, line.after), change});
}

/* `first` is where the newest level began. */
static double last_jump_of(const StepSearch *search, size_t first)
{
    size_t last = search->count - 1;
    size_t count = last - first > SPLIT_WINDOW ? SPLIT_WINDOW : last - first;
    double level = splits_median(search->values + last - count, count);
    double change = change_of(search, level, search->values[last]);
    bool is_far = fabs(search->values[last] - level) > JUMP_SCORE * search->noise;
    return is_far && matters(search, change) ? change : NAN;
}

static bool prepare(StepSearch *search, const double *values)
{
    size_t count = search->count;
    search->values = ARENA_NEW(&search->scratch, double, 3 * count);
    if (!search->values)
        return false;
    search->smooth = search->values + count;
    search->places = search->smooth + count;
    double lowest, highest;
    gsl_stats_minmax(&lowest, &highest, values, 1, count);
    search->is_log = lowest > 0;
    search->unit = fmax(-lowest, highest);
    if (lowest == highest)
        return false;
    for (size_t i = 0; i < count; i++) {
        search->values[i] = search->is_log ? log(values[i]) : values[i] / search->unit;
        search->places[i] = (double)i;
    }
    search->noise = splits_noise(search->smooth, search->values, count, 1);
    search->wander = wander_of(search, search->smooth);
    cuts_smooth(search->smooth, search->values, count);
    return true;
}

/* Most series never move by the threshold, and need no search. */
static bool is_flat(const StepSearch *search)
{
    double lowest, highest;
    gsl_stats_minmax(&lowest, &highest, search->smooth, 1, search->count);
    return search->is_log && expm1(highest - lowest) < FLAT_SHARE * search->threshold;
}

Course course_of(Arena *arena, const double *values, size_t count, double threshold,
                 double significance)
{
    Course course = {.last_jump = NAN};
    StepSearch search = {.count = count, .threshold = threshold, .significance = significance};
    if (count >= 2 * SHORTEST_LEVEL - 1 && prepare(&search, values)) {
        Cuts cuts = {0};
        if (!is_flat(&search))
            cuts = cuts_propose(&search.scratch, search.smooth, count, search.noise);
        Splits splits = splits_prove(&search, &cuts);
        mark_creep(&search, &splits);
        size_t first = 0;
        LIST_EACH (split, &splits) {
            if (split->is_creep ||
                !matters(&search, change_of(&search, split->before, split->after)))
                continue;
            add_trend(&course, arena, &search, first, split->cut);
            LIST_PUSH(arena, &course.steps, step_of(&search, split));
            first = split->cut;
        }
        add_trend(&course, arena, &search, first, count);
        course.last_jump = last_jump_of(&search, splits.count ? LIST_LAST(&splits)->cut : 0);
    }
    arena->failed |= search.scratch.failed;
    arena_free(&search.scratch);
    return course;
}
