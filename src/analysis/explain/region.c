#include "analysis/explain/region.h"

#include <string.h>

static bool clause_holds(const Clause *clause, const Grid *grid, GridIndexes labels)
{
    if (clause->metrics)
        return clause->metrics[labels.items[0]];
    double bound = grid->labels.items[clause->label].rank;
    LIST_EACH (index, &labels) {
        const GridLabel *label = &grid->labels.items[*index];
        if (label->axis != clause->axis)
            continue;
        if (clause->relation == RELATION_EQUAL)
            return *index == clause->label;
        return clause->relation == RELATION_AT_LEAST ? label->rank >= bound : label->rank <= bound;
    }
    return false;
}

bool region_holds(const Region *region, const Grid *grid, size_t point)
{
    for (size_t i = 0; i < region->count; i++)
        if (!clause_holds(&region->clauses[i], grid, grid_labels_of(grid, point)))
            return false;
    return true;
}

Region region_without(const Region *region, size_t clause)
{
    Region rest = *region;
    rest.clauses[clause] = rest.clauses[--rest.count];
    return rest;
}

/* Only the points of its rarest label need a look, and only for the other clauses. */
void region_select(GridIndexes *out, Arena *arena, const Region *region, const Grid *grid)
{
    const GridIndexes *fewest = NULL;
    Region rest = *region;
    for (size_t i = 0; i < region->count; i++) {
        const Clause *clause = &region->clauses[i];
        const GridIndexes *points = &grid->labels.items[clause->label].points;
        if (clause->metrics || clause->relation != RELATION_EQUAL ||
            (fewest && points->count >= fewest->count))
            continue;
        fewest = points;
        rest = region_without(region, i);
    }
    out->count = 0;
    size_t count = fewest ? fewest->count : grid->points.count;
    for (GridIndex i = 0; i < count; i++) {
        GridIndex index = fewest ? fewest->items[i] : i;
        if (!rest.count || region_holds(&rest, grid, index))
            LIST_PUSH(arena, out, index);
    }
}

static int compare_conditions(const void *left, const void *right)
{
    const Condition *a = left;
    const Condition *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (int)a->relation - (int)b->relation;
}

static bool is_narrowed_by(const Condition *old, const Condition *added)
{
    return strcmp(old->key, added->key) == 0 &&
           (added->relation == RELATION_EQUAL || added->relation == old->relation);
}

void region_add_conditions(Conditions *out, Arena *arena, const Region *region, const Grid *grid)
{
    for (const Clause *clause = region->clauses; clause < region->clauses + region->count;
         clause++) {
        if (clause->axis == METRIC_AXIS)
            continue;
        Condition added = {grid->axes.items[clause->axis].key, clause->relation,
                           grid->labels.items[clause->label].text};
        size_t kept = 0;
        LIST_EACH (old, out)
            if (!is_narrowed_by(old, &added))
                out->items[kept++] = *old;
        out->count = kept;
        LIST_PUSH(arena, out, added);
    }
    LIST_SORT(out, compare_conditions);
}
