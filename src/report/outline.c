#include "report/outline.h"

#include "report/command.h"
#include "view/tables/build.h"
#include "view/views.h"

/* Past this many rows, the view that folds them comes before them. */
#define FEW_ROWS 30

static bool is_given(const char *text)
{
    return text && *text;
}

static bool is_for_people(Format format)
{
    return format != FORMAT_CSV && format != FORMAT_JSON;
}

static bool holds(const Report *report, const Listing *listing)
{
    const View *view = listing->view;
    if (report->pane || report->table)
        return false;
    if (report->view == view)
        return true;
    if (!view->folds)
        return !report->view && listing_is_offered(listing);
    /* JSON has a folded view beside its rows. CSV would repeat them in the same columns. */
    Listing rows = *listing;
    rows.view = view->folds;
    if (!is_for_people(report->format))
        return report->format == FORMAT_JSON && holds(report, &rows);
    if (report->view)
        return report->view == view->folds && report->arrangement.grouped;
    return !is_given(report->arrangement.filter) && listing_is_offered(listing);
}

static int reading_order(const Section *section)
{
    const View *view = section->view;
    if (!view->folds)
        return view->reading_order;
    Listing rows = section->table->listing;
    rows.view = view->folds;
    return view->folds->reading_order + (listing_count(&rows) > FEW_ROWS ? -1 : 1);
}

static int compare_sections(const void *left, const void *right)
{
    return reading_order(left) - reading_order(right);
}

/* What became of the report's sort. It applies to the tables that have its key. */
typedef struct Sorting {
    bool is_used;
    Error refusal; /* of the first table that lacks the key */
} Sorting;

static int add_section(Outline *outline, Chapter *chapter, const Listing *listing, Sorting *sorting,
                       Error *error)
{
    const Report *report = outline->report;
    Arrangement arrangement = report->arrangement;
    arrangement.grouped = false;
    arrangement.rows_only = !is_for_people(report->format);
    /* A folded view that only accompanies its rows in JSON keeps its own order. */
    if (arrangement.rows_only && listing->view->folds && listing->view != report->view)
        arrangement.sort = NULL;
    const Table *table;
    int status = table_build(&table, listing, &arrangement, error);
    if (status == 0 && is_given(arrangement.sort)) {
        sorting->is_used = true;
    } else if (status < 0 && error->kind == ERROR_USAGE && is_given(arrangement.sort)) {
        if (!sorting->refusal.kind)
            sorting->refusal = *error;
        *error = (Error){0};
        arrangement.sort = NULL;
        status = table_build(&table, listing, &arrangement, error);
    }
    if (status < 0)
        return -1;
    if (shared_hold(outline, table))
        LIST_PUSH(&outline->shared.arena, &chapter->sections, (Section){listing->view, table});
    shared_release(table);
    return 0;
}

static int add_chapter(Outline *outline, size_t treatment, Sorting *sorting, Error *error)
{
    Arena *arena = &outline->shared.arena;
    const Contrast *contrast = &outline->report->comparison->contrasts.items[treatment];
    Chapter chapter = {.treatment = treatment, .contrast = contrast};
    chapter.banner = banner_of(arena, contrast);
    chapter.summary = strings_join(arena, &chapter.banner.parts, " · ");
    for (size_t i = 0; view_at(i); i++) {
        Listing listing = listing_of(view_at(i), outline->report->comparison, treatment);
        if (holds(outline->report, &listing) &&
            add_section(outline, &chapter, &listing, sorting, error) < 0)
            return -1;
    }
    if (is_for_people(outline->report->format))
        LIST_SORT(&chapter.sections, compare_sections);
    LIST_PUSH(arena, &outline->chapters, chapter);
    return arena_check(arena, error);
}

int outline_new(Outline **out, const Report *report, Error *error)
{
    size_t count = report->comparison->contrasts.count;
    if (report->treatment != ALL_TREATMENTS && report->treatment >= count)
        return error_set(error, ERROR_USAGE, "the comparison has no such treatment");
    Outline *outline = SHARED_NEW(Outline);
    if (!outline)
        return error_no_memory(error);
    outline->report = report;
    Buffer command = {0};
    report_command(&command, report);
    outline->command = buffer_move_to(&outline->shared.arena, &command);
    Sorting sorting = {0};
    int status = 0;
    for (size_t i = 0; status == 0 && i < count; i++)
        if (report->treatment == ALL_TREATMENTS || report->treatment == i)
            status = add_chapter(outline, i, &sorting, error);
    if (status == 0 && sorting.refusal.kind && !sorting.is_used) {
        *error = sorting.refusal;
        status = -1;
    }
    if (status < 0) {
        shared_release(outline);
        return -1;
    }
    const Contrast *first = outline->chapters.items->contrast;
    outline->outcome = finding_of_all(first, outline->chapters.count).outcome;
    outline->banner = banner_of_all(&outline->shared.arena, first, outline->chapters.count);
    *out = outline;
    return 0;
}
