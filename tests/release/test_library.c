/* The public functions of release 0.1.0. This test is never edited to fit a change. */
#include <abscope/abscope.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* The compiler refuses these declarations if the header's have changed. */
/* NOLINTBEGIN(readability-redundant-declaration) */
const char *abscope_version(void);
int abscope_options_new(abscope_options **out, abscope_error *error);
int abscope_options_set(abscope_options *options, const char *name, const char *value,
                        abscope_error *error);
void abscope_options_free(abscope_options *options);
int abscope_load(abscope_evidence **out, const char *const *arms, size_t count,
                 const abscope_options *options, abscope_error *error);
void abscope_evidence_free(abscope_evidence *evidence);
int abscope_compare(abscope_comparison **out, const abscope_evidence *evidence,
                    const abscope_options *options, abscope_error *error);
void abscope_comparison_free(abscope_comparison *comparison);
size_t abscope_treatment_count(const abscope_comparison *comparison);
const char *abscope_treatment_name(const abscope_comparison *comparison, size_t treatment);
const char *abscope_verdict(const abscope_comparison *comparison, size_t treatment);
int abscope_rows_new(abscope_rows **out, const abscope_comparison *comparison, size_t treatment,
                     const char *table, const abscope_options *options, abscope_error *error);
void abscope_rows_free(abscope_rows *rows);
size_t abscope_rows_count(const abscope_rows *rows);
double abscope_rows_number(const abscope_rows *rows, size_t row, const char *field);
const char *abscope_rows_text(const abscope_rows *rows, size_t row, const char *field);
int abscope_report_text(char **out, const abscope_comparison *comparison, const char *format,
                        const abscope_options *options, abscope_error *error);
int abscope_report_save(const char *path, const abscope_comparison *comparison, const char *format,
                        const abscope_options *options, abscope_error *error);
int abscope_permutation_test(double *p_value, const double *a, size_t a_count, const double *b,
                             size_t b_count, const abscope_options *options, abscope_error *error);
/* NOLINTEND(readability-redundant-declaration) */

_Static_assert(sizeof(abscope_error) == 1024, "callers allocate an abscope_error");
_Static_assert(ABSCOPE_ALL == SIZE_MAX, "callers have compiled ABSCOPE_ALL in");

#define SUCCEEDS(call) assert_int_equal(call, 0)
#define FAILS(call) assert_int_equal(call, -1)

static const char SAMPLES[] = "build,size,metric,value\n"
                              "old,small,time,10\nold,small,time,11\nold,small,time,12\n"
                              "new,small,time,20\nnew,small,time,22\nnew,small,time,24\n";
static const char STAGES[] = "execution_id,stage_name,status,items,cpu_time_total\n"
                             "base,stage0-Map,END,8,100\nsame,stage0-Map,END,8,100\n"
                             "slower,stage0-Map,END,8,200\ndead,stage0-Map,FAILED,1,5\n";

static char folder[] = "/tmp/abscope-release-XXXXXX";
static abscope_error error;

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    SUCCEEDS(fclose(file));
}

static int enter_folder(void **state)
{
    (void)state;
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return -1;
    write_file("samples.csv", SAMPLES);
    write_file("stages.csv", STAGES);
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    return unlink("samples.csv") | unlink("stages.csv") | rmdir(folder);
}

static abscope_options *options_with(const char *name, const char *value)
{
    abscope_options *options;
    SUCCEEDS(abscope_options_new(&options, &error));
    SUCCEEDS(abscope_options_set(options, name, value, &error));
    return options;
}

/* Frees the options and the evidence, which the comparison may outlive. */
static abscope_comparison *compare(const char *const *arms, size_t count, abscope_options *options)
{
    abscope_evidence *evidence;
    abscope_comparison *comparison;
    SUCCEEDS(abscope_load(&evidence, arms, count, options, &error));
    SUCCEEDS(abscope_compare(&comparison, evidence, options, &error));
    abscope_evidence_free(evidence);
    abscope_options_free(options);
    return comparison;
}

static void options_are_set_by_name(void **state)
{
    (void)state;
    const char *const settings[][2] = {
        {"source", "demo"},
        {"split", "size"},
        {"token-command", "echo"},
        {"header", "A: b"},
        {"finelog-command", "finelog"},
        {"timeout", "0"},
        {"timeout", "2.5"},
        {"threads", "0"},
        {"threads", "1.5"},
        {"threads", "2"},
        {"significance", "time=1%"},
        {"absolute-strength", "1"},
        {"noise-threshold", "0.1"},
        {"resamples", "99"},
        {"seed", "0"},
        {"rule", "row"},
        {"ignore", "size=1"},
        {"no-default-ignores", NULL},
        {"no-default-ignores", "false"},
        {"drop-dimension", "host"},
        {"better", "time=higher"},
        {"mem-limit", "1GiB"},
        {"mem-threshold", "0.2"},
        {"work-tolerance", "0"},
        {"normalize", "item"},
        {"group", "name"},
        {"view", "metrics"},
        {"filter", "x"},
        {"sort", "-verdict"},
        {"marker", "mine"},
    };
    abscope_options *options = options_with("seed", "1");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        SUCCEEDS(abscope_options_set(options, settings[i][0], settings[i][1], &error));
    FAILS(abscope_options_set(options, "seed", "x", &error));
    assert_non_null(strstr(error.message, "seed"));
    FAILS(abscope_options_set(options, "no-such-option", "1", NULL));
    abscope_options_free(options);
}

static void stages_have_verdicts_and_rows(void **state)
{
    (void)state;
    const char *arms[] = {"base", "again=same", "slower", "dead"};
    abscope_comparison *comparison = compare(arms, 4, options_with("source", "stages.csv"));
    assert_int_equal(abscope_treatment_count(comparison), 3);
    assert_string_equal(abscope_treatment_name(comparison, 0), "again");
    assert_string_equal(abscope_verdict(comparison, 0), "pass");
    assert_string_equal(abscope_verdict(comparison, ABSCOPE_ALL), "regression");
    assert_null(abscope_treatment_name(comparison, 3));
    assert_null(abscope_verdict(comparison, 3));

    abscope_rows *stages, *total, *failures, *none;
    SUCCEEDS(abscope_rows_new(&stages, comparison, 1, "stages", NULL, &error));
    SUCCEEDS(abscope_rows_new(&total, comparison, 1, "total", NULL, &error));
    SUCCEEDS(abscope_rows_new(&failures, comparison, 2, "failures", NULL, &error));
    FAILS(abscope_rows_new(&none, comparison, 0, "no-such-table", NULL, &error));
    FAILS(abscope_rows_new(&none, comparison, 3, "stages", NULL, &error));
    abscope_comparison_free(comparison);
    assert_int_equal(abscope_rows_count(stages), 1);
    assert_string_equal(abscope_rows_text(stages, 0, "stage"), "stage0-Map");
    assert_true(abscope_rows_number(total, 0, "cpu_pct") == 1);
    assert_string_equal(abscope_rows_text(failures, 0, "execution_id"), "dead");
    assert_non_null(abscope_rows_text(failures, 0, "evidence.0"));
    assert_true(isnan(abscope_rows_number(stages, 0, "no_such_field")));
    assert_null(abscope_rows_text(stages, 1, "stage"));
    abscope_rows_free(stages);
    abscope_rows_free(total);
    abscope_rows_free(failures);
}

static void series_are_reported_saved_and_reopened(void **state)
{
    (void)state;
    abscope_comparison *comparison =
        compare((const char *[]){"samples.csv"}, 1, options_with("split", "build"));
    const char *formats[] = {"txt", "md", "csv", "json", "html", "snapshot"};
    char *text;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        SUCCEEDS(abscope_report_text(&text, comparison, formats[i], NULL, &error));
        assert_non_null(strstr(text, "time"));
        free(text);
    }
    FAILS(abscope_report_text(&text, comparison, "no-such-format", NULL, &error));
    FAILS(abscope_report_save("samples.csv", comparison, "csv", NULL, &error));
    SUCCEEDS(abscope_report_save("kept.abscope", comparison, "snapshot", NULL, &error));
    abscope_comparison_free(comparison);

    comparison = compare((const char *[]){"kept.abscope"}, 1, NULL);
    SUCCEEDS(unlink("kept.abscope"));
    abscope_rows *rows;
    SUCCEEDS(abscope_rows_new(&rows, comparison, 0, "series", NULL, &error));
    assert_true(abscope_rows_number(rows, 0, "mean_treatment") == 22);
    assert_string_equal(abscope_rows_text(rows, 0, "dimensions.size"), "small");
    abscope_rows_free(rows);
    abscope_options *options = options_with("filter", "size=large");
    SUCCEEDS(abscope_rows_new(&rows, comparison, 0, "series", options, &error));
    assert_int_equal(abscope_rows_count(rows), 0);
    abscope_rows_free(rows);
    abscope_options_free(options);
    abscope_comparison_free(comparison);
}

static void arrays_are_tested_and_failures_leave_nothing(void **state)
{
    (void)state;
    assert_non_null(strchr(abscope_version(), '.'));
    double low[] = {1, 2, 3, 4, 5}, high[] = {6, 7, 8, 9, 10}, p_value;
    SUCCEEDS(abscope_permutation_test(&p_value, low, 5, high, 5, NULL, &error));
    assert_true(fabs(p_value - 2.0 / 252) < 1e-15);
    FAILS(abscope_permutation_test(&p_value, low, 0, high, 5, NULL, &error));

    abscope_evidence *evidence;
    FAILS(abscope_load(&evidence, (const char *[]){"samples.csv", "./gone"}, 2, NULL, &error));
    assert_null(evidence);
    assert_non_null(strstr(error.message, "gone"));
    abscope_options_free(NULL);
    abscope_evidence_free(NULL);
    abscope_comparison_free(NULL);
    abscope_rows_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_set_by_name),
        cmocka_unit_test(stages_have_verdicts_and_rows),
        cmocka_unit_test(series_are_reported_saved_and_reopened),
        cmocka_unit_test(arrays_are_tested_and_failures_leave_nothing),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
