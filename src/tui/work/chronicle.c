#include "tui/work/chronicle.h"

typedef struct Rereading {
    TimelineRequest request;
    Settings settings;
} Rereading;

static int read_again(Chore *chore)
{
    Rereading *rereading = chore->input;
    const History *history = NULL;
    rereading->request.loader.source.cancel = chore->cancel;
    int status = timeline_load(&history, &rereading->request, &chore->error);
    chore->result = history;
    return status;
}

static int prepare(Chore *chore, const Settings *given, const Assignments *changed, Error *error)
{
    Settings *settings = &((Rereading *)chore->input)->settings;
    if (settings_copy(settings, given, error))
        return -1;
    int status = settings_apply(settings, changed, error);
    arena_adopt(&chore->shared.arena, &settings->arena);
    return status;
}

void chronicle_reload(Chronicle *chronicle, Runtime *runtime, const LoaderOptions *loader,
                      const Settings *given, const Assignments *changed)
{
    const History *history = chronicle->history;
    if (!history->runs.items[0].arm) {
        error_set(&chronicle->error, ERROR_USAGE,
                  "these runs came through a pipe, and cannot be read or judged again");
        return;
    }
    chore_drop(&chronicle->chore);
    Chore *chore = chronicle->chore = chore_new(read_again, sizeof(Rereading));
    if (!chore) {
        error_no_memory(&chronicle->error);
    } else if (prepare(chore, given, changed, &chronicle->error)) {
        chore_drop(&chronicle->chore);
    } else {
        Rereading *rereading = chore->input;
        rereading->request =
            (TimelineRequest){*loader, &rereading->settings, history->pages, history->since};
        chore_start(chore, &runtime->lanes[LANE_FETCH]);
    }
}

void chronicle_update(Chronicle *chronicle)
{
    const Chore *chore = chronicle->chore;
    if (!chore_is_done(chore))
        return;
    if (chore->status) {
        chronicle->error = chore->error;
    } else {
        chronicle->error = (Error){0};
        shared_release(chronicle->history);
        chronicle->history = shared_retain(chore->result);
    }
    chore_drop(&chronicle->chore);
}

void chronicle_close(Chronicle *chronicle)
{
    chore_drop(&chronicle->chore);
    shared_release(chronicle->history);
    *chronicle = (Chronicle){0};
}
