#include "analysis/stages/submissions.h"

#include "base/text/number.h"

#include <assert.h>
#include <string.h>

/* A job's pipelines follow one another well within this many seconds. */
#define LONG_PAUSE 3600.0
/* How long an execution that left no rows may have run, or waited for its first worker. */
#define LONGEST_UNSEEN (12 * 3600.0)

/* The latest submission so far of one job, in one trial. */
typedef struct Submission {
    const ExecutionRun *first;
    const ExecutionRun *failed; /* the last execution that did, or NULL */
    double ended;
} Submission;

typedef struct Jobs {
    const StageContext *context;
    Map by_key;
    LIST(Submission) submissions;
    bool is_by_job[SIDE_COUNT]; /* the arm was given as one job or log, so its runs are of one */
} Jobs;

/* NULL for an execution that is of no known job. */
static Submission *submission_of(Jobs *jobs, const ExecutionRun *run)
{
    Arena *arena = jobs->context->scratch;
    const char *job = run->execution->root_job;
    if (!*job && !jobs->is_by_job[run->side])
        return NULL;
    const char *key = arena_printf(arena, "%d %zu %s", (int)run->side, run->trial, job);
    size_t index = map_get(&jobs->by_key, key);
    if (index < jobs->submissions.count)
        return &jobs->submissions.items[index];
    if (!LIST_PUSH(arena, &jobs->submissions, (Submission){.first = run, .ended = NAN}))
        return NULL;
    map_put(arena, &jobs->by_key, key, jobs->submissions.count - 1);
    return LIST_LAST(&jobs->submissions);
}

static bool repeats(const ExecutionRun *run, const ExecutionRun *earlier)
{
    const char *pipeline = run->execution->pipeline;
    if (!earlier || strcmp(pipeline, earlier->execution->pipeline) != 0)
        return false;
    if (*pipeline)
        return true;
    for (size_t i = 0; i < run->stages.count && i < earlier->stages.count; i++)
        if (strcmp(run->stages.items[i].name, earlier->stages.items[i].name) != 0)
            return false;
    return true;
}

/* A new submission begins at the start, or, with the steps before it cached, where it failed. */
static bool starts_over(const ExecutionRun *run, const Submission *submission)
{
    const ExecutionRun *starts[] = {submission->first, submission->failed};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (repeats(run, starts[i]) && !(fabs(run->input_shards - starts[i]->input_shards) > 0))
            return true;
    return false;
}

static void follow(Jobs *jobs, ExecutionRun *run)
{
    const StageContext *context = jobs->context;
    const Execution *execution = run->execution;
    Submission *submission = submission_of(jobs, run);
    if (!submission)
        return;
    double pause = execution->started - submission->ended;
    /* Whoever lists an execution by its id wants it added. */
    if (pause > LONG_PAUSE && !strstr(context->arms[run->side]->spec, execution->id)) {
        run->follows_pause = !starts_over(run, submission);
        if (run->follows_pause)
            STAGE_NOTE(context, data,
                       "%s: the job was idle for %s before %s; if it was submitted again then, "
                       "list the ids of one submission",
                       side_name(run->side), number_seconds(pause).text, execution->id);
        else
            *submission = (Submission){.first = run, .ended = NAN};
    }
    if (execution_run_progress(run) == PROGRESS_FAILED)
        submission->failed = run;
    double ended = execution->updated;
    if (execution->stages.count == 0 || isnan(ended))
        ended = execution->started + LONGEST_UNSEEN;
    submission->ended = fmax(submission->ended, ended);
}

void submissions_keep_last(const StageContext *context, ExecutionRuns *runs)
{
    Jobs jobs = {.context = context};
    EACH_SIDE (side) {
        const char *spec = context->arms[side]->spec;
        assert(spec);
        jobs.is_by_job[side] = (strstr(spec, "job:") || strstr(spec, "log:")) && !strchr(spec, ',');
    }
    LIST_EACH (run, runs)
        follow(&jobs, run);

    Strings earlier[SIDE_COUNT] = {0};
    size_t kept = 0;
    LIST_EACH (run, runs) {
        const Submission *last = submission_of(&jobs, run);
        if (last && run < last->first)
            LIST_PUSH(context->scratch, &earlier[run->side], run->execution->id);
        else
            runs->items[kept++] = *run;
    }
    runs->count = kept;
    EACH_SIDE (side) {
        if (earlier[side].count == 0)
            continue;
        STAGE_NOTE(context, data,
                   "%s: the job started over after a long pause, so only its last submission "
                   "counts; list ids to take the earlier executions too: %s",
                   side_name(side), strings_join(context->scratch, &earlier[side], ", "));
        STAGE_CAVEAT(context, "an earlier submission of the %s is left out", side_name(side));
    }
}

bool submission_may_part(const Execution *earlier, const Execution *later)
{
    return earlier->job_ended < later->started || later->started - earlier->updated > LONG_PAUSE;
}
