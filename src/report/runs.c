#include "report/csv/csv.h"
#include "report/json/json.h"
#include "report/txt/plain.h"

#include <math.h>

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
    Record record = {0};
    record_run(&record, &csv.arena, &(Run){.job = "", .time = NAN});
    csv_add_keys(&csv, &record);
    csv_write_header(&csv);
    LIST_EACH (row, &table->rows) {
        record.count = 0;
        record_run(&record, &csv.arena, row->item);
        csv_write_row(&csv, &record);
    }
    csv_finish(&csv);
}

static void write_run_json(JsonWriter *json, Arena *arena, const Run *run)
{
    Record record = {0};
    record_run(&record, arena, run);
    json_begin_object(json, NULL);
    json_write_record(json, &record);
    json_begin_array(json, "stages");
    LIST_EACH (stage, &run->stages) {
        json_begin_object(json, NULL);
        json_write_string(json, "stage", stage->name);
        json_write_string(json, "status", run_state_name(stage->state));
        json_write_number(json, "cpu", stage->cpu);
        json_write_number(json, "mem_peak", stage->mem_peak);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_runs_json(Buffer *out, const RunList *runs, const Table *table)
{
    Arena scratch = {0};
    JsonWriter json = {.out = out, .indented_levels = 3};
    json_begin_object(&json, NULL);
    json_write_string(&json, "format", "abscope-runs");
    json_write_number(&json, "version", 1);
    json_begin_array(&json, "runs");
    LIST_EACH (row, &table->rows)
        write_run_json(&json, &scratch, row->item);
    json_end_array(&json);
    json_write_bool(&json, "has_older", runs->has_older);
    json_write_strings(&json, "notes", &runs->notes);
    json_end_object(&json);
    buffer_putc(out, '\n');
    out->failed = out->failed || scratch.failed;
    arena_free(&scratch);
}

int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error)
{
    if (format != FORMAT_TXT && format != FORMAT_CSV && format != FORMAT_JSON)
        return error_set(error, ERROR_USAGE, "runs are listed as txt, csv or json, not as %s",
                         format_name(format));
    const Table *table;
    if (table_of_runs(&table, runs, arrangement, error) < 0)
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
