#include "loader/repeats.h"

#include "loader/snapshot/snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* With this many samples that differ, two runs do not agree by chance. */
enum { TELLING_SAMPLES = 3 };

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

/* Records the key, and returns the trial that had it before, or MAP_MISSING. */
static size_t claim(Repeats *repeats, const char *key, size_t trial)
{
    size_t earlier = map_get(&repeats->trials, key);
    map_put(repeats->arena, &repeats->trials, key, trial);
    return earlier;
}

/* Ids of Zephyr's making are unique. A label such as "run", or a path, needs the figures too. */
static const char *execution_key(Arena *arena, const Execution *execution, const Map *files)
{
    if (execution_stamp(execution->id))
        return execution->id;
    uint64_t hash = HASH_START;
    if (map_get(files, execution->id) == MAP_MISSING)
        hash = hash_text(hash, execution->id);
    LIST_EACH (stage, &execution->stages) {
        double figures[] = {stage->row.cpu, stage->row.time, stage->row.elapsed,
                            stage->row.mem_peak};
        hash = hash_bytes(hash_text(hash, stage->name), figures, sizeof figures);
        LIST_EACH (attempt, &stage->attempts)
            hash = hash_bytes(hash, &attempt->cpu, sizeof attempt->cpu);
    }
    return arena_printf(arena, "execution %" PRIx64, hash);
}

/* Counts and sizes may well repeat from run to run. Noisy measurements do not. */
static bool is_noisy(const Series *series)
{
    bool varies = false;
    bool has_fractions = false;
    LIST_EACH (value, &series->values) {
        varies |= *value != series->values.items[0];
        has_fractions |= *value != floor(*value);
    }
    return !series->is_exact && series->values.count >= TELLING_SAMPLES && varies && has_fractions;
}

/* A copy has the same key as its original, where the samples can show that it is one. */
static const char *series_key(Arena *arena, const SeriesSet *set, bool finds_copies)
{
    uint64_t hash = HASH_START;
    bool is_telling = false;
    LIST_EACH (series, &set->series) {
        hash = hash_text(hash, series->identity);
        hash = hash_bytes(hash, series->values.items, series->values.count * sizeof(double));
        is_telling = is_telling || is_noisy(series);
    }
    if (is_telling && finds_copies)
        return arena_printf(arena, "samples %" PRIx64, hash);
    return arena_printf(arena, "set %p", (const void *)set);
}

/* The file, by whatever path or link, that the arm has read before; NULL when there is none. */
static const char *repeated_file(Repeats *repeats, const Strings *files, size_t trial)
{
    /* One snapshot holds several runs. */
    if (files->count == 1 && snapshot_is_file(files->items[0]))
        return NULL;
    LIST_EACH (file, files) {
        struct stat status;
        if (stat(*file, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        const char *key = arena_printf(repeats->arena, "file %ju %ju", (uintmax_t)status.st_dev,
                                       (uintmax_t)status.st_ino);
        if (claim(repeats, key, trial) != MAP_MISSING)
            return *file;
    }
    return NULL;
}

int repeats_check(Repeats *repeats, const Results *results, const char *name, size_t trial,
                  Error *error)
{
    Arena *arena = repeats->arena;
    Map files = {0};
    LIST_EACH (file, &results->files)
        map_put(arena, &files, *file, 0);
    LIST_EACH (execution, &results->executions) {
        size_t earlier = claim(repeats, execution_key(arena, *execution, &files), trial);
        if (earlier != MAP_MISSING && earlier != trial)
            return error_set(error, ERROR_USAGE,
                             "%s is in two trials, and a repeat must be another run",
                             (*execution)->id);
    }
    if (!results->series)
        return 0;
    const char *twice = NULL;
    if (!results->is_part_of_files)
        twice = repeated_file(repeats, &results->files, trial);
    /* Folders with equal contents are let through: `abscope run` makes them of a fixed output. */
    bool is_one_file = map_get(&files, name) != MAP_MISSING;
    if (!twice &&
        claim(repeats, series_key(arena, results->series, is_one_file), trial) != MAP_MISSING)
        twice = name;
    if (twice)
        return error_set(
            error, ERROR_USAGE,
            "%s holds samples that the arm has already, and a repeat must be another run", twice);
    return 0;
}
