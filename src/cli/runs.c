#include "cli/runs.h"

#include "cli/operands.h"
#include "cli/output.h"
#include "report/runs.h"

int command_runs(Invocation *invocation, Error *error)
{
    if (invocation->operands.count > 1)
        return error_set(error, ERROR_USAGE, "runs takes one source; give more with --source");
    if (invocation->operands.count == 1)
        operands_take_source(invocation);
    Loader *loader;
    const RunList *list = NULL;
    if (loader_new(&loader, &invocation->loader, error) < 0)
        return -1;
    int result = loader_list_runs(&list, loader, invocation->options.pages, error);
    if (result == 0)
        result =
            report_runs_save(output_path(invocation), list, invocation->report.format,
                             &invocation->report.arrangement, output_charset(invocation), error);
    shared_release(list);
    loader_free(loader);
    return result;
}
