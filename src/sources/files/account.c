#include "sources/files/account.h"

#include "base/text/text.h"

/* Repeats have paths that differ only in their digits, as 1/go.txt and 2/go.txt do. */
static const char *kind_of(Arena *arena, const FileJob *job)
{
    Buffer kind = {0};
    if (job->input->in_tree && !job->input->is_metrics && !job->reading.has_scenarios)
        for (const char *at = job->input->in_tree; *at; at++)
            if (*at < '0' || *at > '9')
                buffer_putc(&kind, *at);
    return buffer_move_to(arena, &kind);
}

int account_take(Account *account, Arena *arena, const FileJob *job, Error *error)
{
    const Reading *reading = &job->reading;
    const char *kind = kind_of(arena, job);
    if (!reading->passed_over) {
        if (*kind && reading->series.count > 0)
            map_add(arena, &account->kinds_with_series, kind);
    } else if (reading->must_be_results && !reading->is_harmless) {
        return error_set(error, job->input->in_tree ? ERROR_INPUT : ERROR_NOT_FOUND, "%s: %s",
                         reading->path, reading->passed_over);
    } else if (reading->has_scenarios && job->input->is_metrics) {
        account->empty_metrics++;
    } else {
        const char *why = arena_strdup(arena, reading->passed_over);
        LIST_PUSH(arena, &account->passed_over,
                  (PassedFile){reading->path, why, kind, job->is_stub});
    }
    return arena_check(arena, error);
}

void account_note(const Account *account, Arena *arena, Strings *notes)
{
    if (account->empty_metrics)
        strings_add(arena, notes, "passed over %zu metrics.json file%s without metrics",
                    account->empty_metrics, text_plural(account->empty_metrics));
    Strings files = {0};
    LIST_EACH (file, &account->passed_over)
        LIST_PUSH(arena, &files, arena_printf(arena, "%s: %s", file->path, file->why));
    if (files.count == 1)
        strings_add(arena, notes, "passed over %s", files.items[0]);
    else if (files.count > 1)
        strings_add(arena, notes, "passed over %zu files without results: %s", files.count,
                    input_name_some(arena, &files, "; "));
}

int account_for_lost(const Account *account, SeriesSet *set, bool has_rows, Error *error)
{
    LIST_EACH (file, &account->passed_over) {
        if (!file->is_stub && !map_has(&account->kinds_with_series, file->kind))
            continue;
        if (has_rows)
            return error_set(error, ERROR_INPUT, "%s: %s", file->path, file->why);
        Series lost = {.metric = FAILURE_METRIC,
                       .unit = "",
                       .dimensions = {&(Dimension){"file", file->path}, 1, 1},
                       .ending = ENDING_STOPPED,
                       .failure = arena_printf(&set->shared.arena, "%s should hold results, but %s",
                                               file->path, file->why)};
        if (set->series.count > 0 && series_set_add(set, &lost, error))
            return -1;
    }
    return 0;
}
