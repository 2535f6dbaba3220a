#include "view/panes/pane.h"

#include "view/phrases.h"

#include <math.h>
#include <string.h>

Pane *pane_new(const void *owner, const char *title)
{
    Pane *pane = SHARED_NEW(Pane);
    if (pane) {
        shared_hold(pane, owner);
        pane->title = arena_strdup(&pane->shared.arena, title);
    }
    return pane;
}

int pane_finish(const Pane **out, Pane *pane, Error *error)
{
    int status = arena_check(&pane->shared.arena, error);
    LIST_EACH (block, &pane->blocks)
        if (status == 0 && block->table)
            status = arena_check(&block->table->shared.arena, error);
    if (status < 0)
        shared_release(pane);
    else
        *out = pane;
    return status;
}

static int build(const Pane **out, const Listing *listing, const Row *row, bool is_brief,
                 Error *error)
{
    Pane *pane = pane_new(listing->owner, "");
    if (!pane)
        return error_no_memory(error);
    Arena *arena = &pane->shared.arena;
    pane->title = arena_strdup(arena, row_title(arena, row));
    pane->is_brief = is_brief;
    if (row->ops->describe)
        row->ops->describe(pane, listing, row);
    return pane_finish(out, pane, error);
}

int pane_build(const Pane **out, const Listing *listing, const Row *row, Error *error)
{
    return build(out, listing, row, false, error);
}

int pane_build_brief(const Pane **out, const Listing *listing, const Row *row, Error *error)
{
    return build(out, listing, row, true, error);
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
    Strings sentences = row_sentences(&pane->shared.arena, why, notes);
    pane_add_notes(pane, "Why", &sentences);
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

void pane_add_chart(Pane *pane, const char *title, Chart *chart)
{
    if (!chart->traces.count)
        return;
    chart_fit_axis(chart);
    LIST_PUSH(&pane->shared.arena, &pane->blocks,
              (Block){.kind = BLOCK_CHART, .title = title, .chart = *chart});
}

void pane_add_interval(Pane *pane, const char *title, Meaning meaning, double low, double estimate,
                       double high)
{
    if (!isfinite(low) || !isfinite(estimate) || !isfinite(high))
        return;
    Chart chart = chart_new(CHART_INTERVAL, UNIT_CHANGE);
    chart.marker = 0;
    chart.marker_label = "no change";
    chart_add_trace(&pane->shared.arena, &chart, "95%", meaning, NULL,
                    (double[]){low, estimate, high}, 3);
    pane_add_chart(pane, title, &chart);
}
