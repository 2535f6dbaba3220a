#include "tui/state/keymap.h"

#include "base/text/text.h"

static void bind(Keymap *keymap, Arena *arena, Action action, const char *name, size_t place)
{
    keymap->actions[key_parse(name)] = action;
    keymap->places[key_parse(name)] = place;
    strings_add(arena, &keymap->keys[action], "%s", name);
}

static int bind_configured(Keymap *keymap, Arena *arena, Action action, const cJSON *name,
                           Error *error)
{
    if (!cJSON_IsString(name))
        return error_set(error, ERROR_USAGE, "expected a key's name, or a list of them");
    int key = key_parse(name->valuestring);
    if (key == KEYCODE_NONE)
        return error_set(error, ERROR_USAGE,
                         "'%s' is no key that can be bound; write keys like j, Enter, Ctrl-L or F5",
                         name->valuestring);
    if (keymap->actions[key] && keymap->actions[key] != action)
        return error_set(error, ERROR_USAGE, "'%s' is also given to %s", name->valuestring,
                         action_table[keymap->actions[key]].name);
    bind(keymap, arena, action, name->valuestring, keymap->keys[action].count);
    return 0;
}

static int find_action(Action *out, Arena *arena, const char *name, Error *error)
{
    *out = action_named(name);
    if (*out != ACTION_NONE)
        return 0;
    Strings names = {0};
    for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        LIST_PUSH(arena, &names, action_table[action].name);
    const char *nearest = text_nearest(name, &names);
    if (nearest)
        return error_set(error, ERROR_USAGE, "no such action; did you mean %s?", nearest);
    return error_set(error, ERROR_USAGE, "no such action; abscope(1) lists them");
}

static int bind_entry(Keymap *keymap, Arena *arena, Action action, const cJSON *entry, Error *error)
{
    if (!cJSON_IsArray(entry))
        return bind_configured(keymap, arena, action, entry, error);
    const cJSON *name;
    cJSON_ArrayForEach (name, entry)
        if (bind_configured(keymap, arena, action, name, error))
            return -1;
    return 0;
}

int keymap_init(Keymap *keymap, Arena *arena, const cJSON *keys, Error *error)
{
    *keymap = (Keymap){0};
    if (keys && !cJSON_IsObject(keys))
        return error_set(error, ERROR_USAGE, "keys: expected an object like {\"export\": \"s\"}");
    const cJSON *entry;
    bool is_configured[ACTION_COUNT] = {0};
    cJSON_ArrayForEach (entry, keys) {
        Action action = ACTION_NONE;
        if (find_action(&action, arena, text_as_keyword(arena, entry->string), error) ||
            bind_entry(keymap, arena, action, entry, error))
            return error_prefix(error, "keys: %s", entry->string);
        is_configured[action] = true;
    }

    for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
        if (is_configured[action] || !*action_table[action].keys)
            continue;
        Strings names = text_split(arena, action_table[action].keys, ' ');
        if (arena_check(arena, error))
            return -1;
        LIST_EACH (name, &names)
            if (!keymap->actions[key_parse(*name)])
                bind(keymap, arena, action, *name, (size_t)(name - names.items));
    }
    return arena_check(arena, error);
}

const char *keymap_key(const Keymap *keymap, Action action)
{
    return keymap->keys[action].count ? keymap->keys[action].items[0] : "";
}

const char *keymap_key_at(const Keymap *keymap, Action action, size_t place)
{
    LIST_EACH (name, &keymap->keys[action])
        if (keymap->places[key_parse(*name)] == place)
            return *name;
    return "";
}
