#include "tui/terminal/paint.h"

#include <curses.h>
#include <string.h>
#include <unistr.h>
#include <wchar.h>

/* By role: off the cursor's row, and on it. */
static attr_t role_attributes[ROLE_COUNT][2];
static bool role_shows_on_blanks[ROLE_COUNT];

typedef struct Ink {
    int foreground;
    int background;
    attr_t attributes;
} Ink;

static Ink ink_of(const Look *look, Ink plain)
{
    static const attr_t attributes[] = {A_BOLD, A_DIM, A_UNDERLINE, A_REVERSE, A_ITALIC};
    Ink ink = {color_number(look->foreground, COLORS), color_number(look->background, COLORS), 0};
    if (ink.background < 0)
        ink.background = plain.background;
    /* With few colours, two different ones may have become the same. */
    if (ink.foreground < 0 || ink.foreground == ink.background)
        ink.foreground = plain.foreground;
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (look->attributes & 1U << i)
            ink.attributes |= attributes[i];
    return ink;
}

static attr_t attributes_of(Ink ink, int pair)
{
    bool is_colored = ink.foreground >= 0 || ink.background >= 0;
    if (is_colored && init_extended_pair(pair, ink.foreground, ink.background) == OK)
        return ink.attributes | (attr_t)COLOR_PAIR(pair);
    return ink.attributes;
}

/* A cursor with a background of its own lets the row keep its colours. */
static Ink under_cursor(Ink ink, Ink cursor, Ink plain)
{
    if (cursor.background == plain.background) {
        if (!cursor.attributes)
            cursor.attributes = A_REVERSE;
        return cursor;
    }
    bool keeps_color = cursor.foreground == plain.foreground &&
                       ink.background == plain.background && ink.foreground != cursor.background;
    return (Ink){keeps_color ? ink.foreground : cursor.foreground, cursor.background,
                 (ink.attributes & ~A_DIM) | cursor.attributes};
}

void paint_use_theme(const Theme *theme)
{
    Ink plain = ink_of(&theme->looks[MEANING_PLAIN], (Ink){-1, -1, 0});
    Ink cursor = ink_of(&theme->looks[ROLE_CURSOR], plain);
    for (int role = 0; role < ROLE_COUNT; role++) {
        Ink ink = ink_of(&theme->looks[role], plain);
        role_shows_on_blanks[role] =
            ink.background != plain.background || ink.attributes & (A_UNDERLINE | A_REVERSE);
        role_attributes[role][0] = attributes_of(ink, 2 * role + 1);
        role_attributes[role][1] = attributes_of(under_cursor(ink, cursor, plain), 2 * role + 2);
    }
    role_attributes[ROLE_CHANGED][1] |= A_BOLD | A_UNDERLINE;
    bkgdset(' ' | (role_attributes[MEANING_PLAIN][0] & A_COLOR));
    paint_forget_frame();
}

static attr_t style_attributes(Style style)
{
    if (style & STYLE_PADDING && role_shows_on_blanks[style & STYLE_ROLE_MASK])
        style = MEANING_PLAIN;
    attr_t attributes = role_attributes[style & STYLE_ROLE_MASK][(style & STYLE_SELECTED) != 0];
    if (style & STYLE_BOLD)
        attributes = (attributes & ~A_DIM) | A_BOLD;
    if (style & STYLE_INVERTED)
        attributes = (attributes & ~A_UNDERLINE) | A_REVERSE;
    return attributes;
}

/* The C library may rate a character wider than we do; a span still keeps to its own cells. */
static void paint_span(int y, const TextSpan *span)
{
    if (move(y, span->x) == ERR)
        return;
    attr_t attributes = style_attributes(span->style);
    attr_set(attributes & ~A_COLOR, (short)PAIR_NUMBER((int)(attributes & A_COLOR)), NULL);
    int room = int_min(span->width, COLS - span->x);
    ucs4_t code;
    for (const uint8_t *at = (const uint8_t *)span->text; (at = u8_next(&code, at));) {
        wchar_t character = wcwidth((wchar_t)code) < 0 ? L'?' : (wchar_t)code;
        room -= wcwidth(character);
        if (room < 0)
            return;
        addnwstr(&character, 1);
    }
}

void paint_frame(const Canvas *frame, Rect caret)
{
    erase();
    for (int y = 0; y < LINES && (size_t)y < frame->lines.count; y++) {
        LIST_EACH (span, &frame->lines.items[y])
            paint_span(y, span);
    }
    leaveok(stdscr, caret.width == 0);
    if (caret.width > 0)
        move(caret.y, caret.x);
    curs_set(caret.width > 0);
    refresh();
}

void paint_forget_frame(void)
{
    clearok(curscr, true);
    /* Otherwise the next read of a key would paint the old frame first. */
    wnoutrefresh(stdscr);
}
