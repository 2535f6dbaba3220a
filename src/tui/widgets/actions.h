/* The table of actions, which feeds the key bindings, the hints and the help. */
#pragma once

typedef enum Action {
    ACTION_NONE,
#define ACTION(id, ...) ACTION_##id,
#include "tui/widgets/action_list.h"
#undef ACTION
    ACTION_COUNT,
} Action;

/* What becomes of a key while the first data loads. With none of these, it waits for the data. */
enum {
    NEEDS_NO_DATA = 1,
    LEAVES = 2,
    ASKS = 4,        /* the keys after it answer a question */
    CHANGES_TAB = 8, /* it waits for a comparison, but not for a list of runs */
    USES_ROWS = 16,  /* it also waits later, while a new threshold or filter is being applied */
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

/* ACTION_NONE when there is none by that name. */
Action action_named(const char *name);
