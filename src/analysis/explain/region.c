#include "analysis/explain/region.h"

#include <string.h>

static bool clause_holds(const Clause *clause, const Grid *grid, const GridPoint *point)
{
    if (clause->metrics)
        return clause->metrics[point->labels.items[0]];
    double bound = grid->labels.items[clause->label].rank;
    LIST_EACH (index, &point->labels) {
        const GridLabel *label = &grid->labels.items[*index];
        if (label->axis != clause->axis)
            continue;
        if (clause->relation == RELATION_EQUAL)
            return *index == clause->label;
        return clause->relation == RELATION_AT_LEAST ? label->rank >= bound : label->rank <= bound;
    }
    return false;
}

bool region_holds(const Region *region, const Grid *grid, const GridPoint *point)
{
    for (size_t i = 0; i < region->count; i++)
        if (!clause_holds(&region->clauses[i], grid, point))
            return false;
    return true;
}

void region_select(GridIndexes *out, Arena *arena, const Region *region, const Grid *grid)
{
    const GridIndexes *fewest = NULL;
    for (const Clause *clause = region->clauses; clause < region->clauses + region->count;
         clause++) {
        const GridIndexes *points = &grid->labels.items[clause->label].points;
        if (!clause->metrics && clause->relation == RELATION_EQUAL &&
            (!fewest || points->count < fewest->count))
            fewest = points;
    }
    out->count = 0;
    size_t count = fewest ? fewest->count : grid->points.count;
    for (size_t i = 0; i < count; i++) {
        size_t index = fewest ? fewest->items[i] : i;
        if (region_holds(region, grid, &grid->points.items[index]))
            LIST_PUSH(arena, out, index);
    }
}

Region region_without(const Region *region, size_t clause)
{
    Region rest = *region;
    rest.clauses[clause] = rest.clauses[--rest.count];
    return rest;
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
