#include "sources/files/each_run.h"

#include "base/text/text.h"
#include "sources/files/files.h"
#include "sources/files/gather.h"
#include "sources/files/survey.h"
#include "sources/readers/reading.h"

#include <string.h>

enum { DEEPEST_WRAPPING = 4 };

typedef struct RunReader {
    RunVisitor *visitor;
    SourceOptions options;
    Mounts mounts;
    FileAccess access;
} RunReader;

static bool is_folder(const RunReader *reader, const char *path)
{
    return mounts_look(&reader->mounts, path).is_folder;
}

/* Releases the results. A folder with one run is that run, whatever its files call it. */
static int visit(RunReader *reader, RunPart part, Error *error)
{
    const SeriesSet *set = part.results->series;
    if (!set || (set->runs.count == 1 &&
                 (is_folder(reader, part.path) || strcmp(set->runs.items->name, part.path) == 0)))
        part.holder = NULL;
    int status = reader->visitor->visit(&part, reader->visitor->payload, error);
    shared_release(part.results);
    return status;
}

static int read_whole(RunReader *reader, const char *path, Error *error)
{
    RunPart part = {.name = path, .path = path, .holder = path};
    reader->options.split = SPLIT_INTO_RUNS;
    return files_read_in(&part.results, &reader->access, path, error) ? -1
                                                                      : visit(reader, part, error);
}

/* One part that cannot be read does not spoil the rest. */
static int read_part(RunReader *reader, RunPart part, const char *path, Error *error)
{
    RunVisitor *visitor = reader->visitor;
    if (files_read_in(&part.results, &reader->access, path, error) == 0)
        return visit(reader, part, error);
    if (error->kind == ERROR_CANCELLED || error->kind == ERROR_MEMORY)
        return -1;
    visitor->unread += error->kind != ERROR_NOT_FOUND;
    LIST_PUSH(visitor->arena, visitor->notes,
              arena_printf(visitor->arena, "passed over %s", error->message));
    return 0;
}

static bool has_sides(const RunReader *reader, Arena *arena, const char *folder)
{
    return is_folder(reader, walk_join(arena, folder, "A")) &&
           is_folder(reader, walk_join(arena, folder, "B"));
}

/* The arms of one `abscope run` are different commands, so they must not be pooled. */
static int read_run(RunReader *reader, Arena *arena, RunPart part, Error *error)
{
    if (!has_sides(reader, arena, part.path))
        return read_part(reader, part, part.path, error);
    for (char side[] = "A"; is_folder(reader, walk_join(arena, part.path, side)); side[0]++) {
        part.side = side;
        if (read_part(reader, part, walk_join(arena, part.path, side), error))
            return -1;
    }
    return 0;
}

/* `abscope run` moves what it finds in its folder to earlier-1, earlier-2 and so on. */
static int read_kept_runs(RunReader *reader, const char *folder, Error *error)
{
    Arena arena = {0};
    int status = 0;
    for (size_t number = 1; status == 0; number++) {
        RunPart part = {.name = arena_printf(&arena, "earlier-%zu", number)};
        part.path = walk_join(&arena, folder, part.name);
        if (!is_folder(reader, part.path))
            break;
        status = read_run(reader, &arena, part, error);
    }
    if (status == 0)
        status = read_run(reader, &arena, (RunPart){.name = "latest", .path = folder}, error);
    arena_free(&arena);
    return status;
}

/* Zephyr's rows are read together, since one execution may lie in several files. */
static int read_rows(RunReader *reader, const InputFiles *rows, const char *folder, Error *error)
{
    RunPart part = {.name = folder, .path = folder};
    if (rows->all.count == 0)
        return 0;
    return gather_results(&part.results, rows, folder, error) ? -1 : visit(reader, part, error);
}

/* A night that left an empty file or folder must not vanish without a word. */
static int note_the_rest(RunReader *reader, const char *folder, const Survey *survey, Error *error)
{
    Walk walk = {.access = &reader->access, .levels = 1};
    Arena *arena = &walk.arena;
    Map taken = {0};
    Strings rest = {0};
    int status = walk_run(&walk, folder, error);
    /* asv keeps these beside its runs. */
    map_add(arena, &taken, "machine.json");
    map_add(arena, &taken, "benchmarks.json");
    LIST_EACH (candidate, &survey->candidates)
        map_add(arena, &taken, file_base_name(arena, candidate->path));
    LIST_EACH (file, &walk.files)
        if (input_may_hold_results(file) && map_add(arena, &taken, file->name))
            LIST_PUSH(arena, &rest, file->name);
    LIST_EACH (child, &walk.children)
        if (map_add(arena, &taken, *child))
            LIST_PUSH(arena, &rest, *child);
    LIST_SORT(&rest, text_compare_natural_items);
    if (rest.count > 0)
        strings_add(reader->visitor->arena, reader->visitor->notes, "no results were found in %s",
                    input_name_some(arena, &rest, ", "));
    walk_free(&walk);
    return status;
}

static int read_folder(RunReader *reader, const char *folder, int depth, Error *error)
{
    if (!is_folder(reader, folder) || depth == DEEPEST_WRAPPING)
        return read_whole(reader, folder, error);
    Survey survey = {.access = &reader->access};
    InputFiles rows = {.access = &reader->access};
    if (has_sides(reader, &survey.arena, folder) &&
        is_folder(reader, walk_join(&survey.arena, folder, "earlier-1"))) {
        arena_free(&survey.arena);
        return read_kept_runs(reader, folder, error);
    }
    int status = survey_runs(&survey, folder, error) || survey_rows(&rows, folder, error);
    size_t count = survey.candidates.count;
    strings_add_all(reader->visitor->arena, reader->visitor->notes, &survey.notes);
    if (status == 0 && rows.all.count == 0 && count == 0) {
        status = read_whole(reader, folder, error);
    } else if (status == 0 && rows.all.count == 0 && count == 1) {
        status = read_folder(reader, survey.candidates.items->path, depth + 1, error);
    } else if (status == 0) {
        status = read_rows(reader, &rows, folder, error);
        LIST_EACH (candidate, &survey.candidates)
            status = status || read_run(reader, &survey.arena,
                                        (RunPart){.name = candidate->name,
                                                  .path = candidate->path,
                                                  .holder = folder},
                                        error);
        if (status == 0 && rows.all.count == 0)
            status = note_the_rest(reader, folder, &survey, error);
    }
    arena_free(&survey.arena);
    arena_free(&rows.arena);
    return status ? -1 : 0;
}

int files_each_run(RunVisitor *visitor, const char *path, const SourceOptions *options,
                   Error *error)
{
    RunReader reader = {.visitor = visitor, .options = *options};
    reader.access = (FileAccess){&reader.options, &reader.mounts};
    int status = mounts_open(&reader.mounts, path, options->cancel, error);
    if (status == 0)
        status = read_folder(&reader, path, 0, error);
    mounts_free(&reader.mounts);
    return status;
}
