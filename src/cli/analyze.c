#include "cli/analyze_findings.h"
#include "cli/commands.h"

static int check_arms(const Evidence *evidence, Error *error)
{
    if (evidence->arms.count != 2)
        return error_set(error, ERROR_USAGE,
                         "analyze compares two arms; `abscope report` takes more");
    LIST_EACH (arm, &evidence->arms) {
        if (!arm->series)
            return error_set(error, ERROR_INPUT,
                             "%s holds no series; `abscope report` compares stages", arm->name);
    }
    return 0;
}

static int analyze(const Invocation *invocation, const Evidence *evidence, Error *error)
{
    CompareOptions options = {.threads = invocation->loader.source.threads,
                              .cancel = invocation->loader.source.cancel};
    const Comparison *comparison;
    if (check_arms(evidence, error) ||
        comparison_new(&comparison, evidence, &invocation->settings, &options, error))
        return -1;
    int status = findings_conclude(invocation, comparison, false, error);
    shared_release(comparison);
    return status;
}

int command_analyze(Invocation *invocation, Error *error)
{
    if (invocation->operands.count != (invocation->loader.split ? 1 : 2))
        return error_set(error, ERROR_USAGE,
                         "analyze takes two folders or files: abscope analyze A B");
    Loader *loader;
    if (loader_new(&loader, &invocation->loader, error))
        return -1;
    const Evidence *evidence = NULL;
    int status = loader_load(&evidence, loader, &invocation->operands, error);
    loader_free(loader);
    if (status == 0)
        status = analyze(invocation, evidence, error);
    shared_release(evidence);
    return status;
}
