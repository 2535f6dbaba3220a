#include "api/objects.h"

#include <assert.h>

const char *abscope_version(void)
{
    return ABSCOPE_RELEASE;
}

Call call_begin(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return (Call){.callers_locale = plain ? uselocale(plain) : NULL};
}

int call_end(const Call *call, int result, abscope_error *error)
{
    if (call->callers_locale)
        freelocale(uselocale(call->callers_locale));
    if (result < 0 && error)
        text_copy(error->message, sizeof error->message, call->error.message);
    return result;
}

Options options_or_defaults(const abscope_options *options)
{
    if (options)
        return options->values;
    Options defaults;
    options_init(&defaults);
    return defaults;
}

Report options_report(const abscope_options *options, const abscope_comparison *comparison,
                      Format format)
{
    Options values = options_or_defaults(options);
    Report report;
    Error error = {0};
    report_from_options(&report, &values, &error);
    /* abscope_options_set refuses whatever would fail here. */
    assert(error.kind == ERROR_NONE);
    report.comparison = comparison->comparison;
    report.marks = &comparison->marks;
    report.format = format;
    return report;
}
