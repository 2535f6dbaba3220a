#include "view/tables/filter.h"

#include "base/text/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicase.h>

typedef struct Term {
    bool is_negated;
    const char *text;
    const char *key; /* NULL unless the text is KEY=VALUE,... */
    Strings values;
    bool is_verdict;
} Term;

typedef LIST(Term) Terms;

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static uint8_t *fold_case(const char *text, size_t *length)
{
    return u8_casefold((const uint8_t *)text, strlen(text), NULL, NULL, NULL, length);
}

static bool contains(const char *text, const char *part)
{
    if (is_ascii(part))
        return strcasestr(text, part) != NULL;
    if (is_ascii(text))
        return false;
    size_t text_length = 0;
    size_t part_length = 0;
    uint8_t *folded_text = fold_case(text, &text_length);
    uint8_t *folded_part = fold_case(part, &part_length);
    bool found =
        folded_text && folded_part && memmem(folded_text, text_length, folded_part, part_length);
    free(folded_text);
    free(folded_part);
    return found;
}

static bool row_contains(const Table *table, const Row *row, const char *text)
{
    LIST_EACH (field, &table->titled) {
        bool is_text = (*field)->kind == COLUMN_TEXT || (*field)->kind == COLUMN_WORD;
        /* The first column names the row, even when it is a number. */
        if (!is_text && field > table->titled.items)
            continue;
        Cell cell;
        place_cell(&cell, table_place(table, row, *field, NULL));
        if (contains(cell.text, text))
            return true;
    }
    return false;
}

bool table_row_contains(const Table *table, size_t row, const char *text)
{
    return row_contains(table, &table->rows.items[row], text);
}

/* A verdict may be cut short, so that the filter works while it is being typed. */
static bool value_matches(const Term *term, const char *actual)
{
    LIST_EACH (value, &term->values)
        if (strncasecmp(actual, *value, strlen(*value)) == 0 &&
            (term->is_verdict || !actual[strlen(*value)]))
            return true;
    /* A value may itself hold commas. */
    return strcasecmp(actual, term->text + strlen(term->key) + 1) == 0;
}

/* A field matches by what the JSON says of it, or by what its cell shows. */
static bool field_matches(const Table *table, const Row *row, const Field *field, const Term *term)
{
    Arena scratch = {0};
    Place at = table_place(table, row, field, &scratch);
    Cell cell;
    place_cell(&cell, at);
    bool matches = value_matches(term, cell.text);
    if (!matches && at.field) {
        Value value = field_value(&at);
        matches = value_matches(term, value_line(&scratch, &value));
    }
    arena_free(&scratch);
    return matches;
}

static bool term_matches(const Table *table, const Row *row, const Term *term)
{
    if (!term->key)
        return row_contains(table, row, term->text);
    const char *dimension = row_dimension(row, term->key);
    if (dimension)
        return value_matches(term, dimension);
    const Field *field = field_find(table->fields.items, table->fields.count, term->key);
    if (field)
        return field_matches(table, row, field, term);
    return row_contains(table, row, term->text);
}

/* Words end at spaces outside double quotes. An open quote runs to the end. */
static const char *next_word(Arena *arena, const char **cursor)
{
    Buffer word = {0};
    bool is_quoted = false;
    for (; **cursor && (is_quoted || **cursor != ' '); ++*cursor) {
        if (**cursor == '"')
            is_quoted = !is_quoted;
        else
            buffer_putc(&word, **cursor);
    }
    *cursor += strspn(*cursor, " ");
    return buffer_move_to(arena, &word);
}

static Terms parse_terms(Arena *arena, const char *filter)
{
    Terms terms = {0};
    while (*filter) {
        Term term = {.is_negated = *filter == '!'};
        filter += term.is_negated;
        term.text = next_word(arena, &filter);
        const char *equals = strchr(term.text, '=');
        if (equals && equals > term.text && equals[1]) {
            term.key = arena_strndup(arena, term.text, (size_t)(equals - term.text));
            term.is_verdict = strcmp(term.key, "verdict") == 0;
            Strings values = text_split(arena, equals + 1, ',');
            LIST_EACH (value, &values)
                if (**value)
                    LIST_PUSH(arena, &term.values, *value);
        }
        if (*term.text && strcmp(term.text, "verdict=") != 0)
            LIST_PUSH(arena, &terms, term);
    }
    return terms;
}

static int check_verdict(Arena *arena, const char *value, Error *error)
{
    Strings names = {0};
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (strncasecmp(verdict_name(verdict), value, strlen(value)) == 0)
            return 0;
        LIST_PUSH(arena, &names, verdict_name(verdict));
    }
    return error_set(error, ERROR_USAGE, "no row can have the verdict '%.100s'; choose from %s",
                     value, strings_join(arena, &names, ", "));
}

static bool row_matches(const Table *table, const Row *row, const Terms *terms)
{
    LIST_EACH (term, terms)
        if (term_matches(table, row, term) == term->is_negated)
            return false;
    return true;
}

int table_filter(Table *table, const char *filter, Error *error)
{
    Arena *arena = &table->shared.arena;
    Terms terms = parse_terms(arena, filter);
    LIST_EACH (term, &terms)
        for (size_t i = 0; term->is_verdict && i < term->values.count; i++)
            if (check_verdict(arena, term->values.items[i], error) < 0)
                return -1;
    size_t kept = 0;
    LIST_EACH (row, &table->rows)
        if (row_matches(table, row, &terms))
            table->rows.items[kept++] = *row;
    if (table->rows.count)
        table->when_empty =
            arena_printf(arena, "No %s match the filter '%s'.", table->listing.view->name, filter);
    table->rows.count = kept;
    return 0;
}
