/* A pull-request comment. It is written again with tighter limits until GitHub would take it. */
#include "report/markdown/markdown.h"

#include "report/markup.h"

#include <string.h>

/* GitHub counts characters, so as many bytes always fit. Room is left for the closing notice. */
#define MOST_BYTES (65536 - 512)
#define MOST_ROWS 2000
#define MOST_TEXT 2000
#define SHORTEST_TEXT 120
#define FEW_ROWS 10
#define EXCERPT_LINES 25

static void put_verdict(Page *page, const char *level, const Banner *banner)
{
    static const char *const signs[MEANING_COUNT] = {[MEANING_PLAIN] = "⚪",
                                                     [MEANING_WORSE] = "🔴",
                                                     [MEANING_BETTER] = "🟢",
                                                     [MEANING_WARNING] = "🟡"};
    buffer_printf(page->out, "%s %s %s", level, signs[banner->meaning], banner->label);
}

static void put_heading(Page *page, const char *title)
{
    buffer_puts(page->out, "#### ");
    page_text(page, title);
    buffer_puts(page->out, "\n\n");
}

static void put_table(Page *page, const Table *table)
{
    page_table(page, table);
    const char *note = outline_filter_note(page->outline, table);
    if (note) {
        page_text(page, note);
        buffer_puts(page->out, "\n\n");
    }
    Strings remarks = notes_of_rows(&page->outline->shared.arena, table);
    bool folds = remarks.count > FEW_ROWS;
    if (folds)
        page_begin_fold(page, short_printf("%zu notes on these rows", remarks.count).text);
    page_list(page, &remarks);
    if (folds)
        page_end_fold(page);
}

static void put_failures(Page *page, const Chapter *chapter)
{
    const Table *table = chapter->tables[VIEW_FAILURES];
    bool is_subject = page->outline->report->view == VIEW_FAILURES;
    size_t most = page->most_rows / FEW_ROWS + (page->most_rows > 0);
    size_t count = 0;
    LIST_EACH (row, &table->rows) {
        if ((!row->is_problem && !is_subject) || ++count > most)
            continue;
        const Pane *pane = outline_failure(page->outline, chapter, row);
        if (!pane)
            return;
        page_begin_fold(page, arena_printf(&page->outline->shared.arena, "%s: %s", pane->title,
                                           ((const Failure *)row->item)->summary));
        page_blocks(page, pane, is_subject ? SIZE_MAX : EXCERPT_LINES);
        page_end_fold(page);
    }
    page_left_out(page, count > most ? count - most : 0, "failure log");
}

static void put_chapter(Page *page, const Chapter *chapter)
{
    const Report *report = page->outline->report;
    put_verdict(page, "###", &chapter->banner);
    buffer_puts(page->out, ": ");
    page_text(page, outline_arm_label(page->outline, chapter, SIDE_BASELINE));
    buffer_puts(page->out, " → ");
    page_text(page, outline_arm_label(page->outline, chapter, SIDE_TREATMENT));
    buffer_puts(page->out, "\n\n");
    page_text(page, chapter->summary);
    buffer_puts(page->out, "\n\n");
    if (report->pane) {
        put_heading(page, report->pane->title);
        page_blocks(page, report->pane, SIZE_MAX);
    }
    if (report->table)
        put_table(page, report->table);
    for (size_t i = 0; i < VIEW_ALL; i++) {
        ViewKind view = chapter->order[i];
        if (!chapter->tables[view])
            continue;
        put_heading(page, outline_view_title(view));
        put_table(page, chapter->tables[view]);
        if (view == VIEW_FAILURES)
            put_failures(page, chapter);
    }
    NoteGroups groups = outline_notes(page->outline, chapter);
    LIST_EACH (group, &groups) {
        put_heading(page, group->title);
        page_list(page, &group->lines);
    }
}

static void put_record(Page *page)
{
    Strings record = outline_record(page->outline);
    page_begin_fold(page, "Arms, settings and command");
    page_list(page, &record);
    Buffer command = {0};
    text_sanitize(&command, page->outline->command, CHARSET_UTF8);
    buffer_putc(&command, '\n');
    if (command.length < MOST_BYTES / 3)
        markdown_put_code(page->out, buffer_text(&command));
    else
        buffer_puts(page->out, "_The command is too long for a comment, and is left out._\n\n");
    page->out->failed = page->out->failed || command.failed;
    buffer_free(&command);
    page_end_fold(page);
}

static const char *marker_of(Outline *outline)
{
    const char *marker = outline->report->marker;
    if (marker && *marker)
        return arena_strndup(&outline->shared.arena, marker, strnlen(marker, MOST_TEXT));
    LIST_EACH (chapter, &outline->chapters)
        if (chapter->contrast->has_stages)
            return "zephyr-ab-test";
    return "abscope";
}

/* Replaces what follows `start` with the page. False when the chapters did not all fit. */
static bool put_page(Page *page, size_t start)
{
    Outline *outline = page->outline;
    Buffer *out = page->out;
    buffer_set_length(out, start);
    page->is_cut = false;
    markdown_put_comment(out, marker_of(outline));
    if (outline->chapters.count > 1) {
        Banner banner = banner_of_finding(&outline->shared.arena, &outline->overall);
        put_verdict(page, "##", &banner);
        buffer_printf(out, " over %zu treatments\n\n", outline->chapters.count);
    }
    size_t before_record = out->length;
    put_record(page);
    size_t room =
        MOST_BYTES -
        (out->length - before_record < MOST_BYTES ? out->length - before_record : MOST_BYTES);
    buffer_set_length(out, before_record);

    size_t written = 0;
    for (; written < outline->chapters.count; written++) {
        size_t before = out->length;
        put_chapter(page, &outline->chapters.items[written]);
        if (out->length - start > room) {
            buffer_set_length(out, before);
            break;
        }
    }
    page_left_out(page, outline->chapters.count - written, "treatment");
    put_record(page);
    return written == outline->chapters.count;
}

/* Folded rows go first, then long text, then the rows that matter. False at the tightest. */
static bool tighten(Page *page)
{
    if (page->most_quiet_rows)
        page->most_quiet_rows = page->most_quiet_rows * 2 / 3;
    else if (page->most_rows <= FEW_ROWS && page->most_text > SHORTEST_TEXT)
        page->most_text /= 2;
    else if (page->most_rows)
        page->most_rows = page->most_rows * 3 / 4;
    else
        return false;
    return true;
}

void write_markdown(Buffer *out, Outline *outline)
{
    Page page = {out, outline, MOST_ROWS, MOST_ROWS, MOST_TEXT, false};
    size_t start = out->length;
    while (!put_page(&page, start) && tighten(&page))
        continue;
    if (page.is_cut)
        buffer_puts(out, "_Some of this report is left out, to fit GitHub's limit of 65,536 "
                         "characters. The json and csv formats hold all of it._\n");
}
