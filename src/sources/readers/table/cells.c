#include "sources/readers/table/cells.h"

#include "base/os/timestamp.h"
#include "base/text/decimal.h"
#include "base/text/text.h"
#include "sources/readers/table/dates.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { DECIMAL_POINT = 1, DECIMAL_COMMA = 2, DAY_FIRST = 4, MONTH_FIRST = 8 };
enum { DECIMAL_MARKS = DECIMAL_POINT | DECIMAL_COMMA, DATE_ORDERS = DAY_FIRST | MONTH_FIRST };
enum { LONGEST_NUMBER = 100 };

#define DIGITS "0123456789"
#define MINUS_SIGN "−"

static size_t group_mark_at(const char *at, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "_", "\u00a0", "\u202f", "\u2009", "’"};
    for (size_t i = 0; *at && *at != decimal_mark && i < COUNT_OF(marks); i++)
        if (*at == *marks[i] && text_starts_with(at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* NAN unless the text is a number with this decimal mark, and any groups are of three digits. */
static double read_with_mark(const char *text, char decimal_mark)
{
    char plain[LONGEST_NUMBER];
    char *out = plain;
    if (strlen(text) >= sizeof plain)
        return NAN;
    if (*text == '-' || *text == '+') {
        *out++ = *text++;
    } else if (text_starts_with(text, MINUS_SIGN)) {
        *out++ = '-';
        text += strlen(MINUS_SIGN);
    }
    size_t digits = strspn(text, DIGITS);
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    for (size_t mark;; text += mark, digits = 3) {
        out = mempcpy(out, text, digits);
        text += digits;
        if (!(mark = group_mark_at(text, decimal_mark)))
            break;
        if (!may_group || strspn(text + mark, DIGITS) != 3)
            return NAN;
    }
    char *end = stpcpy(out, text);
    if (*out == decimal_mark && out[1])
        *out = '.';
    double value;
    return decimal_scan(&value, plain, end) == end ? value : NAN;
}

/* True for nearly every number: one that has no other reading. */
static bool read_plain(double *value, const char *text)
{
    const char *end = text + strlen(text);
    return decimal_scan(value, text, end) == end &&
           !(end - text > 4 && end[-4] == '.' && fabs(*value) >= 1 && fabs(*value) < 1000);
}

static bool is_missing(const char *text)
{
    static const char *const marks[] = {"",     "-",    "–",    "—",    "na", "n/a",
                                        "#n/a", "<na>", "null", "none", "nat"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasecmp(text, marks[i]) == 0)
            return true;
    const char *end = text + strlen(text);
    return decimal_scan_non_finite(text, end) == end;
}

CellKind cell_kind(const Cell *cell)
{
    double value;
    if (cell->is_typed || read_plain(&value, cell->text))
        return CELL_NUMBER;
    if (is_missing(cell->text))
        return CELL_MISSING;
    return isnan(read_with_mark(cell->text, '.')) && isnan(read_with_mark(cell->text, ','))
               ? CELL_TEXT
               : CELL_NUMBER;
}

static unsigned habit_of(const char *text)
{
    if (!strpbrk(text, ".,/-"))
        return 0;
    bool point = !isnan(read_with_mark(text, '.'));
    bool comma = !isnan(read_with_mark(text, ','));
    if (point || comma)
        return point == comma ? 0 : point ? DECIMAL_POINT : DECIMAL_COMMA;
    if (!isdigit((unsigned char)*text) || strspn(text, DIGITS) > 2)
        return 0;
    bool day = !isnan(date_parse(text, true));
    bool month = !isnan(date_parse(text, false));
    return day == month ? 0 : day ? DAY_FIRST : MONTH_FIRST;
}

/* Reads ahead, once, and only when a cell is ambiguous. The last entry is for the whole table. */
static int learn_habits(Table *table, Error *error)
{
    size_t width = table->names.count;
    if (table->habits.count)
        return 0;
    unsigned *habits = ARENA_NEW(&table->arena, unsigned, width + 1);
    if (!habits)
        return error_no_memory(error);
    table->habits = (Habits){habits, width + 1, width + 1};

    Table ahead = table_again(table);
    int result;
    while ((result = table_next_alike(&ahead, error)) > 0) {
        for (size_t i = 0; i < width; i++) {
            habits[i] |= habit_of(ahead.row.cells.items[i].text);
            habits[width] |= habits[i];
        }
    }
    table_close(&ahead);
    return result;
}

/* The decimal mark to read an ambiguous cell with, or 0 when nothing settles it. */
static unsigned settle_mark(const Table *table, size_t column, bool is_count)
{
    unsigned own = table->habits.items[column] & DECIMAL_MARKS;
    unsigned all = *LIST_LAST(&table->habits) & DECIMAL_MARKS;
    bool has_point = strchr(table->row.cells.items[column].text, '.');
    bool is_continental = table->separator == ';';
    if (own)
        return own == DECIMAL_MARKS ? 0 : own;
    if (has_point && !is_continental && !(all & DECIMAL_COMMA))
        return DECIMAL_POINT;
    if (is_count)
        return has_point && all != DECIMAL_POINT ? DECIMAL_COMMA : DECIMAL_POINT;
    /* Elsewhere, "0,1" in another column may be a list. */
    if (all == DECIMAL_COMMA && (is_continental || !has_point))
        return DECIMAL_COMMA;
    return all == DECIMAL_POINT ? DECIMAL_POINT : 0;
}

static int cell_error(const Table *table, size_t column, const char *cause, Error *error)
{
    const char *title = table->titles.items[column];
    return table_error(table, error, "%.60s%s'%.60s' %s", title, *title ? " " : "",
                       table->row.cells.items[column].text, cause);
}

int table_number(double *value, Table *table, size_t column, bool is_count, Error *error)
{
    const Cell *cell = &table->row.cells.items[column];
    *value = cell->number;
    if (cell->is_typed || read_plain(value, cell->text))
        return 0;
    double point = read_with_mark(cell->text, '.');
    double comma = read_with_mark(cell->text, ',');
    *value = isnan(point) ? comma : point;
    if (isnan(*value))
        return is_missing(cell->text) ? 0 : cell_error(table, column, "is not a number", error);
    if (isnan(point) || isnan(comma) || point == comma)
        return 0;

    if (learn_habits(table, error))
        return -1;
    unsigned mark = settle_mark(table, column, is_count);
    *value = mark == DECIMAL_COMMA ? comma : point;
    return mark ? 0
                : cell_error(table, column,
                             "could have a decimal mark or a thousands separator; write numbers as "
                             "1234.5, with commas or tabs between columns",
                             error);
}

/* By its size: a spreadsheet's count of days, or seconds to nanoseconds since 1970. */
static double time_from_number(double number)
{
    const double spreadsheet_day_of_1970 = 25569;
    if (number > 36526 && number < 73051) /* the years 2000 to 2099 */
        return (number - spreadsheet_day_of_1970) * SECONDS_A_DAY;
    return number / (number > 1e17 ? 1e9 : number > 1e14 ? 1e6 : number > 1e11 ? 1e3 : 1);
}

int table_time(double *time, Table *table, size_t column, double near, Error *error)
{
    const Cell *cell = &table->row.cells.items[column];
    double day_first = *time = date_parse(cell->text, true);
    if (!isnan(*time) && strspn(cell->text, DIGITS) > 2)
        return 0;
    if (cell_kind(cell) != CELL_TEXT) {
        int status = table_number(time, table, column, true, error);
        *time = time_from_number(*time);
        return status;
    }
    double month_first = date_parse(cell->text, false);
    *time = isnan(day_first) ? month_first : day_first;
    if (isnan(*time))
        return cell_error(table, column, "is not a date and time, such as 2026-07-15 05:00:40",
                          error);
    if (isnan(day_first) || isnan(month_first) || day_first == month_first)
        return 0;

    if (learn_habits(table, error))
        return -1;
    unsigned order = table->habits.items[column] & DATE_ORDERS;
    if (order == 0 && !isnan(near))
        order = fabs(day_first - near) < fabs(month_first - near) ? DAY_FIRST : MONTH_FIRST;
    *time = order == DAY_FIRST ? day_first : month_first;
    if (order == DAY_FIRST || order == MONTH_FIRST)
        return 0;
    return cell_error(table, column,
                      "could start with the day or the month; write it as 2026-07-15", error);
}
