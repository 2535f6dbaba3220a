/* What lies behind the public API's opaque types. */
#pragma once

#include "loader/snapshot/snapshot.h"
#include "report/report.h"

#include <abscope/abscope.h>
#include <locale.h>

struct abscope_options {
    Options values;
};

struct abscope_evidence {
    Shared shared;
    const Evidence *evidence;
    const Snapshot *snapshot; /* NULL unless it came from one */
};

struct abscope_comparison {
    const Comparison *comparison;
    Marks marks;
};

/* One call from outside. It runs in the C locale, so that the caller's cannot change numbers. */
typedef struct Call {
    locale_t callers_locale;
    Error error;
} Call;

Call call_begin(void);
/* Returns `result`, and passes on the error if there was one. */
int call_end(const Call *call, int result, abscope_error *error);

/* A copy to read from, which shares the memory of `options`. */
Options options_or_defaults(const abscope_options *options);
Report options_report(const abscope_options *options, const abscope_comparison *comparison,
                      Format format);
