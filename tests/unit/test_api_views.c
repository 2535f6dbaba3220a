/* Folds and explanations, as a program that uses the library reads them. */
#include "check.h"

#include <abscope/abscope.h>

static abscope_error error;

/* The rows of the demo's first treatment, with one option set. */
static abscope_rows *demo_rows(const char *table, const char *option, const char *value)
{
    const char *const arms[] = {"baseline", "slow=regression", "fast=gain"};
    abscope_options *options;
    abscope_evidence *evidence;
    abscope_comparison *comparison;
    abscope_rows *rows;
    assert_int_equal(abscope_options_new(&options, &error), 0);
    assert_int_equal(abscope_options_set(options, "source", "demo", &error), 0);
    assert_int_equal(abscope_options_set(options, option, value, &error), 0);
    assert_int_equal(abscope_load(&evidence, arms, 3, options, &error), 0);
    assert_int_equal(abscope_compare(&comparison, evidence, options, &error), 0);
    assert_int_equal(abscope_rows_new(&rows, comparison, 0, table, options, &error), 0);
    abscope_comparison_free(comparison);
    abscope_evidence_free(evidence);
    abscope_options_free(options);
    return rows;
}

TEST(groups_hold_every_series)
{
    abscope_rows *series = demo_rows("series", "filter", "suite=false");
    abscope_rows *groups = demo_rows("series", "by", "metric");
    double count = 0;
    for (size_t i = 0; i < abscope_rows_count(groups); i++)
        count += abscope_rows_number(groups, i, "rows");
    assert_true(abscope_rows_count(groups) < abscope_rows_count(series));
    assert_near(count, (double)abscope_rows_count(series), 0);
    abscope_rows_free(series);
    abscope_rows_free(groups);
}

TEST(the_stage_that_explains_is_the_one_that_stands_out_side_by_side)
{
    abscope_rows *matrix = demo_rows("stages", "columns", "treatment");
    abscope_rows *explanations = demo_rows("explanations", "filter", "metric=cpu");
    assert_string_equal(abscope_rows_text(matrix, 0, "stage"),
                        abscope_rows_text(explanations, 0, "where.stage"));
    assert_near(abscope_rows_number(matrix, 0, "columns.slow.change"),
                abscope_rows_number(explanations, 0, "change"), 1e-9);
    assert_true(abscope_rows_number(matrix, 0, "columns.fast.change") <
                abscope_rows_number(matrix, 0, "columns.slow.change"));
    abscope_rows_free(matrix);
    abscope_rows_free(explanations);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_hold_every_series),
        cmocka_unit_test(the_stage_that_explains_is_the_one_that_stands_out_side_by_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
