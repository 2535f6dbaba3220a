/* A config file is a JSON object whose keys are the names of long options. */
#include "cli/options.h"

#include "base/os/file.h"
#include "base/text/encoding.h"
#include "base/text/text.h"

#include <stdlib.h>
#include <string.h>

static const char *scalar_text(Arena *arena, const cJSON *item)
{
    if (cJSON_IsBool(item))
        return cJSON_IsTrue(item) ? "true" : "false";
    if (cJSON_IsNumber(item))
        return arena_strdup(arena, number_exact(item->valuedouble).text);
    return arena_strdup(arena, cJSON_GetStringValue(item));
}

/* An array repeats the option, and an object gives it KEY=VALUE pairs. */
static int gather_values(Strings *values, Arena *arena, const cJSON *entry, Error *error)
{
    bool is_many = cJSON_IsArray(entry) || cJSON_IsObject(entry);
    for (const cJSON *item = is_many ? entry->child : entry; item;
         item = is_many ? item->next : NULL) {
        const char *text = scalar_text(arena, item);
        if (!text)
            return error_set(error, ERROR_USAGE,
                             "\"%s\": expected text, a number, true or false, or a list of them",
                             entry->string);
        if (cJSON_IsObject(entry))
            text = arena_printf(arena, "%s=%s", item->string, text);
        LIST_PUSH(arena, values, text);
    }
    return 0;
}

static int apply_entry(Invocation *invocation, const cJSON *entry, const char *path, Error *error)
{
    Arena *arena = &invocation->arena;
    /* An option may be written with its dashes. */
    const char *name = text_as_keyword(arena, entry->string + strspn(entry->string, " -"));
    if (strcmp(name, "keys") == 0) {
        cJSON_Delete(invocation->keys);
        invocation->keys = cJSON_Duplicate(entry, true);
        invocation->keys_path = path;
        return invocation->keys ? 0 : error_no_memory(error);
    }
    const Option *option = option_find(name, "", error);
    Strings values = {0};
    if (!option || gather_values(&values, arena, entry, error) < 0)
        return -1;
    if (option->is_flag_only)
        return error_set(error, ERROR_USAGE, "\"%s\" is for the command line only", entry->string);
    if (option->kind == OPTION_FAIL_ON)
        return option_apply(invocation, option,
                            values.count ? strings_join(arena, &values, ",") : "none", error);
    option_reset(invocation, option);
    LIST_EACH (value, &values)
        if (option_apply(invocation, option, *value, error) < 0)
            return -1;
    return 0;
}

static int apply_text(Invocation *invocation, Buffer *text, const char *path, Error *error)
{
    cJSON *root = NULL;
    if (encoding_decode(text, error) < 0)
        return -1;
    if (strspn(buffer_text(text), " \t\n") == text->length)
        return 0;
    if (json_parse(&root, text->data, text->length, error) < 0)
        return -1;
    int result = cJSON_IsObject(root) ? 0 : error_set(error, ERROR_USAGE, "expected a JSON object");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, root)
        if (result == 0)
            result = apply_entry(invocation, entry, path, error);
    cJSON_Delete(root);
    return result;
}

static int apply_file(Invocation *invocation, const char *path, Error *error)
{
    Buffer text = {0};
    int result = file_read(&text, path, NULL, error);
    if (result == 0 && apply_text(invocation, &text, path, error) < 0)
        result = error_prefix(error, "%s", path);
    buffer_free(&text);
    return result;
}

/* A relative folder is passed over: a config file can name a command, and must not come unasked
 * from wherever abscope happens to be run. */
static const char *find_folder(Arena *arena)
{
    const char *base = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (base && *base == '/')
        return arena_printf(arena, "%s/abscope", base);
    return home && *home == '/' ? arena_printf(arena, "%s/.config/abscope", home) : NULL;
}

int config_apply(Invocation *invocation, const char *path, Error *error)
{
    const char *folder = invocation->config_folder = find_folder(&invocation->arena);
    const char *usual = folder ? arena_printf(&invocation->arena, "%s/config.json", folder) : NULL;
    if (usual && file_exists(usual) && apply_file(invocation, usual, error) < 0)
        return -1;
    return path ? apply_file(invocation, path, error) : 0;
}
