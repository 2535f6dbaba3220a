#include "view/panes/stage.h"

#include "base/text/text.h"
#include "view/panes/small_table.h"

#include <math.h>

/* Of each arm. The figures under Test list them all. */
#define MOST_RUNS_DRAWN 10

static void add_sides(Table *table, const StageResult *stage, const char *name, double a, double b,
                      ShortText (*format)(double))
{
    table_add_text(table, name, MEANING_PLAIN);
    table_add_number(table, stage->sides[SIDE_BASELINE].is_present ? a : NAN, format);
    table_add_number(table, stage->sides[SIDE_TREATMENT].is_present ? b : NAN, format);
}

static void add_change(Table *table, double change, Meaning meaning)
{
    table_add_figure(table, change, isnan(change) ? "" : number_change(change).text, meaning);
}

/* A figure that is only context. Partial amounts are not compared. */
static void add_context(Table *table, const StageResult *stage, const char *name, double a,
                        double b, ShortText (*format)(double))
{
    if (!isfinite(a) && !isfinite(b))
        return;
    add_sides(table, stage, name, isfinite(a) ? a : NAN, isfinite(b) ? b : NAN, format);
    double change = (b - a) / a;
    add_change(table, isfinite(change) && !isnan(stage->cpu_delta) ? change : NAN, MEANING_QUIET);
}

static void add_trouble(Table *table, const StageResult *stage, const char *name, double a,
                        double b, ShortText (*format)(double))
{
    if (!(a > 0 || b > 0))
        return;
    add_sides(table, stage, name, a, b, format);
    add_change(table, NAN, MEANING_QUIET);
}

static void add_figures(Pane *pane, const Settings *settings, const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    bool is_partial =
        (a->is_present && a->state != RUN_FINISHED) || (b->is_present && b->state != RUN_FINISHED);
    Meaning cpu = stage_cpu_meaning(stage, settings);
    bool is_normalized = !isnan(stage->estimate.change) && stage->estimate.change != stage->cpu_pct;
    Table *table = pane_add_table(pane, "Figures", "|>A|>B|>change");
    add_sides(table, stage, is_partial ? "CPU so far" : "CPU", a->cpu, b->cpu, number_seconds);
    add_change(table, stage->cpu_pct, is_normalized ? MEANING_QUIET : cpu);
    if (stage->work == WORK_DIFFERS && !isnan(stage->cpu_per_item_pct)) {
        add_sides(table, stage, "CPU per 1,000 items", a->work > 0 ? 1000 * a->cpu / a->work : NAN,
                  b->work > 0 ? 1000 * b->cpu / b->work : NAN, number_seconds);
        add_change(table, stage->cpu_per_item_pct, is_normalized ? cpu : MEANING_QUIET);
    }
    add_sides(table, stage, "peak memory", a->mem_peak, b->mem_peak, number_bytes);
    add_change(table, stage->mem_peak_pct, stage_memory_meaning(stage, settings));
    add_context(table, stage, "items", a->items, b->items, number_count);
    add_context(table, stage, "bytes", a->bytes, b->bytes, number_bytes);
    add_context(table, stage, "shards", a->total_shards, b->total_shards, number_count);
    if (is_partial)
        add_trouble(table, stage, "shards done", a->shards_done, b->shards_done, number_count);
    add_trouble(table, stage, "failed attempts", (double)a->failed_attempts,
                (double)b->failed_attempts, number_count);
    add_trouble(table, stage, "lost attempts", (double)a->lost_attempts, (double)b->lost_attempts,
                number_count);
    add_trouble(table, stage, "wasted CPU", a->wasted_cpu, b->wasted_cpu, number_seconds);
    add_trouble(table, stage, "stragglers", (double)a->stragglers, (double)b->stragglers,
                number_count);
    add_context(table, stage, "wall time (noisy)", a->elapsed, b->elapsed, number_seconds);
    add_context(table, stage, "items a second (noisy)", a->items / a->elapsed,
                b->items / b->elapsed, number_short);
}

static void add_work_check(Pane *pane, const Settings *settings, const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    const char *title = "Work check";
    Meaning meaning = stage->work == WORK_DIFFERS ? MEANING_WARNING : MEANING_PLAIN;
    if (stage->work == WORK_UNCHECKED)
        pane_add_text(pane, title, MEANING_QUIET,
                      "Unchecked: there is no usable count of items in both arms.");
    else if (isnan(a->work) || isnan(b->work))
        pane_add_text(pane, title, meaning, "The work %s.", work_check_name(stage->work));
    else
        pane_add_text(pane, title, meaning,
                      "The work %s: %s items in A and %s in B (%s, with a tolerance of %s).",
                      work_check_name(stage->work), number_count(a->work).text,
                      number_count(b->work).text, number_change(stage->work_pct).text,
                      number_percent(settings->work_tolerance).text);
}

static void add_trials(Pane *pane, const StageResult *stage)
{
    Arena *arena = &pane->shared.arena;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Doubles *trials = &stage->sides[side].trial_cpu;
        if (trials->count < 2)
            continue;
        Strings figures = {0};
        LIST_EACH (cpu, trials)
            LIST_PUSH(arena, &figures, arena_strdup(arena, number_seconds(*cpu).text));
        pane_add_text(pane, NULL, MEANING_QUIET, "CPU in each trial of %s: %s.", side_letter(side),
                      strings_join(arena, &figures, ", "));
    }
}

static void add_test(Pane *pane, const Settings *settings, const StageResult *stage)
{
    if (isnan(stage->cpu_pct))
        return;
    if (stage->estimate.basis && !isnan(stage->estimate.p_value))
        pane_add_text(pane, "Test", MEANING_PLAIN, "The p-value is %s, from %s.",
                      number_p_value(stage->estimate.p_value).text, stage->noise);
    else
        pane_add_text(
            pane, "Test", MEANING_WARNING,
            "Untested: that takes repeated trials, history, or the same 4 or more shards in both "
            "arms.");
    if (!isnan(stage->level_pct))
        pane_add_text(pane, NULL, MEANING_QUIET,
                      "The least disturbed quarter of the shards moved %s%s.",
                      number_change(stage->level_pct).text,
                      stage->tested == TESTED_LEVEL ? ", and the p-value is of that" : "");
    if (!isnan(stage->p_shards))
        pane_add_text(pane, NULL, MEANING_QUIET,
                      "Shard against shard, p is %s. A busy host moves every shard, so this never "
                      "decides a verdict.",
                      number_p_value(stage->p_shards).text);
    add_trials(pane, stage);
    if (stage->cpu_pct_low <= stage->cpu_pct && stage->cpu_pct <= stage->cpu_pct_high)
        pane_add_interval(pane, NULL, stage_cpu_meaning(stage, settings), stage->cpu_pct_low,
                          stage->cpu_pct, stage->cpu_pct_high);
}

static double shard_cpu(const Shard *shard)
{
    bool is_comparable = shard->state == SHARD_DONE && shard->result->status == STATUS_END;
    return is_comparable ? shard->result->cpu : NAN;
}

static double shard_peak(const Shard *shard)
{
    return shard->state != SHARD_RUNNING && shard->mem_peak > 0 ? shard->mem_peak : NAN;
}

static void add_shard_chart(Pane *pane, const char *title, Chart *chart, const StageResult *stage,
                            double (*figure)(const Shard *shard))
{
    Arena scratch = {0};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Doubles values = {0};
        LIST_EACH (shard, &stage->sides[side].shards)
            LIST_PUSH(&scratch, &values, figure(shard));
        chart_add_trace(&pane->shared.arena, chart, side_letter(side), side_meaning(side), NULL,
                        values.items, values.count);
    }
    if (scratch.failed)
        pane->shared.arena.failed = true;
    arena_free(&scratch);
    pane_add_chart(pane, title, chart);
}

/* The shards are in order of trial. */
static void add_run_traces(Chart *chart, Arena *arena, Arena *scratch, const StageResult *stage,
                           Side side)
{
    const Shards *shards = &stage->sides[side].shards;
    size_t drawn = 0;
    for (size_t first = 0, end = 0; first < shards->count && drawn < MOST_RUNS_DRAWN; first = end) {
        size_t trial = shards->items[first].trial;
        Doubles values = {0};
        for (; end < shards->count && shards->items[end].trial == trial; end++)
            LIST_PUSH(scratch, &values, shard_cpu(&shards->items[end]));
        chart_add_trace(arena, chart, arena_printf(arena, "%s%zu", side_letter(side), trial + 1),
                        side_meaning(side), NULL, values.items, values.count);
        drawn++;
    }
}

static void add_runs_apart(Pane *pane, const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    if (a->trial_cpu.count < 2 && b->trial_cpu.count < 2 && stage->history_cpu.count == 0)
        return;
    Arena *arena = &pane->shared.arena;
    Arena scratch = {0};
    Chart chart = chart_new(CHART_BOX, UNIT_CPU);
    Doubles means = {0};
    LIST_EACH (cpu, &stage->history_cpu)
        LIST_PUSH(&scratch, &means, *cpu / a->total_shards);
    bool has_band = means.count > 0 && a->shards.count > 0;
    if (has_band)
        chart_add_trace(arena, &chart, "history", MEANING_QUIET, NULL, means.items, means.count);
    EACH_SIDE (side)
        add_run_traces(&chart, arena, &scratch, stage, side);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    pane_add_chart(pane, "CPU per shard, run by run", &chart);
    if (has_band)
        pane_add_text(pane, NULL, MEANING_QUIET,
                      "The band of history holds the mean shard of each of %zu earlier run%s.",
                      stage->history_cpu.count, text_plural(stage->history_cpu.count));
}

static void add_skew_row(Table *table, const char *name, Side side, const Skew *skew,
                         ShortText (*format)(double))
{
    if (!table || skew->worst_shard < 0 || isnan(skew->median))
        return;
    Arena *arena = &table->shared.arena;
    double ratio = skew->median > 0 ? skew->worst / skew->median : NAN;
    table_add_text(table, arena_printf(arena, "%s %s", name, side_letter(side)),
                   side_meaning(side));
    table_add_number(table, skew->median, format);
    table_add_number(table, skew->worst, format);
    table_add_figure(table, skew->worst_shard, arena_printf(arena, "%d", skew->worst_shard),
                     MEANING_PLAIN);
    table_add_figure(table, ratio, isnan(ratio) ? "?" : arena_printf(arena, "%.1fx", ratio),
                     MEANING_QUIET);
}

static void add_skew(Pane *pane, const StageResult *stage)
{
    const StageSide *sides = stage->sides;
    Table *table = pane_add_table(pane, "Skew", "|>median|>worst|>shard|>vs median");
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_skew_row(table, "CPU", side, &sides[side].cpu_skew, number_seconds);
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_skew_row(table, "memory", side, &sides[side].memory_skew, number_bytes);
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_skew_row(table, "items", side, &sides[side].items_skew, number_count);
}

void describe_stage(Pane *pane, const Listing *listing, const Row *row)
{
    const Settings *settings = &listing->comparison->settings;
    const StageResult *stage = row->item;
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    pane_add_why(pane, stage->why, &stage->notes);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const StageSide *half = &stage->sides[side];
        if (half->is_present && half->state == RUN_RUNNING)
            pane_add_text(pane, NULL, MEANING_RUNNING,
                          "%s has %s of %s shards done, and %s of CPU so far.", side_letter(side),
                          number_count(half->shards_done).text,
                          number_count(half->total_shards).text, number_seconds(half->cpu).text);
    }
    if (isnan(stage->cpu_pct) && !isnan(stage->provisional_pct))
        pane_add_text(pane, NULL, MEANING_WARNING,
                      "Provisional: CPU is %s over the %zu shard%s that both arms have finished.",
                      number_change(stage->provisional_pct).text, stage->provisional_shards,
                      text_plural(stage->provisional_shards));

    Chart cpu = chart_new(CHART_HISTOGRAM, UNIT_CPU);
    add_shard_chart(pane, "CPU per shard", &cpu, stage, shard_cpu);
    if (!pane->is_brief)
        add_runs_apart(pane, stage);
    add_figures(pane, settings, stage);
    if (a->is_present && b->is_present)
        add_work_check(pane, settings, stage);
    add_test(pane, settings, stage);

    Chart memory = chart_new(CHART_HISTOGRAM, UNIT_MEMORY);
    /* A far limit would squeeze every shard into one bin. */
    if (settings->mem_limit <= 2 * fmax(a->mem_peak, b->mem_peak))
        memory.marker = settings->mem_limit;
    memory.marker_label = "limit";
    add_shard_chart(pane, "Peak memory per shard", &memory, stage, shard_peak);
    Chart order = chart_new(CHART_LINE, UNIT_CPU);
    order.x_label = "shards, trial after trial";
    add_shard_chart(pane, "CPU in shard order", &order, stage, shard_cpu);
    if (cpu.traces.count)
        add_skew(pane, stage);
}
