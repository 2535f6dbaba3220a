/* Which key does which action: the defaults, changed by the config. */
#pragma once

#include "base/json/json.h"
#include "base/memory/list.h"
#include "tui/terminal/keys.h"
#include "tui/widgets/actions.h"

typedef struct Keymap {
    Action actions[KEYCODE_COUNT];
    size_t places[KEYCODE_COUNT]; /* in its action's list, even if an earlier key was taken */
    Strings keys[ACTION_COUNT];   /* their names */
} Keymap;

/*
 * The defaults, changed by the config's `keys` (may be NULL): {"export": "s", "quit": ["Q",
 * "F10"]}. An action named there has only the keys given, and takes them from any other action.
 */
int keymap_init(Keymap *keymap, Arena *arena, const cJSON *keys, Error *error);
/* The name of the action's first key, or "" when it has none. */
const char *keymap_key(const Keymap *keymap, Action action);
/* The same for the key at a place in its list. */
const char *keymap_key_at(const Keymap *keymap, Action action, size_t place);
