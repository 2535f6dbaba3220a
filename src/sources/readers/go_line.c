#include "sources/readers/go_line.h"

#include "base/text/decimal.h"
#include "base/text/text.h"
#include "sources/readers/lines.h"

#include <ctype.h>
#include <math.h>

#define DIGITS "0123456789"

bool go_is_name(const char *word)
{
    return text_starts_with(word, GO_PREFIX) && !islower((unsigned char)word[strlen(GO_PREFIX)]);
}

bool go_read_value(double *value, const char *word)
{
    const char *end = word + strlen(word);
    *value = NAN;
    return decimal_scan(value, word, end) == end || decimal_scan_non_finite(word, end) == end;
}

const char *go_next_word(const char *word)
{
    word += strcspn(word, " \t\n");
    return word + strspn(word, " \t");
}

bool go_is_trailer(const char *line)
{
    if (strncmp(line, "ok", 2) != 0 && strncmp(line, "FAIL", 4) != 0)
        return false;
    const char *time = go_next_word(go_next_word(line));
    size_t digits = strspn(time, DIGITS ".");
    return isblank((unsigned char)line[strspn(line, "okFAIL")]) &&
           (*time == '[' || *time == '(' || (digits > 0 && time[digits] == 's'));
}

bool go_is_crash(const char *text)
{
    return text_starts_with(text, "panic: ") || text_starts_with(text, "fatal error: ") ||
           (text_starts_with(text, "SIG") && text_starts_with(line_next(text), "PC="));
}

bool go_is_cut_unit(const char *word)
{
    static const char *const units[] = {"ns/op", "MB/s", "B/op", "allocs/op"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_starts_with(units[i], word) && strcmp(units[i], word) != 0)
            return true;
    return false;
}

bool go_is_result(const Strings *words, size_t count_at)
{
    if (words->count < count_at + 3 || (words->count - count_at) % 2 == 0)
        return false;
    const char *count = words->items[count_at];
    double value;
    for (size_t i = count_at + 1; i < words->count; i += 2)
        if (!go_read_value(&value, words->items[i]) || go_read_value(&value, words->items[i + 1]))
            return false;
    return isdigit((unsigned char)count[strlen(count) - 1]);
}

bool go_starts_result(const char *line)
{
    const char *at = line + strspn(line, " \t");
    if (!go_is_name(at))
        return false;
    at = go_next_word(at);
    size_t digits = strspn(at, DIGITS);
    size_t gap = strspn(at + digits, " \t");
    at += digits + gap;
    at += strspn(at, DIGITS ".,eE+-");
    return digits && gap && *at == ' ' && !isdigit((unsigned char)at[1]);
}

const char *go_find_name(GoOpening *opening, const char *line, const Strings *words)
{
    const char *end = line_end(line);
    const char *first = line + strspn(line, " \t");
    const char *name = memmem(first, (size_t)(end - first), GO_PREFIX, strlen(GO_PREFIX));
    if (!name || !go_is_name(name))
        return NULL;
    const char *gap = name + strcspn(name, " \t\n");
    const char *rest = go_next_word(name);
    bool is_plausible = gap > name + strlen(GO_PREFIX) && gap[-1] != ':';
    bool has_tab = gap[strspn(gap, " ")] == '\t';
    bool has_count = isdigit((unsigned char)*rest) && strchr(" \t\n", rest[strspn(rest, DIGITS)]);
    *opening = OPEN_RUNNING;
    if (name > first)
        return is_plausible && has_tab ? name : NULL;
    if (has_count && go_is_result(words, 1))
        return name;
    if (!has_count && !has_tab && rest - gap <= 1)
        *opening = rest == end ? OPEN_ANNOUNCED : OPEN_MENTIONED;
    return is_plausible ? name : NULL;
}
