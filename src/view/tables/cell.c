#include "view/tables/layout.h"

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
    cell->storage = short_printf("%s to %s", number_change(low).text, number_change(high).text);
    cell->rank = low;
    cell_text(cell, cell->storage.text, MEANING_QUIET);
}

void cell_bar(Cell *cell, const Place *at, double change, Meaning meaning)
{
    cell->meaning = meaning;
    cell->rank = change;
    if (!isnan(change))
        cell->value = fmax(-1, fmin(1, change / at->table->bar_scale));
}

void cell_tally(Cell *cell, size_t count, Meaning meaning)
{
    cell->rank = (double)count;
    if (count)
        cell_number(cell, (double)count, number_count, meaning);
}

void fill_name(Cell *cell, const Place *at)
{
    cell_text(cell, at->row->name, MEANING_PLAIN);
}

static void fill_known(Cell *cell, const Place *at, ShortText (*format)(double), Meaning meaning)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, format, meaning);
}

void fill_known_seconds(Cell *cell, const Place *at)
{
    fill_known(cell, at, number_seconds, MEANING_PLAIN);
}

void fill_known_bytes(Cell *cell, const Place *at)
{
    fill_known(cell, at, number_bytes, MEANING_PLAIN);
}

void fill_known_change(Cell *cell, const Place *at)
{
    fill_known(cell, at, number_change, MEANING_QUIET);
}

void fill_known_p_value(Cell *cell, const Place *at)
{
    fill_known(cell, at, number_p_value, MEANING_QUIET);
}

ShortText format_signed(ShortText magnitude, double value)
{
    return value > 0 ? short_printf("+%s", magnitude.text) : magnitude;
}

ShortText format_seconds_change(double seconds)
{
    return format_signed(number_seconds(seconds), seconds);
}

ShortText format_count_change(double count)
{
    return format_signed(number_count(count), count);
}
