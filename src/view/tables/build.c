#include "view/tables/build.h"

#include "view/tables/columns.h"
#include "view/tables/filter.h"
#include "view/tables/sort.h"

#include <assert.h>

static int fill(Table *table, const Arrangement *arrangement, Error *error)
{
    const View *view = table->listing.view;
    if (view->add_fields)
        view->add_fields(table, arrangement);
    table_order_fields(table);
    if (table_choose_sort(table, arrangement, error) < 0 ||
        view->add_rows(table, arrangement, error) < 0)
        return -1;
    if (arrangement->filter && !view->folds && table_filter(table, arrangement->filter, error) < 0)
        return -1;
    table->items_total = listing_count(&table->listing);
    table->items_shown = table->rows.count;
    if (arrangement->sort && *arrangement->sort)
        table_sort_rows(table, &table->rows);
    if (view->add_tiers)
        view->add_tiers(table, arrangement);
    if (!arrangement->rows_only)
        table_add_columns(table);
    return arena_check(&table->shared.arena, error);
}

int table_build(const Table **out, const Listing *listing, const Arrangement *arrangement,
                Error *error)
{
    assert(listing->view && listing->owner);
    Table *table = table_new(listing->view->ops);
    if (!table)
        return error_no_memory(error);
    table->listing = *listing;
    table->when_empty = listing->view->when_empty;
    shared_hold(table, listing->owner);
    if (fill(table, arrangement ? arrangement : &(Arrangement){0}, error) < 0) {
        shared_release(table);
        return -1;
    }
    *out = table;
    return 0;
}
