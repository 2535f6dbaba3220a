#include "base/text/shell.h"

#include "base/text/text.h"

#include <string.h>

#define BLANKS " \t\n"
#define SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

/* Returns the rest of the line, or NULL when a quote is left open. */
static const char *read_word(Buffer *word, const char *next)
{
    char quote = 0;
    for (; *next && (quote || !strchr(BLANKS, *next)); next++) {
        bool escapes =
            *next == '\\' && next[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", next[1]));
        if (escapes) {
            if (*++next != '\n')
                buffer_putc(word, *next);
        } else if (*next == quote) {
            quote = 0;
        } else if (!quote && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else {
            buffer_putc(word, *next);
        }
    }
    return quote ? NULL : next;
}

int shell_split(Strings *words, Arena *arena, const char *line, Error *error)
{
    for (;;) {
        line += strspn(line, BLANKS);
        if (line[0] == '\\' && line[1] == '\n') {
            line += 2;
            continue;
        }
        if (!*line)
            return arena_check(arena, error);
        Buffer word = {0};
        line = read_word(&word, line);
        LIST_PUSH(arena, words, buffer_move_to(arena, &word));
        if (!line)
            return error_set(error, ERROR_USAGE, "a quote is not closed");
    }
}

void shell_quote(Buffer *out, const char *word)
{
    if (*word && word[strspn(word, SAFE)] == '\0') {
        buffer_puts(out, word);
        return;
    }
    buffer_putc(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_puts(out, "'\\''");
        else
            buffer_putc(out, *word);
    }
    buffer_putc(out, '\'');
}

static bool has_syntax(const char *line)
{
    char quote = 0;
    for (; *line; line++) {
        if (*line == quote)
            quote = 0;
        else if (quote == '\'')
            continue;
        else if (*line == '\\' && line[1])
            line++;
        else if (strchr(quote ? "$`" : "$`|&;<>(){}[]*?~#\n", *line))
            return true;
        else if (!quote && (*line == '\'' || *line == '"'))
            quote = *line;
    }
    return false;
}

bool shell_is_needed(const char *line)
{
    static const char *const OWN_WORDS[] = {
        "!",     ".",      ":",    "alias", "cd",     "command", "eval",   "exec",
        "exit",  "export", "hash", "read",  "return", "set",     "shift",  "source",
        "times", "trap",   "type", "umask", "unset",  "wait",    "ulimit", "readonly"};
    const char *first = line + strspn(line, BLANKS);
    size_t length = strcspn(first, BLANKS);
    for (size_t i = 0; i < COUNT_OF(OWN_WORDS); i++)
        if (strlen(OWN_WORDS[i]) == length && text_starts_with(first, OWN_WORDS[i]))
            return true;
    return memchr(first, '=', length) || has_syntax(line);
}
