#include "model/run_list.h"

#include "model/arm_syntax.h"

#include <math.h>

double run_add_cpu(double sum, double part)
{
    return isnan(part) ? sum : fmax(sum, 0) + part;
}

Run *run_list_add(RunList *list, const char *name, const char *arm)
{
    Arena *arena = &list->shared.arena;
    Buffer quoted = {0};
    arm_quote(&quoted, arm);
    Run run = {.name = arena_strdup(arena, name),
               .arm = buffer_move_to(arena, &quoted),
               .job = "",
               .about = "",
               .time = NAN,
               .pipeline = "",
               .shape = "",
               .input_shards = NAN,
               .updated = NAN,
               .job_ended = NAN,
               .cpu = NAN,
               .mem_peak = NAN,
               .trials = 1,
               .listed_as = list->runs.count};
    return LIST_PUSH(arena, &list->runs, run) ? LIST_LAST(&list->runs) : NULL;
}

static RunStage summarize_stage(Arena *arena, const Execution *execution, const Stage *stage)
{
    RunStage summary = {arena_strdup(arena, stage->name),
                        execution_stage_state(execution, stage),
                        NAN,
                        NAN,
                        NAN,
                        NAN};
    if (stage->has_row) {
        summary.cpu = stage->row.cpu;
        summary.items = stage->row.items;
        summary.bytes = stage->row.bytes;
        summary.mem_peak = stage->row.mem_peak;
    }
    /* A failed stage's row leaves out the attempts that died, which often peaked highest. */
    if (!stage->has_row || stage->row.status == STATUS_FAILED) {
        LIST_EACH (attempt, &stage->attempts) {
            if (!stage->has_row && attempt->status == STATUS_END)
                summary.cpu = fmax(summary.cpu, 0) + attempt->cpu;
            summary.mem_peak = fmax(summary.mem_peak, attempt->mem_peak);
        }
    }
    if (summary.mem_peak == 0)
        summary.mem_peak = NAN;
    return summary;
}

Run *run_list_add_execution(RunList *list, const Execution *execution)
{
    Arena *arena = &list->shared.arena;
    Run *run = run_list_add(list, execution->id, execution->id);
    if (!run)
        return NULL;
    run->job = arena_strdup(arena, execution->root_job);
    run->state = execution_state(execution);
    run->time = execution->started;
    run->pipeline = arena_strdup(arena, execution->pipeline);
    run->shape = execution_shape(arena, execution);
    run->input_shards = execution->input_shards;
    run->updated = execution->updated;
    run->job_ended = execution->job_ended;
    LIST_EACH (stage, &execution->stages) {
        RunStage summary = summarize_stage(arena, execution, stage);
        run->cpu = run_add_cpu(run->cpu, summary.cpu);
        run->mem_peak = fmax(run->mem_peak, summary.mem_peak);
        LIST_PUSH(arena, &run->stages, summary);
    }
    return run;
}

static int compare_newest_first(const void *left, const void *right)
{
    const Run *a = left, *b = right;
    int order = compare_figures(b->time, a->time);
    return order ? order : compare_figures((double)b->listed_as, (double)a->listed_as);
}

void run_list_sort(RunList *list)
{
    LIST_SORT(&list->runs, compare_newest_first);
}
