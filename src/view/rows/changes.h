/* The cells and the order that the levels below a sum share. Their changes are untested. */
#pragma once

#include "view/tables/table.h"

ShortText seconds_difference(double seconds);

/* The field's figure, or nothing when that is unknown. */
void show_if_known(Cell *cell, const Place *at);
/* The same for a change in CPU, which is quiet within the noise threshold. */
void show_cpu_change(Cell *cell, const Place *at);
/* The same for a peak, which stands out over the memory limit. */
void show_peak(Cell *cell, const Place *at);

typedef struct RowRank {
    Row row;
    int urgency;
    double addition;
    double cpu;
    size_t arrival;
} RowRank;

/* Puts trouble first, then the rows that add most to the change of the whole, then the dearest. */
typedef struct RowRanking {
    double whole; /* the change that the rows add up to; NAN when unknown */
    LIST(RowRank) rows;
} RowRanking;

void row_ranking_add(RowRanking *ranking, Arena *arena, Row row, int urgency, double addition,
                     double cpu);
/* Gives the table the rows. */
void row_ranking_finish(RowRanking *ranking, Table *table);
