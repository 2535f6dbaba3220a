#include "view/views.h"

#include "view/rows/explanation.h"
#include "view/rows/failure.h"
#include "view/rows/series.h"
#include "view/rows/stage.h"

#include <string.h>

#define FEWEST_TO_LEAD 6

/* Each gets a name for --view, a tab, a section in every report, and a table in the C API. */
static const View *const views[] = {&stage_view, &series_view, &metric_view, &failure_view,
                                    &explanation_view};

const View *view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index] : NULL;
}

const View *view_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i]->name, name) == 0)
            return views[i];
    return NULL;
}

bool view_parse(const View **view, const char *text)
{
    if (!view_named(text) && strcmp(text, "all") != 0)
        return false;
    *view = view_named(text);
    return true;
}

/* The cause of many rows comes before them, but not before a failure, nor a gain before a loss. */
static bool opens_on_explanations(const Contrast *contrast)
{
    const Explanation *first = contrast->explanations.all.items;
    if (!first || contrast->has_stages || first->rows < FEWEST_TO_LEAD)
        return false;
    Verdict gravest = contrast->series.rows.items[0].verdict;
    return gravest > VERDICT_STOPPED && (!first->is_gain || !verdict_is_problem(gravest));
}

const View *view_default(const Comparison *comparison, size_t treatment)
{
    if (opens_on_explanations(&comparison->contrasts.items[treatment]))
        return &explanation_view;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        Listing listing = listing_of(views[i], comparison, treatment);
        if (listing_is_offered(&listing))
            return views[i];
    }
    return views[0];
}
