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

void row_ranking_add(RowRanking *ranking, Arena *arena, Row row, int urgency, double addition,
                     double cpu)
{
    if (ranking->whole < 0)
        addition = -addition;
    LIST_PUSH(arena, &ranking->rows, (RowRank){row, urgency, addition, cpu, ranking->rows.count});
}

static int compare_ranks(const void *left, const void *right)
{
    const RowRank *a = left;
    const RowRank *b = right;
    int order = b->urgency - a->urgency;
    if (!order)
        order = compare_figures(b->addition, a->addition);
    if (!order)
        order = compare_figures(b->cpu, a->cpu);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void row_ranking_finish(RowRanking *ranking, Table *table)
{
    LIST_SORT(&ranking->rows, compare_ranks);
    LIST_EACH (ranked, &ranking->rows)
        LIST_PUSH(&table->shared.arena, &table->rows, ranked->row);
}
