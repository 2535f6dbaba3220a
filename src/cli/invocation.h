/* What the command line, the environment and the config file ask for. */
#pragma once

#include "base/json/json.h"
#include "loader/loader.h"
#include "report/report.h"

typedef enum ExitStatus {
    EXIT_PASS = 0,
    EXIT_FLAGGED = 1,
    EXIT_ERROR = 2,
    EXIT_INCONCLUSIVE = 3,
} ExitStatus;

typedef enum Command {
    COMMAND_SCREEN,
    COMMAND_REPORT,
    COMMAND_RUNS,
    COMMAND_ANALYZE,
    COMMAND_RUN,
    COMMAND_COUNT,
} Command;

/* The flags of `abscope run`. Text is NULL, and a count 0, when not given. */
typedef struct RunFlags {
    const char *binaries_a;
    const char *binaries_b;
    const char *artifacts_a;
    const char *artifacts_b;
    const char *pytest_opts;
    const char *command_a;
    const char *command_b;
    const char *results;
    size_t max_iterations;
    size_t runs;
} RunFlags;

typedef struct Invocation {
    Arena arena;
    Strings operands;

    Settings settings;         /* the config's, then the flags' */
    Assignments flag_settings; /* the flags' alone, which also override a snapshot's */
    LoaderOptions loader;      /* its `cancel` is set by INT, TERM and HUP */
    size_t pages;
    RunFlags run;

    const char *output; /* NULL is standard output */
    const char *marker;
    Arrangement arrangement;

    double refresh;
    const char *theme;
    const char *config_path;
    const char *config_folder;
    cJSON *keys; /* the key bindings of a config file, or NULL */
    const char *keys_path;

    Command command;
    Format format;
    ViewKind view;
    bool fail_on[OUTCOME_COUNT];
    bool has_format;
    bool has_source_flag;
    bool ascii;
    bool mouse;
    bool wants_help;
    bool wants_version;
} Invocation;

int invocation_parse(Invocation *invocation, int count, char **arguments, Error *error);
void invocation_free(Invocation *invocation);
