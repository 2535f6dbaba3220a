#include "report/markdown/markdown.h"

#include "report/markup.h"
#include "report/txt/plain.h"

#include <string.h>

static const char *shortened(Page *page, const char *text)
{
    if (strlen(text) <= page->most_text)
        return text;
    Buffer clean = {0};
    text_sanitize(&clean, text, CHARSET_UTF8);
    size_t length = text_fit(buffer_text(&clean), page->most_text);
    if (length < clean.length) {
        page->is_cut = true;
        buffer_set_length(&clean, length);
        buffer_puts(&clean, "…");
    }
    return buffer_move_to(&page->outline->shared.arena, &clean);
}

void page_text(Page *page, const char *text)
{
    markdown_put(page->out, shortened(page, text));
}

void page_left_out(Page *page, size_t count, const char *noun)
{
    if (!count)
        return;
    page->is_cut = true;
    buffer_printf(page->out, "_%s more %s%s left out._\n\n", number_count((double)count).text, noun,
                  text_plural(count));
}

void page_begin_fold(Page *page, const char *summary)
{
    buffer_puts(page->out, "<details><summary>");
    html_put(page->out, shortened(page, summary));
    buffer_puts(page->out, "</summary>\n\n");
}

void page_end_fold(Page *page)
{
    buffer_puts(page->out, "</details>\n\n");
}

void page_list(Page *page, const Strings *lines)
{
    size_t count = lines->count < page->most_rows ? lines->count : page->most_rows;
    for (size_t i = 0; i < count; i++) {
        buffer_puts(page->out, "- ");
        page_text(page, lines->items[i]);
        buffer_puts(page->out, i + 1 < count ? "\n" : "\n\n");
    }
    page_left_out(page, lines->count - count, "note");
}

static void put_titles(Page *page, const Table *table, const Indexes *columns)
{
    LIST_EACH (index, columns) {
        buffer_puts(page->out, "| ");
        page_text(page, table->columns.items[*index].title);
        buffer_putc(page->out, ' ');
    }
    buffer_puts(page->out, "|\n");
    LIST_EACH (index, columns)
        buffer_puts(page->out,
                    table->columns.items[*index].kind == COLUMN_NUMBER ? "|--:" : "|---");
    buffer_puts(page->out, "|\n");
}

/* In a crowded table, a narrow column would wrap between a number and its unit. */
static const char *unbroken(Page *page, const Column *column, const char *text)
{
    const char *space = strchr(text, ' ');
    if (column->kind != COLUMN_NUMBER || !space || strchr(space + 1, ' ') ||
        strlen(text) <= strcspn(column->title, " "))
        return text;
    return arena_printf(&page->outline->shared.arena, "%.*s\u00a0%s", (int)(space - text), text,
                        space + 1);
}

static void put_row(Page *page, const Table *table, const Indexes *columns, size_t row)
{
    LIST_EACH (index, columns) {
        Cell cell;
        table_cell(&cell, table, row, *index);
        bool is_loud = cell.meaning == MEANING_WORSE || cell.meaning == MEANING_BETTER ||
                       cell.meaning == MEANING_FAILURE || cell.meaning == MEANING_HEADING;
        const char *emphasis = is_loud && *cell.text ? "**" : "";
        buffer_printf(page->out, "| %s", emphasis);
        page_text(page, unbroken(page, &table->columns.items[*index], cell.text));
        buffer_printf(page->out, "%s ", emphasis);
    }
    buffer_puts(page->out, "|\n");
}

static bool is_total(const Row *row)
{
    return row->kind == ROW_STAGE && ((const StageResult *)row->item)->kind == STAGE_TOTAL;
}

/* Writes the quiet rows, or the others. Past `most`, the total and then the problems are kept. */
static void put_rows(Page *page, const Table *table, bool quiet, size_t most)
{
    Arena *arena = &page->outline->shared.arena;
    Indexes columns = {0};
    Indexes all = outline_columns(arena, table, true);
    LIST_EACH (index, &all)
        if (table->columns.items[*index].kind != COLUMN_BAR)
            LIST_PUSH(arena, &columns, *index);
    size_t problems = 0;
    LIST_EACH (row, &table->rows)
        problems += row->is_problem && !is_total(row) && outline_row_is_quiet(row) == quiet;
    problems = problems < most ? problems : most;
    size_t room[2] = {most - problems, problems};
    size_t written = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        if (outline_row_is_quiet(row) != quiet)
            continue;
        if (!is_total(row) && !room[row->is_problem]) {
            left_out++;
            continue;
        }
        room[row->is_problem] -= !is_total(row);
        if (!written++)
            put_titles(page, table, &columns);
        put_row(page, table, &columns, i);
    }
    if (written)
        buffer_putc(page->out, '\n');
    page_left_out(page, left_out, "row");
}

void page_table(Page *page, const Table *table)
{
    size_t quiet = 0;
    bool any_ignored = false;
    LIST_EACH (row, &table->rows) {
        quiet += outline_row_is_quiet(row);
        any_ignored =
            any_ignored || (row->kind == ROW_SERIES &&
                            ((const SeriesResult *)row->item)->verdict == VERDICT_IGNORED);
    }
    put_rows(page, table, false, page->most_rows);
    if (!quiet)
        return;
    page_begin_fold(page, short_printf("%s unchanged %srow%s", number_count((double)quiet).text,
                                       any_ignored ? "or ignored " : "", text_plural(quiet))
                              .text);
    put_rows(page, table, true, page->most_quiet_rows);
    page_end_fold(page);
}

static void put_as_code(Page *page, const Block *block, size_t most_log_lines)
{
    Buffer lines = {0};
    Plain plain = {.out = &lines};
    size_t first;
    size_t count = outline_log_excerpt(
        &first, block, most_log_lines < page->most_rows ? most_log_lines : page->most_rows);
    if (block->kind == BLOCK_CHART)
        plain_chart(&plain, &block->chart);
    for (size_t i = first; i < first + count; i++) {
        LogLine line = block->logs.items[i];
        line.text = shortened(page, line.text);
        plain_log_line(&plain, &line, MEANING_PLAIN);
    }
    if (lines.length)
        markdown_put_code(page->out, buffer_text(&lines));
    if (count < block->logs.count)
        buffer_printf(page->out, "_%zu of %zu log lines._\n\n", count, block->logs.count);
    page->out->failed = page->out->failed || lines.failed;
    buffer_free(&lines);
}

void page_blocks(Page *page, const Pane *pane, size_t most_log_lines)
{
    LIST_EACH (block, &pane->blocks) {
        if (block->title) {
            buffer_puts(page->out, "**");
            page_text(page, block->title);
            buffer_puts(page->out, "**\n\n");
        }
        if (block->kind == BLOCK_TEXT) {
            page_text(page, block->text);
            buffer_puts(page->out, "\n\n");
        } else if (block->kind == BLOCK_TABLE) {
            page_table(page, block->table);
        } else {
            put_as_code(page, block, most_log_lines);
        }
    }
}
