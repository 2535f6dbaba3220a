#include "check.h"

#include "base/limits.h"
#include "loader/snapshot/document.h"

/* Two arms that share one execution, whose one stage is returned to be filled. */
static Stage *make_evidence(Evidence **out, Execution **execution)
{
    Evidence *evidence = SHARED_NEW(Evidence);
    Arena *arena = &evidence->shared.arena;
    *execution = shared_new_held(evidence, sizeof **execution);
    execution_set_id(*execution, "run");
    (*execution)->root_job = (*execution)->coordinator_job = "";
    LIST_PUSH(arena, &(*execution)->stages, (Stage){.name = "stage0-Map", .has_row = true});
    Trial trial = {0};
    LIST_PUSH(arena, &trial.executions, *execution);
    Arm arm = {.name = "arm", .spec = "run"};
    LIST_PUSH(arena, &arm.trials, trial);
    LIST_PUSH(arena, &evidence->arms, arm);
    LIST_PUSH(arena, &evidence->arms, arm);
    *out = evidence;
    return (*execution)->stages.items;
}

static int write_evidence(Buffer *text, Evidence *evidence, Error *error)
{
    Settings settings;
    settings_init(&settings);
    int result = snapshot_write(text, evidence, &settings, NULL, error);
    settings_free(&settings);
    shared_release(evidence);
    return result;
}

TEST(millions_of_memory_samples_reopen)
{
    Evidence *evidence;
    Execution *execution;
    Stage *stage = make_evidence(&evidence, &execution);
    size_t count = LIMIT_JSON_VALUES / 4 + 1;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&evidence->shared.arena, &stage->samples, (MemorySample){0, 1, 2});
    Buffer text = {0};
    Error error;
    assert_int_equal(write_evidence(&text, evidence, &error), 0);

    const Snapshot *snapshot = NULL;
    assert_int_equal(snapshot_parse(&snapshot, "saved", text.data, text.length, &error), 0);
    const Trial *trial = snapshot->evidence->arms.items[1].trials.items;
    assert_int_equal(trial->executions.items[0]->stages.items[0].samples.count, count);
    shared_release(snapshot);
    buffer_free(&text);
}

TEST(what_would_not_reopen_is_not_written)
{
    Evidence *evidence;
    Execution *execution;
    make_evidence(&evidence, &execution);
    for (size_t i = 0; i <= LIMIT_JSON_VALUES / 2; i++)
        LIST_PUSH(&evidence->shared.arena, &execution->notes, "");
    Buffer text = {0};
    Error error;
    assert_int_equal(write_evidence(&text, evidence, &error), -1);
    assert_int_equal(error.kind, ERROR_TOO_LARGE);
    assert_contains(error.message, "was not written");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(millions_of_memory_samples_reopen),
        cmocka_unit_test(what_would_not_reopen_is_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
