#include "tui/work/session.h"

#include <assert.h>

typedef struct Judging {
    const Evidence *evidence;
    Settings settings;
    CompareOptions options;
} Judging;

static int compare(Job *job)
{
    Judging *judging = job->input;
    const Comparison *comparison = NULL;
    judging->options.cancel = job->cancel;
    int status = comparison_new(&comparison, judging->evidence, &judging->settings,
                                &judging->options, &job->error);
    job->result = comparison;
    return status;
}

static void start(Session *session, Runtime *runtime, const Evidence *evidence)
{
    job_drop(&session->job);
    shared_retain(evidence);
    shared_release(session->compared);
    session->compared = evidence;
    Job *job = session->job = job_new(compare, sizeof(Judging));
    if (!job) {
        error_no_memory(&session->error);
        return;
    }
    Judging *judging = job->input;
    if (settings_copy(&judging->settings, &session->settings, &session->error)) {
        job_drop(&session->job);
        return;
    }
    arena_adopt(&job->shared.arena, &judging->settings.arena);
    judging->evidence = evidence;
    judging->options =
        (CompareOptions){.threads = session->threads, .previous = session->comparison};
    shared_hold(job, evidence);
    if (session->comparison)
        shared_hold(job, session->comparison);
    job_start(job, &runtime->lanes[LANE_COMPARE]);
}

static void take(Session *session)
{
    const Job *job = session->job;
    if (job->status) {
        session->error = job->error;
    } else {
        session->error = (Error){0};
        shared_release(session->comparison);
        session->comparison = shared_retain(job->result);
        if (session->treatment >= session->comparison->contrasts.count)
            session->treatment = 0;
    }
    job_drop(&session->job);
    session->is_rejudging = false;
}

void session_update(Session *session, Runtime *runtime, bool is_paused)
{
    const Feed *feed = &session->feed;
    bool is_awaited = session->is_asked || !session->comparison;
    if (job_is_done(session->job) &&
        (is_awaited || session->is_rejudging || !(is_paused || runtime_is_typing(runtime))))
        take(session);
    if (!session->job && feed->data && feed->data != session->compared)
        start(session, runtime, feed->data);
    if (!session->job && !feed->is_asked)
        session->is_asked = false;
    if (session->comparison && session->comparison->evidence == feed->data)
        session->fresh_at = feed->interval > 0 ? feed->fresh_at : session->compared->as_of;
}

void session_reload(Session *session)
{
    session->is_asked = true;
    feed_reload(&session->feed);
}

void session_rejudge(Session *session, Runtime *runtime)
{
    /* The evidence on screen has been resampled already; anything newer follows. */
    const Evidence *evidence = session->compared;
    if (session->comparison)
        evidence = session->comparison->evidence;
    if (evidence) {
        start(session, runtime, evidence);
        session->is_rejudging = true;
    }
}

void session_close(Session *session)
{
    feed_close(&session->feed);
    job_drop(&session->job);
    shared_release(session->comparison);
    shared_release(session->compared);
    *session = (Session){.settings = session->settings, .threads = session->threads};
}

const Contrast *session_contrast(const Session *session)
{
    if (!session->comparison)
        return NULL;
    assert(session->treatment < session->comparison->contrasts.count);
    return &session->comparison->contrasts.items[session->treatment];
}

const Error *session_error(const Session *session)
{
    if (session->feed.error.kind)
        return &session->feed.error;
    return session->error.kind ? &session->error : NULL;
}
