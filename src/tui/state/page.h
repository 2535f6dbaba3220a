/* One step of the breadcrumb. Pages form a chain from the one in front back to a tab. */
#pragma once

#include "tui/widgets/pane_view.h"
#include "tui/widgets/table_draw.h"

typedef struct App App;
typedef struct Page Page;

typedef struct Hint {
    Action action;
    const char *label; /* NULL is the action table's */
} Hint;

typedef struct Hints {
    Hint items[16];
    size_t count;
} Hints;

typedef struct PageOps {
    /* Optional: follows the data and collects finished jobs. Runs after its parent's. */
    void (*update)(Page *page, App *app);
    void (*draw)(Page *page, App *app, Canvas *canvas, Rect area);
    /* False leaves the action to the application. */
    bool (*act)(Page *page, App *app, Action action);
    /* The most useful come first. */
    void (*hints)(const Page *page, const App *app, Hints *hints);
    /* Optional: what its pane shows. */
    PaneSource (*subject)(const Page *page, const App *app);
    /* Its name in the breadcrumb; when NULL, its pane's title. */
    const char *name;
    /* A drill-down's name in the saved place. */
    const char *id;
    /* Makes it a table page, whose pane is only a preview. */
    GutterOf *gutter;
    bool is_overlay; /* it is about the screen, and not about its parent's row */
} PageOps;

/* The shard page's request for samples and logs. */
typedef struct ShardFetch {
    Job *job;
    Job *last_good;
} ShardFetch;

struct Page {
    const PageOps *ops;
    const char *id; /* its name in the saved place; NULL when it is not saved */
    Page *parent;
    TableView table;
    PaneView pane;
    ViewKind view; /* of a comparison's tab */
    size_t choice; /* the threshold, or the failure's shard, that is selected */
    ShardFetch fetch;
};

void hints_add(Hints *hints, Action action, const char *label);
/* Each with the action table's label. ACTION_NONE ends the list. */
void hints_add_all(Hints *hints, const Action *actions);
void page_release(Page *page);
/* The nearest table page: this one, or one behind it. NULL when there is none. */
Page *page_with_table(const Page *page);
/* The row under the cursor there, as the subject of a pane. */
PaneSource page_selected_row(const Page *page, const App *app);
