#include "view/rows/changes.h"

ShortText seconds_difference(double seconds)
{
    return number_signed(number_seconds(seconds), seconds);
}

void show_if_known(Cell *cell, const Place *at)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, at->field->format, at->field->meaning);
}

void show_cpu_change(Cell *cell, const Place *at)
{
    show_if_known(cell, at);
    if (!change_exceeds(at->figure, at->settings->noise.value))
        cell->meaning = MEANING_QUIET;
}

void show_peak(Cell *cell, const Place *at)
{
    show_if_known(cell, at);
    if (at->figure > at->settings->mem_limit)
        cell->meaning = MEANING_WORSE;
}

void lineup_add(Lineup *lineup, Arena *arena, Row row, int urgency, double addition, double cpu)
{
    if (lineup->whole < 0)
        addition = -addition;
    LIST_PUSH(arena, &lineup->rows, (LineupRow){row, urgency, addition, cpu, lineup->rows.count});
}

static int compare_ranks(const void *left, const void *right)
{
    const LineupRow *a = left;
    const LineupRow *b = right;
    int order = b->urgency - a->urgency;
    if (!order)
        order = compare_figures(b->addition, a->addition);
    if (!order)
        order = compare_figures(b->cpu, a->cpu);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void lineup_finish(Lineup *lineup, Table *table)
{
    LIST_SORT(&lineup->rows, compare_ranks);
    LIST_EACH (ranked, &lineup->rows)
        LIST_PUSH(&table->shared.arena, &table->rows, ranked->row);
}
