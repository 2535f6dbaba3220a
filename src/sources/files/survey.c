#include "sources/files/survey.h"

#include "base/os/unpack.h"
#include "base/text/text.h"
#include "sources/files/criterion_tree.h"
#include "sources/readers/detect.h"

#include <string.h>

/* Results lie close together, so the first few folders of each level show if a tree has any. */
enum { LEVELS = 6, WIDTH = 24, FILES_TO_OPEN = 24, FILES_A_BENCHMARK = 30 };
enum { HEAD_BYTES = 16384, EMPTY_METRICS_BYTES = 40, LARGEST_PLAIN = 4 << 20 };

typedef enum FileContent { CONTENT_OTHER, CONTENT_PLAIN, CONTENT_SERIES, CONTENT_ROWS } FileContent;

/* Leaving out the zeros makes UTF-16 readable enough. */
static void read_head(char head[HEAD_BYTES], Mounts *mounts, const char *path)
{
    Error ignored; /* reading the file in full will report it */
    const Mounted *mounted = mounts_find(mounts, path);
    size_t count = 0;
    if (!mounted) {
        count = unpack_start(head, HEAD_BYTES - 1, path);
    } else if (mounts_unpack(mounts, path, &ignored) == 0) {
        count = mounted->file.length < HEAD_BYTES ? mounted->file.length : HEAD_BYTES - 1;
        memcpy(head, mounted->file.bytes, count);
    }
    char *out = head;
    for (size_t i = 0; i < count; i++)
        if (head[i])
            *out++ = head[i];
    *out = '\0';
}

static bool mentions_rows(const char *head)
{
    static const char *const columns[] = {"execution_id", "execution id", "epoch_ms", "epoch ms"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        for (const char *at = head; (at = strcasestr(at, columns[i])); at++)
            if (at[strlen(columns[i])] != '=')
                return !strstr(head, "\"abscope-");
    return false;
}

static FileContent content_of(const Walk *walk, const WalkFile *file)
{
    char head[HEAD_BYTES];
    /* An archive has to be unpacked to be known, and is treated as a plain table would be. */
    if (input_is_archive(file))
        return CONTENT_PLAIN;
    if (!input_may_hold_results(file))
        return CONTENT_OTHER;
    read_head(head, walk->access->mounts, file->path);
    if (mentions_rows(head))
        return CONTENT_ROWS;
    /* Of abscope's own files, only what `abscope run` measured is a run. */
    bool is_report = strstr(head, "\"abscope-") && !strstr(head, "\"abscope-run\"");
    if (detect_has_marker(head))
        return is_report ? CONTENT_OTHER : CONTENT_SERIES;
    bool is_numbers =
        strchr(head, '\n') != strrchr(head, '\n') && !head[strspn(head, "0123456789.,eE+- \r\n")];
    return is_numbers || strcasestr(file->name, ".csv") || strcasestr(file->name, ".tsv")
               ? CONTENT_PLAIN
               : CONTENT_OTHER;
}

static size_t size_of(const Walk *walk, const WalkFile *file)
{
    return mounts_look(walk->access->mounts, file->path).size;
}

static PathFacts look_in(Survey *survey, const char *folder, const char *name)
{
    return mounts_look(survey->access->mounts, walk_join(&survey->arena, folder, name));
}

static WalkFiles criterion_samples(Walk *walk)
{
    WalkFiles samples = {0};
    LIST_EACH (file, &walk->files)
        if (criterion_is_sample(walk, file))
            LIST_PUSH(&walk->arena, &samples, *file);
    walk_sort(&samples);
    return samples;
}

static FileContent content_of_tree(Walk *walk)
{
    size_t opened = 0;
    walk_sort(&walk->files);
    LIST_EACH (file, &walk->files) {
        if (input_is_metrics(file) && size_of(walk, file) > EMPTY_METRICS_BYTES &&
            opened++ < FILES_TO_OPEN && content_of(walk, file) == CONTENT_SERIES)
            return CONTENT_SERIES;
    }

    /* Any other kind of result counts only in a folder that holds little else. */
    if (criterion_samples(walk).count * FILES_A_BENCHMARK > walk->files.count)
        return CONTENT_SERIES;
    size_t counts[CONTENT_ROWS + 1] = {0};
    size_t size = 0;
    opened = 0;
    LIST_EACH (file, &walk->files) {
        if (!walk->is_partial && opened++ < FILES_TO_OPEN)
            counts[content_of(walk, file)]++;
        if (counts[CONTENT_PLAIN] && (input_may_hold_results(file) || input_is_archive(file)))
            size += size_of(walk, file);
    }
    if (counts[CONTENT_SERIES] > 0)
        return CONTENT_SERIES;
    return counts[CONTENT_PLAIN] > counts[CONTENT_OTHER] && size <= LARGEST_PLAIN ? CONTENT_PLAIN
                                                                                  : CONTENT_OTHER;
}

static void add_candidate(Survey *survey, const char *name, const char *path, FileContent content)
{
    Arena *arena = &survey->arena;
    if (content == CONTENT_SERIES || content == CONTENT_PLAIN)
        LIST_PUSH(arena, &survey->candidates,
                  (RunCandidate){arena_strdup(arena, name), arena_strdup(arena, path),
                                 content == CONTENT_SERIES});
}

static int add_folder(Survey *survey, const char *name, const char *path, Error *error)
{
    Walk walk = {.access = survey->access, .levels = LEVELS, .width = WIDTH};
    /* The rest of cargo's folder is large, and holds no results. */
    if (strcmp(name, "target") == 0 && look_in(survey, path, "criterion").is_folder) {
        name = "target/criterion";
        path = walk_join(&walk.arena, path, "criterion");
    }
    int status = walk_run(&walk, path, error);
    if (status == 0)
        add_candidate(survey, name, path, content_of_tree(&walk));
    if (walk.unreadable.count > 0 && walk.files.count + walk.children.count == 0)
        strings_add(&survey->arena, &survey->notes, "passed over %s", walk.unreadable.items[0]);
    walk_free(&walk);
    return status;
}

static int add_children(Survey *survey, const char *folder, const char *prefix, Error *error)
{
    Walk walk = {.access = survey->access, .levels = 1};
    Arena *arena = &walk.arena;
    int status = walk_run(&walk, folder, error);
    if (status == 0 && walk.unreadable.count > 0)
        status = error_set(error, ERROR_SYSTEM, "%s", walk.unreadable.items[0]);
    walk_sort(&walk.files);
    LIST_SORT(&walk.children, text_compare_natural_items);
    LIST_EACH (file, &walk.files) {
        FileContent content = status ? CONTENT_OTHER : content_of(&walk, file);
        if (content != CONTENT_PLAIN || size_of(&walk, file) <= LARGEST_PLAIN)
            add_candidate(survey, walk_join(arena, prefix, file->name), file->path, content);
    }
    LIST_EACH (child, &walk.children)
        if (status == 0)
            status = add_folder(survey, walk_join(arena, prefix, *child),
                                walk_join(arena, folder, *child), error);
    walk_free(&walk);
    return status;
}

int survey_criterion(Survey *survey, const char *folder, Error *error)
{
    Walk walk = {.access = survey->access, .levels = LEVELS};
    bool is_criterion = strcmp(file_base_name(&walk.arena, folder), "criterion") == 0 ||
                        look_in(survey, folder, "report/index.html").exists;
    int status = is_criterion ? walk_run(&walk, folder, error) : 0;
    WalkFiles samples = criterion_samples(&walk);
    Strings names = criterion_baselines(&walk, &samples);
    LIST_EACH (name, &names)
        add_candidate(survey, *name, arena_printf(&walk.arena, "%s@%s", folder, *name),
                      CONTENT_SERIES);
    walk_free(&walk);
    return status;
}

/* In a project's folder, the runs lie one level further down: test_results/A and test_results/B. */
static int look_deeper(Survey *survey, size_t start, Error *error)
{
    size_t end = survey->candidates.count;
    size_t kept = start;
    for (size_t i = start; i < end; i++) {
        RunCandidate child = survey->candidates.items[i];
        size_t before = survey->candidates.count;
        bool has_sides = look_in(survey, child.path, "A").is_folder &&
                         look_in(survey, child.path, "B").is_folder;
        if (survey_criterion(survey, child.path, error))
            return -1;
        if (survey->candidates.count == before && (has_sides || end - start == 1) &&
            file_is_folder(child.path) && add_children(survey, child.path, child.name, error))
            return -1;
        if (survey->candidates.count - before < 2) {
            survey->candidates.count = before;
            survey->candidates.items[kept++] = child;
        }
    }
    for (size_t i = end; i < survey->candidates.count; i++)
        survey->candidates.items[kept++] = survey->candidates.items[i];
    survey->candidates.count = kept;
    return 0;
}

int survey_runs(Survey *survey, const char *folder, Error *error)
{
    size_t start = survey->candidates.count;
    if (survey_criterion(survey, folder, error))
        return -1;
    if (survey->candidates.count == start &&
        (add_children(survey, folder, ".", error) ||
         (strcmp(folder, ".") == 0 && look_deeper(survey, start, error))))
        return -1;
    return arena_check(&survey->arena, error);
}

int survey_rows(InputFiles *inputs, const char *folder, Error *error)
{
    Walk walk = {.access = inputs->access, .levels = 2};
    int status = walk_run(&walk, folder, error);
    walk_sort(&walk.files);
    LIST_EACH (file, &walk.files) {
        status = status || cancel_check(inputs->access->options->cancel, error);
        if (status == 0 && content_of(&walk, file) == CONTENT_ROWS)
            LIST_PUSH(&inputs->arena, &inputs->all,
                      (InputFile){.path = file->path, .in_tree = file->in_tree});
    }
    arena_adopt(&inputs->arena, &walk.arena);
    return status ? -1 : arena_check(&inputs->arena, error);
}
