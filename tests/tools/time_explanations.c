/* Prints the least CPU seconds that explaining the series of two arms takes, and how many it gave.
 */
#include "analysis/comparison.h"
#include "analysis/explain/explain.h"
#include "loader/loader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define REPEATS 7

static Error error;

static void check(int status)
{
    if (status == 0)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

int main(int count, const char **arguments)
{
    if (count != 3)
        return EXIT_FAILURE;
    Loader *loader;
    const Evidence *evidence;
    const Comparison *comparison;
    Settings settings;
    settings_init(&settings);
    check(loader_new(&loader, &(LoaderOptions){0}, &error));
    check(loader_load(&evidence, loader, &(Strings){arguments + 1, 2, 2}, &error));
    check(comparison_new(&comparison, evidence, &settings, &(CompareOptions){0}, &error));

    double least = INFINITY;
    Explanations explanations;
    for (int i = 0; i < REPEATS; i++) {
        Arena arena = {0};
        clock_t start = clock();
        explanations_find(&explanations, &arena, &comparison->contrasts.items->series, NULL,
                          &settings);
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
        check(arena_check(&arena, &error));
        arena_free(&arena);
    }
    printf("%f %zu\n", least, explanations.all.count);

    settings_free(&settings);
    shared_release(comparison);
    shared_release(evidence);
    loader_free(loader);
    return EXIT_SUCCESS;
}
