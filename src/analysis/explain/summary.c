#include "analysis/explain/summary.h"

#include "base/text/text.h"

#include <math.h>

static void measure(Explanation *out, const Grid *grid, const GridIndexes *points)
{
    double plain = 0;
    double turned = 0;
    size_t count = 0;
    size_t higher = 0;
    LIST_EACH (index, points) {
        const SeriesResult *row = grid->points.items[*index].row;
        double ratio = series_log_ratio(row);
        higher += row->better == BETTER_HIGHER;
        if (isnan(ratio))
            continue;
        plain += ratio;
        turned += row->better == BETTER_HIGHER ? -ratio : ratio;
        count++;
    }
    out->is_turned = higher > 0 && higher < points->count;
    out->change = count ? expm1((out->is_turned ? turned : plain) / (double)count) : NAN;
}

/* Returns the number of rows that the verdict speaks for. */
static size_t judge(Explanation *out, const Grid *grid, const GridIndexes *points, double way)
{
    size_t muted = 0;
    Verdict gravest = VERDICT_IMPROVED;
    LIST_EACH (index, points) {
        const GridPoint *point = &grid->points.items[*index];
        if (way * point->worse <= 0)
            continue;
        out->moved += way * point->worse > point->threshold || point->is_flagged;
        out->flagged += point->is_flagged;
        muted += point->row->verdict == VERDICT_MUTED;
        if (point->is_flagged && point->row->verdict < gravest)
            gravest = point->row->verdict;
    }
    if (2 * out->flagged >= out->moved && out->flagged) {
        out->verdict = gravest;
        return out->flagged;
    }
    out->verdict = 2 * muted >= out->moved ? VERDICT_MUTED : VERDICT_INCONCLUSIVE;
    return out->verdict == VERDICT_MUTED ? muted : out->moved;
}

static const char *say_metrics(Arena *arena, Strings metrics)
{
    if (metrics.count > MOST_NAMED_METRICS)
        return arena_printf(arena, "%zu metrics", metrics.count);
    if (metrics.count <= 2)
        return strings_join(arena, &metrics, " and ");
    const char *last = metrics.items[--metrics.count];
    return arena_printf(arena, "%s and %s", strings_join(arena, &metrics, ", "), last);
}

static void name_metrics(Explanation *out, Arena *arena, const Grid *grid,
                         const GridIndexes *points)
{
    Map seen = {0};
    LIST_EACH (index, points) {
        const char *metric = grid->points.items[*index].row->metric;
        if (map_add(arena, &seen, metric))
            LIST_PUSH(arena, &out->metrics, metric);
    }
    LIST_SORT(&out->metrics, text_compare_natural_items);
    if (out->metrics.count == 1)
        out->metric = out->metrics.items[0];
    out->subject = say_metrics(arena, out->metrics);
}

static const char *say_place(Arena *arena, const Explanation *explanation)
{
    if (!explanation->where.count)
        return "everywhere";
    return arena_printf(arena, "wherever %s", conditions_text(arena, &explanation->where, " and "));
}

static const char *say_rows(Arena *arena, const Explanation *explanation, size_t count)
{
    const char *rows = arena_printf(arena, "%zu of %zu rows", count, explanation->rows);
    if (explanation->verdict == VERDICT_MUTED)
        return arena_printf(arena, "%s, muted", rows);
    if (explanation->verdict != VERDICT_INCONCLUSIVE)
        return rows;
    if (!explanation->flagged)
        return arena_printf(arena, "%s, none proven alone", rows);
    return arena_printf(arena, "%s, %zu proven alone", rows, explanation->flagged);
}

Explanation explanation_of_points(Arena *arena, const Grid *grid, const GridIndexes *points,
                                  Conditions where, double way)
{
    Explanation out = {
        .where = where, .rows = points->count, .is_gain = way < 0, .cpu_delta = NAN, .share = NAN};
    measure(&out, grid, points);
    name_metrics(&out, arena, grid, points);
    size_t count = judge(&out, grid, points, way);
    out.id = arena_printf(arena, "explanation:%s:%s", strings_join(arena, &out.metrics, ","),
                          conditions_text(arena, &where, " "));
    out.sentence =
        arena_printf(arena, "%s %s %s (%s)", out.subject, explanation_change_text(arena, &out),
                     say_place(arena, &out), say_rows(arena, &out, count));
    return out;
}

Explanation explanation_of_lone_row(Arena *arena, const Grid *grid, GridIndex point)
{
    const GridPoint *lone = &grid->points.items[point];
    Conditions where = {0};
    GridIndexes labels = grid_labels_of(grid, point);
    LIST_EACH (index, &labels) {
        const GridLabel *label = &grid->labels.items[*index];
        if (label->axis != METRIC_AXIS)
            LIST_PUSH(arena, &where,
                      (Condition){grid->axes.items[label->axis].key, RELATION_EQUAL, label->text});
    }
    GridIndexes points = {.items = &point, .count = 1};
    Explanation out = explanation_of_points(arena, grid, &points, where, copysign(1, lone->worse));
    out.is_lone = true;
    out.change = lone->row->change;
    out.sentence =
        arena_printf(arena, "%s %s alone%s%s", out.subject, explanation_change_text(arena, &out),
                     where.count ? " at " : "", conditions_text(arena, &where, " "));
    return out;
}
