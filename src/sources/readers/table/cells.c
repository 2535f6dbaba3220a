#include "sources/readers/table/cells.h"

#include "base/os/timestamp.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { DECIMAL_POINT = 1, DECIMAL_COMMA = 2, DAY_FIRST = 4, MONTH_FIRST = 8 };
enum { DECIMAL_MARKS = DECIMAL_POINT | DECIMAL_COMMA, DATE_ORDERS = DAY_FIRST | MONTH_FIRST };

/* The habit of the one reading that is possible, if only one is. */
static unsigned habit_of(double one, unsigned habit_of_one, double other, unsigned habit_of_other)
{
    if (isnan(one) == isnan(other))
        return 0;
    return isnan(other) ? habit_of_one : habit_of_other;
}

static void survey_cell(ColumnFacts *facts, Arena *arena, const char *text)
{
    Spelling spelling = spelling_of(text);
    facts->count[spelling.kind]++;
    if (!facts->first && *text)
        facts->first = arena_strdup(arena, text);
    facts->varies |= facts->first && strcmp(facts->first, text) != 0;
    if (spelling.kind == SPELT_TEXT && strspn(text, "0123456789") <= 2 && strpbrk(text, "/-"))
        facts->habits |=
            habit_of(spelling_date(text, true), DAY_FIRST, spelling_date(text, false), MONTH_FIRST);
    if (spelling.kind == SPELT_TEXT || spelling.kind == SPELT_MISSING)
        return;

    facts->habits |=
        habit_of(spelling.with_point, DECIMAL_POINT, spelling.with_comma, DECIMAL_COMMA);
    double value = fmin(fabs(spelling.with_point), fabs(spelling.with_comma));
    double whole = floor(value);
    facts->has_fractions |= value != whole;
    facts->has_hundreds |=
        spelling.with_point == spelling.with_comma && whole >= 100 && whole < 1000;
    facts->has_odd_values |=
        value != whole || (value > 10 && fmod(value, 5) != 0 && frexp(value, &(int){0}) != 0.5);
    facts->steps += whole == floor(facts->last) + 1;
    facts->stays += value == facts->last;
    facts->jumps += whole > 1 && value != facts->last && whole != floor(facts->last) + 1;
    facts->last = value;
}

int text_cells_survey(TextTable *table, Error *error)
{
    if (table->facts)
        return 0;
    size_t width = table->names.count;
    table->facts = ARENA_NEW(&table->arena, ColumnFacts, width);
    if (!table->facts)
        return error_no_memory(error);
    for (size_t i = 0; i < width; i++)
        table->facts[i].last = NAN;
    TextTable ahead = text_table_again(table);
    int result;
    while ((result = text_table_next_alike(&ahead, error)) > 0)
        for (size_t i = 0; i < width; i++)
            survey_cell(&table->facts[i], &table->arena, ahead.row.cells.items[i]);
    text_table_close(&ahead);
    return result;
}

/* The decimal mark to read an ambiguous cell with. Anything else means that nothing settles it. */
static unsigned settle_mark(const TextTable *table, size_t column, bool is_count)
{
    const ColumnFacts *own = &table->facts[column];
    bool has_point = strchr(table->row.cells.items[column], '.');
    if (has_point && table->style == STYLE_JSON)
        return DECIMAL_POINT;
    if (own->habits & DECIMAL_MARKS)
        return own->habits & DECIMAL_MARKS;
    unsigned anywhere = 0;
    unsigned measured = 0;
    for (size_t i = 0; i < table->names.count; i++) {
        anywhere |= table->facts[i].habits & DECIMAL_MARKS;
        if (!table->facts[i].is_label)
            measured |= table->facts[i].habits & DECIMAL_MARKS;
    }
    /* Semicolons come with decimal commas, and 987 beside 1.012 suggests a thousand and twelve. */
    bool is_suspect = table->separator == ';' || (table->separator != ',' && own->has_hundreds);
    if (has_point && !is_suspect && !(anywhere & DECIMAL_COMMA))
        return DECIMAL_POINT;
    if (is_count)
        return has_point && measured != DECIMAL_POINT ? DECIMAL_COMMA : DECIMAL_POINT;
    /* Between commas, a quoted "0,1" in another column may be a list. */
    return has_point && table->separator == ',' && measured == DECIMAL_COMMA ? 0 : measured;
}

int text_cell_error(const TextTable *table, size_t column, const char *cause, Error *error)
{
    const char *title = table->titles.items[column];
    return text_table_error(table, error, "%.60s%s'%.60s' %s", title, *title ? " " : "",
                            table->row.cells.items[column], cause);
}

int text_cell_number(double *value, const char **unit, TextTable *table, size_t column,
                     bool is_count, Error *error)
{
    assert(column < table->row.cells.count);
    Spelling spelling = spelling_of(table->row.cells.items[column]);
    double point = spelling.with_point;
    double comma = spelling.with_comma;
    *value = isnan(point) ? comma : point;
    if (spelling.kind == SPELT_TEXT || (spelling.kind == SPELT_AMOUNT && !unit))
        return text_cell_error(table, column, "is not a number", error);
    if (unit)
        *unit = spelling.unit;
    if (isnan(point) || isnan(comma) || point == comma)
        return 0;

    if (text_cells_survey(table, error))
        return -1;
    unsigned mark = settle_mark(table, column, is_count);
    *value = mark == DECIMAL_COMMA ? comma : point;
    if (mark == DECIMAL_POINT || mark == DECIMAL_COMMA)
        return 0;
    return text_cell_error(table, column,
                           "could have a decimal mark or a thousands separator; write numbers as "
                           "1234.5, with commas between columns",
                           error);
}

/* By its size: a spreadsheet's count of days, or seconds to nanoseconds since 1970. */
static double time_from_number(double number)
{
    const double spreadsheet_day_of_1970 = 25569;
    if (number > 36526 && number < 73051) /* the years 2000 to 2099 */
        return round((number - spreadsheet_day_of_1970) * SECONDS_A_DAY * 1000) / 1000;
    double parts_of_a_second = 1;
    while (number / parts_of_a_second > 1e11)
        parts_of_a_second *= 1000;
    return number / parts_of_a_second;
}

int text_cell_time(double *time, TextTable *table, size_t column, double near, Error *error)
{
    const char *text = table->row.cells.items[column];
    double day_first = *time = spelling_date(text, true);
    if (!isnan(day_first) && strspn(text, "0123456789") > 2)
        return 0;
    if (spelling_of(text).kind != SPELT_TEXT) {
        int status = text_cell_number(time, NULL, table, column, true, error);
        *time = time_from_number(*time);
        return status;
    }
    double month_first = spelling_date(text, false);
    *time = isnan(day_first) ? month_first : day_first;
    if (isnan(*time))
        return text_cell_error(table, column, "is not a date and time, such as 2026-07-15 05:00:40",
                               error);
    if (isnan(day_first) || isnan(month_first) || day_first == month_first)
        return 0;

    if (text_cells_survey(table, error))
        return -1;
    unsigned order = table->facts[column].habits & DATE_ORDERS;
    if (order == 0 && !isnan(near))
        order = fabs(day_first - near) < fabs(month_first - near) ? DAY_FIRST : MONTH_FIRST;
    *time = order == DAY_FIRST ? day_first : month_first;
    if (order == DAY_FIRST || order == MONTH_FIRST)
        return 0;
    return text_cell_error(table, column,
                           "could start with the day or the month; write it as 2026-07-15", error);
}
