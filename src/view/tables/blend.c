#include "view/tables/blend.h"

#include <assert.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

static const Field *verdict_field(const RowOps *ops)
{
    for (const Field *field = ops->fields; field < ops->fields + ops->field_count; field++)
        if (field->get == get_verdict)
            return field;
    return NULL;
}

bool blend_takes(const RowOps *ops)
{
    return ops->change && verdict_field(ops);
}

static Verdict ingredient_verdict(Ingredient ingredient)
{
    Place at = {.row = ingredient.row, .field = verdict_field(ingredient.row->ops)};
    assert(at.field);
    return *(const Verdict *)field_member(&at);
}

Value ingredient_value(Ingredient ingredient, const char *key, Arena *arena)
{
    const Table *table = ingredient.table;
    const Field *field = field_find(table->fields.items, table->fields.count, key);
    Place at = table_place(table, ingredient.row, field, arena);
    return at.field ? field_value(&at) : value_text(NULL);
}

static RowChange change_of(Ingredient ingredient)
{
    const Row *row = ingredient.row;
    return row->ops->change(row, &ingredient.table->listing.comparison->settings);
}

static bool is_higher_better(Ingredient ingredient, Arena *arena)
{
    const char *better = ingredient_value(ingredient, "better", arena).text;
    return better && strcmp(better, direction_name(BETTER_HIGHER)) == 0;
}

/* The interval is the wider of what the rows' spread gives, and what their own intervals do. */
static void average(Blend *blend, Arena *arena)
{
    double count = 0;
    double mean = 0;
    double squares = 0;
    double reaches = 0;
    LIST_EACH (ingredient, &blend->rows) {
        RowChange change = change_of(*ingredient);
        double ratio = log1p(change.change);
        if (!isfinite(ratio) || ingredient_verdict(*ingredient) == VERDICT_IGNORED)
            continue;
        if (blend->is_turned && is_higher_better(*ingredient, arena))
            ratio = -ratio;
        double step = ratio - mean;
        mean += step / ++count;
        squares += step * (ratio - mean);
        double reach = (change.high - change.low) / 2 / (1 + change.change);
        reaches += isfinite(reach) ? reach * reach : 0;
    }
    double reach = NAN;
    if (count > 1)
        reach = gsl_cdf_tdist_Pinv(0.975, count - 1) * sqrt(squares / (count - 1) / count);
    if (reaches > 0)
        reach = fmax(reach, sqrt(reaches) / count);
    blend->change.change = count > 0 ? expm1(mean) : NAN;
    blend->change.low = expm1(mean - reach);
    blend->change.high = expm1(mean + reach);
}

void blend_finish(Blend *blend, Arena *arena)
{
    assert(blend->rows.count > 0);
    size_t higher = 0;
    blend->verdict = VERDICT_COUNT - 1;
    LIST_EACH (ingredient, &blend->rows) {
        Verdict verdict = ingredient_verdict(*ingredient);
        blend->counts[verdict]++;
        if (verdict < blend->verdict)
            blend->verdict = verdict;
        higher += is_higher_better(*ingredient, arena);
    }
    blend->is_turned = higher > 0 && higher < blend->rows.count;
    blend->change = change_of(blend->rows.items[0]);
    if (blend->rows.count > 1)
        average(blend, arena);
}

void cell_blend(Cell *cell, const Blend *blend)
{
    double change = blend->change.change;
    Meaning meaning = verdict_meaning(blend->verdict);
    /* The verdict is one row's, and the mean may not bear it out. */
    if (blend->rows.count > 1 && !change_exceeds(change, blend->change.noise))
        meaning = meaning == MEANING_QUIET ? MEANING_QUIET : MEANING_PLAIN;
    cell_number(cell, change, ratio_or_percent, meaning);
    if (!blend->is_turned || isnan(change))
        return;
    ShortText size = change > 0 ? cell->storage : number_percent(-change);
    cell_printf(cell, "%s %s", size.text + (*size.text == '+'), change > 0 ? "worse" : "better");
}

static const char *marks_of(const Blend *blend)
{
    const char *marks = blend->counts[VERDICT_MUTED] ? "???" : "";
    if (blend->verdict <= VERDICT_CHANGED)
        marks = "!!!";
    else if (blend->verdict <= VERDICT_INCONCLUSIVE)
        marks = "???";
    else if (blend->counts[VERDICT_IMPROVED])
        marks = "***";
    if (!*marks)
        return marks;
    double size = fabs(blend->change.change);
    return marks + !change_exceeds(size, 0.15) + !change_exceeds(size, 0.5);
}

void cell_heat(Cell *cell, const Blend *blend)
{
    cell_blend(cell, blend);
    ShortText figure = cell->storage;
    if (isnan(cell->value) || blend->verdict <= VERDICT_STOPPED) {
        figure = short_printf("%s", verdict_name(blend->verdict));
        cell->meaning = verdict_meaning(blend->verdict);
    } else if (blend->verdict == VERDICT_RUNNING) {
        figure = short_printf("%s so far", cell->text);
    }
    const char *marks = marks_of(blend);
    cell_printf(cell, "%s%s%s", marks, *marks ? " " : "", figure.text);
}
