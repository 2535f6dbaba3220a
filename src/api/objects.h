/* What lies behind the public API's opaque types. */
#pragma once

#include "loader/loader.h"
#include "loader/snapshot/snapshot.h"
#include "report/report.h"

#include <abscope/abscope.h>
#include <locale.h>

struct abscope_options {
    Arena arena;
    Assignments settings; /* kept as given, so that they can go over a snapshot's */
    LoaderOptions loader;
    Report report;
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

const abscope_options *options_or_defaults(const abscope_options *options);
Report options_report(const abscope_options *options, const abscope_comparison *comparison,
                      Format format);
