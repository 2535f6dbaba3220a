/*
 * export_panes SOURCE BASELINE TREATMENT
 * Does what a person can on screen: marks the first row of each view, opens every row, and exports
 * each pane and table of shards in every format, as KIND-NUMBER.FORMAT in the current folder.
 */
#include "loader/loader.h"
#include "report/report.h"

#include <stdio.h>
#include <stdlib.h>

static Error error;
static Marks marks;
static const Comparison *comparison;

static void check(int status)
{
    if (status < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void export(const char *kind, size_t number, Report report)
{
    report.comparison = comparison;
    report.marks = &marks;
    for (report.format = 0; report.format < FORMAT_SNAPSHOT; report.format++) {
        ShortText path = short_printf("%s-%zu.%s", kind, number, format_name(report.format));
        check(report_save(path.text, &report, &error));
    }
    shared_release(report.pane);
    shared_release(report.table);
}

static void export_shards(size_t number, const StageResult *stage)
{
    const Table *table;
    const Pane *pane;
    check(table_of_shards(&table, comparison, stage, &(Arrangement){0}, &error));
    if (table->rows.count) {
        check(pane_of_shard(&pane, comparison, table->rows.items->item, NULL, &error));
        export("shard", number, (Report){.pane = pane});
    }
    export("shards", number, (Report){.table = table});
}

static void export_rows(ViewKind view)
{
    const Table *table;
    check(table_of_view(&table, comparison, 0, view, &(Arrangement){0}, &error));
    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        const char *treatment = comparison->contrasts.items->treatment->name;
        if (i == 0)
            check(
                marks_set(&marks, &(Mark){treatment, row->id, true, "=ask <b>twice</b>"}, &error));
        const Pane *pane;
        check(pane_of_row(&pane, comparison, 0, row, &error));
        export(view_name(view), i, (Report){.pane = pane});
        if (row->kind == ROW_STAGE)
            export_shards(i, row->item);
    }
    shared_release(table);
}

int main(int count, const char **arguments)
{
    if (count != 4)
        return EXIT_FAILURE;
    Loader *loader;
    const Evidence *evidence;
    Settings settings;
    settings_init(&settings);
    check(settings_set(&settings, "mem-limit", "512M", &error));
    check(loader_new(&loader, &(LoaderOptions){.sources = {arguments + 1, 1, 1}}, &error));
    check(loader_load(&evidence, loader, &(Strings){arguments + 2, 2, 2}, &error));
    check(comparison_new(&comparison, evidence, &settings, &(CompareOptions){0}, &error));

    for (ViewKind view = 0; view < VIEW_ALL; view++)
        export_rows(view);
    const Pane *notes;
    check(pane_of_notes(&notes, comparison, 0, &error));
    export("notes", 0, (Report){.pane = notes});
    export("all", 0, (Report){.view = VIEW_ALL});

    marks_free(&marks);
    settings_free(&settings);
    shared_release(comparison);
    shared_release(evidence);
    loader_free(loader);
    return EXIT_SUCCESS;
}
