#include "report/html/element.h"

#include "report/markup.h"

const char *html_class(Meaning meaning)
{
    static const char *const classes[MEANING_COUNT] = {
        "plain", "quiet", "worse", "better", "warning", "failure", "running", "a", "b", "heading"};
    return classes[meaning];
}

void html_element(Buffer *out, const char *tag, const char *classes, const char *text)
{
    if (classes)
        buffer_printf(out, "<%s class=\"%s\">", tag, classes);
    else
        buffer_printf(out, "<%s>", tag);
    html_put(out, text);
    buffer_printf(out, "</%s>", tag);
}

void html_list(Buffer *out, const Strings *lines)
{
    if (!lines->count)
        return;
    buffer_puts(out, "<ul>");
    LIST_EACH (line, lines)
        html_element(out, "li", NULL, *line);
    buffer_puts(out, "</ul>\n");
}
