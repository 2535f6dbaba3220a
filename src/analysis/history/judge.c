#include "analysis/history/judge.h"

#include "analysis/history/breaks.h"
#include "analysis/history/events.h"
#include "base/text/ratio.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static Verdict verdict_of(const HistorySeries *series, double before, double after)
{
    if (series->better == BETTER_UNKNOWN)
        return VERDICT_CHANGED;
    return (after < before) == (series->better == BETTER_LOWER) ? VERDICT_IMPROVED
                                                                : VERDICT_REGRESSED;
}

/* The course is found without the gaps, and its places are then turned into runs. */
static void find_course(History *history, HistorySeries *series, Arena *scratch)
{
    Arena *arena = &history->shared.arena;
    Doubles known = {ARENA_NEW(scratch, double, series->values.count), 0, series->values.count};
    size_t *runs = ARENA_NEW(scratch, size_t, series->values.count);
    if (!runs || !known.items || !series->values.items)
        return;
    for (size_t i = series->first; i <= series->last; i++) {
        runs[known.count] = i;
        if (!isnan(series->values.items[i]))
            known.items[known.count++] = series->values.items[i];
    }
    Course course = course_of(scratch, known.items, known.count, series->threshold,
                              threshold_for(&history->settings.significance, series->metric));
    series->last_jump = course.last_jump;
    series->level = course.steps.count ? LIST_LAST(&course.steps)->after
                                       : gsl_stats_median(known.items, 1, known.count);
    LIST_EACH (trend, &course.trends) {
        if (trend->end == known.count)
            series->level = trend->after;
        trend->first = runs[trend->first];
        trend->end = runs[trend->end - 1] + 1;
        LIST_PUSH(arena, &series->trends,
                  (HistoryTrend){*trend, verdict_of(series, trend->before, trend->after)});
    }
    LIST_EACH (step, &course.steps) {
        step->index = runs[step->index];
        LIST_PUSH(
            arena, &series->changes,
            (HistoryChange){series, *step, verdict_of(series, step->before, step->after), false});
    }
}

static bool is_recent(const History *history, size_t index)
{
    return history->since == 0 || history->runs.count - index <= history->since;
}

static bool is_still_worse(const HistorySeries *series, const HistoryChange *loss)
{
    double before = loss->step.before;
    return verdict_of(series, before, series->level) == VERDICT_REGRESSED &&
           fabs(series->level - before) > series->threshold / 2 * fabs(before);
}

/* The verdict of the last confirmed change. */
static Verdict settled_verdict(History *history, HistorySeries *series)
{
    Arena *arena = &history->shared.arena;
    HistoryChange *last = NULL;
    LIST_EACH (change, &series->changes)
        if (change->step.is_confirmed)
            last = change;
    if (!last)
        return VERDICT_UNCHANGED;
    if (last->verdict == VERDICT_CHANGED)
        strings_add(arena, &series->notes,
                    "Neither way is known to be better, so it cannot fail; --better tells.");
    if (last->verdict == VERDICT_IMPROVED && last > series->changes.items &&
        last[-1].verdict == VERDICT_REGRESSED && is_still_worse(series, last - 1) &&
        fabs(series->level / last[-1].step.before - 1) > series->threshold)
        strings_add(arena, &series->notes, "It is still %s from its level before %s.",
                    ratio_or_percent(series->level / last[-1].step.before - 1).text,
                    history_run_name(history, last[-1].step.index));
    if (last->verdict != VERDICT_REGRESSED)
        return last->verdict;
    if (!is_still_worse(series, last)) {
        strings_add(arena, &series->notes, "It has since come back to its earlier level.");
        return VERDICT_UNCHANGED;
    }
    if (!is_recent(history, last->step.index)) {
        strings_add(arena, &series->notes, "The loss is older than --since %zu.", history->since);
        return VERDICT_MUTED;
    }
    last->stands = !series->ignored_because;
    return VERDICT_REGRESSED;
}

/* Whether something short of a confirmed change points to a loss. */
static bool note_doubts(History *history, HistorySeries *series)
{
    Arena *arena = &history->shared.arena;
    bool has_doubt = false;
    if (series->changes.count && !LIST_LAST(&series->changes)->step.is_confirmed) {
        strings_add(arena, &series->notes,
                    "Too few runs have followed its last change to confirm it.");
        has_doubt = LIST_LAST(&series->changes)->verdict != VERDICT_IMPROVED;
    }
    if (!isnan(series->last_jump)) {
        strings_add(arena, &series->notes,
                    "Its newest value lies %s off the level, which may be a spike.",
                    ratio_or_percent(series->last_jump).text);
        has_doubt |= verdict_of(series, 0, series->last_jump) != VERDICT_IMPROVED;
    }
    LIST_EACH (trend, &series->trends)
        has_doubt |= trend->verdict != VERDICT_IMPROVED && trend->line.end > series->last;
    return has_doubt;
}

static void decide(History *history, HistorySeries *series)
{
    Verdict verdict = settled_verdict(history, series);
    bool has_doubt = note_doubts(history, series);
    bool is_grave = verdict == VERDICT_REGRESSED || verdict == VERDICT_CHANGED;
    if (verdict == VERDICT_UNCHANGED && series->trends.count &&
        LIST_LAST(&series->trends)->verdict == VERDICT_IMPROVED)
        verdict = VERDICT_IMPROVED;
    if (series->ignored_because) {
        strings_add(&history->shared.arena, &series->notes, "%s", series->ignored_because);
        verdict = VERDICT_IGNORED;
    } else if (series->is_failing && verdict != VERDICT_REGRESSED) {
        verdict = VERDICT_FAILED;
    } else if (series->has_ended && !is_grave) {
        verdict = VERDICT_REMOVED;
    } else if (has_doubt && !is_grave) {
        verdict = VERDICT_INCONCLUSIVE;
    }
    series->verdict = verdict;
    series->has_broken = verdict == VERDICT_FAILED && is_recent(history, series->last + 1);
}

int history_judge(History *history, const Cancel *cancel, Error *error)
{
    history_mark_failures(history);
    LIST_EACH (series, &history->series) {
        Arena scratch = {0};
        if (cancel_check(cancel, error))
            return -1;
        find_course(history, series, &scratch);
        decide(history, series);
        history->shared.arena.failed |= scratch.failed;
        arena_free(&scratch);
    }
    history_find_renames(history);
    history_find_events(history);
    return arena_check(&history->shared.arena, error);
}
