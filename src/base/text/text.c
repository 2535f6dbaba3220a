#include "base/text/text.h"

#include "base/text/url_token.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

enum { REPLACEMENT = 0xfffd, LONGEST_SUGGESTION = 200 };

static const struct {
    ucs4_t symbol;
    const char *ascii;
} ASCII_SPELLINGS[] = {
    {0x00a0, " "},  {0x00b1, "+/-"}, {0x00b5, "u"},   {0x00b7, "|"}, {0x00d7, "x"},  {0x0394, "d"},
    {0x03bc, "u"},  {0x2013, "-"},   {0x2014, "-"},   {0x2018, "'"}, {0x2019, "'"},  {0x201c, "\""},
    {0x201d, "\""}, {0x2022, "*"},   {0x2026, "..."}, {0x203a, ">"}, {0x2190, "<-"}, {0x2191, "^"},
    {0x2192, "->"}, {0x2193, "v"},   {0x2212, "-"},   {0x2248, "~"}, {0x2264, "<="}, {0x2265, ">="},
    {0x2500, "-"},  {0x2502, "|"},   {0x2588, "#"},   {0x25b4, "^"}, {0x25b8, ">"},  {0x25be, "v"},
    {0x2713, "x"},
};

/* An invalid byte reads as U+FFFD. */
static size_t decode(ucs4_t *character, const char *text)
{
    int length = u8_strmbtouc(character, (const uint8_t *)text);
    if (length > 0)
        return (size_t)length;
    *character = REPLACEMENT;
    return 1;
}

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static const char *ascii_spelling(ucs4_t character)
{
    for (size_t i = 0; i < COUNT_OF(ASCII_SPELLINGS); i++)
        if (ASCII_SPELLINGS[i].symbol == character)
            return ASCII_SPELLINGS[i].ascii;
    return "?";
}

static bool is_line_break_or_tab(ucs4_t character)
{
    return character == '\t' || character == '\n' || character == '\r' || character == 0x2028 ||
           character == 0x2029;
}

void text_sanitize(Buffer *out, const char *text, Charset charset)
{
    while (*text) {
        size_t length = 0;
        while (is_printable_ascii(text[length]))
            length++;
        if (length > 0) {
            buffer_append(out, text, length);
            text += length;
            continue;
        }
        ucs4_t character;
        length = decode(&character, text);
        if (is_line_break_or_tab(character))
            buffer_putc(out, ' ');
        else if (charset == CHARSET_ASCII)
            buffer_puts(out, ascii_spelling(character));
        else if (character < 0xa0 || character == REPLACEMENT ||
                 uc_is_property_bidi_control(character))
            buffer_puts(out, "\xef\xbf\xbd");
        else
            buffer_append(out, text, length);
        text += length;
    }
}

const char *text_hide_tokens(Arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = ARENA_NEW(arena, char, size);
    if (!copy)
        return "";
    url_token_hide(memcpy(copy, text, size));
    return copy;
}

static size_t next_width(const char *text, size_t *length)
{
    *length = 1;
    if (is_printable_ascii(*text))
        return 1;
    ucs4_t character;
    *length = decode(&character, text);
    int width = uc_width(character, "UTF-8");
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (size_t length; *text; text += length)
        width += next_width(text, &length);
    return width;
}

size_t text_fit(const char *text, size_t cells)
{
    size_t end = 0;
    for (size_t length, width = 0; text[end]; end += length) {
        width += next_width(text + end, &length);
        if (width > cells)
            break;
    }
    return end;
}

size_t text_wrap(const char *text, size_t cells)
{
    size_t end = text_fit(text, cells);
    if (!text[end])
        return end;
    if (end == 0) {
        next_width(text, &end);
        return end;
    }
    const char *space = memrchr(text, ' ', end);
    return space && space > text ? (size_t)(space - text) + 1 : end;
}

void text_copy(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
}

const char *text_as_base64(Arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *encoded = ARENA_NEW(arena, char, BASE64_ENCODE_RAW_LENGTH(length) + 1);
    if (!encoded)
        return "";
    base64_encode_raw(encoded, length, (const uint8_t *)text);
    return encoded;
}

static int compare_digit_runs(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t a_length = strspn(*a, "0123456789"), b_length = strspn(*b, "0123456789");
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    int order = memcmp(*a, *b, a_length);
    *a += a_length;
    *b += b_length;
    return order;
}

int text_compare_natural(const char *a, const char *b)
{
    for (const char *x = a, *y = b;;) {
        if (*x >= '0' && *x <= '9' && *y >= '0' && *y <= '9') {
            int order = compare_digit_runs(&x, &y);
            if (order != 0)
                return order;
        } else if (*x != *y) {
            return (unsigned char)*x < (unsigned char)*y ? -1 : 1;
        } else if (!*x) {
            return strcmp(a, b); /* "01" and "1" are still different names */
        } else {
            x++;
            y++;
        }
    }
}

int text_compare_natural_items(const void *a, const void *b)
{
    return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

Strings text_split(Arena *arena, const char *text, char separator)
{
    Strings parts = {0};
    for (;;) {
        const char *end = strchrnul(text, separator);
        LIST_PUSH(arena, &parts, arena_strndup(arena, text, (size_t)(end - text)));
        if (!*end)
            return parts;
        text = end + 1;
    }
}

const char *text_as_keyword(Arena *arena, const char *text)
{
    Buffer name = {0};
    text += strspn(text, " ");
    for (; text[strspn(text, " ")]; text++)
        buffer_putc(&name, strchr("_ ", *text) ? '-' : (char)tolower((unsigned char)*text));
    return buffer_move_to(arena, &name);
}

int text_index(const char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && strcmp(text, names[i]) == 0)
            return (int)i;
    return -1;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits that turn `text` into the whole candidate, or into its start, or into its end. */
static size_t edit_distance(const char *text, size_t length, const char *candidate, bool free_start,
                            bool free_end)
{
    size_t edits[LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    size_t best = length;
    for (; *candidate; candidate++) {
        size_t diagonal = edits[0];
        edits[0] += !free_start;
        for (size_t i = 1; i <= length; i++) {
            bool same = tolower((unsigned char)text[i - 1]) == tolower((unsigned char)*candidate);
            size_t replaced = diagonal + !same;
            diagonal = edits[i];
            edits[i] = smaller(replaced, smaller(edits[i], edits[i - 1]) + 1);
        }
        best = smaller(best, edits[length]);
    }
    return free_end ? best : edits[length];
}

const char *text_nearest(const char *text, const Strings *candidates)
{
    size_t length = strnlen(text, LONGEST_SUGGESTION);
    const char *nearest = NULL;
    /* Doubled, so that a whole match can beat a partial one with as many edits. */
    size_t best = 2 * (length / 2) + 1;
    LIST_EACH (candidate, candidates) {
        size_t partial = smaller(edit_distance(text, length, *candidate, true, false),
                                 edit_distance(text, length, *candidate, false, true));
        size_t whole = edit_distance(text, length, *candidate, false, false);
        size_t cost = smaller(2 * whole, 2 * partial + 1);
        if (cost < best) {
            best = cost;
            nearest = *candidate;
        }
    }
    return nearest;
}
