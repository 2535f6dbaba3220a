/* A program of someone else's, which sees only the installed header. */
#include <abscope/abscope.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static int print_stages(const abscope_comparison *comparison, abscope_error *error)
{
    abscope_rows *rows;
    if (abscope_rows_new(&rows, comparison, 0, "stages", NULL, error) < 0)
        return -1;
    for (size_t i = 0; i < abscope_rows_count(rows); i++)
        printf("%s\t%s\t%.0f\n", abscope_rows_text(rows, i, "stage"),
               abscope_rows_text(rows, i, "verdict"),
               100 * abscope_rows_number(rows, i, "cpu_pct"));
    abscope_rows_free(rows);
    return 0;
}

int main(int count, const char **arguments)
{
    abscope_error error;
    abscope_options *options = NULL;
    abscope_evidence *evidence = NULL;
    abscope_comparison *comparison = NULL;
    (void)setlocale(LC_ALL, "");
    int failed = abscope_options_new(&options, &error) ||
                 abscope_options_set(options, "source", "demo", &error) ||
                 abscope_options_set(options, "noise-threshold", "0.1", &error) ||
                 abscope_load(&evidence, arguments + 1, (size_t)count - 1, options, &error) ||
                 abscope_compare(&comparison, evidence, options, &error) ||
                 print_stages(comparison, &error) ||
                 abscope_report_save("report.json", comparison, "json", options, &error);
    puts(failed ? error.message : abscope_verdict(comparison, ABSCOPE_ALL));
    abscope_comparison_free(comparison);
    abscope_evidence_free(evidence);
    abscope_options_free(options);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
