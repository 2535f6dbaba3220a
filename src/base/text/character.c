#include "base/text/character.h"

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

enum { REPLACEMENT = 0xfffd };

static const struct {
    ucs4_t symbol;
    const char *ascii;
} ASCII_SPELLINGS[] = {
    {0x00a0, " "},  {0x00b1, "+/-"}, {0x00b5, "u"}, {0x00b7, "|"},   {0x00d7, "x"}, {0x0394, "d"},
    {0x03bc, "u"},  {0x2007, " "},   {0x2013, "-"}, {0x2014, "-"},   {0x2018, "'"}, {0x2019, "'"},
    {0x201c, "\""}, {0x201d, "\""},  {0x2022, "*"}, {0x2026, "..."}, {0x203a, ">"}, {0x2190, "<-"},
    {0x2191, "^"},  {0x2192, "->"},  {0x2193, "v"}, {0x2212, "-"},   {0x2248, "~"}, {0x2264, "<="},
    {0x2265, ">="}, {0x2500, "-"},   {0x2502, "|"}, {0x2588, "#"},   {0x25b4, "^"}, {0x25b8, ">"},
    {0x25be, "v"},  {0x2713, "x"},   {0x2581, "_"}, {0x2582, "."},   {0x2583, ":"}, {0x2584, "-"},
    {0x2585, "="},  {0x2586, "+"},   {0x2587, "*"},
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

static const char *ascii_spelling(ucs4_t character)
{
    for (size_t i = 0; i < sizeof ASCII_SPELLINGS / sizeof *ASCII_SPELLINGS; i++)
        if (ASCII_SPELLINGS[i].symbol == character)
            return ASCII_SPELLINGS[i].ascii;
    return "?";
}

static bool is_line_break_or_tab(ucs4_t character)
{
    return character == '\t' || character == '\n' || character == '\r' || character == 0x2028 ||
           character == 0x2029;
}

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

const char *character_stand_in(size_t *length, const char *text, Charset charset)
{
    *length = 1;
    if (is_printable_ascii(*text))
        return NULL;
    ucs4_t character;
    *length = decode(&character, text);
    if (is_line_break_or_tab(character))
        return " ";
    if (charset == CHARSET_ASCII)
        return ascii_spelling(character);
    if (character < 0xa0 || character == REPLACEMENT || uc_is_property_bidi_control(character))
        return "\xef\xbf\xbd";
    return NULL;
}

size_t character_width(size_t *length, const char *text)
{
    *length = 1;
    if (is_printable_ascii(*text))
        return 1;
    ucs4_t character;
    *length = decode(&character, text);
    int width = uc_width(character, "UTF-8");
    return width < 0 ? 1 : (size_t)width;
}
