#include "view/panes/blocks.h"

#include "base/text/text.h"
#include "view/notes.h"

#include <math.h>
#include <string.h>

Pane *pane_new(const void *source, const char *title)
{
    Pane *pane = SHARED_NEW(Pane);
    if (pane) {
        shared_hold(pane, source);
        pane->title = arena_strdup(&pane->shared.arena, title);
    }
    return pane;
}

int pane_finish(const Pane **out, Pane *pane, int status, Error *error)
{
    if (status == 0)
        status = arena_check(&pane->shared.arena, error);
    LIST_EACH (block, &pane->blocks)
        if (status == 0 && block->table)
            status = arena_check(&block->table->shared.arena, error);
    if (status < 0)
        shared_release(pane);
    else
        *out = pane;
    return status;
}

void pane_add_text(Pane *pane, const char *title, Meaning meaning, const char *format, ...)
{
    Arena *arena = &pane->shared.arena;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    LIST_PUSH(arena, &pane->blocks,
              (Block){.kind = BLOCK_TEXT, .title = title, .meaning = meaning, .text = text});
}

void pane_add_notes(Pane *pane, const char *title, const Strings *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        pane_add_text(pane, i ? NULL : title, MEANING_PLAIN, "%s", notes->items[i]);
}

void pane_add_why(Pane *pane, const char *why, const Strings *notes)
{
    Strings more = notes_beyond(&pane->shared.arena, why, notes);
    pane_add_text(pane, "Why", MEANING_PLAIN, "%s", why);
    pane_add_notes(pane, NULL, &more);
}

/* A record with line breaks, such as a traceback, becomes a line each. */
void pane_add_log(Pane *pane, const char *title, const LogLines *logs, size_t error_line)
{
    Arena *arena = &pane->shared.arena;
    Block block = {.kind = BLOCK_LOG, .title = title};
    for (size_t i = 0; i < logs->count; i++) {
        LogLine line = logs->items[i];
        const char *rest = line.text;
        if (i == error_line)
            block.error_line = block.logs.count;
        do {
            size_t length = strcspn(rest, "\n");
            line.text = rest[length] ? arena_strndup(arena, rest, length) : rest;
            LIST_PUSH(arena, &block.logs, line);
            rest += length + (rest[length] == '\n');
        } while (*rest);
    }
    LIST_PUSH(arena, &pane->blocks, block);
}

Table *pane_add_grid(Pane *pane, const char *title, const char *titles)
{
    Table *table = table_new(NULL, NULL);
    bool is_held = table && shared_hold(pane, table);
    shared_release(table);
    if (!is_held) {
        pane->shared.arena.failed = true;
        return NULL;
    }
    Arena *arena = &table->shared.arena;
    Strings names = text_split(arena, titles, '|');
    LIST_EACH (name, &names) {
        bool is_number = **name == '>';
        const char *text = *name + is_number;
        int priority = table->columns.count > 1 ? (int)table->columns.count - 1 : 0;
        LIST_PUSH(arena, &table->columns,
                  (Column){*text ? text : "name", text, is_number ? COLUMN_NUMBER : COLUMN_TEXT,
                           priority, 0});
    }
    LIST_PUSH(&pane->shared.arena, &pane->blocks,
              (Block){.kind = BLOCK_TABLE, .title = title, .table = table});
    return table->columns.count ? table : NULL;
}

void grid_figure(Table *table, double value, const char *text, Meaning meaning)
{
    if (!table)
        return;
    Arena *arena = &table->shared.arena;
    Column *column = &table->columns.items[table->cells->fixed.count % table->columns.count];
    Cell cell = {
        .text = arena_strdup(arena, text), .meaning = meaning, .value = value, .rank = NAN};
    if (column == table->columns.items) {
        LIST_PUSH(arena, &table->rows, (Row){.id = cell.text, .kind = ROW_TEXT, .name = cell.text});
        table->items_shown = table->items_total = table->rows.count;
    }
    LIST_PUSH(arena, &table->cells->fixed, cell);
    Buffer scratch = {0};
    size_t width = cell_width(&scratch, cell.text);
    buffer_free(&scratch);
    if (width > column->width)
        column->width = width;
}

void grid_text(Table *table, const char *text, Meaning meaning)
{
    grid_figure(table, NAN, text, meaning);
}

void grid_number(Table *table, double value, ShortText (*format)(double))
{
    grid_figure(table, value, format(value).text, isnan(value) ? MEANING_QUIET : MEANING_PLAIN);
}
