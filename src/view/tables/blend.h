/* Several rows taken as one: their geometric mean, its interval, and their verdicts. */
#pragma once

#include "view/tables/table.h"

/* A row, with the table that can read it. */
typedef struct Ingredient {
    const Table *table;
    const Row *row;
} Ingredient;

typedef struct Blend {
    LIST(Ingredient) rows;
    size_t counts[VERDICT_COUNT];
    Verdict verdict; /* the most urgent */
    RowChange change;
    bool is_turned; /* its rows differ in which way is better, so above zero is worse */
} Blend;

/* Whether rows of this kind have a change and a verdict. */
bool blend_takes(const RowOps *ops);
/* Unknown when the row has no such field. */
Value ingredient_value(Ingredient ingredient, const char *key, Arena *arena);
/* Fills in the rest from the rows, of which there is at least one. */
void blend_finish(Blend *blend, Arena *arena);

void cell_blend(Cell *cell, const Blend *blend);
/* The same after marks that say what a colour would. */
void cell_heat(Cell *cell, const Blend *blend);
#define HEAT_LEGEND "! worse, * better, ? in doubt; two marks past 15%, three past 50%"
