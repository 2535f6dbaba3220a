#include "report/markup.h"

#include "base/text/text.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* GitHub finds mentions, references and emoji after it has read the escapes. */
#define ZERO_WIDTH_SPACE "&#8203;"
#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

/* Calls `put` for each byte of the sanitised text. */
static void escape(Buffer *out, const char *text,
                   void (*put)(Buffer *out, const char *start, const char *at))
{
    Buffer clean = {0};
    text_sanitize(&clean, text, CHARSET_UTF8);
    const char *start = buffer_text(&clean);
    for (const char *at = start; *at; at++)
        put(out, start, at);
    out->failed |= clean.failed;
    buffer_free(&clean);
}

static const char *entity(char character)
{
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    default:
        return NULL;
    }
}

static void put_html_byte(Buffer *out, const char *start, const char *at)
{
    (void)start;
    if (entity(*at))
        buffer_puts(out, entity(*at));
    else if (*at == '"')
        buffer_puts(out, "&quot;");
    else
        buffer_putc(out, *at);
}

void html_put(Buffer *out, const char *text)
{
    escape(out, text, put_html_byte);
}

static bool is_word_character(char character)
{
    return character && strchr(WORD_CHARACTERS, character);
}

/* Whether it would make a heading, a list or a rule of the text that it begins. */
static bool starts_block(const char *start, const char *at)
{
    if (at == start)
        return *at == '#' || (strchr("-+=", *at) && !is_word_character(at[1]));
    return strchr(".)", *at) && at[1] == ' ' && start + strspn(start, DIGITS) == at;
}

/* Whether it is the colon of "://" or the dot of "www.". */
static bool starts_link(const char *start, const char *at)
{
    if (*at == ':')
        return at[1] == '/';
    return *at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
}

static bool needs_backslash(const char *start, const char *at)
{
    if (*at == '_')
        return at == start || !is_word_character(at[-1]) || !is_word_character(at[1]);
    return strchr("\\`*[]|~$", *at) || starts_link(start, at) || starts_block(start, at);
}

/* Whether GitHub would read on from here as an emoji, a mention, or the number of an issue. */
static bool starts_reference(const char *start, const char *at)
{
    if (*at == ':') {
        size_t length = strspn(at + 1, WORD_CHARACTERS "_+-");
        return length > strspn(at + 1, DIGITS) && at[1 + length] == ':';
    }
    bool is_after_gh = *at == '-' && at - start >= 2 && strncasecmp(at - 2, "gh", 2) == 0;
    return *at == '@' || ((*at == '#' || is_after_gh) && strspn(at + 1, DIGITS));
}

static void put_markdown_byte(Buffer *out, const char *start, const char *at)
{
    if (needs_backslash(start, at))
        buffer_putc(out, '\\');
    if (entity(*at))
        buffer_puts(out, entity(*at));
    else if (*at == ' ' && at == start)
        buffer_puts(out, "&nbsp;");
    else
        buffer_putc(out, *at);
    if (starts_reference(start, at))
        buffer_puts(out, ZERO_WIDTH_SPACE);
}

void markdown_put(Buffer *out, const char *text)
{
    escape(out, text, put_markdown_byte);
}

static void put_tagged_byte(Buffer *out, const char *start, const char *at)
{
    put_html_byte(out, start, at);
    if (starts_reference(start, at) || starts_link(start, at))
        buffer_puts(out, ZERO_WIDTH_SPACE);
}

void markdown_put_in_tag(Buffer *out, const char *text)
{
    escape(out, text, put_tagged_byte);
}

void markdown_put_code(Buffer *out, const char *lines)
{
    size_t fence = 3;
    for (const char *run = strchr(lines, '`'); run; run = strchr(run, '`')) {
        size_t length = strspn(run, "`");
        fence = MAX(fence, length + 1);
        run += length;
    }
    buffer_repeat(out, "`", fence);
    buffer_printf(out, "text\n%s", lines);
    buffer_repeat(out, "`", fence);
    buffer_puts(out, "\n\n");
}

static void put_comment_byte(Buffer *out, const char *start, const char *at)
{
    bool is_second_dash = *at == '-' && at > start && at[-1] == '-';
    buffer_putc(out, (char)(is_second_dash || *at == '<' || *at == '>' ? '_' : *at));
}

void markdown_put_comment(Buffer *out, const char *text)
{
    buffer_puts(out, "<!-- ");
    escape(out, text, put_comment_byte);
    buffer_puts(out, " -->\n");
}
