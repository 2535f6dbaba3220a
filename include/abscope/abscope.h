/*
 * libabscope: loads runs, compares them, and gives rows and reports. See libabscope(3).
 *
 * A function that can fail returns 0, or -1 with `error` filled in. What comes back through an
 * `out` argument is the caller's, and has a function that frees it and accepts NULL. A returned
 * text belongs to the object that gave it. Wherever options are taken, NULL means the defaults.
 */
#ifndef ABSCOPE_ABSCOPE_H
#define ABSCOPE_ABSCOPE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ABSCOPE_API __attribute__((visibility("default")))

/* In place of a treatment's index: all of them. */
#define ABSCOPE_ALL ((size_t)-1)

typedef struct abscope_error {
    char message[1024];
} abscope_error;

typedef struct abscope_options abscope_options;
typedef struct abscope_evidence abscope_evidence;
typedef struct abscope_comparison abscope_comparison;
typedef struct abscope_rows abscope_rows;

ABSCOPE_API const char *abscope_version(void);

ABSCOPE_API int abscope_options_new(abscope_options **out, abscope_error *error);
/* Takes a long option of abscope(1), without its dashes: ("noise-threshold", "0.1"). */
ABSCOPE_API int abscope_options_set(abscope_options *options, const char *name, const char *value,
                                    abscope_error *error);
ABSCOPE_API void abscope_options_free(abscope_options *options);

/* Loads a baseline and its treatments, written as on the command line, or one snapshot. */
ABSCOPE_API int abscope_load(abscope_evidence **out, const char *const *arms, size_t count,
                             const abscope_options *options, abscope_error *error);
ABSCOPE_API void abscope_evidence_free(abscope_evidence *evidence);

/* The comparison may outlive the evidence and the options. */
ABSCOPE_API int abscope_compare(abscope_comparison **out, const abscope_evidence *evidence,
                                const abscope_options *options, abscope_error *error);
ABSCOPE_API void abscope_comparison_free(abscope_comparison *comparison);

ABSCOPE_API size_t abscope_treatment_count(const abscope_comparison *comparison);
/* NULL when there is no such treatment. */
ABSCOPE_API const char *abscope_treatment_name(const abscope_comparison *comparison,
                                               size_t treatment);
/* "pass", "tradeoff", "inconclusive" or "regression"; NULL when there is no such treatment. */
ABSCOPE_API const char *abscope_verdict(const abscope_comparison *comparison, size_t treatment);

/*
 * `table` is "total" or the name of a view: "stages", "series", "metrics", "failures" or
 * "explanations". The rows may outlive the comparison.
 */
ABSCOPE_API int abscope_rows_new(abscope_rows **out, const abscope_comparison *comparison,
                                 size_t treatment, const char *table,
                                 const abscope_options *options, abscope_error *error);
ABSCOPE_API void abscope_rows_free(abscope_rows *rows);
ABSCOPE_API size_t abscope_rows_count(const abscope_rows *rows);
/*
 * `field` is named as in the JSON report, and a dot goes deeper: "cpu_pct", "dimensions.size",
 * "notes.0". What is unknown or absent is NAN, or NULL.
 */
ABSCOPE_API double abscope_rows_number(const abscope_rows *rows, size_t row, const char *field);
ABSCOPE_API const char *abscope_rows_text(const abscope_rows *rows, size_t row, const char *field);

/* `format` is "txt", "md", "csv", "json", "html" or "snapshot". Free the text with free(). */
ABSCOPE_API int abscope_report_text(char **out, const abscope_comparison *comparison,
                                    const char *format, const abscope_options *options,
                                    abscope_error *error);
/* A failure leaves any old file whole. */
ABSCOPE_API int abscope_report_save(const char *path, const abscope_comparison *comparison,
                                    const char *format, const abscope_options *options,
                                    abscope_error *error);

/* The two-sided permutation test of mean(b) - mean(a). It reads "resamples" and "seed". */
ABSCOPE_API int abscope_permutation_test(double *p_value, const double *a, size_t a_count,
                                         const double *b, size_t b_count,
                                         const abscope_options *options, abscope_error *error);

#ifdef __cplusplus
}
#endif

#endif
