#include "report/runs.h"

#include "base/os/file.h"
#include "report/csv/writer.h"
#include "report/inputs.h"
#include "report/json/parts.h"
#include "report/txt/plain_table.h"
#include "view/rows/run.h"
#include "view/tables/build.h"

static void write_runs_txt(Buffer *out, const RunList *runs, const Table *table, Charset charset)
{
    Plain plain = {.out = out, .charset = charset};
    plain_table(&plain, table);
    if (!table->rows.count)
        plain_paragraph(&plain, "", table->when_empty, MEANING_PLAIN);
    if (runs->has_older)
        plain_paragraph(&plain, "", "The source also has older runs.", MEANING_PLAIN);
    LIST_EACH (note, &runs->notes)
        plain_paragraph(&plain, "Note: ", *note, MEANING_PLAIN);
}

static void write_runs_csv(Buffer *out, const Table *table)
{
    Csv csv = {.out = out};
    LIST_EACH (field, &table->fields)
        if (field->get && field->outlet != OUTLET_JSON)
            csv_add_key(&csv, field->key);
    csv_write_header(&csv);
    Values line = {0};
    LIST_EACH (row, &table->rows) {
        line.count = 0;
        row_values(&line, table_place(table, row, NULL, &csv.arena), OUTLET_CSV);
        csv_write_row(&csv, &line);
    }
    csv_finish(&csv);
}

static void write_runs_json(Buffer *out, const RunList *runs, const Table *table)
{
    JsonWriter json = {.out = out, .indented_levels = 3};
    json_begin_object(&json, NULL);
    json_write_string(&json, "format", "abscope-runs");
    json_write_number(&json, "version", 1);
    json_write_rows(&json, "runs", table);
    json_write_bool(&json, "has_older", runs->has_older);
    json_write_strings(&json, "notes", &runs->notes);
    json_end_object(&json);
    buffer_putc(out, '\n');
}

int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error)
{
    if (format != FORMAT_TXT && format != FORMAT_CSV && format != FORMAT_JSON)
        return error_set(error, ERROR_USAGE, "runs are listed as txt, csv or json, not as %s",
                         format_name(format));
    const Table *table;
    Listing listing = listing_of_runs(runs);
    if (table_build(&table, &listing, arrangement, error) < 0)
        return -1;
    if (format == FORMAT_TXT)
        write_runs_txt(out, runs, table, charset);
    else if (format == FORMAT_CSV)
        write_runs_csv(out, table);
    else
        write_runs_json(out, runs, table);
    shared_release(table);
    return buffer_check(out, error);
}

int report_runs_save(const char *path, const RunList *runs, Format format,
                     const Arrangement *arrangement, Charset charset, Error *error)
{
    if (inputs_contain(&runs->inputs, path))
        return error_set(error, ERROR_USAGE, "%s is an input, and is never overwritten", path);
    Buffer text = {0};
    int status = report_runs(&text, runs, format, arrangement, charset, error);
    if (status == 0)
        status = file_write(path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    return status;
}
