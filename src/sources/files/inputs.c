#include "sources/files/inputs.h"

#include "base/text/text.h"
#include "sources/files/criterion_tree.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NAMED = 10 };

/* The length of a name without the ending of a compressed file. */
static size_t unpacked_length(const char *name)
{
    static const char *const endings[] = {".gz", ".xz", ".zst", ".bz2"};
    const char *dot = strrchr(name, '.');
    if (dot && text_index(dot, endings, COUNT_OF(endings)) >= 0)
        return (size_t)(dot - name);
    return strlen(name);
}

/* "json" for a.JSON.gz; "" when the name has no ending, or only a number. */
static ShortText ending_of(const char *name)
{
    size_t length = unpacked_length(name);
    const char *dot = memrchr(name, '.', length);
    ShortText ending = {""};
    if (dot)
        ending = short_printf("%.*s", (int)(name + length - dot - 1), dot + 1);
    for (char *at = ending.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return ending.text[strspn(ending.text, "0123456789")] ? ending : (ShortText){""};
}

static bool is_named(const WalkFile *file, const char *name)
{
    return text_starts_with(file->name, name) && unpacked_length(file->name) == strlen(name);
}

bool input_is_metrics(const WalkFile *file)
{
    return is_named(file, "metrics.json");
}

static bool is_test_report(const WalkFile *file)
{
    return is_named(file, "test-report.json");
}

static bool holds_metrics(const WalkFiles *files)
{
    LIST_EACH (file, files)
        if (input_is_metrics(file))
            return true;
    return false;
}

bool input_is_archive(const WalkFile *file)
{
    static const char *const endings[] = {"7z", "tar", "tgz", "txz", "zip"};
    return text_index(ending_of(file->name).text, endings, COUNT_OF(endings)) >= 0;
}

bool input_may_hold_results(const WalkFile *file)
{
    static const char *const endings[] = {"",    "bench",  "csv", "dat", "emf", "json", "jsonl",
                                          "log", "ndjson", "out", "tab", "tsv", "txt"};
    return strcmp(file->name, "data.js") == 0 ||
           text_index(ending_of(file->name).text, endings, COUNT_OF(endings)) >= 0;
}

const char *input_name_some(Arena *arena, const Strings *names, const char *separator)
{
    if (names->count <= MOST_NAMED)
        return strings_join(arena, names, separator);
    Strings first = {.items = names->items, .count = MOST_NAMED};
    return arena_printf(arena, "%s%sand %zu more", strings_join(arena, &first, separator),
                        separator, names->count - MOST_NAMED);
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
            if (of_links && is_known && map_has(&seen, key))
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
    const char *split = walk->access->options->split;
    walk_sort(samples);
    if (wanted || !split || strcmp(split, "baseline") != 0)
        return criterion_choose(chosen, walk, samples, root, wanted, error);
    Strings names = criterion_baselines(walk, samples);
    LIST_EACH (name, &names)
        if (criterion_choose(chosen, walk, samples, root, *name, error))
            return -1;
    return 0;
}

/* Criterion's reports, and pictures anywhere, are not worth a note. */
static bool is_for_display(const WalkFile *file)
{
    static const char *const endings[] = {"html", "png", "svg"};
    return text_index(ending_of(file->name).text, endings, COUNT_OF(endings)) >= 0;
}

/* Beside metrics.json files, all but pytest's report are the logs that those were made from. */
static int choose(WalkFiles *chosen, WalkFiles *unread, Walk *walk, const char *root,
                  const char *baseline, Error *error)
{
    Arena *arena = &walk->arena;
    WalkFiles samples = {0};
    LIST_EACH (file, &walk->files) {
        if (!baseline && input_is_metrics(file))
            LIST_PUSH(arena, chosen, *file);
        else if (criterion_is_sample(walk, file))
            LIST_PUSH(arena, &samples, *file);
    }
    bool has_metrics = chosen->count > 0;
    bool is_criterion = baseline || (samples.count > 0 && !has_metrics);
    LIST_EACH (file, &walk->files) {
        if (baseline || input_is_metrics(file) || (is_criterion && criterion_is_extra(file)))
            continue;
        if (has_metrics ? is_test_report(file) : input_may_hold_results(file))
            LIST_PUSH(arena, chosen, *file);
        else if (!is_for_display(file))
            LIST_PUSH(arena, unread, *file);
    }
    walk_sort(chosen);
    drop_repeats(chosen, walk);
    return is_criterion ? choose_baselines(chosen, walk, &samples, root, baseline, error) : 0;
}

/* A suite has files of the same names in each test's folder, so each name is given once. */
static void note_unread(InputFiles *inputs, const char *root, const WalkFiles *unread,
                        bool has_metrics)
{
    Arena *arena = &inputs->arena;
    Strings names = {0};
    Map seen = {0};
    LIST_EACH (file, unread)
        if (map_add(arena, &seen, file->name))
            LIST_PUSH(arena, &names, file->name);
    LIST_SORT(&names, text_compare_natural_items);
    const char *why = has_metrics ? "only its metrics.json files are read"
                                  : "results have other endings; name a file to have it read";
    if (names.count > 0)
        strings_add(arena, &inputs->notes, "passed over %s in %s: %s",
                    input_name_some(arena, &names, ", "), root, why);
}

static void note_skipped(InputFiles *inputs, const Strings *skipped)
{
    for (size_t i = 0; i < skipped->count && i < MOST_NAMED; i++)
        strings_add(&inputs->arena, &inputs->notes, "passed over %s", skipped->items[i]);
    if (skipped->count > MOST_NAMED)
        strings_add(&inputs->arena, &inputs->notes, "passed over %zu more links, pipes or folders",
                    skipped->count - MOST_NAMED);
}

/* A CI service wraps what was uploaded, often a tar file, in a zip of its own. */
static int open_lone_archive(const char **root, InputFiles *inputs, const Walk *walk, Error *error)
{
    const FileAccess *access = inputs->access;
    if (walk->files.count != 1 || !input_is_archive(walk->files.items))
        return 0;
    const char *path = walk->files.items[0].path;
    const Mounted *inner = mounts_find(access->mounts, path);
    if (inner ? mounts_add(access->mounts, &inner->file, error)
              : mounts_open(access->mounts, path, access->options->cancel, error))
        return -1;
    if (!mounts_look(access->mounts, path).is_folder)
        return error_set(error, ERROR_INPUT, "%s: the archive is empty or cut short", path);
    *root = path;
    return 0;
}

static int walk_tree(Walk *walk, InputFiles *inputs, const char *root, Error *error)
{
    for (int depth = 0; root; depth++) {
        *walk = (Walk){.access = inputs->access};
        int status = walk_run(walk, root, error);
        if (status == 0 && walk->unreadable.count > 0)
            status = error_set(error, ERROR_SYSTEM, "%s", walk->unreadable.items[0]);
        root = NULL;
        if (status || (depth < 2 && open_lone_archive(&root, inputs, walk, error)))
            return -1;
        if (root)
            arena_adopt(&inputs->arena, &walk->arena);
    }
    return 0;
}

static int add_tree(InputFiles *inputs, const char *root, const char *baseline, Error *error)
{
    Walk walk;
    WalkFiles chosen = {0};
    WalkFiles unread = {0};
    int status = walk_tree(&walk, inputs, root, error) ||
                 choose(&chosen, &unread, &walk, root, baseline, error);
    bool has_metrics = holds_metrics(&chosen);
    LIST_EACH (file, &chosen) {
        status = status || mounts_unpack(inputs->access->mounts, file->path, error);
        LIST_PUSH(&inputs->arena, &inputs->all,
                  (InputFile){file->path, file->in_tree, input_is_metrics(file),
                              has_metrics && is_test_report(file)});
    }
    note_skipped(inputs, &walk.skipped);
    note_unread(inputs, root, &unread, has_metrics);
    arena_adopt(&inputs->arena, &walk.arena);
    return status ? -1 : arena_check(&inputs->arena, error);
}

const char *input_folder(Arena *arena, const Mounts *mounts, const char *path)
{
    PathFacts facts = mounts_look(mounts, path);
    const char *at = strrchr(path, '@');
    if (!facts.exists && at) {
        path = arena_strndup(arena, path, (size_t)(at - path));
        facts = mounts_look(mounts, path);
    }
    return facts.is_folder ? path : NULL;
}

int inputs_add(InputFiles *inputs, const char *path, Error *error)
{
    Mounts *mounts = inputs->access->mounts;
    if (mounts_open(mounts, path, inputs->access->options->cancel, error))
        return -1;
    const char *folder = input_folder(&inputs->arena, mounts, path);
    if (folder)
        return add_tree(inputs, folder, folder == path ? NULL : path + strlen(folder) + 1, error);
    const char *holder = mounts_holder(&inputs->arena, path);
    if (mounts_find(mounts, holder) && !mounts_find(mounts, path))
        return error_set(error, ERROR_NOT_FOUND, "%s: no such file or folder in %s", path, holder);
    LIST_PUSH(&inputs->arena, &inputs->all, (InputFile){.path = path});
    return arena_check(&inputs->arena, error);
}
