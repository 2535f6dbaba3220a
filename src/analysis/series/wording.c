#include "analysis/series/wording.h"

#include "base/text/text.h"
#include "stats/student.h"

#include <math.h>

const char *wording_basis(Arena *arena, unsigned sources)
{
    static const char *const names[] = {"trials", "history", "processes", "suite", "samples"};
    const char *words[COUNT_OF(names)];
    Strings used = {.items = words};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (sources & 1U << i)
            words[used.count++] = names[i];
    return strings_join(arena, &used, "+");
}

static size_t count_processes(const Fit *fit, RunGroup group)
{
    size_t count = 0;
    LIST_EACH (run, &fit->runs[group])
        count += run->processes.count;
    return count;
}

const char *wording_noise(Arena *arena, const Fit *fit, size_t members)
{
    if (!fit->row && !fit_is_between_runs(fit))
        return "Its noise is what machines of one kind can differ by.";
    ShortText parts[4];
    size_t count = 0;
    const RunLevels *runs = fit->runs;
    if (fit->sources & FROM_TRIALS)
        parts[count++] =
            short_printf("%zu run%s of A and %zu of B", runs[RUNS_BASELINE].count,
                         text_plural(runs[RUNS_BASELINE].count), runs[RUNS_TREATMENT].count);
    if (fit->sources & FROM_HISTORY)
        parts[count++] = short_printf("%zu earlier run%s", runs[RUNS_HISTORY].count,
                                      text_plural(runs[RUNS_HISTORY].count));
    if (fit->sources & FROM_PROCESSES)
        parts[count++] = short_printf("the %zu processes of the two runs",
                                      count_processes(fit, RUNS_BASELINE) +
                                          count_processes(fit, RUNS_TREATMENT));
    if (fit->sources & FROM_SAMPLES)
        parts[count++] = short_printf("its own samples");
    if (fit->sources & FROM_SUITE)
        parts[count++] = short_printf("the suite's other %zu rows", members - 1);
    const char *text = "Its noise was learned";
    for (size_t i = 0; i < count; i++)
        text = arena_printf(arena, "%s%s from %s%s", text, i > 0 ? ", and" : "", parts[i].text,
                            i + 1 == count ? "." : "");
    if (fit->is_baseline_unlike)
        text = arena_printf(arena,
                            "%s A seems to have met another kind of machine, so B was tested "
                            "against the earlier runs that are like it.",
                            text);
    else if (fit->steadied_by > 0)
        text = arena_printf(arena,
                            "%s A agrees with the last %zu earlier runs, so B was tested against "
                            "the level that they share.",
                            text, fit->steadied_by);
    if (fit->unlike_runs > 0)
        text = arena_printf(arena,
                            "%s Left out: %zu earlier run%s in which many rows differ, as on "
                            "another kind of machine.",
                            text, fit->unlike_runs, text_plural(fit->unlike_runs));
    return text;
}

const char *wording_remedy(Arena *arena, const Fit *fit, double significance)
{
    bool is_by_run = fit_is_between_runs(fit);
    if (!is_by_run && !fit->row && fit->runs[RUNS_HISTORY].count > 1)
        return "Three runs of each arm (A1+A2+A3), or a history of a dozen runs, would tell more.";
    if (!is_by_run && (fit->sources & FROM_SUITE))
        return REMEDY_MORE_RUNS;
    size_t a = is_by_run ? fit->runs[RUNS_BASELINE].count : count_processes(fit, RUNS_BASELINE);
    size_t b = is_by_run ? fit->runs[RUNS_TREATMENT].count : count_processes(fit, RUNS_TREATMENT);
    double deviation =
        sqrt(fit->variance / (1 / (double)a + 1 / (double)b) / fit_variance_share(fit));
    size_t have = a < b ? a : b;
    size_t needed = student_units_needed(fit->own_shift, deviation, have, 0, significance);
    if (needed == 0)
        return "No likely number of runs would settle it; it needs a quieter machine.";
    return arena_printf(arena, "About %zu %s an arm, %zu more than now, would settle it.", needed,
                        is_by_run ? "runs" : "processes", needed - have);
}
