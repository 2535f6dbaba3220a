#include "cli/status.h"

#include "cli/output.h"

#include <string.h>

/* The words of --fail-on have been checked, and none is part of another. */
static bool names(const char *fail_on, const char *word)
{
    return fail_on && strstr(fail_on, word);
}

/* `removed` alone adds to the usual verdicts, so that it cannot let a regression pass. */
static bool fails(const char *fail_on, Outcome outcome)
{
    bool names_verdicts = names(fail_on, "none");
    for (Outcome each = 0; each < OUTCOME_COUNT; each++)
        names_verdicts |= names(fail_on, outcome_name(each));
    return names_verdicts ? names(fail_on, outcome_name(outcome)) : outcome != OUTCOME_PASS;
}

ExitStatus status_of_report(const Report *report)
{
    Outcome gravest = OUTCOME_PASS;
    bool has_failed = false;
    for (size_t i = 0; i < report->comparison->contrasts.count; i++) {
        if (report->treatment != ALL_TREATMENTS && report->treatment != i)
            continue;
        const Contrast *contrast = &report->comparison->contrasts.items[i];
        Outcome outcome = contrast->finding.outcome;
        if (outcome >= gravest && fails(report->fail_on, outcome)) {
            gravest = outcome;
            has_failed = true;
        }
        if (contrast->removed > 0 && names(report->fail_on, "removed")) {
            output_message("--fail-on removed: %s lacks %zu row%s that the baseline has",
                           contrast->treatment->name, contrast->removed,
                           text_plural(contrast->removed));
            gravest = OUTCOME_REGRESSION;
            has_failed = true;
        }
    }
    if (!has_failed)
        return EXIT_PASS;
    return gravest == OUTCOME_INCONCLUSIVE ? EXIT_INCONCLUSIVE : EXIT_FLAGGED;
}

ExitStatus status_of_history(const History *history, const char *fail_on)
{
    bool has_broken = false, has_removed = false, has_doubt = history->unread > 0;
    LIST_EACH (series, &history->series) {
        has_broken |= series->has_broken;
        has_removed |= series->verdict == VERDICT_REMOVED;
        has_doubt |= series->verdict == VERDICT_INCONCLUSIVE || series->verdict == VERDICT_CHANGED;
    }
    LIST_EACH (failure, &history->failures)
        has_doubt |= failure->is_current;
    if ((history_has_loss(history) || has_broken) && fails(fail_on, OUTCOME_REGRESSION))
        return EXIT_FLAGGED;
    if (has_removed && names(fail_on, "removed"))
        return EXIT_FLAGGED;
    if (has_doubt && names(fail_on, outcome_name(OUTCOME_INCONCLUSIVE)))
        return EXIT_INCONCLUSIVE;
    return EXIT_PASS;
}
