/*
 * Gives Python tests the figures of src/stats, at full precision.
 *
 *   series_statistics test|paired|figures RESAMPLES SEED THREADS fastest|portable
 *
 * Each line of standard input is a list of numbers. Two lines make a case, or one when paired, and
 * each case gets a line of output.
 */
#include "base/memory/list.h"
#include "stats/permutation.h"
#include "stats/welch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(Doubles) Lines;

static Lines read_lines(Arena *arena)
{
    Lines lines = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        Doubles values = {0};
        for (char *start = line, *end;; start = end) {
            double value = strtod(start, &end);
            if (end == start)
                break;
            LIST_PUSH(arena, &values, value);
        }
        LIST_PUSH(arena, &lines, values);
    }
    free(line);
    return lines;
}

static int print_tests(Arena *arena, const Lines *lines, const Resampling *resampling, Error *error)
{
    LIST(PermutationTest) tests = {0};
    for (size_t i = 0; i + 1 < lines->count; i += 2) {
        const Doubles *sides = lines->items + i;
        LIST_PUSH(arena, &tests,
                  (PermutationTest){.a = sides[0].items,
                                    .a_count = sides[0].count,
                                    .b = sides[1].items,
                                    .b_count = sides[1].count});
    }
    if (permutation_test_all(tests.items, tests.count, resampling, error))
        return -1;
    LIST_EACH (test, &tests)
        printf("%.17g %d\n", test->p_value, test->is_exact);
    return 0;
}

static int print_paired(const Lines *lines, const Resampling *resampling, Error *error)
{
    LIST_EACH (line, lines) {
        double p_value;
        if (permutation_test_paired(&p_value, line->items, line->count, resampling, error))
            return -1;
        printf("%.17g\n", p_value);
    }
    return 0;
}

static int print_figures(const Lines *lines, Error *error)
{
    for (size_t i = 0; i + 1 < lines->count; i += 2) {
        const Doubles *sides = lines->items + i;
        Summary a, b;
        if (summary_of(&a, sides[0].items, sides[0].count, error) ||
            summary_of(&b, sides[1].items, sides[1].count, error))
            return -1;
        double low, high;
        welch_change_interval(&low, &high, &a, &b);
        double figures[] = {welch_p_value(&a, &b),
                            low,
                            high,
                            a.mean,
                            a.deviation,
                            a.min,
                            a.p25,
                            a.median,
                            a.p75,
                            a.p90,
                            a.p99,
                            a.max};
        for (size_t j = 0; j < COUNT_OF(figures); j++)
            printf("%.17g%c", figures[j], j + 1 < COUNT_OF(figures) ? ' ' : '\n');
    }
    return 0;
}

int main(int count, char **arguments)
{
    if (count != 6)
        return 2;
    Resampling resampling = {.resamples = strtoul(arguments[2], NULL, 10),
                             .seed = strtoull(arguments[3], NULL, 10),
                             .threads = strtoul(arguments[4], NULL, 10),
                             .portable = strcmp(arguments[5], "portable") == 0};
    Arena arena = {0};
    Error error;
    Lines lines = read_lines(&arena);
    int status;
    if (strcmp(arguments[1], "test") == 0)
        status = print_tests(&arena, &lines, &resampling, &error);
    else if (strcmp(arguments[1], "paired") == 0)
        status = print_paired(&lines, &resampling, &error);
    else
        status = print_figures(&lines, &error);
    if (status)
        (void)fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return status ? 2 : 0;
}
