#include "base/text/shell.h"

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
