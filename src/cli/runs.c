#include "cli/runs.h"

#include "base/os/file.h"
#include "cli/operands.h"
#include "cli/output.h"
#include "report/runs.h"

static int write_runs(const Invocation *invocation, const RunList *list, Error *error)
{
    LIST_EACH (source, &invocation->loader.sources)
        if (invocation->options.output && file_is_same(invocation->options.output, *source))
            return error_set(error, ERROR_USAGE, "%s is an input, and is never overwritten",
                             invocation->options.output);
    Buffer text = {0};
    if (report_runs(&text, list, invocation->report.format, &invocation->report.arrangement,
                    output_charset(invocation), error) < 0) {
        buffer_free(&text);
        return -1;
    }
    return output_text(output_path(invocation), &text, error);
}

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
        result = write_runs(invocation, list, error);
    shared_release(list);
    loader_free(loader);
    return result;
}
