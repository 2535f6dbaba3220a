#include "report/markdown/markdown.h"

#include "report/markdown/post.h"
#include "report/markup.h"
#include "view/remarks.h"

#include <string.h>

/* GitHub counts characters, so as many bytes always fit. Room is left for the closing notice. */
#define MOST_BYTES (65536 - 512)
#define MOST_ROWS 2000
#define MOST_TEXT 2000
#define SHORTEST_TEXT 120
#define FEW_ROWS 10
#define EXCERPT_LINES 25

static void put_verdict(Post *post, const char *level, const Banner *banner)
{
    static const char *const signs[MEANING_COUNT] = {[MEANING_PLAIN] = "⚪",
                                                     [MEANING_WORSE] = "🔴",
                                                     [MEANING_BETTER] = "🟢",
                                                     [MEANING_WARNING] = "🟡"};
    buffer_printf(post->out, "%s %s %s", level, signs[banner->meaning], banner->label);
}

static void put_heading(Post *post, const char *title)
{
    buffer_puts(post->out, "#### ");
    post_text(post, title);
    buffer_puts(post->out, "\n\n");
}

static void put_table(Post *post, const Table *table)
{
    post_table(post, table);
    const char *note = outline_filter_note(post->outline, table);
    if (note) {
        post_text(post, note);
        buffer_puts(post->out, "\n\n");
    }
    Strings remarks = remarks_of_rows(&post->outline->shared.arena, table);
    bool folds = remarks.count > FEW_ROWS;
    if (folds)
        post_begin_fold(post, short_printf("%zu notes on these rows", remarks.count).text);
    post_list(post, &remarks);
    if (folds)
        post_end_fold(post);
}

static void put_failures(Post *post, const Section *section)
{
    const Table *table = section->table;
    bool is_subject = post->outline->report->view == section->view;
    size_t most = post->most_rows / FEW_ROWS + (post->most_rows > 0);
    size_t count = 0;
    LIST_EACH (row, &table->rows) {
        if ((!row->is_problem && !is_subject) || ++count > most)
            continue;
        const Pane *pane = outline_pane(post->outline, table, row);
        if (!pane)
            return;
        post_begin_fold(post, arena_printf(&post->outline->shared.arena, "%s: %s", pane->title,
                                           row_text(row, "summary")));
        post_blocks(post, pane, is_subject ? SIZE_MAX : EXCERPT_LINES);
        post_end_fold(post);
    }
    post_left_out(post, count > most ? count - most : 0, "failure log");
}

static void put_chapter(Post *post, const Chapter *chapter)
{
    const Report *report = post->outline->report;
    put_verdict(post, "###", &chapter->banner);
    buffer_puts(post->out, ": ");
    post_text(post, outline_arm_label(post->outline, chapter, SIDE_BASELINE));
    buffer_puts(post->out, " → ");
    post_text(post, outline_arm_label(post->outline, chapter, SIDE_TREATMENT));
    buffer_printf(post->out, "%s\n\n", outline_caveats(post->outline, &chapter->banner));
    post_text(post, chapter->summary);
    buffer_puts(post->out, "\n\n");
    if (report->pane) {
        put_heading(post, report->pane->title);
        post_blocks(post, report->pane, SIZE_MAX);
    }
    if (report->table)
        put_table(post, report->table);
    LIST_EACH (section, &chapter->sections) {
        put_heading(post, section->view->title);
        put_table(post, section->table);
        if (section->view->lists_failures)
            put_failures(post, section);
    }
    NoteGroups groups = outline_notes(post->outline, chapter);
    LIST_EACH (group, &groups) {
        put_heading(post, group->title);
        post_list(post, &group->lines);
    }
}

static void put_record(Post *post)
{
    Strings record = outline_record(post->outline);
    post_begin_fold(post, "Arms, settings and command");
    post_list(post, &record);
    Buffer command = {0};
    text_sanitize(&command, post->outline->command, CHARSET_UTF8);
    buffer_putc(&command, '\n');
    if (command.length < MOST_BYTES / 3)
        markdown_put_code(post->out, buffer_text(&command));
    else
        buffer_puts(post->out, "_The command is too long for a comment, and is left out._\n\n");
    post->out->failed = post->out->failed || command.failed;
    buffer_free(&command);
    post_end_fold(post);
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

/* Replaces what follows `start` with the post. False when the chapters did not all fit. */
static bool put_post(Post *post, size_t start)
{
    Outline *outline = post->outline;
    Buffer *out = post->out;
    buffer_set_length(out, start);
    post->is_cut = false;
    markdown_put_comment(out, marker_of(outline));
    if (outline->chapters.count > 1) {
        put_verdict(post, "##", &outline->banner);
        buffer_printf(out, " over %zu treatments%s\n\n", outline->chapters.count,
                      outline_caveats(outline, &outline->banner));
    }
    size_t before_record = out->length;
    put_record(post);
    size_t record_bytes = out->length - before_record;
    buffer_set_length(out, before_record);

    size_t written = 0;
    for (; written < outline->chapters.count; written++) {
        size_t before = out->length;
        put_chapter(post, &outline->chapters.items[written]);
        if (out->length - start + record_bytes > MOST_BYTES) {
            buffer_set_length(out, before);
            break;
        }
    }
    post_left_out(post, outline->chapters.count - written, "treatment");
    put_record(post);
    return written == outline->chapters.count;
}

/* Folded rows go first, then long text, then the rows that matter. False at the tightest. */
static bool tighten(Post *post)
{
    if (post->most_quiet_rows)
        post->most_quiet_rows = post->most_quiet_rows * 2 / 3;
    else if (post->most_rows <= FEW_ROWS && post->most_text > SHORTEST_TEXT)
        post->most_text /= 2;
    else if (post->most_rows)
        post->most_rows = post->most_rows * 3 / 4;
    else
        return false;
    return true;
}

/* It is written again with tighter limits until GitHub would take it. */
void write_markdown(Buffer *out, Outline *outline)
{
    Post post = {out, outline, MOST_ROWS, MOST_ROWS, MOST_TEXT, false};
    size_t start = out->length;
    while (!put_post(&post, start) && tighten(&post))
        continue;
    if (post.is_cut)
        buffer_puts(out, "_Some of this report is left out, to fit GitHub's limit of 65,536 "
                         "characters. The json and csv formats hold all of it._\n");
}
