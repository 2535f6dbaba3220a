#include "check.h"

#include <abscope/abscope.h>
#include <stdlib.h>
#include <unistd.h>

static abscope_error error;

static abscope_options *demo_options(void)
{
    abscope_options *options;
    assert_int_equal(abscope_options_new(&options, &error), 0);
    assert_int_equal(abscope_options_set(options, "source", "demo", &error), 0);
    return options;
}

static abscope_comparison *compare(const char *const *arms, size_t count,
                                   const abscope_options *options)
{
    abscope_evidence *evidence;
    abscope_comparison *comparison;
    assert_int_equal(abscope_load(&evidence, arms, count, options, &error), 0);
    assert_int_equal(abscope_compare(&comparison, evidence, options, &error), 0);
    abscope_evidence_free(evidence);
    return comparison;
}

TEST(each_treatment_has_a_name_and_a_verdict)
{
    abscope_options *options = demo_options();
    abscope_comparison *comparison =
        compare((const char *[]){"baseline", "fast=gain", "regression"}, 3, options);
    abscope_options_free(options);
    assert_int_equal(abscope_treatment_count(comparison), 2);
    assert_string_equal(abscope_treatment_name(comparison, 0), "fast");
    assert_string_equal(abscope_verdict(comparison, 0), "pass");
    assert_string_equal(abscope_verdict(comparison, ABSCOPE_ALL), "regression");
    assert_null(abscope_verdict(comparison, 2));
    assert_null(abscope_treatment_name(comparison, 2));
    abscope_comparison_free(comparison);
}

TEST(rows_have_the_fields_of_the_json_report)
{
    abscope_options *options = demo_options();
    abscope_comparison *comparison = compare((const char *[]){"baseline", "gain"}, 2, options);
    abscope_rows *series, *total;
    assert_int_equal(abscope_rows_new(&total, comparison, 0, "total", NULL, &error), 0);
    assert_int_equal(abscope_options_set(options, "filter", "compress size=4MB", &error), 0);
    assert_int_equal(abscope_rows_new(&series, comparison, 0, "series", options, &error), 0);
    abscope_comparison_free(comparison);
    abscope_options_free(options);

    assert_int_equal(abscope_rows_count(series), 2);
    assert_string_equal(abscope_rows_text(series, 1, "dimensions.size"), "4MB");
    assert_near(abscope_rows_number(series, 0, "n_baseline"), 20, 0);
    assert_null(abscope_rows_text(series, 2, "metric"));
    assert_true(isnan(abscope_rows_number(series, 0, "no_such_field")));
    assert_int_equal(abscope_rows_count(total), 1);
    assert_true(abscope_rows_number(total, 0, "cpu_pct") < -0.3);
    abscope_rows_free(series);
    abscope_rows_free(total);
}

TEST(a_snapshot_brings_its_settings_and_options_go_over_them)
{
    char path[] = "/tmp/abscope-api-XXXXXX";
    close(mkstemp(path));
    abscope_options *options = demo_options();
    assert_int_equal(abscope_options_set(options, "mem-limit", "1M", &error), 0);
    abscope_comparison *comparison = compare((const char *[]){"baseline", "gain"}, 2, options);
    assert_int_equal(abscope_report_save(path, comparison, "snapshot", NULL, &error), 0);
    abscope_comparison_free(comparison);

    comparison = compare((const char *[]){path}, 1, NULL);
    assert_string_equal(abscope_verdict(comparison, 0), "regression");
    abscope_comparison_free(comparison);

    assert_int_equal(abscope_options_set(options, "mem-limit", "none", &error), 0);
    comparison = compare((const char *[]){path}, 1, options);
    char *text;
    assert_int_equal(abscope_report_text(&text, comparison, "txt", NULL, &error), 0);
    assert_contains(text, "IMPROVED");
    free(text);
    abscope_comparison_free(comparison);
    abscope_options_free(options);
    unlink(path);
}

TEST(errors_name_their_cause)
{
    abscope_options *options = demo_options();
    abscope_evidence *evidence;
    assert_int_equal(abscope_options_set(options, "seed", "x", &error), -1);
    assert_contains(error.message, "seed");
    assert_int_equal(abscope_options_set(options, "theme", "dark", &error), -1);
    assert_contains(error.message, "theme");
    const char *arms[] = {"baseline", "gian"};
    assert_int_equal(abscope_load(&evidence, arms, 2, options, &error), -1);
    assert_null(evidence);
    assert_contains(error.message, "gian");
    assert_int_equal(abscope_load(&evidence, arms, 0, NULL, NULL), -1);
    abscope_options_free(options);
}

TEST(two_arrays_can_be_tested)
{
    double low[] = {1, 2, 3, 4, 5}, high[] = {6, 7, 8, 9, 10}, p;
    assert_int_equal(abscope_permutation_test(&p, low, 5, high, 5, NULL, &error), 0);
    assert_near(p, 2.0 / 252, 1e-15);
    high[3] = NAN;
    assert_int_equal(abscope_permutation_test(&p, low, 5, high, 5, NULL, &error), -1);
    assert_contains(error.message, "b[3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_treatment_has_a_name_and_a_verdict),
        cmocka_unit_test(rows_have_the_fields_of_the_json_report),
        cmocka_unit_test(a_snapshot_brings_its_settings_and_options_go_over_them),
        cmocka_unit_test(errors_name_their_cause),
        cmocka_unit_test(two_arrays_can_be_tested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
