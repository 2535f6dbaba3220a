#include "cli/runs.h"

#include "cli/operands.h"
#include "cli/output.h"
#include "report/runs.h"
#include "view/rows/job.h"

#include <string.h>

/* A filter of one plain word, unless it is meant for the state, is sought in the whole source. */
static const char *search_of(const char *filter)
{
    if (!filter || strpbrk(filter, " \"!=<>|"))
        return NULL;
    for (RunState state = RUN_FINISHED; state <= RUN_STOPPED; state++)
        if (strcasestr(run_state_name(state), filter))
            return NULL;
    return filter;
}

static int take_inventory(Inventory *out, Loader *loader, const Options *options, Error *error)
{
    const RunList *runs;
    const JobList *jobs;
    if (options->jobs) {
        if (loader_list_jobs(&jobs, loader, search_of(options->filter), options->pages, error) < 0)
            return -1;
        *out = inventory_of_jobs(jobs);
    } else {
        if (loader_list_runs(&runs, loader, options->pages, error) < 0)
            return -1;
        *out = inventory_of_runs(runs);
    }
    return 0;
}

int command_runs(Invocation *invocation, Error *error)
{
    if (invocation->operands.count > 1)
        return error_set(error, ERROR_USAGE, "runs takes one source; give more with --source");
    if (invocation->operands.count == 1)
        operands_take_source(invocation);
    Loader *loader;
    Inventory inventory = {0};
    if (loader_new(&loader, &invocation->loader, error) < 0)
        return -1;
    int result = take_inventory(&inventory, loader, &invocation->options, error);
    if (result == 0)
        result =
            report_runs_save(output_path(invocation), &inventory, invocation->report.format,
                             &invocation->report.arrangement, output_charset(invocation), error);
    shared_release(inventory.listing.owner);
    loader_free(loader);
    return result;
}
