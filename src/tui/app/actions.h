/* Everything that a key can do. The one table feeds the bindings, the hints and the help. */
#pragma once

typedef enum Action {
    ACTION_NONE,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_TOP,
    ACTION_BOTTOM,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_CLOSE,
    ACTION_QUIT,
    ACTION_NEXT_PROBLEM,
    ACTION_PREVIOUS_PROBLEM,
    ACTION_NEXT_ROW,
    ACTION_PREVIOUS_ROW,
    ACTION_MARK,
    ACTION_NOTE,
    ACTION_THRESHOLDS,
    ACTION_RESET_THRESHOLDS,
    ACTION_STAGES,
    ACTION_SERIES,
    ACTION_FAILURES,
    ACTION_RUNS,
    ACTION_NOTES,
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_NEXT_TREATMENT,
    ACTION_SWAP,
    ACTION_MAXIMIZE,
    ACTION_PREVIEW,
    ACTION_WRAP,
    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_FILTER,
    ACTION_SORT_NEXT,
    ACTION_SORT_PREVIOUS,
    ACTION_REVERSE,
    ACTION_FOLD,
    ACTION_MARK_PART,
    ACTION_MARK_JOB,
    ACTION_ADD_TREATMENT,
    ACTION_OLDER,
    ACTION_SOURCE,
    ACTION_EXPORT,
    ACTION_COPY,
    ACTION_RELOAD,
    ACTION_PAUSE,
    ACTION_THEME,
    ACTION_REPAINT,
    ACTION_HELP,
    ACTION_COUNT,
} Action;

/* What becomes of a key while the first data loads. With none of these, it waits for the data. */
enum {
    NEEDS_NO_DATA = 1,
    LEAVES = 2,
    ASKS = 4, /* the keys after it answer a question */
};

typedef struct ActionInfo {
    const char *name; /* in the config's "keys" */
    const char *keys; /* the defaults, between spaces; hints show the first */
    const char *hint;
    const char *help;
    unsigned traits;
} ActionInfo;

extern const ActionInfo action_table[ACTION_COUNT];
/* The help's headings, each at the first action of its group. */
extern const char *const action_headings[ACTION_COUNT];
