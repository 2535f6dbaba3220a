#include "analysis/stages/retries.h"

#include <string.h>

/* What one trial ran of the pipeline. */
typedef struct Census {
    size_t ended; /* executions that finished or failed */
    bool is_running;
    bool lacks_rows; /* one of its executions has none at all */
} Census;

/* What the pipeline's trials, in both arms, say that a whole one holds. */
typedef struct Norm {
    size_t ended;
    bool is_vouched; /* by a trial that lacks no rows */
} Norm;

/* The executions that come later in a trial: when the last of each kind began. */
typedef struct Followers {
    Arena *arena;
    Map by_kind;
    Doubles begun;
} Followers;

/* The first and last moments at which a coordinator is known to have been at work. */
typedef struct Activity {
    double first;
    double last;
} Activity;

static Activity activity_of(const Execution *execution)
{
    Activity activity = {NAN, NAN};
    LIST_EACH (stage, &execution->stages) {
        double written = stage->has_row ? stage->row.time : NAN;
        activity = (Activity){fmin(activity.first, written), fmax(activity.last, written)};
        LIST_EACH (attempt, &stage->attempts)
            activity = (Activity){fmin(activity.first, attempt->started),
                                  fmax(activity.last, attempt->started)};
    }
    return activity;
}

/* A kind is a sequence of stages and a number of input shards: NAN if unknown, 0 for any. */
static const char *kind_of(Arena *arena, const ExecutionRun *run, double input_shards)
{
    return arena_printf(arena, "%.0f%s", fabs(input_shards), execution_run_sequence(arena, run));
}

static void add_follower(Followers *followers, const ExecutionRun *run, double input_shards)
{
    double first = activity_of(run->execution).first;
    double started = run->execution->started;
    /* Without times, the order of the executions is all that is known. */
    double begun = isnan(first) || isnan(started) ? INFINITY : fmax(first, started);
    const char *kind = kind_of(followers->arena, run, input_shards);
    size_t index = map_index(followers->arena, &followers->by_kind, kind, followers->begun.count);
    if (index < followers->begun.count || LIST_PUSH(followers->arena, &followers->begun, begun))
        followers->begun.items[index] = fmax(followers->begun.items[index], begun);
}

/* One that ran alongside is other work, and no retry. */
static bool is_followed(const Followers *followers, const ExecutionRun *run, double input_shards)
{
    size_t index = map_get(&followers->by_kind, kind_of(followers->arena, run, input_shards));
    return index < followers->begun.count &&
           !(followers->begun.items[index] < activity_of(run->execution).last);
}

/* A retry has the same stages and the same number of input shards. */
static bool has_likely_retry(const Followers *followers, const ExecutionRun *run)
{
    if (isnan(run->input_shards))
        return run->execution->stages.count > 0 && is_followed(followers, run, 0);
    return is_followed(followers, run, run->input_shards) || is_followed(followers, run, NAN);
}

/* Zephyr never retries after a FAILED row, though that row may have been lost. */
static bool may_be_retried(const ExecutionRun *run)
{
    LIST_EACH (stage, &run->stages)
        if (stage->has_given_up)
            return false;
    Progress progress = execution_run_progress(run);
    return progress == PROGRESS_STOPPED || progress == PROGRESS_MISSING;
}

static bool log_announces_retry(const Execution *execution)
{
    LIST_EACH (line, &execution->logs)
        if (log_names_retry(line->text) && strstr(line->text, execution->id))
            return true;
    return false;
}

static bool is_abandoned(const ExecutionRun *run, const Followers *followers, const Census *trial,
                         const Norm *norm)
{
    /* What follows may be the job's next input. The trial then falls short of the others. */
    if (!may_be_retried(run) || (trial->ended < norm->ended && !trial->is_running))
        return false;
    if (log_announces_retry(run->execution))
        return is_followed(followers, run, 0);
    return (run->execution->stages.count > 0 || norm->is_vouched) &&
           has_likely_retry(followers, run);
}

static Census *take_census(const StageContext *context, const Members *members, Side side,
                           Norm *norm)
{
    size_t count = trial_count(context, side);
    Census *trials = ARENA_NEW(context->scratch, Census, count);
    if (!trials)
        return NULL;
    LIST_EACH (member, members) {
        Census *trial = &trials[(*member)->trial];
        Progress progress = execution_run_progress(*member);
        trial->ended += progress == PROGRESS_FINISHED || progress == PROGRESS_FAILED;
        trial->is_running |= progress == PROGRESS_RUNNING;
        trial->lacks_rows |= (*member)->execution->stages.count == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (trials[i].ended > norm->ended)
            norm->ended = trials[i].ended;
        norm->is_vouched |= trials[i].ended > 0 && !trials[i].lacks_rows;
    }
    return trials;
}

void retries_mark_abandoned(const StageContext *context, const Members members[SIDE_COUNT])
{
    Norm norm = {0};
    const Census *trials[SIDE_COUNT];
    EACH_SIDE (side)
        trials[side] = take_census(context, &members[side], side, &norm);
    EACH_SIDE (side) {
        Followers followers = {.arena = context->scratch};
        for (size_t i = members[side].count; trials[side] && i-- > 0;) {
            ExecutionRun *run = members[side].items[i];
            if (i + 1 < members[side].count && members[side].items[i + 1]->trial != run->trial)
                followers = (Followers){.arena = context->scratch};
            run->is_abandoned = is_abandoned(run, &followers, &trials[side][run->trial], &norm);
            add_follower(&followers, run, run->input_shards);
            add_follower(&followers, run, 0);
        }
    }
}
