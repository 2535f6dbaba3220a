#include "model/pending.h"

#include "base/json/json.h"
#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The stage's number; a join's right side runs just before its parent. NAN for other names. */
static double plan_position(const char *name)
{
    bool is_join = text_starts_with(name, "join-right-");
    if (!is_join && !text_starts_with(name, "stage"))
        return NAN;
    const char *digits = name + strlen(is_join ? "join-right-" : "stage");
    if (*digits < '0' || *digits > '9')
        return NAN;
    return (double)strtoul(digits, NULL, 10) - (is_join ? 0.5 : 0);
}

static double first_time(const Stage *stage)
{
    double time = stage->has_row ? stage->row.time : NAN;
    LIST_EACH (attempt, &stage->attempts)
        time = fmin(time, attempt->started);
    return time;
}

static int compare_by_position(const void *left, const void *right)
{
    const Stage *a = left, *b = right;
    int order = compare_figures(plan_position(a->name), plan_position(b->name));
    return order ? order : text_compare_natural(a->name, b->name);
}

static int compare_by_time(const void *left, const void *right)
{
    int order = compare_figures(first_time(left), first_time(right));
    return order ? order : compare_by_position(left, right);
}

static void order_stages(Execution *execution)
{
    bool have_positions = true, have_times = true;
    LIST_EACH (stage, &execution->stages) {
        have_positions &= !isnan(plan_position(stage->name));
        have_times &= !isnan(first_time(stage));
    }
    if (have_positions || have_times)
        LIST_SORT(&execution->stages, have_positions ? compare_by_position : compare_by_time);
}

/* Reshards, splits and concatenations take a place in the plan, but write no row. */
static bool runs_on_workers(const cJSON *step)
{
    const char *type = json_get_string(step, "stage_type");
    return !type || strcasestr(type, "worker");
}

static void read_plan(Execution *execution, const char *stages_json)
{
    Arena *arena = &execution->shared.arena;
    cJSON *steps = NULL;
    Error cause;
    if (json_parse(&steps, stages_json, strlen(stages_json), &cause) < 0) {
        strings_add(arena, &execution->notes, "the plan of %s is unknown: stages_json: %s",
                    execution->id, cause.message);
        return;
    }
    const cJSON *step;
    cJSON_ArrayForEach (step, steps) {
        const char *name = json_get_string(step, "stage_name");
        if (name && runs_on_workers(step))
            LIST_PUSH(arena, &execution->plan, arena_strdup(arena, name));
    }
    cJSON_Delete(steps);
}

static void find_times(Execution *execution, double planned)
{
    double first = planned, last = planned;
    LIST_EACH (stage, &execution->stages) {
        first = fmin(first, first_time(stage));
        if (stage->has_row)
            last = fmax(last, stage->row.time);
        LIST_EACH (attempt, &stage->attempts)
            last = fmax(last, attempt->updated);
    }
    /* A stage row is written at the stage's end, so without other rows the id knows better. */
    bool has_start = !isnan(planned) ||
                     (execution->stages.count > 0 && execution->stages.items[0].attempts.count > 0);
    double named = execution_id_time(execution->id);
    execution->started = has_start && !isnan(first) ? first : fmin(first, named);
    execution->updated = last;
}

void pending_finish(Execution *execution, PendingExecution *pending, double as_of)
{
    Arena *arena = &execution->shared.arena;
    const ExecutionRow *row = &pending->row;
    execution_set_id(execution, row->id);
    execution->root_job = arena_strdup(arena, row->root_job ? row->root_job : "");
    execution->coordinator_job =
        arena_strdup(arena, row->coordinator_job ? row->coordinator_job : "");
    execution->input_shards = row->input_shards > 0 ? row->input_shards : NAN;
    execution->as_of = as_of;
    execution->heard = pending->heard;
    if (row->stages_json)
        read_plan(execution, row->stages_json);

    LIST_EACH (waiting, &pending->stages) {
        Stage stage = {.name = arena_strdup(arena, waiting->stage.name),
                       .has_row = waiting->stage.has_row,
                       .row = waiting->stage.row,
                       .repeated_rows = waiting->stage.repeated_rows};
        attempts_reduce(&stage, arena, waiting);
        if (stage.has_row || stage.attempts.count > 0)
            LIST_PUSH(arena, &execution->stages, stage);
    }
    order_stages(execution);
    find_times(execution, row->time);

    LIST_EACH (line, &pending->logs)
        LIST_PUSH(arena, &execution->logs, log_line_copy(arena, line));
    strings_add_all(arena, &execution->notes, &pending->notes);
}
