#include "view/tables/build.h"

#include "view/tables/columns.h"
#include "view/tables/filter.h"
#include "view/tables/sort.h"

#include <assert.h>

/* Gives the table the filtered rows of the view that it folds. */
static int borrow_rows(Table *table, Error *error)
{
    Listing listing = table->listing;
    listing.view = listing.view->folds;
    Arrangement arrangement = {.filter = table->arrangement->filter, .rows_only = true};
    const Table *source = NULL;
    if (table_build(&source, &listing, &arrangement, error) < 0)
        return -1;
    if (source && shared_hold(table, source)) {
        table->when_empty = source->when_empty;
        LIST_EACH (row, &source->rows)
            LIST_PUSH(&table->shared.arena, &table->rows, *row);
    }
    shared_release(source);
    return 0;
}

static int fill(Table *table, Error *error)
{
    const View *view = table->listing.view;
    const Arrangement *arrangement = table->arrangement;
    if (view->add_fields)
        view->add_fields(table);
    table_order_fields(table);
    if (table_choose_sort(table, arrangement, error) < 0)
        return -1;
    if (view->folds && borrow_rows(table, error) < 0)
        return -1;
    view->add_rows(table);
    if (arrangement->filter && !view->folds && table_filter(table, arrangement->filter, error) < 0)
        return -1;
    table->items_total = listing_count(&table->listing);
    table->items_shown = table->rows.count;
    if (arrangement->sort && *arrangement->sort)
        table_sort_rows(table, &table->rows);
    if (view->add_tiers)
        view->add_tiers(table);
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
    static const Arrangement unarranged;
    table->arrangement = arrangement ? arrangement : &unarranged;
    int status = fill(table, error);
    table->arrangement = NULL;
    if (status < 0) {
        shared_release(table);
        return -1;
    }
    *out = table;
    return 0;
}
