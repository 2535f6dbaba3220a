#include "sources/readers/go_names.h"

#include "base/text/text.h"

#include <stdlib.h>
#include <string.h>

/* A larger number at the end of a name is more likely a size. */
#define USUAL_PROCESSORS 512

void go_names_add(GoNames *names, Arena *arena, const char *name)
{
    if (!map_has(&names->known, name) && LIST_PUSH(arena, &names->all, arena_strdup(arena, name)))
        map_add(arena, &names->known, *LIST_LAST(&names->all));
}

/* The "-8" that ends a name, or its end. */
static const char *number_suffix(const char *name)
{
    const char *dash = strrchr(name, '-');
    if (dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")])
        return dash;
    return name + strlen(name);
}

/*
 * Go appends "-8" for 8 processors and nothing for one, so "Fill/size-10" is ambiguous. A count is
 * certain after a function's name, which holds no dash, and after another whole name. Otherwise it
 * is one only if every name ends in a likely count.
 */
bool go_names_settle(GoNames *names, Arena *arena)
{
    bool all_have_counts = true;
    LIST_EACH (name, &names->all) {
        const char *suffix = number_suffix(*name);
        const char *stem = arena_strndup(arena, *name, (size_t)(suffix - *name));
        bool extends_a_name = map_has(&names->known, stem);
        if (*suffix && (extends_a_name || !strchr(stem, '/')))
            map_put(arena, &names->processor_counts, suffix, 0);
        if (!*suffix || extends_a_name || strtod(suffix + 1, NULL) > USUAL_PROCESSORS)
            all_have_counts = false;
    }
    LIST_EACH (name, &names->all)
        if (all_have_counts)
            map_put(arena, &names->processor_counts, number_suffix(*name), 0);
    LIST_EACH (name, &names->all)
        if (strcmp(go_processor_suffix(names, *name),
                   go_processor_suffix(names, names->all.items[0])) != 0)
            return true;
    return false;
}

const char *go_processor_suffix(const GoNames *names, const char *name)
{
    const char *suffix = number_suffix(name);
    if (!strchr(name, '/') || map_has(&names->processor_counts, suffix))
        return suffix;
    return name + strlen(name);
}

void go_name_benchmark(SeriesName *name, Arena *arena, const char *text)
{
    name_set(name, arena, "benchmark", "");
    Strings parts = text_split(arena, text, '/');
    Strings plain = {0};
    LIST_EACH (part, &parts) {
        const char *equals = part > parts.items ? strchr(*part, '=') : NULL;
        const char *key = equals ? arena_strndup(arena, *part, (size_t)(equals - *part)) : "";
        if (*key && !dimension_value(&name->dimensions, key))
            name_set(name, arena, key, equals + 1);
        else
            LIST_PUSH(arena, &plain, *part);
    }
    name_set(name, arena, "benchmark", strings_join(arena, &plain, "/"));
}
