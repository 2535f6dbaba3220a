/*
 * Prints the CPU seconds that explaining takes, for a small pair of arms and for a large one. They
 * take turns and each gets its median, since a host's speed can change from second to second.
 */
#include "analysis/comparison.h"
#include "analysis/explain/explain.h"
#include "loader/loader.h"

#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SUITES = 2, ROUNDS = 21 };

static Error error;

static void check(int status)
{
    if (status == 0)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static const Comparison *compare(const char **arms, const Settings *settings)
{
    Loader *loader;
    const Evidence *evidence;
    const Comparison *comparison;
    check(loader_new(&loader, &(LoaderOptions){0}, &error));
    check(loader_load(&evidence, loader, &(Strings){arms, 2, 2}, &error));
    check(comparison_new(&comparison, evidence, settings, &(CompareOptions){0}, &error));
    shared_release(evidence);
    loader_free(loader);
    return comparison;
}

static double time_once(const Comparison *comparison)
{
    Arena arena = {0};
    Explanations explanations;
    clock_t start = clock();
    explanations_find(&explanations, &arena, &comparison->contrasts.items->series, NULL,
                      &comparison->settings);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    check(arena_check(&arena, &error));
    arena_free(&arena);
    return seconds;
}

int main(int count, const char **arguments)
{
    if (count != 1 + 2 * SUITES)
        return EXIT_FAILURE;
    Settings settings;
    settings_init(&settings);
    const Comparison *suites[] = {compare(arguments + 1, &settings),
                                  compare(arguments + 3, &settings)};
    double seconds[SUITES][ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t suite = 0; suite < SUITES; suite++) {
            /* The first pass fills the caches, which only the small suite fits. */
            time_once(suites[suite]);
            seconds[suite][round] = time_once(suites[suite]);
        }
    }
    for (size_t suite = 0; suite < SUITES; suite++) {
        printf("%f\n", gsl_stats_median(seconds[suite], 1, ROUNDS));
        shared_release(suites[suite]);
    }
    settings_free(&settings);
    return EXIT_SUCCESS;
}
