#include "api/objects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_AMOUNT 1e6

static const abscope_options DEFAULTS = {
    .loader.loads_once = true,
    .report = {.treatment = ALL_TREATMENTS, .view = VIEW_ALL},
};

const abscope_options *options_or_defaults(const abscope_options *options)
{
    return options ? options : &DEFAULTS;
}

Report options_report(const abscope_options *options, const abscope_comparison *comparison,
                      Format format)
{
    Report report = options_or_defaults(options)->report;
    report.comparison = comparison->comparison;
    report.marks = &comparison->marks;
    report.format = format;
    return report;
}

int abscope_options_new(abscope_options **out, abscope_error *error)
{
    Call call = call_begin();
    *out = malloc(sizeof **out);
    if (*out)
        **out = DEFAULTS;
    return call_end(&call, *out ? 0 : error_no_memory(&call.error), error);
}

void abscope_options_free(abscope_options *options)
{
    if (options)
        arena_free(&options->arena);
    free(options);
}

static int add_setting(abscope_options *options, Assignment setting, Error *error)
{
    Settings trial;
    settings_init(&trial);
    int result = settings_set(&trial, setting.name, setting.value, error);
    settings_free(&trial);
    if (result == 0)
        LIST_PUSH(&options->arena, &options->settings, setting);
    return result;
}

static bool set_text(abscope_options *options, const char *name, const char *value)
{
    const struct {
        const char *name;
        const char **field;
    } texts[] = {
        {"split", &options->loader.source.split},
        {"token-command", &options->loader.source.token_command},
        {"finelog-command", &options->loader.source.finelog_command},
        {"filter", &options->report.arrangement.filter},
        {"sort", &options->report.arrangement.sort},
        {"marker", &options->report.marker},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (strcmp(name, texts[i].name) == 0) {
            *texts[i].field = value;
            return true;
        }
    }
    return false;
}

static int set_amount(SourceOptions *source, const char *name, const char *value, Error *error)
{
    double amount;
    if (!number_parse(&amount, value) || amount < 0 || amount > LARGEST_AMOUNT)
        return error_set(error, ERROR_USAGE, "%s: expected a number, not \"%s\"", name, value);
    if (strcmp(name, "timeout") == 0)
        source->timeout = amount;
    else
        source->threads = (size_t)ceil(amount);
    return 0;
}

static int set(abscope_options *options, const char *name, const char *value, Error *error)
{
    if (set_text(options, name, value))
        return 0;
    if (settings_has(name))
        return add_setting(options, (Assignment){arena_strdup(&options->arena, name), value},
                           error);
    if (strcmp(name, "source") == 0)
        LIST_PUSH(&options->arena, &options->loader.sources, value);
    else if (strcmp(name, "header") == 0)
        LIST_PUSH(&options->arena, &options->loader.source.headers, value);
    else if (strcmp(name, "timeout") == 0 || strcmp(name, "threads") == 0)
        return set_amount(&options->loader.source, name, value, error);
    else if (strcmp(name, "view") != 0)
        return error_set(error, ERROR_USAGE, "the library has no option \"%s\"", name);
    else if (!view_parse(&options->report.view, value))
        return error_set(error, ERROR_USAGE, "there is no view \"%s\"", value);
    return 0;
}

int abscope_options_set(abscope_options *options, const char *name, const char *value,
                        abscope_error *error)
{
    Call call = call_begin();
    const char *copy = arena_strdup(&options->arena, value ? value : "true");
    int result = set(options, name, copy, &call.error);
    return call_end(&call, result < 0 ? -1 : arena_check(&options->arena, &call.error), error);
}
