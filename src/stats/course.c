#include "stats/course.h"

#include "stats/cuts.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* A step is judged on this many values a side at most, since older ones say little about it. */
enum { WINDOW = 40, CONFIRMING_VALUES = 4, SHORTEST_TREND = 10 };

/* A step of just the threshold is measured a hair under it half of the time, and still counts. */
#define THRESHOLD_SHARE 0.98
/* The median of normal values varies this much more than their mean. */
#define MEDIAN_ERROR 1.25
/* What one more step must explain, in variances, to be preferred to a straight line. */
#define STEP_COST 12.0
/* In standard errors for a trend, and in deviations for the newest value. */
#define TREND_SCORE 6.0
#define JUMP_SCORE 6.0

typedef struct Search {
    Arena scratch;
    double *values; /* logarithms, unless some value is not above zero */
    double *smooth;
    double *places; /* 0, 1, 2 and so on, for fitting lines */
    size_t count;
    bool is_log;
    double unit;   /* what the values were divided by, when they are no logarithms */
    double noise;  /* the deviation of one value */
    double wander; /* how many times more a level varies than independent values would make it */
    double threshold;
    double significance;
} Search;

/* A proposed cut, with the values from `first` up to `end` that it is judged on. */
typedef struct Split {
    size_t first;
    size_t cut;
    size_t end;
    double before;
    double after;
    double error; /* of their difference */
    double degrees;
    double p_value;
    bool is_creep;
} Split;

typedef LIST(Split) Splits;

static double figure_of(const Search *search, double level)
{
    return search->is_log ? exp(level) : level * search->unit;
}

static double change_of(const Search *search, double before, double after)
{
    return search->is_log ? expm1(after - before) : (after - before) / fabs(before);
}

static bool matters(const Search *search, double change)
{
    return fabs(change) > search->threshold * THRESHOLD_SHARE;
}

/*
 * Steps move few neighbours apart, so the distances between values `lag` apart tell the noise. A
 * high quantile of them also sees a series that flips between two modes.
 */
static double noise_of(double *spare, const double *values, size_t count, size_t lag)
{
    for (size_t i = lag; i < count; i++)
        spare[i - lag] = fabs(values[i] - values[i - lag]);
    double distance = gsl_stats_select(spare, 1, count - lag, (count - lag - 1) * 4 / 5);
    /* The floor keeps rounding from passing as a step in a series that never varies. */
    return fmax(distance / (M_SQRT2 * gsl_cdf_ugaussian_Pinv(0.9)), 1e-9);
}

/*
 * Where a slow night tends to follow a slow night, values further apart differ more, and a level
 * wanders more than its neighbours suggest. The correlation is taken less its own error.
 */
static double wander_of(const Search *search, double *spare)
{
    if (search->count < WINDOW)
        return 1;
    double near = search->noise / noise_of(spare, search->values, search->count, 4);
    double correlation = fmin(1 - near * near - 1 / sqrt((double)search->count), 0.6);
    return correlation > 0 ? sqrt(1 + correlation) / (1 - correlation) : 1;
}

static double median_of(const double *values, size_t count)
{
    double copy[WINDOW];
    memcpy(copy, values, count * sizeof *copy);
    return gsl_stats_median(copy, 1, count);
}

/* The share of the values around a cut that spike by half of its step or more. */
static double spike_share(const Search *search, const Split *split)
{
    size_t first = split->cut > 3 * WINDOW ? split->cut - 3 * WINDOW : 0;
    size_t end = search->count - split->cut > 3 * WINDOW ? split->cut + 3 * WINDOW : search->count;
    double half = fabs(split->after - split->before) / 2, spikes = 0;
    for (size_t i = first; i < end; i++)
        spikes += fabs(search->values[i] - search->smooth[i]) > half;
    return spikes / (double)(end - first);
}

/* The chance that so many of the shorter side's values would lie beyond the middle by luck. */
static double overlap_p_value(const Search *search, const Split *split)
{
    size_t counts[2] = {split->cut - split->first, split->end - split->cut};
    double middle = (split->before + split->after) / 2;
    size_t astray[2] = {0};
    for (size_t i = split->first; i < split->end; i++) {
        bool is_after = i >= split->cut;
        bool looks_after = (search->values[i] > middle) == (split->after > middle);
        astray[is_after] += looks_after != is_after;
    }
    size_t shorter = counts[1] <= counts[0];
    size_t beyond = counts[shorter] - astray[shorter];
    double chance = (double)astray[!shorter] / (double)counts[!shorter];
    /* Spikes that come in a row are not seen as spikes, hence the margin. */
    chance = fmax(chance, fmin(2 * spike_share(search, split), 0.5));
    if (beyond == 0)
        return 1;
    return gsl_cdf_binomial_Q((unsigned)beyond - 1, chance, (unsigned)counts[shorter]);
}

static Split test_cut(const Search *search, size_t previous, size_t cut, size_t next)
{
    Split split = {.first = cut - previous > WINDOW ? cut - WINDOW : previous,
                   .cut = cut,
                   .end = next - cut > WINDOW ? cut + WINDOW : next};
    size_t a = cut - split.first, b = split.end - cut;
    split.before = median_of(search->values + split.first, a);
    split.after = median_of(search->values + cut, b);
    /* A stretch may be noisier than the whole, but too short to show that it is quieter. */
    double spare[2 * WINDOW];
    double noise = fmax(search->noise, noise_of(spare, search->values + split.first, a + b, 1));
    split.error = MEDIAN_ERROR * noise * search->wander * sqrt(1 / (double)a + 1 / (double)b);
    split.degrees = (double)search->count - 2;
    double score = fabs(split.after - split.before) / split.error;
    double p = fmax(2 * gsl_cdf_tdist_Q(score, split.degrees), overlap_p_value(search, &split));
    split.p_value = fmin(p * (double)search->count / (double)SHORTEST_LEVEL, 1);
    return split;
}

/* Smoothing can move an edge a little, so each cut goes where the values themselves fit best. */
static size_t settle_cut(const Search *search, const Split *split)
{
    size_t last = split->end - (split->end == search->count ? SHORTEST_LEVEL - 1 : SHORTEST_LEVEL);
    double middle = (split->before + split->after) / 2, half = (split->after - split->before) / 2;
    double cost = 0, least = INFINITY;
    size_t best = split->cut;
    for (size_t cut = split->first + 1; cut <= last && half != 0; cut++) {
        cost += fmax(-1, fmin(1, (search->values[cut - 1] - middle) / half));
        if (cut >= split->first + SHORTEST_LEVEL && cost < least) {
            least = cost;
            best = cut;
        }
    }
    return best;
}

/* Drops the weakest of neighbouring cuts first, since their levels then join and lengthen. */
static Splits prove_cuts(Search *search, Cuts *cuts)
{
    Splits splits = {0};
    while (!search->scratch.failed) {
        splits.count = 0;
        size_t previous = 0;
        for (size_t i = 0; i + 1 < cuts->count; i++) {
            Split split = test_cut(search, previous, cuts->items[i], cuts->items[i + 1]);
            size_t cut = settle_cut(search, &split);
            if (cut != split.cut)
                split = test_cut(search, previous, cut, cuts->items[i + 1]);
            LIST_PUSH(&search->scratch, &splits, split);
            previous = cut;
        }
        cuts->count = 0;
        bool has_just_dropped = false;
        LIST_EACH (split, &splits) {
            bool next_is_weaker = split != LIST_LAST(&splits) && split[1].p_value > split->p_value;
            has_just_dropped =
                split->p_value >= search->significance && !next_is_weaker && !has_just_dropped;
            if (!has_just_dropped)
                cuts->items[cuts->count++] = split->cut;
        }
        bool is_settled = cuts->count == splits.count;
        cuts->items[cuts->count++] = search->count;
        if (is_settled)
            break;
    }
    return splits;
}

typedef struct FittedLine {
    double before;
    double after;
    double squares; /* that it leaves unexplained */
} FittedLine;

static FittedLine fit_line(const Search *search, size_t first, size_t end)
{
    FittedLine line;
    double slope, unused[3];
    gsl_fit_linear(search->places, 1, search->smooth + first, 1, end - first, &line.before, &slope,
                   &unused[0], &unused[1], &unused[2], &line.squares);
    line.after = line.before + slope * (double)(end - first - 1);
    return line;
}

/* Whether one straight line explains these neighbouring cuts better than they do as steps. */
static bool is_creep(const Search *search, const Split *splits, size_t count)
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
static void mark_creep(const Search *search, Splits *splits)
{
    for (size_t first = 0, end = 0; first < splits->count; first = end) {
        Split *flight = &splits->items[first];
        while (end < splits->count && rises(&splits->items[end]) == rises(flight))
            end++;
        bool is_all_creep = is_creep(search, flight, end - first);
        for (size_t i = 0; i < end - first; i++)
            flight[i].is_creep = is_all_creep || is_creep(search, &flight[i], 1);
    }
}

static CourseStep step_of(const Search *search, const Split *split)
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

static void add_trend(Course *course, Arena *arena, const Search *search, size_t first, size_t end)
{
    if (end - first < SHORTEST_TREND)
        return;
    FittedLine line = fit_line(search, first, end);
    double change = change_of(search, line.before, line.after);
    double error = search->noise * search->wander * sqrt(12 / (double)(end - first));
    /* A line through a small step overshoots it, so the values at the ends must differ too. */
    size_t edge = (size_t)fmin(WINDOW, fmax(SHORTEST_LEVEL, (double)(end - first) / 10));
    double between_ends = change_of(search, median_of(search->values + first, edge),
                                    median_of(search->values + end - edge, edge));
    if (matters(search, change) && matters(search, between_ends) &&
        fabs(line.after - line.before) > TREND_SCORE * error)
        LIST_PUSH(arena, &course->trends,
                  (CourseTrend){first, end, figure_of(search, line.before),
                                figure_of(search, line.after), change});
}

/* `first` is where the newest level began. */
static double last_jump_of(const Search *search, size_t first)
{
    size_t last = search->count - 1;
    size_t count = last - first > WINDOW ? WINDOW : last - first;
    double level = median_of(search->values + last - count, count);
    double change = change_of(search, level, search->values[last]);
    bool is_far = fabs(search->values[last] - level) > JUMP_SCORE * search->noise;
    return is_far && matters(search, change) ? change : NAN;
}

static bool prepare(Search *search, const double *values)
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
    search->noise = noise_of(search->smooth, search->values, count, 1);
    search->wander = wander_of(search, search->smooth);
    cuts_smooth(search->smooth, search->values, count);
    return true;
}

Course course_of(Arena *arena, const double *values, size_t count, double threshold,
                 double significance)
{
    Course course = {.last_jump = NAN};
    Search search = {.count = count, .threshold = threshold, .significance = significance};
    if (count >= 2 * SHORTEST_LEVEL - 1 && prepare(&search, values)) {
        Cuts cuts = cuts_propose(&search.scratch, search.smooth, count, search.noise);
        Splits splits = prove_cuts(&search, &cuts);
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
