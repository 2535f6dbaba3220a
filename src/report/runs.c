#include "report/runs.h"

#include "base/os/file.h"
#include "report/inputs.h"
#include "report/json/parts.h"
#include "report/report.h"
#include "view/tables/build.h"

static int write_runs_document(Buffer *out, const Inventory *runs, const Table *table,
                               const Report *report, Error *error)
{
    Document *document = document_new();
    if (!document)
        return error_no_memory(error);
    Arena *arena = &document->shared.arena;
    Strings notes = {0};
    if (runs->has_older)
        strings_add(arena, &notes, "The source also has older %s.", runs->listing.view->name);
    strings_add_all(arena, &notes, &runs->notes);
    document_add_article(document, (Headline){0});
    document_add_table(document, NULL, table, true);
    document_add_lines(document, "Notes", notes);
    int status = report_write_document(out, document, report, error);
    shared_release(document);
    return status;
}

static void write_runs_json(Buffer *out, const Inventory *runs, const Table *table)
{
    const char *name = runs->listing.view->name;
    JsonWriter json = {.out = out, .indented_levels = 3};
    json_begin_object(&json, NULL);
    json_write_string(&json, "format", short_printf("abscope-%s", name).text);
    json_write_number(&json, "version", 1);
    json_write_rows(&json, name, table);
    json_write_bool(&json, "has_older", runs->has_older);
    json_write_strings(&json, "notes", &runs->notes);
    json_end_object(&json);
    buffer_putc(out, '\n');
}

static int write_runs(Buffer *out, const Inventory *runs, Format format,
                      const Arrangement *arrangement, Charset charset, Error *error)
{
    if (format == FORMAT_SNAPSHOT)
        return error_set(error, ERROR_USAGE, "a list of runs cannot be saved as a snapshot");
    const Table *table;
    if (table_build(&table, &runs->listing, arrangement, error) < 0)
        return -1;
    int status;
    if (format == FORMAT_JSON) {
        write_runs_json(out, runs, table);
        status = buffer_check(out, error);
    } else {
        Report report = {.format = format, .charset = charset};
        status = write_runs_document(out, runs, table, &report, error);
    }
    shared_release(table);
    return status;
}

int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error)
{
    Inventory inventory = inventory_of_runs(runs);
    return write_runs(out, &inventory, format, arrangement, charset, error);
}

int report_runs_save(const char *path, const Inventory *runs, Format format,
                     const Arrangement *arrangement, Charset charset, Error *error)
{
    if (inputs_contain(&runs->inputs, path))
        return error_set(error, ERROR_USAGE, "%s is an input, and is never overwritten", path);
    Buffer text = {0};
    int status = write_runs(&text, runs, format, arrangement, charset, error);
    if (status == 0)
        status = file_write(path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    return status;
}
