#include "view/tables/cell.h"

#include "base/text/text.h"

#include <math.h>
#include <stdio.h>

void cell_text(Cell *cell, const char *text, Meaning meaning)
{
    cell->text = text ? text : "";
    cell->meaning = meaning;
}

void cell_printf(Cell *cell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cell->storage.text, sizeof cell->storage.text, format, arguments);
    va_end(arguments);
    cell->text = cell->storage.text;
}

void cell_number(Cell *cell, double value, ShortText (*format)(double), Meaning meaning)
{
    cell->value = value;
    cell->storage = format(value);
    cell_text(cell, cell->storage.text, isnan(value) ? MEANING_QUIET : meaning);
}

void cell_verdict(Cell *cell, Verdict verdict)
{
    cell_text(cell, verdict_name(verdict), verdict_meaning(verdict));
    cell->rank = verdict;
}

void cell_interval(Cell *cell, double low, double high)
{
    if (isnan(low) || isnan(high))
        return;
    cell->storage =
        short_printf("%s to %s", ratio_or_percent(low).text, ratio_or_percent(high).text);
    cell->rank = low;
    cell_text(cell, cell->storage.text, MEANING_QUIET);
}

void cell_tally(Cell *cell, size_t count, Meaning meaning)
{
    cell->rank = (double)count;
    if (count)
        cell_number(cell, (double)count, number_count, meaning);
}

size_t cell_width(Buffer *scratch, const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    if (!text[length])
        return length;
    buffer_set_length(scratch, 0);
    text_sanitize(scratch, text, CHARSET_UTF8);
    return text_width(buffer_text(scratch));
}

ShortText number_signed(ShortText text, double value)
{
    return value > 0 ? short_printf("+%s", text.text) : text;
}
