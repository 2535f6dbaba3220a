#include "cli/run.h"

#include "base/os/file.h"
#include "cli/analyze_findings.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/run_display.h"
#include "cli/run_flags.h"
#include "cli/screen.h"
#include "cli/signals.h"
#include "runner/runner.h"
#include "tui/tui.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

/* Results that commands leave are pooled as ab_test.py pools them, unless a flag says otherwise. */
static int copy_script_settings(Settings *settings, const Invocation *invocation, Error *error)
{
    if (settings_copy(settings, &invocation->settings, error) ||
        settings_set(settings, "basis", "samples", error))
        return -1;
    return settings_apply(settings, &invocation->flag_settings, error);
}

static int follow_plan(Invocation *invocation, Error *error)
{
    RunPlan plan;
    if (flags_read_plan(&plan, invocation, error))
        return -1;
    RunDisplay display = {.invocation = invocation};
    RunOutcome outcome = {0};
    Settings settings = {0};
    plan.timing.observer = display_observer(&display);
    plan.settings = &settings;
    int status = copy_script_settings(&settings, invocation, error);
    if (status == 0 && findings_give_way_to_report(invocation))
        status = run_aside(&outcome, &plan, error);
    else if (status == 0)
        status = runner_run(&outcome, &plan, error);
    settings_free(&settings);
    if (status < 0)
        return -1;
    if (invocation->options.runs > 0 && !outcome.was_measured)
        output_message("--runs was not used, since the commands leave results of their own");
    status = findings_conclude(invocation, outcome.comparison, outcome.was_measured, error);
    shared_release(outcome.comparison);
    return status;
}

/* The comparison opens on the screen, and its report stays on the terminal when that is left. */
static int show_results(Invocation *invocation, bool is_on_terminal, Error *error)
{
    const Options *flags = &invocation->options;
    if (is_on_terminal && signals_forgive_interrupt() && !flags->output &&
        command_screen(invocation, error) < 0)
        return -1;
    /* A signal only ended the measuring, and the rounds so far are still compared. */
    invocation->loader.source.cancel = NULL;
    return command_report_resolved(invocation, &(Marks){0}, error);
}

/* Measuring takes long, so a mistyped path is refused first. The results folder is yet to come. */
static int check_output(Invocation *invocation, const Contest *contest, Error *error)
{
    const char *path = output_path(invocation);
    const char *folder = file_folder(&invocation->arena, path);
    if (file_is_folder(folder) || strstr(folder, contest->results))
        return 0;
    return error_set(error, ERROR_USAGE, "cannot write %s: there is no folder %s", path, folder);
}

static int hold_contest(Invocation *invocation, Error *error)
{
    const Options *flags = &invocation->options;
    Contest contest;
    if (flags_read_contest(&contest, invocation, error) ||
        check_output(invocation, &contest, error))
        return -1;
    bool is_on_terminal = (flags->output || !flags->format) && tui_is_available();
    RunDisplay display = {.invocation = invocation, .wants_screen = is_on_terminal};
    contest.timing.observer = display_observer(&display);
    Strings arms = {0};
    int status = contest_run(&arms, &invocation->arena, &contest, error);
    display_close(&display);
    if (status < 0 && error->kind == ERROR_CANCELLED)
        output_message("stopped before any round was measured");
    if (status < 0)
        return -1;
    output_message("the results are in %s", contest.results);
    invocation->operands = arms;
    /* The arms are paths, and no other source is to be asked about them. */
    invocation->loader.sources = (Strings){0};
    return show_results(invocation, is_on_terminal, error);
}

int command_run(Invocation *invocation, Error *error)
{
    if (flags_ask_for_contest(invocation))
        return hold_contest(invocation, error);
    return follow_plan(invocation, error);
}
