#include "cli/run.h"

#include "cli/analyze_findings.h"
#include "cli/output.h"
#include "runner/runner.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_RUNS 10

static int check_flags(const Invocation *invocation, Error *error)
{
    const Options *flags = &invocation->options;
    bool has_commands = flags->command_a || flags->command_b;
    const char *problem = NULL;
    if (invocation->operands.count > 0)
        return error_set(error, ERROR_USAGE, "run takes only flags, not '%s'",
                         invocation->operands.items[0]);
    if (has_commands && (flags->binaries_a || flags->binaries_b || flags->artifacts_a ||
                         flags->artifacts_b || flags->pytest_opts))
        problem =
            "--command-a and --command-b do not go with --binaries, --artifacts or --pytest-opts";
    else if (has_commands && !(flags->command_a && flags->command_b))
        problem = "run needs both --command-a and --command-b";
    else if (!has_commands && !(flags->binaries_a && flags->binaries_b && flags->pytest_opts))
        problem = "run needs --command-a and --command-b, or else --binaries-a, --binaries-b and "
                  "--pytest-opts";
    else if (!has_commands && flags->runs > 0)
        problem = "--runs goes with --command-a and --command-b";
    else if (!*flags->results)
        problem = "--results needs a folder";
    return problem ? error_set(error, ERROR_USAGE, "%s", problem) : 0;
}

static const char *results_folder(Invocation *invocation)
{
    const char *path = invocation->options.results;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return path[length] ? arena_strndup(&invocation->arena, path, length) : path;
}

static void show_progress(const char *line, void *payload)
{
    (void)payload;
    output_message("%s", line);
}

/* Keeps what the children print out of a report on standard output. */
static int run_aside(RunOutcome *outcome, const RunPlan *plan, Error *error)
{
    int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (saved < 0)
        return error_system(error, "standard output");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    int status = runner_run(outcome, plan, error);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    return status;
}

int command_run(Invocation *invocation, Error *error)
{
    if (check_flags(invocation, error))
        return -1;
    const Options *flags = &invocation->options;
    RunPlan plan = {.sides = {{flags->command_a, flags->binaries_a, flags->artifacts_a},
                              {flags->command_b, flags->binaries_b, flags->artifacts_b}},
                    .pytest_opts = flags->pytest_opts,
                    .results = results_folder(invocation),
                    .max_iterations = flags->max_iterations,
                    .runs = flags->runs ? flags->runs : DEFAULT_RUNS,
                    .settings = &invocation->settings,
                    .source = invocation->loader.source,
                    .on_progress = show_progress};
    if (arena_check(&invocation->arena, error))
        return -1;
    RunOutcome outcome = {0};
    int status = 0;
    if (findings_give_way_to_report(invocation))
        status = run_aside(&outcome, &plan, error);
    else
        status = runner_run(&outcome, &plan, error);
    if (status < 0)
        return -1;
    if (flags->runs > 0 && !outcome.was_measured)
        output_message("--runs was not used, since the commands leave results of their own");
    status = findings_conclude(invocation, outcome.comparison, outcome.was_measured, error);
    shared_release(outcome.comparison);
    return status;
}
