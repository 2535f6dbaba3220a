#include "analysis/triage/driver.h"

#include "analysis/triage/logs.h"
#include "analysis/triage/messages.h"
#include "base/os/timestamp.h"

#include <string.h>

#define MOST_LINES 100

/* A stage that seems to run on will soon count as stopped. */
static bool has_unfinished_stage(const ExecutionRuns *runs, const ExecutionRun *last)
{
    LIST_EACH (run, runs)
        if (run->side == last->side && run->trial == last->trial && !run->is_abandoned &&
            execution_run_progress(run) >= PROGRESS_RUNNING &&
            strcmp(run->execution->root_job, last->execution->root_job) == 0)
            return true;
    return false;
}

/* An exception that came before the last execution ended is not what the driver died of. */
static void read_last_lines(Failure *failure, Arena *arena)
{
    const Execution *execution = failure->execution;
    LogLines own = {0};
    LIST_EACH (line, &execution->logs)
        if (log_key_is_of_driver(line->key, execution->root_job))
            LIST_PUSH(arena, &own, *line);
    size_t first = log_excerpt_start(&own, own.count > MOST_LINES ? own.count - MOST_LINES : 0);
    for (size_t i = first; i < own.count; i++) {
        const LogLine *line = &own.items[i];
        bool follows_frame = i > 0 && line_is_indented(line[-1].text);
        if (!(line->time < execution->updated) && is_exception(line->text, follows_frame))
            failure->exception = line->text;
        if (!failure->exception || failure->exception == line->text)
            failure->error_line = failure->logs.count;
        LIST_PUSH(arena, &failure->logs, *line);
    }
}

static Failure triage_driver(Arena *arena, const ExecutionRun *last, const TaskEvent *death)
{
    const Execution *execution = last->execution;
    Failure failure = {
        .id = arena_printf(arena, "failure/%s/%zu/%s/driver", side_name(last->side), last->trial,
                           execution->id),
        .side = last->side,
        .execution = execution,
        .stage = "the driver",
        .verdict = job_end_state(death) == RUN_FAILED ? VERDICT_FAILED : VERDICT_STOPPED,
        .cause = CAUSE_DRIVER_GONE,
    };
    read_last_lines(&failure, arena);
    failure.summary = failure.exception ? failure.exception : death->message;
    if (!*failure.summary)
        failure.summary = death->reason;
    strings_add(arena, &failure.evidence,
                "No stage failed, but Iris reported %s for %s at %s UTC. The job may have had more "
                "to do after this execution, which was its last.",
                death->reason, death->task, timestamp_short(death->time).text);
    return failure;
}

void driver_add_failures(Failures *failures, Arena *arena, const ExecutionRuns *runs, Side side)
{
    LIST_EACH (run, runs) {
        if (run->side != side || run->is_abandoned ||
            execution_run_progress(run) >= PROGRESS_RUNNING)
            continue;
        const TaskEvent *death = execution_job_death(run->execution);
        if (death && !has_unfinished_stage(runs, run))
            LIST_PUSH(arena, failures, triage_driver(arena, run, death));
    }
}
