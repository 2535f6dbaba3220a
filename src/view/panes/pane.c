#include "view/panes/blocks.h"

#include "base/os/timestamp.h"
#include "view/banner.h"
#include "view/notes.h"

#include <math.h>

static Pane *pane_titled_by_row(const Comparison *comparison, const Row *row)
{
    Arena scratch = {0};
    Pane *pane = pane_new(comparison, row_title(&scratch, row));
    arena_free(&scratch);
    return pane;
}

int pane_of_row(const Pane **out, const Comparison *comparison, size_t treatment, const Row *row,
                Error *error)
{
    if (row->kind == ROW_SHARD)
        return pane_of_shard(out, comparison, row->item, NULL, error);
    const Contrast *contrast = &comparison->contrasts.items[treatment];
    Pane *pane = pane_titled_by_row(comparison, row);
    if (!pane)
        return error_no_memory(error);
    int status = 0;
    if (row->kind == ROW_STAGE)
        stage_pane_fill(pane, &comparison->settings, row->item);
    else if (row->kind == ROW_SERIES)
        status = series_pane_fill(pane, comparison, contrast, row->item, error);
    else if (row->kind == ROW_METRIC)
        metric_pane_fill(pane, contrast, row->item);
    else if (row->kind == ROW_FAILURE)
        failure_pane_fill(pane, &comparison->settings, row->item);
    return pane_finish(out, pane, status, error);
}

int pane_of_row_in_brief(const Pane **out, const Comparison *comparison, const Row *row,
                         Error *error)
{
    Pane *pane = pane_titled_by_row(comparison, row);
    if (!pane)
        return error_no_memory(error);
    if (row->kind == ROW_STAGE)
        stage_pane_fill(pane, &comparison->settings, row->item);
    else if (row->kind == ROW_SERIES)
        series_pane_fill_brief(pane, row->item);
    else if (row->kind == ROW_FAILURE)
        failure_pane_fill(pane, &comparison->settings, row->item);
    return pane_finish(out, pane, 0, error);
}

int pane_of_run(const Pane **out, const RunList *runs, const Run *run, Error *error)
{
    Pane *pane = pane_new(runs, run->name);
    if (!pane)
        return error_no_memory(error);
    Arena *arena = &pane->shared.arena;
    Strings facts = {0};
    strings_add(arena, &facts, "%s", run_state_name(run->state));
    if (!isnan(run->time))
        strings_add(arena, &facts, "started %s UTC", timestamp_short(run->time).text);
    if (*run->job)
        strings_add(arena, &facts, "job %s", run->job);
    if (run->trials > 1)
        strings_add(arena, &facts, "%zu trials", run->trials);
    if (run->series)
        strings_add(arena, &facts, "%zu series", run->series);
    if (*run->about)
        pane_add_text(pane, NULL, MEANING_PLAIN, "%s", run->about);
    pane_add_text(pane, NULL, run_state_meaning(run->state), "%s",
                  strings_join(arena, &facts, " · "));
    if (run->stages.count) {
        Table *table = pane_add_grid(pane, NULL, "stage|status|>cpu|>mem_peak");
        LIST_EACH (stage, &run->stages) {
            grid_text(table, stage->name, MEANING_PLAIN);
            grid_text(table, run_state_name(stage->state), run_state_meaning(stage->state));
            grid_number(table, stage->cpu, number_seconds);
            grid_number(table, stage->mem_peak, number_bytes);
        }
    }
    return pane_finish(out, pane, 0, error);
}

static void add_arm(Pane *pane, const char *title, Side side, const Arm *arm)
{
    pane_add_text(pane, title, side_meaning(side), "%s, the %s: %s (%s)", side_letter(side),
                  side_name(side), arm->spec, arm_contents(&pane->shared.arena, arm));
}

int pane_of_notes(const Pane **out, const Comparison *comparison, size_t treatment, Error *error)
{
    const Contrast *contrast = &comparison->contrasts.items[treatment];
    Pane *pane = pane_new(comparison, "Notes");
    if (!pane)
        return error_no_memory(error);
    Arena *arena = &pane->shared.arena;
    Banner banner = banner_of(arena, contrast);
    pane_add_text(pane, "Verdict", banner.meaning, "%s: %s", banner.label,
                  strings_join(arena, &banner.parts, " · "));
    for (NoteKind kind = 0; kind < NOTE_KIND_COUNT; kind++) {
        Strings notes = notes_of(arena, comparison, contrast, kind);
        pane_add_notes(pane, notes_title(kind), &notes);
    }
    add_arm(pane, "Arms", SIDE_BASELINE, contrast->baseline);
    add_arm(pane, NULL, SIDE_TREATMENT, contrast->treatment);
    Table *table = pane_add_grid(pane, "Settings", "setting|value");
    Assignments settings = settings_all(arena, &comparison->settings);
    LIST_EACH (setting, &settings) {
        grid_text(table, setting->name, MEANING_PLAIN);
        grid_text(table, setting->value, MEANING_PLAIN);
    }
    return pane_finish(out, pane, 0, error);
}
