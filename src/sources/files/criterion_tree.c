#include "sources/files/criterion_tree.h"

#include "base/os/file.h"
#include "base/text/text.h"

#include <string.h>

typedef struct SavedBaseline {
    const char *name;
    double time;
} SavedBaseline;

static const char *baseline_of(const WalkFile *file, Arena *arena)
{
    return file_base_name(arena, file_folder(arena, file->path));
}

static bool is_automatic(const char *baseline)
{
    return strcmp(baseline, "new") == 0 || strcmp(baseline, "base") == 0;
}

bool criterion_is_sample(Walk *walk, const WalkFile *file)
{
    if (strcmp(file->name, "sample.json") != 0)
        return false;
    Arena *arena = &walk->arena;
    const Mounts *mounts = walk->access->mounts;
    const char *folder = file_folder(arena, file->path);
    return is_automatic(baseline_of(file, arena)) ||
           mounts_look(mounts, walk_join(arena, folder, "benchmark.json")).exists ||
           mounts_look(mounts, walk_join(arena, folder, "estimates.json")).exists;
}

bool criterion_is_extra(const WalkFile *file)
{
    static const char *const names[] = {"benchmark.json", "estimates.json", "tukey.json", "raw.csv",
                                        "sample.json"};
    return text_index(file->name, names, COUNT_OF(names)) >= 0;
}

static int compare_baselines(const void *left, const void *right)
{
    const SavedBaseline *a = left;
    const SavedBaseline *b = right;
    int newer = (strcmp(a->name, "new") == 0) - (strcmp(b->name, "new") == 0);
    if (newer)
        return newer;
    int later = (a->time > b->time) - (a->time < b->time);
    return later ? later : text_compare_natural(a->name, b->name);
}

static Strings all_baselines(Walk *walk, const WalkFiles *samples)
{
    Arena *arena = &walk->arena;
    LIST(SavedBaseline) found = {0};
    Map seen = {0};
    LIST_EACH (sample, samples) {
        const char *name = baseline_of(sample, arena);
        if (map_add(arena, &seen, name))
            LIST_PUSH(arena, &found,
                      (SavedBaseline){name, mounts_look(walk->access->mounts, sample->path).time});
    }
    LIST_SORT(&found, compare_baselines);
    Strings names = {0};
    LIST_EACH (baseline, &found)
        LIST_PUSH(arena, &names, baseline->name);
    return names;
}

Strings criterion_baselines(Walk *walk, const WalkFiles *samples)
{
    Strings all = all_baselines(walk, samples);
    size_t named = 0;
    LIST_EACH (name, &all)
        named += !is_automatic(*name);
    Strings kept = {0};
    LIST_EACH (name, &all)
        if (!is_automatic(*name) || named == 0 || (named == 1 && strcmp(*name, "new") == 0))
            LIST_PUSH(&walk->arena, &kept, *name);
    return kept;
}

int criterion_choose(WalkFiles *chosen, Walk *walk, const WalkFiles *samples, const char *root,
                     const char *wanted, Error *error)
{
    Arena *arena = &walk->arena;
    size_t before = chosen->count;
    LIST_EACH (sample, samples)
        if (strcmp(baseline_of(sample, arena), wanted ? wanted : "new") == 0)
            LIST_PUSH(arena, chosen, *sample);
    if (chosen->count > before)
        return 0;

    Strings all = all_baselines(walk, samples);
    if (!wanted && all.count == 1)
        return criterion_choose(chosen, walk, samples, root, all.items[0], error);
    const char *names = all.count ? strings_join(arena, &all, ", ") : "none";
    if (wanted)
        return error_set(error, ERROR_NOT_FOUND, "%s has no criterion baseline named %s; it has %s",
                         root, wanted, names);
    return error_set(error, ERROR_USAGE,
                     "%s holds the criterion baselines %s; name one, as in %s@NAME", root, names,
                     root);
}
