/* The state of the whole screen, and what its pages may ask of it. */
#pragma once

#include "tui/app/keymap.h"
#include "tui/app/picks.h"
#include "tui/app/session.h"
#include "tui/pages/page.h"
#include "tui/state/notebook.h"
#include "tui/terminal/terminal.h"
#include "tui/tui.h"
#include "tui/widgets/prompt.h"

/* In the order of their actions. */
typedef enum Tab { TAB_STAGES, TAB_SERIES, TAB_FAILURES, TAB_RUNS, TAB_NOTES, TAB_COUNT } Tab;

typedef enum Scope { SCOPE_PANE, SCOPE_VIEW, SCOPE_ALL, SCOPE_COUNT } Scope;

struct App {
    const TuiOptions *options;
    Arena arena;
    LoaderOptions loader_options;
    Runtime runtime;
    TerminalInfo terminal;
    Keymap keymap;
    size_t theme; /* in `themes` */
    Strings themes;

    Feed runs;
    Feed new_source; /* replaces `runs` if it can be listed */
    Picks picks;
    Session session;
    Notebook notebook;

    Page tabs[TAB_COUNT];
    Page loading; /* stands in for a tab until there is a comparison */
    Page *front;
    Rect tab_areas[TAB_COUNT];
    Prompt prompt;
    Buffer search;
    Scope export_scope;
    LIST(Job *) exports;
    LIST(int) typed; /* keys that wait for the first data */
    size_t replayed; /* how many of them have had their turn */

    bool is_paused;
    bool is_maximized;
    bool hides_preview;
    bool has_begun_triage;
    bool has_compared;
    bool is_quitting;
};

/* app.c */
int app_init(App *app, const TuiOptions *options, Error *error);
/* Finishes the exports. It leaves the App's own memory to a worker that is slow to cancel. */
void app_free(App *app, Error *export_error);
void app_update(App *app);
Page *app_push(App *app, const PageOps *ops);
void app_pop(App *app);
/* The tab behind the page in front. */
Page *app_root(const App *app);
bool app_has_tab(const App *app, Tab tab);
void app_show_tab(App *app, Tab tab);
void app_compare(App *app, const Strings *arms);
/* A path as a person typed it, where "~/" is the home folder. */
const char *app_expand_path(Arena *arena, const char *path);

/* commands.c */
void app_press(App *app, Input input);

/* frame.c: returns the caret, whose width is 0 when it is hidden. */
Rect app_draw(App *app, Canvas *canvas, Rect area);
/* frame_header.c */
/* Takes its lines from `area`, and returns the one left for the navigation. */
Rect app_draw_header(App *app, Canvas *canvas, Rect *area);
/* Comes after the page, whose title it may need. */
void app_draw_navigation(App *app, Canvas *canvas, Rect line);

/* page_runs.c */
void runs_ask_for_source(App *app);
void runs_draw_banner(const App *app, Pen pen);

/* triage.c */
void triage_step(App *app, int direction);
void triage_toggle_seen(App *app);
void triage_ask_for_note(App *app);

/* export.c */
void export_ask(App *app);
void export_ask_to_copy(App *app);
void export_update(App *app);
