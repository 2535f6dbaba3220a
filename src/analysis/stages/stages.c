#include "analysis/stages/stages.h"

#include "analysis/stages/figures.h"
#include "analysis/stages/finding.h"
#include "analysis/stages/history.h"
#include "analysis/stages/judge.h"
#include "analysis/stages/level.h"
#include "analysis/stages/notes.h"
#include "analysis/stages/outliers.h"
#include "analysis/stages/submissions.h"
#include "analysis/stages/work.h"
#include "analysis/triage/triage.h"
#include "base/text/text.h"

#include <assert.h>

typedef struct Builder {
    StageContext context;
    const Resampling *resampling;
    const StageAnalysis *previous;
    Map previous_rows; /* by id */
    Docket docket;
    StageHistory history;
} Builder;

static int test_shards(Builder *builder, OpenRow *row, Arena *arena, const ShardPairs *pairs,
                       Error *error)
{
    StageResult *result = &row->result;
    if (!row_is_comparable(row) || row->has_unequal_shards || pairs->count < 2)
        return 0;
    size_t earlier = map_get(&builder->previous_rows, result->id);
    if (earlier != MAP_MISSING) {
        result->p_shards = builder->previous->rows.items[earlier].p_shards;
        return 0;
    }
    Doubles differences = {0};
    LIST_EACH (pair, pairs)
        LIST_PUSH(arena, &differences, (*pair)->cpu[SIDE_TREATMENT] - (*pair)->cpu[SIDE_BASELINE]);
    if (arena_check(arena, error))
        return -1;
    return permutation_test_paired(&result->p_shards, differences.items, differences.count,
                                   builder->resampling, error);
}

static int compare_shards(Builder *builder, OpenRow *row, Error *error)
{
    Arena arena = {0};
    ShardPairs pairs = shards_finished_in_both(&arena, &row->result.executions);
    row_set_provisional(row, &pairs);
    row_check_work(row, &builder->context, &pairs);
    int status = test_shards(builder, row, &arena, &pairs, error);
    if (status == 0)
        status = arena_check(&arena, error);
    arena_free(&arena);
    return status;
}

static int study_runs(Builder *builder, OpenRow *row, const StagePair *pair, Error *error)
{
    const StageContext *context = &builder->context;
    StageRuns earlier = row_add_history(row, context, &builder->history, pair);
    if (arena_check(context->scratch, error))
        return -1;
    if (!row_is_comparable(row))
        return 0;
    Arena arena = {0};
    ShardGrid grid = grid_build(&arena, row, context, pair, &earlier);
    row_set_levels(row, &arena, &grid);
    row_find_outliers(row, context, &arena, &grid);
    int status = arena_check(&arena, error);
    arena_free(&arena);
    return status;
}

static int add_stage(Builder *builder, const Pipeline *pipeline, const StagePair *pair,
                     Error *error)
{
    const StageContext *context = &builder->context;
    const char *name = stage_pair_first(pair)->name;
    OpenRow row = {
        .result = {.id = arena_printf(context->arena, "stage/%s/%s", pipeline->key, name),
                   .kind = STAGE_SINGLE,
                   .pipeline = pipeline->label,
                   .stage = name},
        .decides = true,
    };
    if (!row_from_pair(&row, context, pair))
        return error_no_memory(error);
    row_note_data(&row, context, pair);
    if (cancel_check(builder->resampling->cancel, error) || compare_shards(builder, &row, error) ||
        study_runs(builder, &row, pair, error))
        return -1;
    row_check_churn(&row, context);
    row_judge(&row, context);
    if (pipeline->has_changed_plan)
        row_defer_to_sum(&row, context);
    return LIST_PUSH(context->scratch, &builder->docket.stages, row) ? 0 : error_no_memory(error);
}

/* Of the stages from `first` on. */
static int judge_sum(OpenRow *sum, const Builder *builder, size_t first, Error *error)
{
    OpenRowSpan parts = {builder->docket.stages.items + first,
                         builder->docket.stages.count - first};
    if (!row_from_parts(sum, &builder->context, &parts))
        return error_no_memory(error);
    row_check_work_of_parts(sum, &builder->context, &parts);
    row_add_history_of_parts(sum, &builder->context, &parts);
    row_judge(sum, &builder->context);
    return 0;
}

static int add_pipeline(Builder *builder, const Pipeline *pipeline, bool is_alone, Error *error)
{
    const StageContext *context = &builder->context;
    size_t first = builder->docket.stages.count;
    LIST_EACH (pair, &pipeline->stages)
        if (add_stage(builder, pipeline, pair, error))
            return -1;
    if (pipeline->stages.count == 0 || (is_alone && !pipeline->has_changed_plan))
        return 0;

    OpenRow sum = {
        .result = {.id = arena_printf(context->arena, "pipeline/%s", pipeline->key),
                   .kind = STAGE_PIPELINE_SUM,
                   .pipeline = pipeline->label,
                   .stage = "all stages"},
        .decides = pipeline->has_changed_plan,
    };
    if (judge_sum(&sum, builder, first, error))
        return -1;
    if (pipeline->has_changed_plan)
        STAGE_NOTE(context, data, "the plan of %s changed, so its sum decides, and not its stages",
                   pipeline->label[0] ? pipeline->label : "the pipeline");
    LIST_PUSH(context->scratch, &builder->docket.sums, sum);
    return 0;
}

/* Only the total can weigh a stage that one arm lacks and no pipeline's sum stands in for. */
static bool needs_total(const OpenRows *stages)
{
    LIST_EACH (row, stages)
        if (row->decides && !row->is_matched)
            return true;
    return false;
}

/* Nothing tells a pipeline that was dropped from one whose rows were lost, or are yet to come. */
static const char *missing_pipeline(Arena *arena, const Pipelines *pipelines)
{
    const Pipeline *missing = NULL;
    LIST_EACH (pipeline, pipelines) {
        if (pipeline->is_paired || pipeline->stages.count == 0)
            continue;
        if (pipeline->stages.items[0].runs[SIDE_TREATMENT].count > 0)
            return NULL;
        missing = pipeline;
    }
    if (!missing)
        return NULL;
    return arena_printf(arena,
                        "the treatment has no rows for %s, so it may be incomplete; if that "
                        "pipeline was dropped, leave it out of the baseline",
                        missing->label);
}

static int compare_results(const void *left, const void *right)
{
    const StageResult *a = left;
    const StageResult *b = right;
    int order = compare_figures(b->cpu_pct, a->cpu_pct);
    if (!order)
        order = compare_figures(b->provisional_pct, a->provisional_pct);
    if (!order)
        order = text_compare_natural(a->pipeline, b->pipeline);
    return order ? order : text_compare_natural(a->stage, b->stage);
}

static int add_total(Builder *builder, const Pipelines *pipelines, Error *error)
{
    OpenRow *total = &builder->docket.total;
    *total = (OpenRow){
        .result = {.id = "total", .kind = STAGE_TOTAL, .pipeline = "", .stage = "total"},
        .obstacle = missing_pipeline(builder->context.scratch, pipelines),
        .decides = needs_total(&builder->docket.stages),
    };
    LIST_EACH (run, &builder->docket.runs)
        if (run->follows_pause && total->decides && !total->obstacle)
            total->obstacle =
                "the arms ran different pipelines, and a job may have been submitted twice";
    return judge_sum(total, builder, 0, error);
}

static void publish(StageAnalysis *out, const StageContext *context, const Docket *docket)
{
    LIST_EACH (row, &docket->stages)
        LIST_PUSH(context->arena, &out->rows, row->result);
    LIST_EACH (row, &docket->sums)
        LIST_PUSH(context->arena, &out->pipelines, row->result);
    LIST_SORT(&out->rows, compare_results);
    LIST_SORT(&out->pipelines, compare_results);
    out->total = docket->total.result;
    out->failures = docket->failures;
    out->finding = stage_find(&out->is_untested, context, docket);
    out->data_notes = context->notes->data;
    out->infrastructure_notes = context->notes->infrastructure;
}

static int analyze(StageAnalysis *out, Builder *builder, Error *error)
{
    const StageContext *context = &builder->context;
    Docket *docket = &builder->docket;
    docket->runs = stage_runs_read(context);
    submissions_keep_last(context, &docket->runs);
    Pipelines pipelines = {0};
    if (arena_check(context->scratch, error) ||
        stage_match(&pipelines, context, &docket->runs, error))
        return -1;
    builder->history = stage_history_read(context, &docket->runs);
    LIST_EACH (pipeline, &pipelines)
        if (add_pipeline(builder, pipeline, pipelines.count == 1, error))
            return -1;
    if (add_total(builder, &pipelines, error))
        return -1;
    stage_note_arms(context, &docket->runs, docket->total.result.history_runs > 0);
    docket->failures = triage_failures(context->arena, &docket->runs);
    publish(out, context, docket);
    return arena_check(context->scratch, error) ? -1 : arena_check(context->arena, error);
}

int stages_analyze(StageAnalysis *out, Arena *arena, const Arm *baseline, const Arm *treatment,
                   const Settings *settings, const Resampling *resampling,
                   const StageAnalysis *previous, Error *error)
{
    assert(baseline->trials.count > 0 && treatment->trials.count > 0);
    *out = (StageAnalysis){0};
    Arena scratch = {0};
    StageNotes notes = {0};
    Builder builder = {
        .context = {arena, &scratch, {baseline, treatment}, settings, &notes},
        .resampling = resampling,
        .previous = previous,
    };
    for (size_t i = 0; previous && i < previous->rows.count; i++)
        map_put(&scratch, &builder.previous_rows, previous->rows.items[i].id, i);
    int status = analyze(out, &builder, error);
    arena_free(&scratch);
    return status;
}
