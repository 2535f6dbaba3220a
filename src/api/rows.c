/* Rows are read back from the JSON report, so that the two can never name a field differently. */
#include "api/objects.h"

#include "base/json/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct abscope_rows {
    Arena arena;
    cJSON *report;
    LIST(const cJSON *) rows;
};

static const char *const TABLES[] = {"stages", "total", "series", "failures"};
static const ViewKind VIEW_OF_TABLE[] = {VIEW_STAGES, VIEW_STAGES, VIEW_SERIES, VIEW_FAILURES};

static int fill(abscope_rows *rows, Report *report, const char *table, Error *error)
{
    int index = text_index(table, TABLES, COUNT_OF(TABLES));
    if (index < 0)
        return error_set(error, ERROR_USAGE, "there is no table \"%s\"", table);
    if (report->treatment >= report->comparison->contrasts.count)
        return error_set(error, ERROR_USAGE, "there is no treatment %zu", report->treatment);
    report->view = VIEW_OF_TABLE[index];
    Buffer text = {0};
    int result = report_write(&text, report, error);
    if (result == 0)
        result = json_parse(&rows->report, text.data, text.length, error);
    buffer_free(&text);
    if (result < 0)
        return -1;

    const cJSON *contrast = cJSON_GetArrayItem(json_get(rows->report, "comparisons"), 0);
    const cJSON *found = json_get(contrast, table), *row;
    if (cJSON_IsObject(found))
        LIST_PUSH(&rows->arena, &rows->rows, found);
    else
        cJSON_ArrayForEach (row, found)
            LIST_PUSH(&rows->arena, &rows->rows, row);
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
    cJSON_Delete(rows->report);
    arena_free(&rows->arena);
    free(rows);
}

size_t abscope_rows_count(const abscope_rows *rows)
{
    return rows->rows.count;
}

/* A key may itself hold dots, so each child is tried as the start of the path. */
static const cJSON *descend(const cJSON *parent, const char *path)
{
    const cJSON *child;
    size_t position = 0;
    cJSON_ArrayForEach (child, parent) {
        ShortText index = short_printf("%zu", position++);
        const char *key = child->string ? child->string : index.text;
        if (!text_starts_with(path, key))
            continue;
        const char *rest = path + strlen(key);
        const cJSON *found = !*rest ? child : *rest == '.' ? descend(child, rest + 1) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static const cJSON *find_field(const abscope_rows *rows, size_t row, const char *field)
{
    return row < rows->rows.count ? descend(rows->rows.items[row], field) : NULL;
}

double abscope_rows_number(const abscope_rows *rows, size_t row, const char *field)
{
    const cJSON *item = find_field(rows, row, field);
    if (cJSON_IsBool(item))
        return cJSON_IsTrue(item);
    return cJSON_IsNumber(item) ? cJSON_GetNumberValue(item) : NAN;
}

const char *abscope_rows_text(const abscope_rows *rows, size_t row, const char *field)
{
    return cJSON_GetStringValue(find_field(rows, row, field));
}
