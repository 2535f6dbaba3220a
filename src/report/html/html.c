#include "report/html/html.h"

#include "base/os/timestamp.h"
#include "report/html/style.h"
#include "report/html/svg_chart.h"
#include "report/html/svg_forest.h"
#include "report/markup.h"

#include <math.h>
#include <string.h>

/* Of each table. Past these, a browser would struggle. */
#define MOST_ROWS 20000
#define MOST_PANES 2000
#define MOST_OPEN_PANES 30
#define WIDEST_UNWRAPPED 32

typedef struct Writer {
    Buffer *out;
    Outline *outline;
    const Chapter *chapter;
} Writer;

static void put_element(Buffer *out, const char *tag, const char *classes, const char *text)
{
    if (classes)
        buffer_printf(out, "<%s class=\"%s\">", tag, classes);
    else
        buffer_printf(out, "<%s>", tag);
    html_put(out, text);
    buffer_printf(out, "</%s>", tag);
}

static void put_list(Buffer *out, const Strings *lines)
{
    if (!lines->count)
        return;
    buffer_puts(out, "<ul>");
    LIST_EACH (line, lines)
        put_element(out, "li", NULL, *line);
    buffer_puts(out, "</ul>\n");
}

/* Whether the page holds the panes of this table's rows. */
static bool has_panes(const Table *table)
{
    const View *view = table->listing.view;
    return view && (view->appendix || view->lists_failures);
}

static ShortText anchor(const Table *table, size_t index)
{
    return short_printf("%s-%zu-%zu", table->listing.view->name, table->listing.treatment, index);
}

static const char *column_class(const Column *column)
{
    if (column->kind == COLUMN_NUMBER)
        return "number";
    return column->kind == COLUMN_TEXT && column->width > WIDEST_UNWRAPPED ? "long" : "word";
}

/* A long scenario goes under its metric's name, in place of a column of its own. */
static bool is_subtitle(const Column *column)
{
    return column->width > WIDEST_UNWRAPPED && strcmp(column->key, "scenario") == 0;
}

static void put_row(Writer *writer, const Table *table, const Indexes *columns, size_t index,
                    const Forest *forest)
{
    Buffer *out = writer->out;
    const Row *row = &table->rows.items[index];
    buffer_puts(out, "<tr>");
    LIST_EACH (place, columns) {
        const Column *column = &table->columns.items[*place];
        if (is_subtitle(column))
            continue;
        bool is_link = *place == 0 && has_panes(table) && index < MOST_PANES &&
                       table != writer->outline->report->table;
        Cell cell;
        table_cell(&cell, table, index, *place);
        buffer_printf(out, "<td class=\"%s %s\">", column_class(column), html_class(cell.meaning));
        if (is_link)
            buffer_printf(out, "<a href=\"#%s\">", anchor(table, index).text);
        if (column->kind == COLUMN_BAR)
            forest_row(out, forest, row, cell.meaning);
        html_put(out, cell.text);
        buffer_puts(out, is_link ? "</a>" : "");
        if (*place + 1 < table->columns.count && is_subtitle(column + 1)) {
            table_cell(&cell, table, index, *place + 1);
            put_element(out, "small", "quiet", cell.text);
        }
        buffer_puts(out, "</td>");
    }
    buffer_puts(out, "</tr>\n");
}

static void put_table(Writer *writer, const Table *table)
{
    Buffer *out = writer->out;
    if (!table->rows.count)
        return;
    Indexes columns = outline_columns(&writer->outline->shared.arena, table, true);
    Forest forest = {0};
    buffer_puts(out, "<div class=\"scroll\"><table><thead><tr>");
    LIST_EACH (place, &columns) {
        const Column *column = &table->columns.items[*place];
        if (is_subtitle(column))
            continue;
        buffer_printf(out, "<th class=\"%s\">", column_class(column));
        if (column->kind == COLUMN_BAR) {
            forest = forest_of(table, &writer->outline->report->comparison->settings);
            forest_axis(out, &forest);
        }
        html_put(out, column->title);
        buffer_puts(out, "</th>");
    }
    buffer_puts(out, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < table->rows.count && row < MOST_ROWS; row++)
        put_row(writer, table, &columns, row, &forest);
    buffer_puts(out, "</tbody></table></div>\n");
    if (table->rows.count > MOST_ROWS)
        buffer_printf(out,
                      "<p>%zu more rows are left out. The json and csv formats hold them.</p>\n",
                      table->rows.count - MOST_ROWS);
}

static void put_log(Buffer *out, const Block *block)
{
    buffer_puts(out, "<div class=\"log\"><pre>");
    for (size_t i = 0; i < block->logs.count; i++) {
        const LogLine *line = &block->logs.items[i];
        if (!isnan(line->time)) {
            put_element(out, "span", "quiet", timestamp_clock(line->time).text);
            buffer_putc(out, ' ');
        }
        put_element(out, "span", i && i == block->error_line ? "failure" : NULL, line->text);
        buffer_putc(out, '\n');
    }
    buffer_puts(out, "</pre></div>\n");
}

static void put_blocks(Writer *writer, const Pane *pane)
{
    Buffer *out = writer->out;
    LIST_EACH (block, &pane->blocks) {
        bool is_first = block == pane->blocks.items;
        if (block->title || is_first) {
            bool is_wide = is_first || block->kind == BLOCK_LOG ||
                           (block->kind == BLOCK_TABLE && block->table->columns.count > 5);
            buffer_printf(out, "%s<section%s>", is_first ? "" : "</section>",
                          is_wide ? " class=\"wide\"" : "");
        }
        if (block->title)
            put_element(out, "h4", NULL, block->title);
        if (block->kind == BLOCK_TEXT)
            put_element(out, "p", html_class(block->meaning), block->text);
        else if (block->kind == BLOCK_TABLE)
            put_table(writer, block->table);
        else if (block->kind == BLOCK_CHART)
            svg_chart(out, &block->chart);
        else
            put_log(out, block);
    }
    if (pane->blocks.count)
        buffer_puts(out, "</section>");
}

static void put_row_pane(Writer *writer, const Table *table, size_t index, bool is_open)
{
    Buffer *out = writer->out;
    const Row *row = &table->rows.items[index];
    const Pane *pane;
    Error error;
    if (pane_build_brief(&pane, &table->listing, row, &error) < 0) {
        out->failed = true;
        return;
    }
    buffer_printf(out, "<details%s><summary>", is_open ? " open" : "");
    put_element(out, "b", NULL, pane->title);
    for (size_t column = 0; column < table->columns.count; column++) {
        if (!table->columns.items[column].field->is_gist)
            continue;
        Cell cell;
        table_cell(&cell, table, index, column);
        buffer_puts(out, "&ensp;");
        put_element(out, "span", html_class(cell.meaning), cell.text);
    }
    buffer_printf(out, "</summary><div class=\"pane\" id=\"%s\">", anchor(table, index).text);
    put_blocks(writer, pane);
    buffer_puts(out, "</div></details>\n");
    shared_release(pane);
}

static void put_row_panes(Writer *writer, const Table *table)
{
    size_t open = 0;
    for (size_t i = 0; i < table->rows.count && i < MOST_PANES; i++) {
        const Row *row = &table->rows.items[i];
        put_row_pane(writer, table, i,
                     row->tier == TIER_ITEM && !row->is_quiet && ++open <= MOST_OPEN_PANES);
    }
    if (table->rows.count > MOST_PANES)
        buffer_printf(writer->out,
                      "<p>Only the first %d rows have charts. Choose others with --filter.</p>\n",
                      MOST_PANES);
}

static void put_titled_table(Writer *writer, const char *title, const Table *table)
{
    Buffer *out = writer->out;
    put_element(out, "h3", NULL, title);
    put_table(writer, table);
    if (table->rows.count && table->ops->change && !table->listing.view->folds)
        put_element(
            out, "p", "quiet",
            "A dot is the change, its line the 95% interval, and the band the noise threshold.");
    const char *note = outline_filter_note(writer->outline, table);
    if (note)
        put_element(out, "p", "quiet", note);
}

static void put_header(Buffer *out, Outline *outline, const Chapter *chapter)
{
    buffer_printf(out, "<header class=\"%s\"><h2>%s <small class=\"plain\">",
                  html_class(chapter->banner.meaning), chapter->banner.label);
    put_element(out, "span", "a", outline_arm_label(outline, chapter, SIDE_BASELINE));
    buffer_puts(out, " → ");
    put_element(out, "span", "b", outline_arm_label(outline, chapter, SIDE_TREATMENT));
    buffer_printf(out, "%s</small></h2>", outline_caveats(outline, &chapter->banner));
    put_element(out, "p", NULL, chapter->summary);
    buffer_puts(out, "</header>\n");
}

static void put_chapter(Writer *writer)
{
    Buffer *out = writer->out;
    const Chapter *chapter = writer->chapter;
    const Report *report = writer->outline->report;
    buffer_puts(out, "<article>");
    put_header(out, writer->outline, chapter);
    if (report->pane) {
        put_element(out, "h3", NULL, report->pane->title);
        buffer_puts(out, "<div class=\"pane\">");
        put_blocks(writer, report->pane);
        buffer_puts(out, "</div>\n");
    }
    if (report->table)
        put_titled_table(writer, "Rows", report->table);
    LIST_EACH (section, &chapter->sections) {
        put_titled_table(writer, section->view->title, section->table);
        if (section->view->lists_failures)
            put_row_panes(writer, section->table);
    }
    NoteGroups groups = outline_notes(writer->outline, chapter);
    LIST_EACH (group, &groups) {
        put_element(out, "h3", NULL, group->title);
        put_list(out, &group->lines);
    }
    LIST_EACH (section, &chapter->sections) {
        if (!section->view->appendix || !section->table->rows.count)
            continue;
        put_element(out, "h3", NULL, section->view->appendix);
        put_row_panes(writer, section->table);
    }
    buffer_puts(out, "</article>\n");
}

void write_html(Buffer *out, Outline *outline)
{
    Banner overall = outline->banner;
    const char *caveats = outline_caveats(outline, &overall);
    buffer_printf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                  "<title>%s: ",
                  overall.label);
    html_put(out, outline->chapters.items->contrast->baseline->name);
    LIST_EACH (chapter, &outline->chapters) {
        buffer_puts(out, chapter == outline->chapters.items ? " → " : ", ");
        html_put(out, chapter->contrast->treatment->name);
    }
    buffer_printf(out, "%s</title>\n<style>\n%s</style></head><body>\n", caveats, html_style);
    if (outline->chapters.count > 1)
        buffer_printf(out, "<h1 class=\"%s\">%s over %zu treatments%s</h1>\n",
                      html_class(overall.meaning), overall.label, outline->chapters.count, caveats);
    LIST_EACH (chapter, &outline->chapters)
        put_chapter(&(Writer){out, outline, chapter});
    buffer_puts(out, "<footer>");
    Strings record = outline_record(outline);
    LIST_EACH (line, &record)
        put_element(out, "p", NULL, *line);
    put_element(out, "pre", NULL, outline->command);
    buffer_puts(out, "</footer></body></html>\n");
}
