#include "tui/widgets/prompt.h"

#include <string.h>

enum { MAX_TEXT_BYTES = 4096 };

void prompt_open(Prompt *prompt, const PromptOps *ops, const char *label, const char *suggestion,
                 const char *subject)
{
    Prompt opened = {.ops = ops, .is_suggestion = *suggestion != '\0'};
    buffer_puts(&opened.label, label);
    buffer_puts(&opened.text, suggestion);
    buffer_puts(&opened.subject, subject);
    opened.caret = opened.text.length;
    prompt_close(prompt);
    *prompt = opened;
}

void prompt_close(Prompt *prompt)
{
    buffer_free(&prompt->label);
    buffer_free(&prompt->text);
    buffer_free(&prompt->subject);
    arena_free(&prompt->completions.arena);
    *prompt = (Prompt){0};
}

static bool continues_character(const Prompt *prompt, size_t at)
{
    return at < prompt->text.length && (prompt->text.data[at] & 0xc0) == 0x80;
}

static size_t character_before(const Prompt *prompt)
{
    size_t at = prompt->caret;
    while (at > 0 && continues_character(prompt, --at))
        continue;
    return at;
}

static size_t character_after(const Prompt *prompt)
{
    size_t at = prompt->caret;
    while (at < prompt->text.length && continues_character(prompt, ++at))
        continue;
    return at;
}

static size_t word_before(const Prompt *prompt)
{
    size_t at = character_before(prompt);
    while (at > 0 && !strchr(" /", prompt->text.data[at - 1]))
        at--;
    return at;
}

static void replace(Prompt *prompt, size_t from, size_t to, const char *inserted)
{
    const char *old = buffer_text(&prompt->text);
    Buffer text = {0};
    buffer_append(&text, old, from);
    buffer_puts(&text, inserted);
    buffer_puts(&text, old + to);
    if (text.failed || text.length > MAX_TEXT_BYTES) {
        buffer_free(&text);
        return;
    }
    buffer_free(&prompt->text);
    prompt->text = text;
    prompt->caret = from + strlen(inserted);
}

static bool move_caret(Prompt *prompt, int key)
{
    if (key == KEYCODE_LEFT)
        prompt->caret = character_before(prompt);
    else if (key == KEYCODE_RIGHT)
        prompt->caret = character_after(prompt);
    else if (key == KEYCODE_HOME || key == KEYCODE_CTRL('A'))
        prompt->caret = 0;
    else if (key == KEYCODE_END || key == KEYCODE_CTRL('E'))
        prompt->caret = prompt->text.length;
    else
        return false;
    return true;
}

static bool edit(Prompt *prompt, int key)
{
    size_t caret = prompt->caret, length = prompt->text.length;
    if (key == KEYCODE_BACKSPACE)
        replace(prompt, character_before(prompt), caret, "");
    else if (key == KEYCODE_DELETE || key == KEYCODE_CTRL('D'))
        replace(prompt, caret, character_after(prompt), "");
    else if (key == KEYCODE_CTRL('W'))
        replace(prompt, word_before(prompt), caret, "");
    else if (key == KEYCODE_CTRL('K'))
        replace(prompt, caret, length, "");
    else if (key == KEYCODE_CTRL('U'))
        replace(prompt, 0, length, "");
    else if (key >= ' ' && key <= 0xff)
        replace(prompt, prompt->is_suggestion ? 0 : caret, caret, (const char[]){(char)key, '\0'});
    else
        return false;
    return true;
}

/* The callback may open the next prompt, so the text must not be this one's. */
static void finish(Prompt *prompt, App *app, int key)
{
    const PromptOps *ops = prompt->ops;
    Buffer text = prompt->text;
    prompt->ops = NULL;
    prompt->text = (Buffer){0};
    if (key == KEYCODE_ESCAPE && ops->cancel)
        ops->cancel(app, buffer_text(&prompt->subject));
    else if (key != KEYCODE_ESCAPE && ops->choose)
        ops->choose(app, key);
    else if (key != KEYCODE_ESCAPE && ops->accept)
        ops->accept(app, buffer_text(&text));
    buffer_free(&text);
}

void prompt_complete(Prompt *prompt, App *app)
{
    Completions *completions = &prompt->completions;
    arena_free(&completions->arena);
    *completions = (Completions){0};
    if (prompt->ops->complete)
        completions->words = prompt->ops->complete(
            app, &completions->arena, prompt->is_suggestion ? "" : buffer_text(&prompt->text),
            &completions->start);
}

/* A lone completion settles its word, so that the next Tab goes on from there. */
static void take_completion(Prompt *prompt, App *app)
{
    Completions *completions = &prompt->completions;
    replace(prompt, completions->start, prompt->text.length,
            completions->words.items[completions->taken++ % completions->words.count]);
    prompt->is_suggestion = false;
    if (completions->words.count == 1)
        prompt_complete(prompt, app);
    if (prompt->ops->change)
        prompt->ops->change(app, buffer_text(&prompt->text));
}

bool prompt_press(Prompt *prompt, App *app, int key)
{
    if (key == KEYCODE_ESCAPE || key == KEYCODE_ENTER || prompt->ops->choose) {
        finish(prompt, app, key);
    } else if (key == KEYCODE_TAB && prompt->ops->tab) {
        prompt->ops->tab(app);
    } else if (key == KEYCODE_TAB && prompt->completions.words.count) {
        take_completion(prompt, app);
    } else if (move_caret(prompt, key)) {
        prompt->is_suggestion = false;
        prompt_complete(prompt, app);
    } else if (edit(prompt, key)) {
        prompt->is_suggestion = false;
        prompt_complete(prompt, app);
        if (prompt->ops->change)
            prompt->ops->change(app, buffer_text(&prompt->text));
    } else {
        return false;
    }
    return true;
}

Rect prompt_draw(const Prompt *prompt, Pen pen)
{
    Pen label = pen;
    if (!prompt->ops->choose)
        label.end = pen.x + (pen.end - pen.x) * 2 / 3;
    pen_write_name(&label, MEANING_HEADING, buffer_text(&prompt->label));
    pen.x = label.x + 1;

    Buffer start = {0};
    const char *text = buffer_text(&prompt->text);
    text_sanitize(&start, arena_strndup(&pen.canvas->arena, text, prompt->caret),
                  pen.canvas->charset);
    const char *visible = buffer_text(&start);
    int excess = (int)text_width(visible) - int_max(1, pen.end - pen.x - 2);
    if (excess > 0)
        visible += text_fit(visible, (size_t)excess + 1);
    Style style = prompt->is_suggestion ? MEANING_PLAIN | STYLE_INVERTED : MEANING_PLAIN;
    pen_write(&pen, style, visible);
    Rect caret = {pen.y, int_min(pen.x, pen.end - 1), 1, 1};
    pen_write(&pen, style, text + prompt->caret);
    buffer_free(&start);
    return caret;
}

void prompt_draw_completions(const Prompt *prompt, Pen pen)
{
    const Completions *completions = &prompt->completions;
    const Strings *words = &completions->words;
    size_t current = completions->taken ? (completions->taken - 1) % words->count : 0;
    size_t first = current;
    int room = pen.end - pen.x - canvas_measure(pen.canvas, words->items[current]) - 2;
    while (first > 0 && (room -= canvas_measure(pen.canvas, words->items[first - 1]) + 2) >= 0)
        first--;
    for (size_t i = first; i < words->count && pen.x < pen.end; i++) {
        bool is_taken = completions->taken && i == current;
        pen_write(&pen, is_taken ? MEANING_PLAIN | STYLE_INVERTED : MEANING_QUIET, words->items[i]);
        pen.x += 2;
    }
}
