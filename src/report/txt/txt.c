#include "report/txt/txt.h"

#include "report/txt/plain_chart.h"
#include "report/txt/plain_table.h"
#include "view/remarks.h"

/* Of each failure's log, unless the failures are the report's subject. */
#define EXCERPT_LINES 16

static void put_heading(Plain *plain, const char *title)
{
    buffer_putc(plain->out, '\n');
    plain_paragraph(plain, "", title, MEANING_HEADING);
}

static void put_list(Plain *plain, const Strings *lines)
{
    LIST_EACH (line, lines)
        plain_paragraph(plain, "  - ", *line, MEANING_PLAIN);
}

static void put_log(Plain *plain, const Block *block, size_t most_lines)
{
    size_t first;
    size_t count = outline_log_excerpt(&first, block, most_lines);
    for (size_t i = first; i < first + count; i++)
        plain_log_line(plain, &block->logs.items[i],
                       i && i == block->error_line ? MEANING_FAILURE : MEANING_PLAIN);
    if (count < block->logs.count)
        buffer_printf(plain->out, "  (%zu of %zu lines; --view failures shows them all)\n", count,
                      block->logs.count);
}

static void put_pane(Plain *plain, const Pane *pane, size_t most_log_lines)
{
    put_heading(plain, pane->title);
    LIST_EACH (block, &pane->blocks) {
        if (block->title) {
            if (block > pane->blocks.items)
                buffer_putc(plain->out, '\n');
            plain_paragraph(plain, " ", block->title, MEANING_HEADING);
        }
        if (block->kind == BLOCK_TEXT)
            plain_paragraph(plain, "  ", block->text, block->meaning);
        else if (block->kind == BLOCK_TABLE)
            plain_table(plain, block->table);
        else if (block->kind == BLOCK_CHART)
            plain_chart(plain, &block->chart);
        else
            put_log(plain, block, most_log_lines);
    }
}

static void put_table(Plain *plain, Outline *outline, const Table *table)
{
    plain_table(plain, table);
    const char *note = outline_filter_note(outline, table);
    if (note)
        plain_paragraph(plain, "  ", note, MEANING_QUIET);
    Strings remarks = remarks_of_rows(&outline->shared.arena, table);
    if (remarks.count)
        buffer_putc(plain->out, '\n');
    put_list(plain, &remarks);
}

static void put_failures(Plain *plain, Outline *outline, const Section *section)
{
    bool is_subject = outline->report->view == section->view;
    LIST_EACH (row, &section->table->rows) {
        if (!row->is_problem && !is_subject)
            continue;
        const Pane *pane = outline_pane(outline, section->table, row);
        if (pane)
            put_pane(plain, pane, is_subject ? SIZE_MAX : EXCERPT_LINES);
    }
}

static void put_chapter(Plain *plain, Outline *outline, const Chapter *chapter)
{
    const Report *report = outline->report;
    plain_put(plain, chapter->banner.label, chapter->banner.meaning);
    plain_put(plain, "  ", MEANING_PLAIN);
    plain_put(plain, chapter->contrast->baseline->name, MEANING_BASELINE);
    plain_put(plain, " → ", MEANING_PLAIN);
    plain_put(plain, chapter->contrast->treatment->name, MEANING_TREATMENT);
    plain_put(plain, outline_caveats(outline, &chapter->banner), MEANING_WARNING);
    buffer_putc(plain->out, '\n');
    plain_paragraph(plain, "", chapter->summary, MEANING_PLAIN);
    if (report->pane)
        put_pane(plain, report->pane, SIZE_MAX);
    if (report->table) {
        buffer_putc(plain->out, '\n');
        put_table(plain, outline, report->table);
    }
    LIST_EACH (section, &chapter->sections) {
        put_heading(plain, section->view->title);
        put_table(plain, outline, section->table);
        if (section->view->lists_failures)
            put_failures(plain, outline, section);
    }
    NoteGroups groups = outline_notes(outline, chapter);
    LIST_EACH (group, &groups) {
        put_heading(plain, group->title);
        put_list(plain, &group->lines);
    }
    buffer_putc(plain->out, '\n');
}

void write_txt(Buffer *out, Outline *outline)
{
    const Report *report = outline->report;
    Plain plain = {out, report->charset, report->color, report->width};
    if (outline->chapters.count > 1) {
        plain_put(&plain, outline->banner.label, outline->banner.meaning);
        buffer_printf(out, "  over %zu treatments", outline->chapters.count);
        plain_put(&plain, outline_caveats(outline, &outline->banner), MEANING_WARNING);
        buffer_puts(out, "\n\n");
    }
    LIST_EACH (chapter, &outline->chapters)
        put_chapter(&plain, outline, chapter);
    Strings record = outline_record(outline);
    LIST_EACH (line, &record)
        plain_paragraph(&plain, "", *line, MEANING_QUIET);
    /* Never wrapped, so that it can be pasted. */
    plain.width = 0;
    plain_paragraph(&plain, "Command: ", outline->command, MEANING_PLAIN);
}
