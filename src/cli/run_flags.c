#include "cli/run_flags.h"

#include "base/text/text.h"
#include "runner/revisions.h"

#include <string.h>

#define DEFAULT_PLAN_RUNS 10

static bool names_checkout(const Options *flags)
{
    return flags->binaries_a || flags->binaries_b || flags->artifacts_a || flags->artifacts_b ||
           flags->pytest_opts;
}

bool flags_ask_for_contest(const Invocation *invocation)
{
    const Options *flags = &invocation->options;
    return !names_checkout(flags) && !flags->command_a && !flags->command_b;
}

static int read_results(const char **results, Invocation *invocation, Error *error)
{
    const char *path = invocation->options.results;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *results = arena_strndup(&invocation->arena, path, length);
    return length > 0 ? 0 : error_set(error, ERROR_USAGE, "--results needs a folder");
}

static int read_timing(TimingRequest *timing, Invocation *invocation, const Strings *texts,
                       Error *error)
{
    const Options *flags = &invocation->options;
    *timing = (TimingRequest){.shell = flags->shell,
                              .build = flags->build,
                              .cleanup = flags->cleanup,
                              .warmup = flags->warmup,
                              .runs = flags->runs,
                              .max_time = flags->max_time,
                              .timeout = invocation->flag_timeout,
                              .is_together = flags->together,
                              .parses = flags->parse,
                              .settings = &invocation->settings,
                              .cancel = invocation->loader.source.cancel};
    size_t prepares = flags->prepares.count;
    if (flags->names.count > texts->count)
        return error_set(error, ERROR_USAGE, "--name is given %zu times, for %zu commands",
                         flags->names.count, texts->count);
    if (strings_contain(&flags->names, ""))
        return error_set(error, ERROR_USAGE, "--name needs a name");
    if (prepares > 1 && prepares != texts->count)
        return error_set(error, ERROR_USAGE,
                         "--prepare is given %zu times; give it once, or for each of the %zu "
                         "commands",
                         prepares, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        Contender command = {.text = texts->items[i]};
        if (i < flags->names.count)
            command.name = flags->names.items[i];
        if (prepares > 0)
            command.prepare = flags->prepares.items[prepares > 1 ? i : 0];
        LIST_PUSH(&invocation->arena, &timing->commands, command);
    }
    return arena_check(&invocation->arena, error);
}

static const char *find_contest_problem(const Invocation *invocation)
{
    const Options *flags = &invocation->options;
    size_t commands = invocation->operands.count;
    if (commands == 0 && !flags->revisions)
        return "run needs two commands or more, or --revisions and one; or --command-a and "
               "--command-b, or else --binaries-a, --binaries-b and --pytest-opts";
    if (flags->revisions && commands != 1)
        return "--revisions takes one command; put quotes around a command of several words";
    if (!flags->revisions && commands == 1)
        return "run needs a second command to compare with, or --revisions";
    if (flags->build && !flags->revisions)
        return "--build goes with --revisions";
    if (flags->max_iterations > 1)
        return "--max-iterations goes with --command-a or --binaries-a; these commands are run "
               "until the verdict is settled";
    LIST_EACH (command, &invocation->operands)
        if (!(*command)[strspn(*command, " \t\n")])
            return "a command is empty";
    return NULL;
}

int flags_read_contest(Contest *contest, Invocation *invocation, Error *error)
{
    Arena *arena = &invocation->arena;
    const char *problem = find_contest_problem(invocation);
    if (problem)
        return error_set(error, ERROR_USAGE, "%s", problem);
    *contest = (Contest){0};
    Strings texts = invocation->operands;
    if (invocation->options.revisions) {
        contest->revisions = text_split(arena, invocation->options.revisions, ',');
        if (contest->revisions.count < 2)
            LIST_PUSH(arena, &contest->revisions, WORKING_TREE);
        texts = (Strings){0};
        while (texts.count < contest->revisions.count && !arena->failed)
            LIST_PUSH(arena, &texts, invocation->operands.items[0]);
    }
    if (read_results(&contest->results, invocation, error))
        return -1;
    return read_timing(&contest->timing, invocation, &texts, error);
}

static const char *find_plan_problem(const Options *flags)
{
    bool has_commands = flags->command_a || flags->command_b;
    if (has_commands && names_checkout(flags))
        return "--command-a and --command-b do not go with --binaries, --artifacts or "
               "--pytest-opts";
    if (has_commands && !(flags->command_a && flags->command_b))
        return "run needs both --command-a and --command-b";
    if (!has_commands && !(flags->binaries_a && flags->binaries_b && flags->pytest_opts))
        return "run needs --command-a and --command-b, or else --binaries-a, --binaries-b and "
               "--pytest-opts";
    if (!has_commands && flags->runs > 0)
        return "--runs goes with --command-a and --command-b";
    if (!has_commands && (flags->prepares.count > 0 || flags->cleanup || flags->shell))
        return "--prepare, --cleanup and --shell go with commands, not with --binaries-a";
    if (flags->names.count > 0 || flags->together || flags->parse || flags->revisions ||
        flags->build)
        return "--name, --together, --parse, --revisions and --build go with commands that are "
               "given without a flag: abscope run COMMAND COMMAND";
    return NULL;
}

int flags_read_plan(RunPlan *plan, Invocation *invocation, Error *error)
{
    const Options *flags = &invocation->options;
    if (invocation->operands.count > 0)
        return error_set(error, ERROR_USAGE, "with these flags, run takes only flags, not '%s'",
                         invocation->operands.items[0]);
    const char *problem = find_plan_problem(flags);
    if (problem)
        return error_set(error, ERROR_USAGE, "%s", problem);
    *plan = (RunPlan){
        .sides = {{flags->binaries_a, flags->artifacts_a}, {flags->binaries_b, flags->artifacts_b}},
        .pytest_opts = flags->pytest_opts,
        .max_iterations = flags->max_iterations,
        .source = invocation->loader.source};
    const char *commands[] = {flags->command_a, flags->command_b};
    Strings texts = {.items = commands, .count = flags->command_a ? COUNT_OF(commands) : 0};
    if (read_results(&plan->results, invocation, error) ||
        read_timing(&plan->timing, invocation, &texts, error))
        return -1;
    plan->timing.is_lenient = true;
    if (plan->timing.runs == 0)
        plan->timing.runs = DEFAULT_PLAN_RUNS;
    return 0;
}
