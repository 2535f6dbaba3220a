/* The one table of options. Parsing, the config file and --help all read it. */
#pragma once

#include "cli/invocation.h"

typedef enum OptionKind {
    OPTION_SETTING, /* passed to settings_set */
    OPTION_TEXT,
    OPTION_LIST,
    OPTION_SWITCH,
    OPTION_COUNT,
    OPTION_SECONDS,
    OPTION_FORMAT,
    OPTION_VIEW,
    OPTION_FAIL_ON,
} OptionKind;

typedef enum OptionGroup {
    OPTIONS_SOURCES,
    OPTIONS_VERDICTS,
    OPTIONS_REPORTS,
    OPTIONS_SCREEN,
    OPTIONS_RUN,
    OPTIONS_GENERAL,
    OPTION_GROUP_COUNT,
} OptionGroup;

typedef struct Option {
    const char *name;
    const char *placeholder; /* NULL when it takes no value */
    const char *help;
    size_t offset; /* of its field in Invocation */
    OptionKind kind;
    OptionGroup group;
    char letter;
    bool is_flag_only; /* not for the config file */
} Option;

extern const Option OPTIONS[];
extern const size_t OPTIONS_COUNT;

/* An unknown name is an error that suggests the nearest, written after `dashes`. */
const Option *option_find(const char *name, const char *dashes, Error *error);
/* `value` must live as long as the invocation. */
int option_apply(Invocation *invocation, const Option *option, const char *value, Error *error);
/* Empties a list, so that a later layer of settings replaces it. */
void option_reset(Invocation *invocation, const Option *option);

/* Applies the user's config file, then `path` if it is not NULL. */
int config_apply(Invocation *invocation, const char *path, Error *error);

void help_write(Buffer *out);
