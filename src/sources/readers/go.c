/* Go's benchmark text. Each result line is one sample for each of its units. */
#include "base/limits.h"
#include "base/text/decimal.h"
#include "base/text/text.h"
#include "sources/readers/reader.h"
#include "sources/readers/table/lines.h"

#include <ctype.h>
#include <math.h>

#define PREFIX "Benchmark"
#define DIGITS "0123456789"
#define PROCESSORS "gomaxprocs"

/* A "key: value" line, or a name's -N. It tells series apart only if it varies in the file. */
typedef struct Setting {
    const char *key;
    const char *value; /* "" when it is not set */
    const char *first; /* at the first result */
    bool varies;
} Setting;

typedef struct GoFile {
    Reading *reading;
    Arena arena;
    Buffer line;
    Strings words;
    const char *announced;  /* a name whose result was pushed to a later line by its output */
    LIST(Setting) settings; /* PROCESSORS first */
    Map unit_facts;         /* "ns/op better=lower" */
    SeriesName name;
    size_t results;
    size_t unreadable;
    const char *first_unreadable;
    size_t failures;
} GoFile;

static bool is_name(const char *word)
{
    return text_starts_with(word, PREFIX) && !islower((unsigned char)word[strlen(PREFIX)]);
}

static bool is_count(const char *word)
{
    return *word && !word[strspn(word, DIGITS)];
}

static bool read_value(double *value, const char *word)
{
    const char *end = word + strlen(word);
    *value = NAN;
    return decimal_scan(value, word, end) == end || decimal_scan_non_finite(word, end) == end;
}

static int split_words(GoFile *file, const char *line, Error *error)
{
    file->words.count = file->line.length = 0;
    buffer_append(&file->line, line, (size_t)(line_end(line) - line));
    buffer_putc(&file->line, ' ');
    if (buffer_check(&file->line, error))
        return -1;
    char *rest = NULL;
    for (char *word = strtok_r(file->line.data, " \t", &rest);
         word && file->words.count < LIMIT_COLUMNS; word = strtok_r(NULL, " \t", &rest))
        LIST_PUSH(&file->arena, &file->words, word);
    return arena_check(&file->arena, error);
}

/* A count of iterations, then pairs of a value and a unit. */
static bool is_result(const Strings *words, size_t start)
{
    double value;
    if (words->count < start + 3 || (words->count - start) % 2 == 0 ||
        !is_count(words->items[start]))
        return false;
    for (size_t i = start + 1; i < words->count; i += 2)
        if (!read_value(&value, words->items[i]) || read_value(&value, words->items[i + 1]))
            return false;
    return true;
}

static void take_setting(GoFile *file, const char *line)
{
    size_t length = strcspn(line, ": \t\nABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (!islower((unsigned char)*line) || line[length] != ':' || !strchr(" \t\n", line[length + 1]))
        return;
    const char *start = line + length + 1 + strspn(line + length + 1, " \t");
    const char *end = line_end(start);
    while (end > start && strchr(" \t", end[-1]))
        end--;
    const char *key = arena_strndup(&file->arena, line, length);
    const char *value = arena_strndup(&file->arena, start, (size_t)(end - start));
    LIST_EACH (setting, &file->settings) {
        if (strcmp(setting->key, key) == 0) {
            setting->value = value;
            return;
        }
    }
    if (file->settings.count <= 2 * LIMIT_DIMENSIONS)
        LIST_PUSH(&file->arena, &file->settings, (Setting){key, value, "", false});
}

/* Returns the length of the name without its "-8". */
static size_t take_processors(GoFile *file, const char *name)
{
    const char *dash = strrchr(name, '-');
    const char *count = dash && is_count(dash + 1) ? dash + 1 : "1";
    Setting *setting = &file->settings.items[0];
    if (strcmp(setting->value, count) != 0)
        setting->value = arena_strdup(&file->arena, count);
    return dash && count == dash + 1 ? (size_t)(dash - name) : strlen(name);
}

static void survey_result(GoFile *file)
{
    LIST_EACH (setting, &file->settings) {
        if (file->results == 0)
            setting->first = setting->value;
        setting->varies |=
            setting->first != setting->value && strcmp(setting->first, setting->value) != 0;
    }
    file->results++;
}

static bool has_dimension(const SeriesName *name, const char *key)
{
    LIST_EACH (dimension, &name->dimensions)
        if (strcmp(dimension->key, key) == 0)
            return true;
    return false;
}

/* "Encode/format=json/big" is the benchmark "Encode/big" with the dimension format. */
static void name_series(GoFile *file, Arena *scratch, const char *name)
{
    file->name.dimensions.count = 0;
    name_set(&file->name, &file->arena, "benchmark", "");
    LIST_EACH (setting, &file->settings)
        if (*setting->value && (setting->varies || strcmp(setting->key, "pkg") == 0 ||
                                reading_splits_on(file->reading, setting->key)))
            name_set(&file->name, &file->arena, setting->key, setting->value);
    Strings parts = text_split(scratch, name, '/');
    Strings plain = {0};
    LIST_EACH (part, &parts) {
        const char *equals = part > parts.items ? strchr(*part, '=') : NULL;
        const char *key = equals ? arena_strndup(scratch, *part, (size_t)(equals - *part)) : "";
        if (*key && !has_dimension(&file->name, key))
            name_set(&file->name, &file->arena, key, equals + 1);
        else
            LIST_PUSH(scratch, &plain, *part);
    }
    name_set(&file->name, &file->arena, "benchmark", strings_join(scratch, &plain, "/"));
}

static bool unit_has(const GoFile *file, Arena *scratch, const char *fact)
{
    return file->unit_facts.count > 0 &&
           map_get(&file->unit_facts, arena_printf(scratch, "%s %s", file->name.unit, fact)) !=
               MAP_MISSING;
}

static int add_sample(GoFile *file, Arena *scratch, const char *word, const char *unit,
                      Error *error)
{
    bool is_time = !isnan(unit_factor(unit, "ns/op"));
    file->name.metric = is_time ? "time" : unit;
    file->name.unit = unit;
    Series *series = reading_series(file->reading, &file->name, error);
    if (!series)
        return -1;
    series->is_exact = unit_has(file, scratch, "assume=exact");
    if (unit_has(file, scratch, "better=lower"))
        series->better = BETTER_LOWER;
    if (unit_has(file, scratch, "better=higher"))
        series->better = BETTER_HIGHER;
    double value;
    read_value(&value, word);
    return reading_add_value(file->reading, series, value, error);
}

/* The first pass over a file only surveys its settings. */
static int take_result(GoFile *file, const char *name, size_t start, bool is_survey, Error *error)
{
    size_t length = take_processors(file, name);
    file->announced = NULL;
    if (is_survey) {
        survey_result(file);
        return 0;
    }
    Arena scratch = {0};
    name_series(file, &scratch,
                arena_strndup(&scratch, name + strlen(PREFIX), length - strlen(PREFIX)));
    int status = arena_check(&scratch, error);
    for (size_t i = start + 1; status == 0 && i < file->words.count; i += 2)
        status = add_sample(file, &scratch, file->words.items[i], file->words.items[i + 1], error);
    arena_free(&scratch);
    return status;
}

static int read_line(GoFile *file, const char *line, bool is_survey, Error *error)
{
    if (split_words(file, line, error))
        return -1;
    const char *const *words = file->words.items;
    size_t count = file->words.count;
    if (count == 0)
        return 0;
    if (is_name(words[0]) && is_result(&file->words, 1))
        return take_result(file, words[0], 1, is_survey, error);
    if (file->announced && is_result(&file->words, 0) && strcmp(words[2], "ns/op") == 0)
        return take_result(file, file->announced, 0, is_survey, error);

    if (is_name(words[0])) {
        file->announced = arena_strdup(&file->arena, words[0]);
        if (is_survey && count > 1 && is_count(words[1]) && file->unreadable++ == 0)
            file->first_unreadable = line;
    } else if (is_survey && strcmp(words[0], "Unit") == 0) {
        for (size_t i = 2; i < count; i++)
            map_put(&file->arena, &file->unit_facts,
                    arena_printf(&file->arena, "%.200s %s", words[1], words[i]), 0);
    } else {
        file->failures += is_survey && strcmp(words[0], "FAIL") == 0;
        take_setting(file, line);
    }
    return 0;
}

static int read_lines(GoFile *file, const char *text, bool is_survey, Error *error)
{
    file->announced = NULL;
    LIST_EACH (setting, &file->settings)
        setting->value = "";
    for (const char *line = text; *line; line = line_next(line))
        if (read_line(file, line, is_survey, error))
            return error_prefix(error, "line %zu", line_number(text, line));
    return arena_check(&file->arena, error);
}

static int read_text(Reading *reading, const char *text, Error *error)
{
    GoFile file = {.reading = reading};
    LIST_PUSH(&file.arena, &file.settings, (Setting){PROCESSORS, "", "", false});
    int status =
        read_lines(&file, text, true, error) || read_lines(&file, text, false, error) ? -1 : 0;
    if (file.unreadable)
        reading_note(reading,
                     "left out %zu result%s that could not be read (the first is on line %zu)",
                     file.unreadable, text_plural(file.unreadable),
                     line_number(text, file.first_unreadable));
    if (file.failures)
        reading_note(reading, "go test says FAIL, so benchmarks may be missing");
    buffer_free(&file.line);
    arena_free(&file.arena);
    return status;
}

/* A name, a count and a value on one line. */
static bool claims_text(const char *text)
{
    for (const char *line = text; *line; line = line_next(line)) {
        const char *at = line + strspn(line, " \t");
        if (text_starts_with(line, "goos: "))
            return true;
        if (!is_name(at))
            continue;
        at += strcspn(at, " \t\n");
        at += strspn(at, " \t");
        size_t digits = strspn(at, DIGITS);
        size_t gap = strspn(at + digits, " \t");
        at += digits + gap;
        at += strspn(at, DIGITS ".,eE+-");
        if (digits && gap && *at == ' ' && !isdigit((unsigned char)at[1]))
            return true;
    }
    return false;
}

const Reader go_reader = {
    .markers = {PREFIX, " ns/op"}, .claims_text = claims_text, .read_text = read_text};
