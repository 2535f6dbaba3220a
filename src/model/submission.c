#include "model/submission.h"

#include <math.h>
#include <string.h>

/* A job's pipelines follow one another well within this many seconds. */
#define LONG_PAUSE 3600.0

Submission submission_begin(const Run *first)
{
    return (Submission){.first = *first, .busy_until = NAN, .ended = NAN};
}

void submission_add(Submission *submission, const Run *run)
{
    if (run->state == RUN_FAILED) {
        submission->failed = *run;
        submission->has_failed = true;
    }
    /* One that left no rows may have waited for its first worker. */
    double busy_until = run->updated;
    if (run->stages.count == 0 || isnan(busy_until))
        busy_until = fmax(busy_until, run->time + FIRST_WORKER_SECONDS);
    submission->busy_until = fmax(submission->busy_until, busy_until);
    submission->ended = fmin(submission->ended, run->job_ended);
}

static bool repeats(const Run *run, const Run *earlier)
{
    if (strcmp(run->pipeline, earlier->pipeline) != 0 ||
        fabs(run->input_shards - earlier->input_shards) > 0)
        return false;
    for (size_t i = 0; !*run->pipeline && i < run->stages.count && i < earlier->stages.count; i++)
        if (strcmp(run->stages.items[i].name, earlier->stages.items[i].name) != 0)
            return false;
    return true;
}

/*
 * Iris's record of the driver's end tells for certain. Without it, a new submission follows a long
 * pause, and begins at the start or, with the steps before it cached, where the last one failed.
 */
Sequel submission_sequel(const Submission *submission, const Run *next)
{
    if (submission->ended < next->time)
        return SEQUEL_AFTER_END;
    if (!(next->time - submission->busy_until > LONG_PAUSE))
        return SEQUEL_GOES_ON;
    if (repeats(next, &submission->first) ||
        (submission->has_failed && repeats(next, &submission->failed)))
        return SEQUEL_STARTS_OVER;
    return SEQUEL_AFTER_PAUSE;
}

bool submission_may_part(const Execution *earlier, const Execution *later)
{
    return earlier->job_ended < later->started || later->started - earlier->updated > LONG_PAUSE;
}
