#include "sources/files/inputs.h"

#include "base/text/text.h"
#include "sources/files/criterion_tree.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { SKIPPED_TO_NAME = 10 };

bool input_is_metrics(const WalkFile *file)
{
    return strcmp(file->name, "metrics.json") == 0 || strcmp(file->name, "metrics.json.gz") == 0;
}

bool input_may_hold_results(const WalkFile *file)
{
    static const char *const endings[] = {"bench", "csv",    "dat", "emf", "json", "jsonl",
                                          "log",   "ndjson", "out", "tab", "tsv",  "txt"};
    size_t length = strlen(file->name) - (text_ends_with(file->name, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(file->name, '.', length);
    if (!dot)
        return true;
    length -= (size_t)(++dot - file->name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strlen(endings[i]) == length && strncasecmp(dot, endings[i], length) == 0)
            return true;
    return strspn(dot, "0123456789") == length;
}

double input_time(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || S_ISFIFO(status.st_mode))
        return NAN;
    return (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
}

/* A link such as latest.json must not make its target count twice. */
static void drop_repeats(WalkFiles *files, Walk *walk)
{
    size_t links = 0;
    LIST_EACH (file, files)
        links += file->is_link;
    if (links == 0)
        return;
    Map seen = {0};
    WalkFiles kept = {0};
    for (int of_links = 0; of_links <= 1; of_links++) {
        LIST_EACH (file, files) {
            struct stat status = {0};
            if (file->is_link != of_links)
                continue;
            bool is_known = stat(file->path, &status) == 0;
            const char *key = arena_printf(&walk->arena, "%jx %jx", (uintmax_t)status.st_dev,
                                           (uintmax_t)status.st_ino);
            if (of_links && is_known && map_get(&seen, key) != MAP_MISSING)
                LIST_PUSH(&walk->arena, &walk->skipped,
                          arena_printf(&walk->arena, "%s: a link to a file that was read already",
                                       file->path));
            else if (map_put(&walk->arena, &seen, key, 0))
                LIST_PUSH(&walk->arena, &kept, *file);
        }
    }
    *files = kept;
    walk_sort(files);
}

static int choose_baselines(WalkFiles *chosen, Walk *walk, WalkFiles *samples, const char *root,
                            const char *wanted, Error *error)
{
    const char *split = walk->options->split;
    walk_sort(samples);
    if (wanted || !split || strcmp(split, "baseline") != 0)
        return criterion_choose(chosen, &walk->arena, samples, root, wanted, error);
    Strings names = criterion_baselines(&walk->arena, samples);
    LIST_EACH (name, &names)
        if (criterion_choose(chosen, &walk->arena, samples, root, *name, error))
            return -1;
    return 0;
}

/* Where there are metrics.json files, the rest are the logs that those were made from. */
static int choose(WalkFiles *chosen, Walk *walk, const char *root, const char *baseline,
                  Error *error)
{
    Arena *arena = &walk->arena;
    WalkFiles samples = {0};
    LIST_EACH (file, &walk->files) {
        if (!baseline && input_is_metrics(file))
            LIST_PUSH(arena, chosen, *file);
        else if (criterion_is_sample(file, arena))
            LIST_PUSH(arena, &samples, *file);
    }
    bool has_metrics = chosen->count > 0;
    if (!has_metrics && !baseline)
        LIST_EACH (file, &walk->files)
            if (input_may_hold_results(file) && !(samples.count > 0 && criterion_is_extra(file)))
                LIST_PUSH(arena, chosen, *file);
    walk_sort(chosen);
    drop_repeats(chosen, walk);
    if (baseline || (samples.count > 0 && !has_metrics))
        return choose_baselines(chosen, walk, &samples, root, baseline, error);
    return 0;
}

static void note_skipped(Inputs *inputs, const Strings *skipped)
{
    for (size_t i = 0; i < skipped->count && i < SKIPPED_TO_NAME; i++)
        strings_add(&inputs->arena, &inputs->notes, "passed over %s", skipped->items[i]);
    if (skipped->count > SKIPPED_TO_NAME)
        strings_add(&inputs->arena, &inputs->notes, "passed over %zu more links, pipes or devices",
                    skipped->count - SKIPPED_TO_NAME);
}

static int add_tree(Inputs *inputs, const char *root, const char *baseline,
                    const SourceOptions *options, Error *error)
{
    Walk walk = {.options = options};
    WalkFiles chosen = {0};
    int status = walk_run(&walk, root, error);
    if (status == 0 && walk.unreadable.count > 0)
        status = error_set(error, ERROR_SYSTEM, "%s", walk.unreadable.items[0]);
    if (status == 0)
        status = choose(&chosen, &walk, root, baseline, error);
    LIST_EACH (file, &chosen)
        LIST_PUSH(&inputs->arena, &inputs->all,
                  (Input){file->path, file->in_tree, NULL, input_is_metrics(file)});
    note_skipped(inputs, &walk.skipped);
    arena_adopt(&inputs->arena, &walk.arena);
    return status ? -1 : arena_check(&inputs->arena, error);
}

const char *input_folder(Arena *arena, const char *path)
{
    if (strcmp(path, "-") != 0 && file_is_folder(path))
        return path;
    const char *at = file_exists(path) ? NULL : strrchr(path, '@');
    const char *folder = at ? arena_strndup(arena, path, (size_t)(at - path)) : NULL;
    return folder && file_is_folder(folder) ? folder : NULL;
}

int inputs_add(Inputs *inputs, const char *path, const SourceOptions *options, Error *error)
{
    const char *folder = input_folder(&inputs->arena, path);
    if (folder)
        return add_tree(inputs, folder, folder == path ? NULL : path + strlen(folder) + 1, options,
                        error);
    LIST_PUSH(&inputs->arena, &inputs->all, (Input){.path = path});
    return arena_check(&inputs->arena, error);
}
