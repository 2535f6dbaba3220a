#include "view/panes/pane.h"
#include "view/rows/run.h"
#include "view/rows/shard.h"
#include "view/tables/build.h"
#include "view/views.h"

int table_of_view(const Table **out, const Comparison *comparison, size_t treatment, ViewKind view,
                  const Arrangement *arrangement, Error *error)
{
    Listing listing =
        listing_of(view ? view : view_default(comparison, treatment), comparison, treatment);
    return table_build(out, &listing, arrangement, error);
}

int table_of_shards(const Table **out, const Comparison *comparison, const StageResult *stage,
                    const Arrangement *arrangement, Error *error)
{
    return table_build(out, &(Listing){&shard_view, comparison, comparison, 0, stage}, arrangement,
                       error);
}

int table_of_runs(const Table **out, const RunList *runs, const Arrangement *arrangement,
                  Error *error)
{
    Listing listing = listing_of_runs(runs);
    return table_build(out, &listing, arrangement, error);
}

const char *view_name(ViewKind view)
{
    return view ? view->name : "all";
}

int pane_of_row(const Pane **out, const Comparison *comparison, size_t treatment, const Row *row,
                Error *error)
{
    Listing listing = listing_of(NULL, comparison, treatment);
    return pane_build(out, &listing, row, error);
}

int pane_of_run(const Pane **out, const RunList *runs, const Run *run, Error *error)
{
    Listing listing = listing_of_runs(runs);
    return pane_build(out, &listing, &(Row){.item = run, .ops = &run_ops, .name = run->name},
                      error);
}
