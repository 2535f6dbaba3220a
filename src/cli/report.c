#include "cli/report.h"

#include "cli/compare.h"
#include "cli/operands.h"
#include "cli/output.h"
#include "report/runs.h"

static int refuse_run_count(const RunList *list, const Loader *loader, Charset charset,
                            Error *error)
{
    Buffer text = {0};
    if (list->runs.count > 0 &&
        report_runs(&text, list, FORMAT_TXT, &(Arrangement){0}, charset, error) == 0)
        output_text("/dev/stderr", &text, error);
    buffer_free(&text);
    return error_set(error, ERROR_USAGE,
                     "%s holds %zu run%s, not two; name a baseline and a treatment",
                     loader_label(loader), list->runs.count, text_plural(list->runs.count));
}

static int choose_two_runs(Invocation *invocation, Loader *loader, Error *error)
{
    const RunList *list;
    if (loader_list_runs(&list, loader, 1, error) < 0)
        return -1;
    int result = 0;
    if (list->runs.count != 2 || list->has_older) {
        result = refuse_run_count(list, loader, output_charset(invocation), error);
    } else {
        const Run *older = &list->runs.items[1], *newer = &list->runs.items[0];
        output_message("taking the older run, %s, as the baseline, and %s as the treatment",
                       older->name, newer->name);
        invocation->operands = (Strings){0};
        strings_add(&invocation->arena, &invocation->operands, "%s", older->arm);
        strings_add(&invocation->arena, &invocation->operands, "%s", newer->arm);
    }
    shared_release(list);
    return result;
}

static ExitStatus exit_status(const Comparison *comparison, Arena *arena, const char *fail_on)
{
    Strings failing =
        text_split(arena, fail_on ? fail_on : "regression,tradeoff,inconclusive", ',');
    int gravest = -1;
    LIST_EACH (contrast, &comparison->contrasts)
        if (strings_contain(&failing, outcome_name(contrast->finding.outcome)) &&
            (int)contrast->finding.outcome > gravest)
            gravest = (int)contrast->finding.outcome;
    if (gravest < 0)
        return EXIT_PASS;
    return gravest == OUTCOME_INCONCLUSIVE ? EXIT_INCONCLUSIVE : EXIT_FLAGGED;
}

int command_report_resolved(Invocation *invocation, const Marks *marks, Error *error)
{
    Loader *loader;
    const Comparison *comparison = NULL;
    invocation->loader.loads_once = true;
    if (loader_new(&loader, &invocation->loader, error) < 0)
        return -1;
    bool must_choose = invocation->operands.count == 0 && !invocation->loader.source.split;
    int result = must_choose ? choose_two_runs(invocation, loader, error) : 0;
    if (result == 0)
        result = compare_arms(&comparison, loader, invocation, &invocation->operands, error);
    loader_free(loader);
    if (result == 0)
        result = output_report(invocation, comparison, marks, error);
    if (result == 0)
        result = (int)exit_status(comparison, &invocation->arena, invocation->options.fail_on);
    shared_release(comparison);
    return result;
}

int command_report(Invocation *invocation, Error *error)
{
    Marks marks = {0};
    int result = operands_resolve(invocation, &marks, error);
    if (result == 0)
        result = command_report_resolved(invocation, &marks, error);
    marks_free(&marks);
    return result;
}
