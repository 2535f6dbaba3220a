#include "tui/terminal/theme.h"

#include "base/json/json.h"
#include "base/os/file.h"
#include "base/text/encoding.h"
#include "base/text/number.h"
#include "base/text/text.h"

#include <dirent.h>
#include <string.h>

extern const MemoryFile theme_files[];
extern const size_t theme_files_count;

static const char *const role_names[ROLE_COUNT] = {
    [MEANING_PLAIN] = "plain",
    [MEANING_QUIET] = "noise",
    [MEANING_WORSE] = "regression",
    [MEANING_BETTER] = "improvement",
    [MEANING_WARNING] = "warning",
    [MEANING_FAILURE] = "failure",
    [MEANING_RUNNING] = "running",
    [MEANING_BASELINE] = "baseline",
    [MEANING_TREATMENT] = "treatment",
    [MEANING_HEADING] = "heading",
    [ROLE_CURSOR] = "cursor",
    [ROLE_CHANGED] = "changed",
    [ROLE_MATCH] = "match",
    [ROLE_KEY] = "key",
    [ROLE_BORDER] = "border",
};

/* In the order of the LOOK_ bits. */
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse", "italic"};

static int parse_look(Look *look, Arena *arena, const char *text, Error *error)
{
    *look = (Look){0};
    Color *target = &look->foreground;
    Strings words = text_split(arena, text, ' ');
    LIST_EACH (word, &words) {
        const char *name = text_as_keyword(arena, *word);
        int attribute = text_index(name, attribute_names, COUNT_OF(attribute_names));
        if (attribute >= 0)
            look->attributes |= 1U << attribute;
        else if (strcmp(name, "on") == 0)
            target = &look->background;
        else if (**word && !color_parse(target, name))
            return error_set(error, ERROR_INPUT,
                             "'%s' is neither a colour (red, bright-red, 0 to 255, #rrggbb) nor "
                             "bold, dim, underline, reverse or italic",
                             *word);
    }
    return 0;
}

static int apply_roles(Theme *theme, Arena *arena, const cJSON *roles, Error *error)
{
    if (!cJSON_IsObject(roles))
        return error_set(error, ERROR_INPUT, "a theme is an object like {\"regression\": \"red\"}");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, roles) {
        int role = text_index(text_as_keyword(arena, entry->string), role_names, ROLE_COUNT);
        if (role < 0) {
            Strings known = {0};
            for (size_t i = 0; i < ROLE_COUNT; i++)
                LIST_PUSH(arena, &known, role_names[i]);
            return error_set(error, ERROR_INPUT, "unknown role '%s'; the roles are %s",
                             entry->string, strings_join(arena, &known, ", "));
        }
        const char *look = cJSON_GetStringValue(entry);
        if (cJSON_IsNumber(entry))
            look = arena_strdup(arena, number_exact(entry->valuedouble).text);
        if (!look)
            return error_set(error, ERROR_INPUT, "%s: expected text like \"bold red\"",
                             entry->string);
        if (parse_look(&theme->looks[role], arena, look, error))
            return error_prefix(error, "%s", entry->string);
    }
    return 0;
}

static int apply_text(Theme *theme, Arena *arena, const char *text, size_t length, Error *error)
{
    cJSON *roles;
    if (json_parse(&roles, text, length, error))
        return -1;
    int status = apply_roles(theme, arena, roles, error);
    cJSON_Delete(roles);
    return status;
}

static int apply_file(Theme *theme, Arena *arena, const char *path, Error *error)
{
    Buffer text = {0};
    int status = file_read(&text, path, NULL, error);
    if (!status && (encoding_decode(&text, error) ||
                    apply_text(theme, arena, buffer_text(&text), text.length, error)))
        status = error_prefix(error, "%s", path);
    buffer_free(&text);
    return status;
}

static int apply_built_in(Theme *theme, Arena *arena, const char *name, const char *config_folder,
                          Error *error)
{
    const char *path = arena_printf(arena, "%s.json", name);
    for (size_t i = 0; i < theme_files_count; i++)
        if (strcmp(theme_files[i].path, path) == 0)
            return apply_text(theme, arena, theme_files[i].bytes, theme_files[i].length, error);
    Strings names = theme_names(arena, config_folder);
    return error_set(error, ERROR_USAGE, "no theme '%s'; the themes are %s", name,
                     strings_join(arena, &names, ", "));
}

static int apply_named(Theme *theme, Arena *arena, const char *name, const char *config_folder,
                       Error *error)
{
    if (strchr(name, '/') || text_ends_with(name, ".json"))
        return apply_file(theme, arena, name, error);
    if (config_folder) {
        const char *own = arena_printf(arena, "%s/themes/%s.json", config_folder, name);
        if (file_exists(own))
            return apply_file(theme, arena, own, error);
    }
    return apply_built_in(theme, arena, name, config_folder, error);
}

int theme_load(Theme *theme, const char *name, const char *config_folder, Error *error)
{
    Arena arena = {0};
    Theme loaded = {0};
    int status = apply_built_in(&loaded, &arena, "default", NULL, error);
    if (!status)
        status = apply_named(&loaded, &arena, name, config_folder, error);
    if (!status)
        *theme = loaded;
    arena_free(&arena);
    return status;
}

static void add_name(Strings *names, Arena *arena, const char *file)
{
    if (file[0] != '.' && text_ends_with(file, ".json"))
        strings_add(arena, names, "%.*s", (int)(strlen(file) - strlen(".json")), file);
}

Strings theme_names(Arena *arena, const char *config_folder)
{
    Strings names = {0}, own = {0};
    LIST_PUSH(arena, &names, "default");
    for (size_t i = 0; i < theme_files_count; i++)
        add_name(&names, arena, theme_files[i].path);
    DIR *folder = config_folder ? opendir(arena_printf(arena, "%s/themes", config_folder)) : NULL;
    if (folder) {
        for (const struct dirent *entry; (entry = readdir(folder));)
            add_name(&own, arena, entry->d_name);
        closedir(folder);
    }
    LIST_SORT(&own, text_compare_natural_items);
    strings_add_all(arena, &names, &own);
    return names;
}
