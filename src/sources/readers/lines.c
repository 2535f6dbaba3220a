#include "sources/readers/lines.h"

#include "base/text/text.h"

#include <ctype.h>

size_t line_number(const char *text, const char *at)
{
    size_t number = 1;
    for (; text < at; text++)
        number += *text == '\n';
    return number;
}

bool line_is_chatter(const char *line)
{
    /* A spreadsheet's errors, such as #DIV/0!, are no comments. */
    if ((*line == '#' && !isupper((unsigned char)line[1])) || text_starts_with(line, "```") ||
        text_starts_with(line, "PS ") || text_starts_with(line, "❯") || text_starts_with(line, "➜"))
        return true;
    size_t length = strcspn(line, "$%#>\",;\t|{\n");
    if (!line[length] || !strchr("$%#>", line[length]) || !strchr(" \n", line[length + 1]))
        return false;
    return length == 0 || line[length] == '$' || memchr(line, '@', length) ||
           memchr(line, '\\', length);
}

bool line_is_rule(const char *line)
{
    size_t length = strspn(line, "-+|: ");
    return line + length == line_end(line) && memmem(line, length, "--", 2);
}
