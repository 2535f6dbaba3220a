#include "analysis/series/origin.h"

#include <string.h>

typedef enum OriginUse { ORIGINS_ABSENT, ORIGINS_FORGOTTEN, ORIGINS_KEPT } OriginUse;

/* Origins are worth keeping when two of them share a name, and the arms share one of them. */
static OriginUse choose_use(Arena *arena, const Arm *const arms[2])
{
    Map origins = {0};
    bool has_clash = false;
    bool is_shared = false;
    for (size_t arm = 0; arm < 2; arm++) {
        Map names = {0};
        LIST_EACH (series, &arms[arm]->series->series) {
            if (!series->origin.key)
                continue;
            size_t length = strlen(series->identity) - strlen(series->origin.value);
            const char *name = arena_strndup(arena, series->identity, length);
            has_clash |= map_get(&names, name) != MAP_MISSING;
            map_put(arena, &names, name, 0);
            size_t first_arm = map_get(&origins, series->origin.value);
            if (first_arm == MAP_MISSING)
                map_put(arena, &origins, series->origin.value, arm);
            is_shared |= first_arm < arm;
        }
    }
    if (origins.count == 0)
        return ORIGINS_ABSENT;
    return has_clash && is_shared ? ORIGINS_KEPT : ORIGINS_FORGOTTEN;
}

static int rename_all(SeriesSet *into, Arena *scratch, const SeriesSet *set, OriginUse use,
                      const Strings *dropped, Error *error)
{
    Dimensions dimensions = {0};
    LIST_EACH (series, &set->series) {
        dimensions.count = 0;
        LIST_EACH (dimension, &series->dimensions)
            if (!strings_contain(dropped, dimension->key))
                LIST_PUSH(scratch, &dimensions, *dimension);
        const char *key = series->origin.key;
        if (use == ORIGINS_KEPT && key && !strings_contain(dropped, key) &&
            !dimension_value(&series->dimensions, key))
            LIST_PUSH(scratch, &dimensions, series->origin);
        Series renamed = *series;
        renamed.dimensions = dimensions;
        renamed.origin = (Dimension){0};
        if (arena_check(scratch, error) || series_set_add(into, &renamed, error))
            return -1;
    }
    return 0;
}

int series_sets_for_matching(SeriesSet sets[2], Arena *arena, const Arm *const arms[2],
                             const Strings *dropped, Error *error)
{
    Arena scratch = {0};
    OriginUse use = choose_use(&scratch, arms);
    int status = arena_check(&scratch, error);
    for (size_t arm = 0; status == 0 && arm < 2; arm++) {
        const SeriesSet *set = arms[arm]->series;
        if (use == ORIGINS_ABSENT && dropped->count == 0) {
            sets[arm] = (SeriesSet){.by_identity = set->by_identity, .runs = set->runs};
            sets[arm].series = set->series;
            continue;
        }
        sets[arm] = (SeriesSet){0};
        if (rename_all(&sets[arm], &scratch, set, use, dropped, error))
            status = error_prefix(error, dropped->count ? "%s, with --drop-dimension" : "%s",
                                  arms[arm]->name);
        sets[arm].runs = set->runs;
        arena_adopt(arena, &sets[arm].shared.arena);
    }
    arena_free(&scratch);
    return status;
}
