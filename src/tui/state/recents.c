#include "tui/state/recents.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "tui/state/journal.h"
#include "tui/state/request.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_JOURNALS = 200, MOST_RECENTS = 50 };

typedef struct JournalFile {
    const char *path;
    double time;
} JournalFile;

typedef LIST(JournalFile) JournalFiles;

static int compare_newest_first(const void *left, const void *right)
{
    return compare_figures(((const JournalFile *)right)->time, ((const JournalFile *)left)->time);
}

static JournalFiles find_journals(Arena *arena)
{
    JournalFiles files = {0};
    Buffer name = journal_folder();
    DIR *folder = opendir(buffer_text(&name));
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *path = arena_printf(arena, "%s/%s", name.data, entry->d_name);
        struct stat file;
        if (text_ends_with(path, ".jsonl") && stat(path, &file) == 0 && S_ISREG(file.st_mode))
            LIST_PUSH(arena, &files,
                      (JournalFile){path, (double)file.st_mtim.tv_sec +
                                              (double)file.st_mtim.tv_nsec / 1e9});
    }
    if (folder)
        closedir(folder);
    buffer_free(&name);
    LIST_SORT(&files, compare_newest_first);
    return files;
}

static Strings texts_of(Arena *arena, const cJSON *line, const char *key)
{
    Strings texts = {0};
    const cJSON *item, *items = json_get(line, key);
    cJSON_ArrayForEach (item, items)
        if (cJSON_IsString(item))
            LIST_PUSH(arena, &texts, arena_strdup(arena, item->valuestring));
    return texts;
}

/* Takes a flag and its value off the front. NULL when another word is there. */
static const char *take_flag(Strings *words, const char *flag)
{
    if (words->count < 2 || strcmp(words->items[0], flag) != 0)
        return NULL;
    words->items += 2;
    words->count -= 2;
    return words->items[-1];
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool names_source(Arena *arena, const LoaderOptions *options, const char *saved)
{
    LIST_EACH (source, &options->sources) {
        const char *given = text_hide_tokens(arena, *source);
        if (strcmp(given, saved) == 0 || strcmp(given, arena_printf(arena, "%s/", saved)) == 0)
            return true;
    }
    return false;
}

/* Leaves only the arms in `words`. False when they would not mean here what they meant then. */
static bool take_options(Strings *words, Arena *arena, const LoaderOptions *options,
                         const char *folder)
{
    bool has_source = false, has_path = false;
    for (const char *source; (source = take_flag(words, "--source")); has_source = true) {
        if (!names_source(arena, options, source))
            return false;
        has_path |= file_exists(arena_printf(arena, "%s/%s", folder, source));
    }
    if (!is_same_text(take_flag(words, "--split"), options->source.split) ||
        !is_same_text(take_flag(words, "--history"), options->history))
        return false;
    LIST_EACH (arm, words) {
        if (arm_reads_stdin(*arm))
            return false;
        has_path |= file_exists(arena_printf(arena, "%s/%s", folder, *arm));
    }
    char here[PATH_MAX];
    return (has_source && !has_path) || is_same_text(getcwd(here, sizeof here), folder);
}

static void add_recent(Recents *recents, const cJSON *line, double time,
                       const LoaderOptions *options)
{
    Arena *arena = &recents->shared.arena;
    const char *folder = json_get_string(line, "folder");
    const char *verdict = json_get_string(line, "verdict");
    Strings arms = texts_of(arena, line, "arguments"), names = texts_of(arena, line, "arms");
    if (!folder || !take_options(&arms, arena, options, folder) || !arms.count || !names.count)
        return;
    Recent recent = {names.items[0], strings_join(arena, &arms, " "),
                     arena_strdup(arena, verdict ? verdict : ""), time, arms};
    Strings treatments = {.items = names.items + 1, .count = names.count - 1};
    if (treatments.count)
        recent.title =
            arena_printf(arena, "%s → %s", recent.title, strings_join(arena, &treatments, ", "));
    /* Files that were written anew have several journals. */
    LIST_EACH (newer, &recents->all)
        if (strcmp(newer->id, recent.id) == 0)
            return;
    LIST_PUSH(arena, &recents->all, recent);
}

const Recents *recents_read(const LoaderOptions *options)
{
    Recents *recents = SHARED_NEW(Recents);
    if (!recents)
        return NULL;
    Arena scratch = {0};
    JournalFiles files = find_journals(&scratch);
    for (size_t i = 0; i < files.count && i < MOST_JOURNALS && recents->all.count < MOST_RECENTS;
         i++) {
        cJSON *line = journal_read_place(files.items[i].path);
        add_recent(recents, line, files.items[i].time, options);
        cJSON_Delete(line);
    }
    arena_free(&scratch);
    return recents;
}
