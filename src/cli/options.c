#include "cli/options.h"

#include <math.h>
#include <string.h>

#define LARGEST_COUNT 1000000

#define SETTING .kind = OPTION_SETTING, .group = OPTIONS_VERDICTS
#define FIELD(field, type, section)                                                                \
    .offset = offsetof(Invocation, field), .kind = OPTION_##type, .group = OPTIONS_##section
#define FLAG_ONLY .is_flag_only = true

const Option OPTIONS[] = {
    {"source", "SOURCE", "where ids are looked up; repeatable",
     FIELD(loader.sources, LIST, SOURCES)},
    {"split", "KEY", "make the arms from one file, by a dimension",
     FIELD(loader.source.split, TEXT, SOURCES), FLAG_ONLY},
    {"token-command", "CMD", "prints a Proxy-Authorization bearer token",
     FIELD(loader.source.token_command, TEXT, SOURCES)},
    {"header", "'NAME: VALUE'", "sent with every request; repeatable",
     FIELD(loader.source.headers, LIST, SOURCES)},
    {"finelog-command", "CMD", "run for finelog:NAME (finelog)",
     FIELD(loader.source.finelog_command, TEXT, SOURCES)},
    {"timeout", "SECONDS", "for one request to a server",
     FIELD(loader.source.timeout, SECONDS, SOURCES)},
    {"pages", "N", "of a server's runs, for abscope runs (1)", FIELD(pages, COUNT, SOURCES)},

    {"significance", "[METRIC=]P", "a p-value must be under this (0.01)", SETTING},
    {"absolute-strength", "[METRIC=]V", "a change must be over this (0)", SETTING},
    {"noise-threshold", "[METRIC=]F", "a relative change must be over this (0.05)", SETTING},
    {"resamples", "N", "for each permutation test (9999)", SETTING},
    {"seed", "N", "of the resamples (1)", SETTING},
    {"rule", "RULE", "judge series by scenario or by row (auto)", SETTING},
    {"ignore", "KEY=V,...", "series that never count; repeatable", SETTING},
    {"no-default-ignores", NULL, "drop Firecracker's ignore list", SETTING},
    {"drop-dimension", "KEY", "match series without it; repeatable", SETTING},
    {"better", "METRIC=WAY", "lower or higher; repeatable", SETTING},
    {"mem-limit", "SIZE", "a peak over this is a regression (none)", SETTING},
    {"mem-threshold", "F", "a peak must move by more than this (0.15)", SETTING},
    {"work-tolerance", "F", "work within this matches (0.005)", SETTING},
    {"normalize", "BY", "judge CPU per item, byte or none (auto)", SETTING},
    {"group", "BY", "match stages by pipeline or name (pipeline)", SETTING},

    {"format", "FORMAT", "txt, md, csv, json, html or snapshot", FIELD(format, FORMAT, REPORTS),
     FLAG_ONLY},
    {"output", "FILE", "write here; the extension gives the format", FIELD(output, TEXT, REPORTS),
     .letter = 'o', FLAG_ONLY},
    {"view", "VIEW", "stages, series, metrics, failures or all", FIELD(view, VIEW, REPORTS),
     FLAG_ONLY},
    {"filter", "WORDS", "keep rows by text, KEY=VALUE or verdict=V",
     FIELD(arrangement.filter, TEXT, REPORTS), FLAG_ONLY},
    {"sort", "[-]COLUMN", "order the rows; - is descending", FIELD(arrangement.sort, TEXT, REPORTS),
     FLAG_ONLY},
    {"marker", "TEXT", "the comment that marks a Markdown report", FIELD(marker, TEXT, REPORTS)},
    {"fail-on", "VERDICT,...", "those that fail a report (all but pass)",
     FIELD(fail_on, FAIL_ON, REPORTS)},

    {"refresh", "SECONDS", "between reloads; 0 is never", FIELD(refresh, SECONDS, SCREEN)},
    {"theme", "NAME", "a built-in theme, your own, or a file", FIELD(theme, TEXT, SCREEN)},
    {"ascii", NULL, "draw with ASCII only", FIELD(ascii, SWITCH, SCREEN)},
    {"mouse", NULL, "take clicks and the wheel", FIELD(mouse, SWITCH, SCREEN)},

    {"binaries-a", "FOLDER", "the baseline's Firecracker binaries",
     FIELD(run.binaries_a, TEXT, RUN), FLAG_ONLY},
    {"binaries-b", "FOLDER", "the treatment's", FIELD(run.binaries_b, TEXT, RUN), FLAG_ONLY},
    {"artifacts-a", "NAME", "the baseline's test artifacts", FIELD(run.artifacts_a, TEXT, RUN),
     FLAG_ONLY},
    {"artifacts-b", "NAME", "the treatment's", FIELD(run.artifacts_b, TEXT, RUN), FLAG_ONLY},
    {"pytest-opts", "WORDS", "passed to ./tools/test.sh", FIELD(run.pytest_opts, TEXT, RUN),
     FLAG_ONLY},
    {"command-a", "CMD", "any command, as the baseline", FIELD(run.command_a, TEXT, RUN),
     FLAG_ONLY},
    {"command-b", "CMD", "any command, as the treatment", FIELD(run.command_b, TEXT, RUN),
     FLAG_ONLY},
    {"runs", "N", "times that each command is measured", FIELD(run.runs, COUNT, RUN), FLAG_ONLY},
    {"max-iterations", "N", "repeat while a change is flagged (1)",
     FIELD(run.max_iterations, COUNT, RUN), FLAG_ONLY},
    {"results", "FOLDER", "where results are kept (test_results)", FIELD(run.results, TEXT, RUN),
     FLAG_ONLY},

    {"config", "FILE", "settings, over those of your config file",
     FIELD(config_path, TEXT, GENERAL), FLAG_ONLY},
    {"threads", "N", "for reading and testing (every core)",
     FIELD(loader.source.threads, COUNT, GENERAL)},
    {"help", NULL, "show this text", FIELD(wants_help, SWITCH, GENERAL), .letter = 'h', FLAG_ONLY},
    {"version", NULL, "show the version", FIELD(wants_version, SWITCH, GENERAL), FLAG_ONLY},
};

const size_t OPTIONS_COUNT = COUNT_OF(OPTIONS);

const Option *option_find(const char *name, const char *dashes, Error *error)
{
    const char *names[COUNT_OF(OPTIONS)];
    for (size_t i = 0; i < OPTIONS_COUNT; i++)
        names[i] = OPTIONS[i].name;
    int index = text_index(name, names, OPTIONS_COUNT);
    if (index >= 0)
        return &OPTIONS[index];
    const char *nearest = text_nearest(name, &(Strings){.items = names, .count = OPTIONS_COUNT});
    if (nearest)
        error_set(error, ERROR_USAGE, "unknown option %s%s; did you mean %s%s?", dashes, name,
                  dashes, nearest);
    else
        error_set(error, ERROR_USAGE, "unknown option %s%s; see abscope --help", dashes, name);
    return NULL;
}

static bool parse_count(size_t *count, const char *text)
{
    double value;
    if (!number_parse(&value, text) || value < 1 || value > LARGEST_COUNT || value != floor(value))
        return false;
    *count = (size_t)value;
    return true;
}

static bool parse_fail_on(bool *fail_on, Arena *arena, const char *text)
{
    memset(fail_on, 0, OUTCOME_COUNT * sizeof *fail_on);
    Strings names = text_split(arena, text, ',');
    LIST_EACH (name, &names) {
        Outcome outcome;
        if (outcome_parse(&outcome, *name))
            fail_on[outcome] = true;
        else if (strcmp(*name, "none") != 0)
            return false;
    }
    return true;
}

/* Returns what it expected when the text is wrong. */
static const char *store(Invocation *invocation, const Option *option, const char *value)
{
    void *field = (char *)invocation + option->offset;
    switch (option->kind) {
    case OPTION_LIST:
        LIST_PUSH(&invocation->arena, (Strings *)field, value);
        return *value ? NULL : "some text";
    case OPTION_SWITCH:
        *(bool *)field = strcmp(value, "true") == 0;
        return *(bool *)field || strcmp(value, "false") == 0 ? NULL : "true or false";
    case OPTION_COUNT:
        return parse_count(field, value) ? NULL : "a whole number from 1 to 1000000";
    case OPTION_SECONDS:
        return number_parse(field, value) && *(double *)field >= 0 &&
                       *(double *)field <= LARGEST_COUNT
                   ? NULL
                   : "a number of seconds";
    case OPTION_FORMAT:
        invocation->has_format = true;
        return format_parse(field, value, &(Error){0}) == 0 ? NULL : option->help;
    case OPTION_VIEW:
        return view_parse(field, value) ? NULL : option->help;
    case OPTION_FAIL_ON:
        return parse_fail_on(field, &invocation->arena, value)
                   ? NULL
                   : "any of regression, tradeoff and inconclusive, or none";
    default:
        *(const char **)field = value;
        return NULL;
    }
}

int option_apply(Invocation *invocation, const Option *option, const char *value, Error *error)
{
    if (option->kind == OPTION_SETTING)
        return settings_set(&invocation->settings, option->name, value, error);
    const char *expected = store(invocation, option, value);
    if (expected)
        return error_set(error, ERROR_USAGE, "--%s: expected %s, not \"%s\"", option->name,
                         expected, value);
    return arena_check(&invocation->arena, error);
}

void option_reset(Invocation *invocation, const Option *option)
{
    if (option->kind == OPTION_LIST)
        *(Strings *)(void *)((char *)invocation + option->offset) = (Strings){0};
}
