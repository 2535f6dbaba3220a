/* The rows of the public API. They hold the same values as the rows of the JSON report. */
#include "api/objects.h"

#include "view/tables/build.h"
#include "view/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct abscope_rows {
    Arena arena;
    const Table *table; /* keeps the values' texts alive */
    Values rows;
};

static int fill(abscope_rows *rows, const Report *report, const char *name, Error *error)
{
    /* The total is the one row of its tier in the view of stages, whatever the filter is. */
    bool is_total = strcmp(name, "total") == 0;
    const View *view = view_named(is_total ? "stages" : name);
    if (!view)
        return error_set(error, ERROR_USAGE, "there is no table \"%s\"", name);
    if (report->treatment >= report->comparison->contrasts.count)
        return error_set(error, ERROR_USAGE, "there is no treatment %zu", report->treatment);
    Listing listing = listing_of(view, report->comparison, report->treatment);
    Arrangement arrangement = report->arrangement;
    if (is_total)
        arrangement = (Arrangement){.sort = arrangement.sort};
    arrangement.grouped = false;
    arrangement.rows_only = true;
    if (table_build(&rows->table, &listing, &arrangement, error) < 0)
        return -1;
    LIST_EACH (row, &rows->table->rows)
        if (row->tier == (is_total ? TIER_TOTAL : TIER_ITEM))
            values_add(&rows->arena, &rows->rows, NULL,
                       row_object(table_place(rows->table, row, NULL, &rows->arena)));
    return arena_check(&rows->arena, error);
}

int abscope_rows_new(abscope_rows **out, const abscope_comparison *comparison, size_t treatment,
                     const char *table, const abscope_options *options, abscope_error *error)
{
    Call call = call_begin();
    Report report = options_report(options, comparison, FORMAT_JSON);
    report.treatment = treatment;
    abscope_rows *rows = calloc(1, sizeof *rows);
    int result = rows ? fill(rows, &report, table, &call.error) : error_no_memory(&call.error);
    if (result < 0)
        abscope_rows_free(rows);
    *out = result < 0 ? NULL : rows;
    return call_end(&call, result, error);
}

void abscope_rows_free(abscope_rows *rows)
{
    if (!rows)
        return;
    shared_release(rows->table);
    arena_free(&rows->arena);
    free(rows);
}

size_t abscope_rows_count(const abscope_rows *rows)
{
    return rows->rows.count;
}

static const Value *find_field(const abscope_rows *rows, size_t row, const char *field)
{
    return row < rows->rows.count ? value_at(&rows->rows.items[row], field) : NULL;
}

double abscope_rows_number(const abscope_rows *rows, size_t row, const char *field)
{
    const Value *value = find_field(rows, row, field);
    return value ? value->number : NAN;
}

const char *abscope_rows_text(const abscope_rows *rows, size_t row, const char *field)
{
    const Value *value = find_field(rows, row, field);
    return value ? value->text : NULL;
}
