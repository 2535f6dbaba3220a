/* Dates and times as programs, spreadsheets and people write them. */
#pragma once

#include <stdbool.h>

/*
 * A date, with or without a time and a zone, as seconds since 1970; NAN when it is none.
 * `day_first` matters only for forms such as 01/02/2026.
 */
double date_parse(const char *text, bool day_first);
