#include "sources/readers/go_scan.h"

#include "base/limits.h"
#include "base/text/text.h"
#include "sources/readers/go_line.h"
#include "sources/readers/lines.h"

#include <ctype.h>

#define FAIL_MARK "--- FAIL: "
#define SKIP_MARK "--- SKIP: "

enum { FAILURE_TEXT_BYTES = 8192 };

typedef struct GoScanner {
    GoVisitor visit;
    void *context;
    Error *error;
    bool has_error;
    Arena arena;
    const char *line;
    Buffer copy; /* of the line, cut into the words */
    Strings words;

    GoOpening opening; /* of the last name */
    Buffer name;
    const char *output; /* what follows that name */

    const char *cause;       /* where a panic or a failed test began */
    const char *test_output; /* under -v, what follows the last "=== RUN" */
    const char *last_failed; /* the last benchmark that failed in this package */
    const char *trailer;     /* this package's last line, once it was looked for */
    bool is_labelled;        /* the "pkg" setting is this package's */
    bool said_fail;
    bool has_failures;
    const char *build_error; /* the compiler's latest complaint */
} GoScanner;

static void emit(GoScanner *scanner, GoEntry entry)
{
    if (!scanner->has_error && scanner->visit(scanner->context, &entry, scanner->error))
        scanner->has_error = true;
}

static const char *copy_word(GoScanner *scanner, const char *word)
{
    return arena_strndup(&scanner->arena, word, strcspn(word, " \t\n"));
}

/* Go prints "pkg:" only once a benchmark works. Until then, the trailer alone names the package. */
static const char *find_package(GoScanner *scanner)
{
    if (!scanner->trailer || scanner->trailer < scanner->line)
        scanner->trailer = scanner->line;
    while (*scanner->trailer && !go_is_trailer(scanner->trailer))
        scanner->trailer = line_next(scanner->trailer);
    return *scanner->trailer ? copy_word(scanner, go_next_word(scanner->trailer)) : NULL;
}

static const char *copy_text(GoScanner *scanner, const char *start, const char *end)
{
    char text[FAILURE_TEXT_BYTES];
    size_t length = (size_t)(end - start);
    text_copy(text, length < sizeof text ? length + 1 : sizeof text, start);
    return arena_strdup(&scanner->arena, text);
}

static void emit_failure(GoScanner *scanner, const char *name, Ending ending, const char *text)
{
    GoEntry entry = {.kind = GO_FAILURE, .name = name, .text = text, .ending = ending};
    if (!name || !scanner->is_labelled)
        entry.package = find_package(scanner);
    emit(scanner, entry);
    scanner->has_failures = true;
    scanner->opening = OPEN_NONE;
    scanner->cause = NULL;
}

/* A "--- FAIL" line, with the indented lines after it and, under -v, the output before it. */
static void take_failure(GoScanner *scanner, const char *mark)
{
    const char *name = copy_word(scanner, mark + strlen(FAIL_MARK));
    if (!go_is_name(name)) {
        if (!scanner->cause)
            scanner->cause = scanner->test_output ? scanner->test_output : mark;
        return;
    }
    /* A benchmark is also said to fail when one of its parts has. */
    const char *last = scanner->last_failed;
    if (last && text_starts_with(last, name) && last[strlen(name)] == '/')
        return;
    const char *end = line_next(mark);
    while (isblank((unsigned char)*end) && end - mark < FAILURE_TEXT_BYTES)
        end = line_next(end);
    const char *start = scanner->opening == OPEN_ANNOUNCED ? scanner->output : mark;
    emit_failure(scanner, name, ENDING_FAILED, copy_text(scanner, start, end));
    scanner->last_failed = name;
}

/* The compiler's lines, which follow "# package". */
static const char *copy_build_error(GoScanner *scanner)
{
    const char *start = scanner->build_error;
    const char *end = line_next(start);
    while (end < scanner->line && end - start < FAILURE_TEXT_BYTES && !go_is_trailer(end) &&
           !text_starts_with(end, "goos: "))
        end = line_next(end);
    return copy_text(scanner, start, end);
}

/* The test binary has ended. Blames the running benchmark, or else the package. */
static void end_package(GoScanner *scanner, bool has_failed)
{
    const char *end = line_next(scanner->line);
    const char *text = copy_text(scanner, scanner->line, end);
    const char *name = scanner->opening >= OPEN_ANNOUNCED ? buffer_text(&scanner->name) : NULL;
    if (scanner->cause)
        text = copy_text(scanner, scanner->cause, end);
    else if (name)
        text = copy_text(scanner, scanner->output, end);
    else if (scanner->build_error && strstr(text, " failed]"))
        text = arena_printf(&scanner->arena, "%s%s", copy_build_error(scanner), text);

    if (scanner->cause || (has_failed && (name || !scanner->last_failed)))
        emit_failure(scanner, name, ENDING_FAILED, *text ? text : "go test says FAIL");
    else if (name)
        emit_failure(scanner, name, ENDING_STOPPED, "the output ends before its result");
    scanner->last_failed = scanner->test_output = NULL;
    scanner->is_labelled = scanner->said_fail = false;
}

/* The output goes on, though the open benchmark gave no result. */
static void close_name(GoScanner *scanner)
{
    if (scanner->opening == OPEN_RUNNING)
        emit(scanner, (GoEntry){.kind = GO_UNREADABLE, .text = scanner->output - 1});
    scanner->opening = OPEN_NONE;
    scanner->cause = NULL;
}

static void open_name(GoScanner *scanner, const char *name, GoOpening opening)
{
    if (scanner->opening == OPEN_RUNNING && scanner->cause)
        end_package(scanner, true);
    close_name(scanner);
    scanner->name.length = 0;
    buffer_append(&scanner->name, name, strcspn(name, " \t\n"));
    scanner->opening = opening;
    scanner->output = go_next_word(name);
    if (opening == OPEN_RUNNING)
        emit(scanner, (GoEntry){.kind = GO_START, .name = buffer_text(&scanner->name)});
}

/* Takes the result that ends the line, if one does. */
static bool take_result(GoScanner *scanner, bool starts_with_name)
{
    const Strings *words = &scanner->words;
    size_t at = 1;
    if (!starts_with_name || !go_is_result(words, at)) {
        /* Among other output, only the harness's own unit shows where a result is. */
        for (at = 0; at + 2 < words->count && strcmp(words->items[at + 2], "ns/op") != 0;)
            at++;
        if (!go_is_result(words, at) || (at > 0 && scanner->opening != OPEN_RUNNING))
            return false;
    }
    if (!*line_end(scanner->line) && go_is_cut_unit(*LIST_LAST(words)))
        return false;
    /* A benchmark that skips itself after its first round reports no iterations. */
    emit(scanner, (GoEntry){.kind = strcmp(words->items[at], "0") == 0 ? GO_SKIP : GO_RESULT,
                            .name = buffer_text(&scanner->name),
                            .words = {words->items + at + 1, words->count - at - 1, 0}});
    scanner->opening = OPEN_NONE;
    scanner->cause = NULL;
    scanner->is_labelled = true;
    return true;
}

static void take_setting(GoScanner *scanner, const char *line)
{
    size_t length = strcspn(line, ": \t\nABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (!islower((unsigned char)*line) || line[length] != ':' || !strchr(" \t\n", line[length + 1]))
        return;
    const char *key = arena_strndup(&scanner->arena, line, length);
    const char *value = go_next_word(line);
    const char *end = line_end(value);
    while (end > value && isblank((unsigned char)end[-1]))
        end--;
    /* These two begin the output of another test binary. */
    if (strcmp(key, "goos") == 0 || strcmp(key, "pkg") == 0) {
        if (scanner->opening == OPEN_RUNNING)
            end_package(scanner, false);
        close_name(scanner);
        scanner->is_labelled = true;
    }
    emit(scanner, (GoEntry){.kind = scanner->opening >= OPEN_ANNOUNCED ? GO_OUTPUT_KEY : GO_SETTING,
                            .name = key,
                            .text = arena_strndup(&scanner->arena, value, (size_t)(end - value))});
}

/* `text` is the line, or what follows a name on it. */
static void take_other(GoScanner *scanner, const char *text)
{
    const Strings *words = &scanner->words;
    size_t length = (size_t)(line_end(text) - text);
    const char *fail = memmem(text, length, FAIL_MARK, strlen(FAIL_MARK));
    const char *skip = memmem(text, length, SKIP_MARK GO_PREFIX, strlen(SKIP_MARK GO_PREFIX));
    const char *lone = words->count == 1 ? words->items[0] : "";
    if (fail) {
        take_failure(scanner, fail);
    } else if (skip) {
        emit(scanner,
             (GoEntry){.kind = GO_SKIP, .name = copy_word(scanner, skip + strlen(SKIP_MARK))});
        scanner->opening = OPEN_NONE;
    } else if (go_is_crash(text)) {
        if (!scanner->cause)
            scanner->cause = text;
    } else if (go_is_trailer(scanner->line)) {
        if (*scanner->line != 'F')
            close_name(scanner);
        end_package(scanner, *scanner->line == 'F');
    } else if (strcmp(lone, "PASS") == 0) {
        close_name(scanner);
    } else if (strcmp(lone, "FAIL") == 0) {
        scanner->said_fail = true;
        if (scanner->opening != OPEN_RUNNING && !scanner->cause)
            scanner->opening = OPEN_NONE;
    } else if (text_starts_with(text, "=== RUN ")) {
        scanner->test_output = line_next(text);
    } else if (text_starts_with(text, "# ")) {
        scanner->build_error = text;
    } else if (words->count > 2 && strcmp(words->items[0], "Unit") == 0) {
        emit(scanner, (GoEntry){.kind = GO_UNIT,
                                .name = words->items[1],
                                .words = {words->items + 2, words->count - 2, 0}});
    } else {
        take_setting(scanner, text);
    }
}

static void split_words(GoScanner *scanner)
{
    scanner->words.count = scanner->copy.length = 0;
    buffer_append(&scanner->copy, scanner->line, (size_t)(line_end(scanner->line) - scanner->line));
    buffer_putc(&scanner->copy, ' ');
    if (scanner->copy.failed)
        return;
    char *rest = NULL;
    for (char *word = strtok_r(scanner->copy.data, " \t", &rest);
         word && scanner->words.count < LIMIT_COLUMNS; word = strtok_r(NULL, " \t", &rest))
        LIST_PUSH(&scanner->arena, &scanner->words, word);
}

static void scan_line(GoScanner *scanner)
{
    split_words(scanner);
    if (scanner->words.count == 0)
        return;
    GoOpening opening;
    const char *name = go_find_name(&opening, scanner->line, &scanner->words);
    /* A weaker sign does not close a name that a surer one opened. */
    if (name && opening < scanner->opening)
        name = NULL;
    if (name)
        open_name(scanner, name, opening);
    if (scanner->opening == OPEN_NONE ||
        !take_result(scanner, name && go_is_name(scanner->words.items[0])))
        take_other(scanner, name ? scanner->output : scanner->line);
}

int go_scan(const char *text, GoVisitor visit, void *context, Error *error)
{
    GoScanner scanner = {.visit = visit, .context = context, .error = error, .line = text};
    for (; *scanner.line; scanner.line = line_next(scanner.line)) {
        scan_line(&scanner);
        if (scanner.has_error)
            break;
    }
    /* A last FAIL only repeats what a package has said, if one has. */
    end_package(&scanner, scanner.said_fail && !scanner.has_failures);
    scanner.arena.failed |= scanner.copy.failed || scanner.name.failed;
    int status = arena_check(&scanner.arena, error);
    if (scanner.has_error)
        status = error_prefix(error, "line %zu", line_number(text, scanner.line));
    buffer_free(&scanner.copy);
    buffer_free(&scanner.name);
    arena_free(&scanner.arena);
    return status;
}
