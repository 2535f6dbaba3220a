#include "view/notes.h"

#include "base/text/text.h"
#include "view/banner.h"
#include "view/tables/layout.h"

#include <math.h>
#include <string.h>

const char *notes_title(NoteKind kind)
{
    static const char *const titles[] = {"Data check", "Infrastructure", "Interpretation"};
    return titles[kind];
}

/* Notes are clauses. A first word that may be a name keeps its case. `contrast` may be NULL. */
static const char *sentence(Arena *arena, const char *note, const Contrast *contrast)
{
    size_t word = strspn(note, "abcdefghijklmnopqrstuvwxyz");
    const char *first = arena_strndup(arena, note, word);
    bool is_name = contrast && (strcmp(first, contrast->baseline->name) == 0 ||
                                strcmp(first, contrast->treatment->name) == 0);
    const char *stop = text_ends_with(note, ".") ? "" : ".";
    bool is_side = strcmp(first, side_name(SIDE_BASELINE)) == 0 ||
                   strcmp(first, side_name(SIDE_TREATMENT)) == 0;
    if (is_side || (word && note[word] == ' ' && !is_name))
        return arena_printf(arena, "%c%s%s", *note - 'a' + 'A', note + 1, stop);
    return arena_printf(arena, "%s%s", note, stop);
}

static void add_sentences(Arena *arena, Strings *out, const Strings *notes,
                          const Contrast *contrast)
{
    LIST_EACH (note, notes)
        LIST_PUSH(arena, out, sentence(arena, *note, contrast));
}

Strings notes_beyond(Arena *arena, const char *why, const Strings *notes)
{
    Strings sentences = {0};
    LIST_EACH (note, notes) {
        const char *colon = strstr(*note, ": ");
        if (!strstr(why, colon ? colon : *note))
            LIST_PUSH(arena, &sentences, sentence(arena, *note, NULL));
    }
    return sentences;
}

static void add_work_check(Arena *arena, Strings *notes, const StageAnalysis *stages)
{
    size_t counts[WORK_DIFFERS + 1] = {0};
    LIST_EACH (stage, &stages->rows)
        counts[stage->work]++;
    size_t all = stages->rows.count;
    const char *plural = text_plural(all);
    if (counts[WORK_MATCHES] == all)
        strings_add(arena, notes, "Both arms did the same work in every stage.");
    if (counts[WORK_DIFFERS])
        strings_add(arena, notes, "The work differs in %zu of %zu stage%s.", counts[WORK_DIFFERS],
                    all, plural);
    if (counts[WORK_UNCHECKED])
        strings_add(arena, notes, "The work is unchecked in %zu of %zu stage%s.",
                    counts[WORK_UNCHECKED], all, plural);
}

static void add_stage_reading(Arena *arena, Strings *notes, const StageAnalysis *stages,
                              const Settings *settings)
{
    const StageResult *total = &stages->total;
    if (stages->is_untested)
        strings_add(arena, notes,
                    "Rows marked untested had no repeated trials or paired shards to test, so the "
                    "%s noise threshold decided alone.",
                    number_percent(settings->noise.value).text);
    if (!isnan(total->detectable_pct))
        strings_add(arena, notes,
                    "The smallest change in total CPU that these runs could show is %s.",
                    number_percent(total->detectable_pct).text);
    bool is_partial = false;
    LIST_EACH (stage, &stages->rows)
        is_partial = is_partial || (isnan(stage->cpu_pct) && !isnan(stage->provisional_pct));
    if (is_partial)
        strings_add(arena, notes,
                    "A change marked * is provisional: it covers only the shards that both arms "
                    "finished. CPU marked > is the amount so far.");
    if (!isnan(total->elapsed_pct))
        strings_add(arena, notes,
                    "Wall time moved by %s. It is noisy, and never decides a verdict.",
                    number_change(total->elapsed_pct).text);
}

static void add_series_reading(Arena *arena, Strings *notes, const SeriesAnalysis *series)
{
    strings_add(arena, notes, "A series is flagged when it is significant and %s.",
                series->rule == RULE_SCENARIO
                    ? "its metric's mean change across scenarios passes the noise threshold"
                    : "its own change passes the noise threshold");
    if (series->geomean_rows > 1 && !isnan(series->geomean_change))
        strings_add(arena, notes, "The geometric mean of %zu matched series is %s%s.",
                    series->geomean_rows, geomean_phrase(arena, series->geomean_change),
                    series->geomean_left_out
                        ? arena_printf(arena, " (%zu left out)", series->geomean_left_out)
                        : "");
}

Strings notes_of(Arena *arena, const Comparison *comparison, const Contrast *contrast,
                 NoteKind kind)
{
    Strings notes = {0};
    if (kind == NOTES_INFRASTRUCTURE) {
        add_sentences(arena, &notes, &contrast->stages.infrastructure_notes, contrast);
    } else if (kind == NOTES_DATA) {
        if (contrast->has_stages)
            add_work_check(arena, &notes, &contrast->stages);
        add_sentences(arena, &notes, &contrast->notes, contrast);
        add_sentences(arena, &notes, &contrast->stages.data_notes, contrast);
        add_sentences(arena, &notes, &contrast->series.notes, contrast);
        if (contrast->series.constant_dimensions.count)
            strings_add(arena, &notes, "Every series has %s.",
                        dimensions_line(arena, &contrast->series.constant_dimensions));
    } else {
        if (contrast->has_series)
            add_series_reading(arena, &notes, &contrast->series);
        if (contrast->has_stages)
            add_stage_reading(arena, &notes, &contrast->stages, &comparison->settings);
    }
    return notes;
}

Strings notes_all(Arena *arena, const Contrast *contrast)
{
    Strings notes = {0};
    strings_add_all(arena, &notes, &contrast->notes);
    strings_add_all(arena, &notes, &contrast->stages.data_notes);
    strings_add_all(arena, &notes, &contrast->stages.infrastructure_notes);
    strings_add_all(arena, &notes, &contrast->series.notes);
    return notes;
}

/* Rows that are not the comparison's own, such as shards, have ids that name them. */
static const char *title_of_id(Arena *arena, const Contrast *contrast, const char *id)
{
    const StageAnalysis *stages = &contrast->stages;
    if (contrast->has_stages && strcmp(stages->total.id, id) == 0)
        return row_of_stage(arena, &stages->total, true).name;
    LIST_EACH (stage, &stages->rows)
        if (strcmp(stage->id, id) == 0)
            return row_of_stage(arena, stage, true).name;
    LIST_EACH (sum, &stages->pipelines)
        if (strcmp(sum->id, id) == 0)
            return row_of_stage(arena, sum, true).name;
    LIST_EACH (failure, &stages->failures)
        if (strcmp(failure->id, id) == 0)
            return row_title(arena, &(Row){.kind = ROW_FAILURE, .item = failure});
    LIST_EACH (series, &contrast->series.rows)
        if (strcmp(series->id, id) == 0)
            return row_title(arena, &(Row){.kind = ROW_SERIES, .item = series});
    LIST_EACH (metric, &contrast->series.metrics)
        if (strcmp(metric->id, id) == 0)
            return metric->metric;
    return id;
}

Strings notes_of_marks(Arena *arena, const Contrast *contrast, const Marks *marks)
{
    Strings lines = {0};
    for (size_t i = 0; marks && i < marks->all.count; i++) {
        const Mark *mark = &marks->all.items[i];
        if (strcmp(mark->treatment, contrast->treatment->name) == 0)
            strings_add(arena, &lines, "%s%s%s%s", title_of_id(arena, contrast, mark->row),
                        mark->seen ? " (seen)" : "", *mark->note ? ": " : "", mark->note);
    }
    return lines;
}

const char *arm_contents(Arena *arena, const Arm *arm)
{
    Strings parts = {0};
    size_t executions = 0;
    LIST_EACH (trial, &arm->trials)
        executions += trial->executions.count;
    if (arm->trials.count)
        strings_add(arena, &parts, "%zu trial%s", arm->trials.count,
                    text_plural(arm->trials.count));
    if (executions > arm->trials.count)
        strings_add(arena, &parts, "%zu executions", executions);
    if (arm->series)
        strings_add(arena, &parts, "%zu series", arm->series->series.count);
    return strings_join(arena, &parts, ", ");
}

const char *settings_line(Arena *arena, const Settings *settings)
{
    Buffer line = {0};
    Assignments all = settings_all(arena, settings);
    LIST_EACH (setting, &all)
        buffer_printf(&line, "%s%s=%s", line.length ? " " : "", setting->name, setting->value);
    return buffer_move_to(arena, &line);
}

const char *dimensions_line(Arena *arena, const Dimensions *dimensions)
{
    Buffer line = {0};
    LIST_EACH (dimension, dimensions)
        buffer_printf(&line, "%s%s=%s", line.length ? " " : "", dimension->key, dimension->value);
    return buffer_move_to(arena, &line);
}
