#include "view/tables/bound.h"

#include "base/text/text.h"
#include "model/quantity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static BoundCheck judge(double difference, Operator operation)
{
    if (isnan(difference))
        return BOUND_MISFIT;
    bool holds = operation == OPERATOR_AT_LEAST || operation == OPERATOR_AT_MOST;
    if (difference > 0)
        holds = operation == OPERATOR_AT_LEAST || operation == OPERATOR_ABOVE;
    if (difference < 0)
        holds = operation == OPERATOR_AT_MOST || operation == OPERATOR_BELOW;
    return holds ? BOUND_HOLDS : BOUND_FAILS;
}

/* Words are in their natural order, so that kernel>=linux-6.1 works. */
static BoundCheck check_text(const char *text, const QueryTerm *term)
{
    Quantity actual;
    Quantity bound;
    bool is_quantity = quantity_parse(&actual, text);
    if (is_quantity != quantity_parse(&bound, term->value) || strpbrk(term->value, "<>="))
        return BOUND_MISFIT;
    if (is_quantity)
        return judge(quantity_difference(actual, bound), term->operation);
    return judge(text_compare_natural(text, term->value), term->operation);
}

/* `unit` is "%" for a fraction, which a bound may also give as a ratio. */
static BoundCheck check_figure(double figure, const char *unit, const QueryTerm *term)
{
    Quantity bound;
    if (!quantity_parse(&bound, term->value))
        return BOUND_MISFIT;
    bool is_fraction = strcmp(unit, "%") == 0;
    double limit = quantity_in(bound, is_fraction ? "" : unit);
    if (is_fraction && strcasecmp(bound.unit, "x") == 0)
        limit = bound.number - 1;
    else if (is_fraction && *bound.unit && strcmp(bound.unit, "%") != 0)
        limit = NAN;
    /* Whoever types change>5 means 5%, and would take "no rows" for good news. */
    if (is_fraction && !*bound.unit && fabs(limit) > 1)
        limit = NAN;
    if (isnan(figure) && !isnan(limit))
        return BOUND_UNKNOWN;
    /* A change of 5% is not above 5% for the last bit of its division. */
    bool is_equal = fabs(figure - limit) <= 1e-12 * fabs(limit);
    return judge(is_equal ? 0 : figure - limit, term->operation);
}

static BoundCheck check_field(const Place *at, const QueryTerm *term)
{
    const Field *field = at->field;
    Value value = field_value(at);
    if (value.kind == VALUE_TEXT)
        return check_text(value.text, term);
    if (value.kind != VALUE_NUMBER && value.kind != VALUE_UNKNOWN)
        return BOUND_MISFIT;
    if (!field->get) {
        Cell cell;
        place_cell(&cell, *at);
        value.number = cell.value;
    }
    if (field->has_row_unit) {
        const char *unit = at->row->ops->unit(at->row);
        return check_figure(value.number, strcmp(unit, "%") == 0 ? "percent" : unit, term);
    }
    /* A field's unit is the one that its format writes after a figure. */
    ShortText sample = field->format ? field->format(1) : (ShortText){"1"};
    Quantity shown;
    if (!quantity_parse(&shown, sample.text))
        shown.unit = "";
    return check_figure(value.number, shown.unit, term);
}

BoundCheck bound_check(const Table *table, const Row *row, const QueryTerm *term)
{
    const char *dimension = row_dimension(row, term->key);
    if (dimension)
        return check_text(dimension, term);
    Arena scratch = {0};
    Place at = table_place(table, row, table_field(table, term->key), &scratch);
    BoundCheck check = BOUND_UNKNOWN;
    if (at.field && (at.field->get || at.field->kind == COLUMN_NUMBER))
        check = check_field(&at, term);
    else if (strcasecmp(term->key, "change") == 0 && row->ops->change)
        check = check_figure(row->ops->change(row, at.settings).change, "%", term);
    arena_free(&scratch);
    return check;
}
