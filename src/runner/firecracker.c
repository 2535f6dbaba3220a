#include "runner/firecracker.h"

#include "base/os/file.h"
#include "base/text/shell.h"
#include "runner/folders.h"

#include <unistd.h>

#define TEST_TOOL "./tools/test.sh"
#define DEV_TOOL "./tools/devtool"

static int check_tool(const char *tool, Error *error)
{
    if (access(tool, X_OK) == 0)
        return 0;
    return error_system(error, "this is not the top of a Firecracker checkout: %s", tool);
}

static int add_pytest_words(Strings *words, Arena *arena, const RunPlan *plan, Error *error)
{
    if (shell_split(words, arena, plan->pytest_opts, error))
        return error_prefix(error, "--pytest-opts");
    return 0;
}

int firecracker_check(const RunPlan *plan, Arena *arena, Error *error)
{
    for (Side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        const RunSide *inputs = &plan->sides[side];
        if (!file_is_folder(inputs->binaries))
            return error_set(error, ERROR_NOT_FOUND, "%s: no such folder of binaries",
                             inputs->binaries);
        if (inputs->artifacts && check_tool(DEV_TOOL, error))
            return -1;
    }
    Strings words = {0};
    return check_tool(TEST_TOOL, error) ? -1 : add_pytest_words(&words, arena, plan, error);
}

static int select_artifacts(const Iteration *iteration, const char *artifacts, Error *error)
{
    const char *words[] = {DEV_TOOL, "set_current_artifacts", artifacts};
    Process process = {.arguments = {.items = words, .count = COUNT_OF(words)}};
    ProcessResult result;
    return iteration_execute(&result, iteration, process, DEV_TOOL, error);
}

static int run_tests(const Iteration *iteration, Side side, Error *error)
{
    Arena *arena = iteration->arena;
    const char *folder = iteration->folders[side];
    const char *binaries;
    if (folders_resolve(&binaries, arena, iteration->plan->sides[side].binaries, error))
        return -1;

    Process process = {0};
    LIST_PUSH(arena, &process.arguments, TEST_TOOL);
    LIST_PUSH(arena, &process.arguments, arena_printf(arena, "--binary-dir=%s", binaries));
    if (add_pytest_words(&process.arguments, arena, iteration->plan, error))
        return -1;
    LIST_PUSH(arena, &process.arguments, "-m");
    LIST_PUSH(arena, &process.arguments, "");
    /* pytest runs in the checkout's tests folder. */
    LIST_PUSH(arena, &process.arguments,
              arena_printf(arena, "--json-report-file=%s%s/test-report.json",
                           folder[0] == '/' ? "" : "../", folder));
    ProcessResult result;
    return iteration_execute(&result, iteration, process, TEST_TOOL, error);
}

static int collect_side(Iteration *iteration, Side side, Error *error)
{
    const RunSide *inputs = &iteration->plan->sides[side];
    bool has_results;
    iteration_say(iteration, "testing %s with %s", folders_letter(side).text, inputs->binaries);
    if (iteration_begin_side(iteration, side, error) ||
        (inputs->artifacts && select_artifacts(iteration, inputs->artifacts, error)) ||
        run_tests(iteration, side, error) ||
        iteration_has_results(&has_results, iteration, side, error))
        return -1;
    if (!has_results)
        return error_set(error, ERROR_NOT_FOUND, "the tests left no metrics in %s",
                         iteration->folders[side]);
    iteration->is_unfinished[side] = false;
    return 0;
}

int firecracker_collect(Iteration *iteration, Error *error)
{
    for (size_t step = 0; step < SIDE_COUNT; step++) {
        Side side = iteration_side(iteration, step);
        if (collect_side(iteration, side, error))
            return error_prefix(error, "side %s", folders_letter(side).text);
    }
    return 0;
}
