#include "analysis/explain/search.h"

#include <math.h>
#include <string.h>

/* No row counts for more than this many scatters, so that one outlier makes no region. */
#define CLIP 4
/* Every label is tried with one more clause, and this many of those are then improved. */
#define STARTS 6
#define MOST_STEPS 6
/* Of two descriptions of the same rows, a metric reads best, and a range worst. */
#define METRIC_DISCOUNT 1.0
#define RANGE_SURCHARGE 0.5
#define COST_OF_ANOTHER_METRIC 4.0

typedef struct Mass {
    double sum; /* of weight times change */
    double weight;
} Mass;

typedef struct MetricMass {
    size_t label;
    Mass mass;
} MetricMass;

typedef struct Search {
    Arena *arena; /* of the result */
    Arena scratch;
    const Grid *grid;
    Mass *of_point;
    Mass total;
    double clause_cost;
    /* Of the region in hand. */
    GridIndexes points;
    GridIndexes labels; /* that its points have */
    Mass *of_label;
    Mass inside;
    LIST(MetricMass) metrics;
} Search;

static void mass_add(Mass *mass, Mass more)
{
    mass->sum += more.sum;
    mass->weight += more.weight;
}

static double fit(Mass mass)
{
    return mass.sum > 0 ? mass.sum * mass.sum / mass.weight : 0;
}

static double evidence(const Search *search, Mass inside)
{
    Mass outside = {search->total.sum - inside.sum, search->total.weight - inside.weight};
    /* What rounding leaves of an empty rest must not be divided by. */
    if (outside.weight < 1e-9 * search->total.weight ||
        inside.sum * outside.weight <= outside.sum * inside.weight)
        return 0;
    return fit(inside) + fit(outside) - fit(search->total);
}

static double score(const Search *search, const Region *region, Mass inside)
{
    double result = evidence(search, inside);
    for (size_t i = 0; i < region->count; i++)
        result -= region->clauses[i].cost;
    return result;
}

static void tally(Search *search, const Region *region)
{
    LIST_EACH (label, &search->labels)
        search->of_label[*label] = (Mass){0};
    search->labels.count = 0;
    search->inside = (Mass){0};
    region_select(&search->points, &search->scratch, region, search->grid);
    LIST_EACH (index, &search->points) {
        Mass mass = search->of_point[*index];
        if (mass.weight == 0)
            continue;
        mass_add(&search->inside, mass);
        GridIndexes labels = grid_labels_of(search->grid, *index);
        LIST_EACH (label, &labels) {
            if (search->of_label[*label].weight == 0)
                LIST_PUSH(&search->scratch, &search->labels, *label);
            mass_add(&search->of_label[*label], mass);
        }
    }
}

/* An axis takes one clause, or the two ends of a range. */
static bool has_room(const Region *region, const Clause *added)
{
    for (const Clause *clause = region->clauses; clause < region->clauses + region->count; clause++)
        if (clause->axis == added->axis &&
            (clause->relation == added->relation || clause->relation == RELATION_EQUAL ||
             added->relation == RELATION_EQUAL))
            return false;
    return region->count < MOST_CLAUSES;
}

static bool offer(const Search *search, Region *best, const Region *base, Clause clause, Mass mass)
{
    double result = score(search, base, mass) - clause.cost;
    if (!(result > best->score + 1e-6) || !has_room(base, &clause))
        return false;
    *best = *base;
    best->clauses[best->count++] = clause;
    best->score = result;
    return true;
}

static Clause equality(const Search *search, size_t label)
{
    Clause clause = {search->grid->labels.items[label].axis, RELATION_EQUAL, label, NULL,
                     search->clause_cost};
    if (clause.axis == METRIC_AXIS)
        clause.cost -= METRIC_DISCOUNT;
    return clause;
}

static void offer_ranges(const Search *search, Region *best, const Region *base, size_t axis,
                         Relation relation)
{
    const GridIndexes *labels = &search->grid->axes.items[axis].labels;
    Mass mass = {0};
    for (size_t i = 0; i < labels->count; i++) {
        size_t label = labels->items[relation == RELATION_AT_MOST ? i : labels->count - 1 - i];
        if (search->of_label[label].weight == 0)
            continue;
        mass_add(&mass, search->of_label[label]);
        Clause clause = {axis, relation, label, NULL, search->clause_cost + RANGE_SURCHARGE};
        offer(search, best, base, clause, mass);
    }
}

static int compare_means(const void *left, const void *right)
{
    const MetricMass *a = left;
    const MetricMass *b = right;
    double gap = b->mass.sum / b->mass.weight - a->mass.sum / a->mass.weight;
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    return a->label < b->label ? -1 : 1;
}

/* The best set of metrics is those that moved most, down to some one of them. */
static void offer_metrics(Search *search, Region *best, const Region *base)
{
    search->metrics.count = 0;
    LIST_EACH (label, &search->labels)
        if (search->grid->labels.items[*label].axis == METRIC_AXIS)
            LIST_PUSH(&search->scratch, &search->metrics,
                      (MetricMass){*label, search->of_label[*label]});
    LIST_SORT(&search->metrics, compare_means);
    Mass mass = {0};
    size_t taken = 0;
    for (size_t i = 0; i < search->metrics.count; i++) {
        mass_add(&mass, search->metrics.items[i].mass);
        Clause clause = equality(search, search->metrics.items[i].label);
        clause.cost += COST_OF_ANOTHER_METRIC * (double)i;
        if (offer(search, best, base, clause, mass))
            taken = i + 1;
    }
    bool *set = taken > 1 ? ARENA_NEW(search->arena, bool, search->grid->labels.count) : NULL;
    for (size_t i = 0; set && i < taken; i++)
        set[search->metrics.items[i].label] = true;
    if (set)
        best->clauses[best->count - 1].metrics = set;
}

static void offer_equalities(Search *search, Region *best, const Region *base)
{
    tally(search, base);
    double alone = score(search, base, search->inside);
    if (alone > best->score + 1e-6) {
        *best = *base;
        best->score = alone;
    }
    LIST_EACH (label, &search->labels)
        offer(search, best, base, equality(search, *label), search->of_label[*label]);
}

/* Improves on `best` by `base` itself, or by `base` and any one clause more. */
static void offer_clauses(Search *search, Region *best, const Region *base)
{
    offer_equalities(search, best, base);
    for (size_t axis = 0; axis < search->grid->axes.count; axis++) {
        if (!search->grid->axes.items[axis].is_numeric)
            continue;
        offer_ranges(search, best, base, axis, RELATION_AT_LEAST);
        offer_ranges(search, best, base, axis, RELATION_AT_MOST);
    }
    offer_metrics(search, best, base);
}

/* Adds, drops or replaces one clause at a time, while that helps. */
static Region improve(Search *search, Region region)
{
    for (int step = 0; step < MOST_STEPS; step++) {
        Region best = region;
        offer_clauses(search, &best, &region);
        for (size_t i = 0; i < region.count; i++) {
            Region rest = region_without(&region, i);
            offer_clauses(search, &best, &rest);
        }
        if (best.score <= region.score)
            break;
        region = best;
    }
    return region;
}

static void weigh(Search *search, const double *changes)
{
    const Grid *grid = search->grid;
    Doubles counted = {0};
    for (size_t i = 0; i < grid->points.count; i++)
        if (!isnan(changes[i]))
            LIST_PUSH(&search->scratch, &counted, changes[i]);
    double centre = fmax(0, grid_quantile(&counted, 0.5));
    for (size_t i = 0; i < grid->points.count; i++) {
        if (isnan(changes[i]))
            continue;
        double scatter = grid->points.items[i].scatter;
        double change = fmax(centre - CLIP * scatter, fmin(centre + CLIP * scatter, changes[i]));
        double weight = 1 / (scatter * scatter);
        search->of_point[i] = (Mass){weight * change, weight};
        mass_add(&search->total, search->of_point[i]);
    }
}

/* Keeps the best few, best first. */
static void keep_start(Region *starts, Region region)
{
    for (size_t i = 0; i < STARTS; i++) {
        if (fabs(region.score - starts[i].score) < 1e-6)
            return;
        if (region.score > starts[i].score) {
            memmove(starts + i + 1, starts + i, (STARTS - i - 1) * sizeof *starts);
            starts[i] = region;
            return;
        }
    }
}

static Region find_best(Search *search)
{
    const Grid *grid = search->grid;
    Region starts[STARTS];
    for (size_t i = 0; i < STARTS; i++)
        starts[i] = (Region){.score = -INFINITY};
    for (size_t label = 0; label < grid->labels.count; label++) {
        if (grid->labels.items[label].points.count < 2)
            continue;
        Region base = {.clauses = {equality(search, label)}, .count = 1};
        Region start = {.score = -INFINITY};
        offer_equalities(search, &start, &base);
        keep_start(starts, start);
    }
    Region best = improve(search, (Region){0});
    for (size_t i = 0; i < STARTS && starts[i].count; i++) {
        Region region = improve(search, starts[i]);
        if (region.score > best.score + 1e-6)
            best = region;
    }
    return best;
}

Region search_region(Arena *arena, const Grid *grid, const double *changes)
{
    Search search = {
        .arena = arena, .grid = grid, .clause_cost = 2 + 2 * log((double)grid->labels.count)};
    search.of_point = ARENA_NEW(&search.scratch, Mass, grid->points.count);
    search.of_label = ARENA_NEW(&search.scratch, Mass, grid->labels.count);
    Region best = {0};
    if (!search.scratch.failed) {
        weigh(&search, changes);
        best = find_best(&search);
    }
    arena->failed |= search.scratch.failed;
    arena_free(&search.scratch);
    return best;
}
