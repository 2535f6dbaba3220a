#include "analysis/stages/row.h"
#include "analysis/stages/submissions.h"
#include "analysis/triage/triage.h"
#include "base/text/text.h"

typedef struct Builder {
    StageContext context;
    const Resampling *resampling;
    const StageAnalysis *previous;
    Map previous_rows; /* by id */
    OpenRows stages;
    OpenRows sums;
} Builder;

const char *side_name(Side side)
{
    return side == SIDE_BASELINE ? "baseline" : "treatment";
}

const char *shard_state_name(ShardState state)
{
    static const char *const NAMES[] = {"done", "running", "failed", "lost", "unfinished"};
    return NAMES[state];
}

const char *work_check_name(WorkCheck work)
{
    static const char *const NAMES[] = {"unchecked", "matches", "differs"};
    return NAMES[work];
}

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
        LIST_PUSH(arena, &differences, pair->mean[SIDE_TREATMENT] - pair->mean[SIDE_BASELINE]);
    if (arena_check(arena, error))
        return -1;
    return permutation_test_paired(&result->p_shards, differences.items, differences.count,
                                   builder->resampling, error);
}

static int compare_shards(Builder *builder, OpenRow *row, Error *error)
{
    Arena arena = {0};
    ShardPairs pairs = shards_pair(&arena, row->result.sides);
    row_set_provisional(row, &pairs);
    row_check_work(row, &builder->context, &pairs);
    int status = test_shards(builder, row, &arena, &pairs, error);
    if (status == 0)
        status = arena_check(&arena, error);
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
    if (cancel_check(builder->resampling->cancel, error) || compare_shards(builder, &row, error))
        return -1;
    row_check_churn(&row, context);
    row_judge(&row, context);
    if (pipeline->has_changed_plan)
        row_defer_to_sum(&row, context);
    return LIST_PUSH(context->scratch, &builder->stages, row) ? 0 : error_no_memory(error);
}

/* Of the stages from `first` on. */
static int judge_sum(OpenRow *sum, const Builder *builder, size_t first, Error *error)
{
    OpenRowSpan parts = {builder->stages.items + first, builder->stages.count - first};
    if (!row_from_parts(sum, &builder->context, &parts))
        return error_no_memory(error);
    row_check_work_of_parts(sum, &builder->context, &parts);
    row_judge(sum, &builder->context);
    return 0;
}

static int add_pipeline(Builder *builder, const Pipeline *pipeline, bool is_alone, Error *error)
{
    const StageContext *context = &builder->context;
    size_t first = builder->stages.count;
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
        strings_add(context->arena, &context->out->data_notes,
                    "the plan of %s changed, so its sum decides, and not its stages",
                    pipeline->label[0] ? pipeline->label : "the pipeline");
    LIST_PUSH(context->scratch, &builder->sums, sum);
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
    double a_change = isnan(a->cpu_pct) ? -INFINITY : a->cpu_pct;
    double b_change = isnan(b->cpu_pct) ? -INFINITY : b->cpu_pct;
    if (a_change != b_change)
        return a_change > b_change ? -1 : 1;
    int order = text_compare_natural(a->pipeline, b->pipeline);
    return order ? order : text_compare_natural(a->stage, b->stage);
}

static void publish(const Builder *builder, const OpenRow *total)
{
    StageAnalysis *out = builder->context.out;
    LIST_EACH (row, &builder->stages)
        LIST_PUSH(builder->context.arena, &out->rows, row->result);
    LIST_EACH (row, &builder->sums)
        LIST_PUSH(builder->context.arena, &out->pipelines, row->result);
    LIST_SORT(&out->rows, compare_results);
    LIST_SORT(&out->pipelines, compare_results);
    out->total = total->result;
}

static int analyze(Builder *builder, Error *error)
{
    const StageContext *context = &builder->context;
    ExecutionRuns runs = stage_runs_read(context);
    submissions_keep_last(context, &runs);
    Pipelines pipelines = {0};
    if (arena_check(context->scratch, error) || stage_match(&pipelines, context, &runs, error))
        return -1;
    LIST_EACH (pipeline, &pipelines)
        if (add_pipeline(builder, pipeline, pipelines.count == 1, error))
            return -1;

    OpenRow total = {
        .result = {.id = "total", .kind = STAGE_TOTAL, .pipeline = "", .stage = "total"},
        .obstacle = missing_pipeline(context->scratch, &pipelines),
        .decides = needs_total(&builder->stages),
    };
    LIST_EACH (run, &runs)
        if (run->follows_pause && total.decides && !total.obstacle)
            total.obstacle =
                "the arms ran different pipelines, and a job may have been submitted twice";
    if (judge_sum(&total, builder, 0, error))
        return -1;
    stage_note_arms(context, &runs);
    triage_failures(context, &runs);
    stage_find(context, &builder->stages, &builder->sums, &total, &runs);
    publish(builder, &total);
    return arena_check(context->scratch, error) ? -1 : arena_check(context->arena, error);
}

int stages_analyze(StageAnalysis *out, Arena *arena, const Arm *baseline, const Arm *treatment,
                   const Settings *settings, const Resampling *resampling,
                   const StageAnalysis *previous, Error *error)
{
    *out = (StageAnalysis){0};
    Arena scratch = {0};
    Strings caveats = {0};
    Builder builder = {
        .context = {out, arena, &scratch, {baseline, treatment}, settings, &caveats},
        .resampling = resampling,
        .previous = previous,
    };
    for (size_t i = 0; previous && i < previous->rows.count; i++)
        map_put(&scratch, &builder.previous_rows, previous->rows.items[i].id, i);
    int status = analyze(&builder, error);
    arena_free(&scratch);
    return status;
}
