#include "check.h"

#include "model/row_set.h"

#define ID "dedup-20260715-050040-1a2b3c4d"
#define MAP "stage0-Map → Scatter"
#define WRITE "stage2-Reduce → Write"

static RowSet rows;
static Shared *owner;

static int begin(void **state __attribute__((unused)))
{
    owner = SHARED_NEW(Shared);
    return 0;
}

static int end(void **state __attribute__((unused)))
{
    row_set_free(&rows);
    shared_release(owner);
    return 0;
}

static const Execution *finish(double as_of)
{
    Executions executions = {0};
    Error error;
    assert_int_equal(row_set_finish(&executions, owner, &rows, as_of, &error), 0);
    return executions.items[0];
}

static void add_worker(const char *attempt, RowStatus status, double time, double cpu,
                       double memory)
{
    WorkerRow row = {0, attempt, status, time, NAN, cpu, 1, 1, memory, memory};
    row_set_add_worker(&rows, ID, MAP, &row);
}

static void add_stage(const char *name, double time, double seq, double cpu)
{
    StageRow row = {.status = STATUS_END, .time = time, .cpu = cpu, .total_shards = 1};
    row_set_add_stage(&rows, ID, name, &row, seq);
}

TEST(the_last_stage_row_by_time_then_seq_wins)
{
    add_stage(MAP, 20, 5, 1);
    add_stage(MAP, 20, 7, 2);
    add_stage(MAP, 20, 6, 3);
    add_stage(MAP, 10, 9, 4);
    const Execution *execution = finish(NAN);
    assert_string_equal(execution->pipeline, "dedup");
    assert_near(execution->stages.items[0].row.cpu, 2, 0);
    assert_int_equal(execution->stages.items[0].repeated_rows, 3);
}

TEST(an_attempt_has_its_last_cpu_and_its_highest_peak)
{
    add_worker("b", STATUS_END, 12, 3, 0);
    add_worker("b", STATUS_START, 10, 0, 0);
    add_worker("b", STATUS_RUNNING, 11, 9, 500);
    add_worker("z", STATUS_START, 1, 0, 0);
    const Stage *stage = &finish(NAN)->stages.items[0];
    assert_int_equal(stage->attempts.count, 2);
    const Attempt *last = LIST_LAST(&stage->attempts);
    assert_int_equal(last->status, STATUS_END);
    assert_near(last->cpu, 3, 0);
    assert_near(last->mem_peak, 500, 0);
    assert_near(last->mem_last, 500, 0);
}

TEST(without_ids_each_start_begins_an_attempt_but_its_copy_does_not)
{
    for (int copy = 0; copy < 2; copy++) {
        add_worker(NULL, STATUS_START, 1, 0, 0);
        add_worker(NULL, STATUS_RUNNING, 2, 5, 100);
        add_worker(NULL, STATUS_START, 3, 0, 0);
        add_worker(NULL, STATUS_END, 4, 7, 100);
    }
    const Stage *stage = &finish(NAN)->stages.items[0];
    assert_int_equal(stage->attempts.count, 2);
    assert_int_equal(stage->attempts.items[0].status, STATUS_RUNNING);
    assert_int_equal(stage->samples.count, 2);
}

TEST(state_follows_the_as_of_time_and_never_the_clock)
{
    add_worker("a", STATUS_RUNNING, 1000, 1, 1);
    assert_int_equal(execution_state(finish(1299)), RUN_RUNNING);
    assert_int_equal(execution_state(finish(1301)), RUN_STOPPED);
    assert_int_equal(execution_state(finish(NAN)), RUN_STOPPED);
}

TEST(a_run_is_final_once_its_plan_and_its_shards_are_all_there)
{
    ExecutionRow planned = {.id = ID,
                            .time = 1,
                            .stages_json =
                                "[{\"stage_name\":\"stage0-Split\",\"stage_type\":\"split\"},"
                                "{\"stage_name\":\"" MAP "\",\"stage_type\":\"map_worker\"}]"};
    row_set_add_execution(&rows, &planned);
    assert_int_equal(execution_state(finish(2)), RUN_RUNNING);
    add_stage(MAP, 10, 1, 1);
    assert_int_equal(execution_state(finish(11)), RUN_FINISHED);
    assert_false(execution_is_final(finish(11)));
    add_worker("a", STATUS_END, 9, 1, 1);
    assert_true(execution_is_final(finish(11)));
}

TEST(stages_follow_their_numbers)
{
    const char *names[] = {MAP, "join-right-2-0-stage0", WRITE, "stage10-Map"};
    for (size_t i = COUNT_OF(names); i > 0; i--)
        add_stage(names[i - 1], NAN, NAN, 1);
    const Execution *execution = finish(NAN);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(execution->stages.items[i].name, names[i]);
}

TEST(log_lines_go_to_the_execution_that_their_key_names)
{
    add_stage(MAP, 1784091700, 1, 1);
    row_set_add_log(&rows, NULL, &(LogLine){1784091650, LOG_ERROR, "/u/job/0:0", "traceback"});
    row_set_add_log(&rows, NULL, &(LogLine){1784091641, LOG_INFO, "/u/job/0:0", "[" ID "] start"});
    row_set_add_log(&rows, NULL, &(LogLine){1784099999, LOG_INFO, "/u/job/0:0", "hours later"});
    row_set_add_log(&rows, NULL, &(LogLine){1784091650, LOG_INFO, "/u/other/0:0", "not ours"});
    const Execution *execution = finish(NAN);
    assert_int_equal(execution->logs.count, 2);
    assert_string_equal(LIST_LAST(&execution->logs)->text, "traceback");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_last_stage_row_by_time_then_seq_wins, begin, end),
        cmocka_unit_test_setup_teardown(an_attempt_has_its_last_cpu_and_its_highest_peak, begin,
                                        end),
        cmocka_unit_test_setup_teardown(
            without_ids_each_start_begins_an_attempt_but_its_copy_does_not, begin, end),
        cmocka_unit_test_setup_teardown(state_follows_the_as_of_time_and_never_the_clock, begin,
                                        end),
        cmocka_unit_test_setup_teardown(a_run_is_final_once_its_plan_and_its_shards_are_all_there,
                                        begin, end),
        cmocka_unit_test_setup_teardown(stages_follow_their_numbers, begin, end),
        cmocka_unit_test_setup_teardown(log_lines_go_to_the_execution_that_their_key_names, begin,
                                        end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
