/* One round of the loop: its folders, and the children that fill them. */
#pragma once

#include "base/os/process.h"
#include "runner/plan.h"

typedef struct Iteration {
    Arena *arena;
    const RunPlan *plan;
    size_t number;
    const char *folders[SIDE_COUNT];
    bool is_unfinished[SIDE_COUNT]; /* its folder is in use, and its results are not whole */
    bool was_measured;
} Iteration;

/* The side to run at `step`: A B B A A B and so on, so that a steady drift cancels. */
static inline Side iteration_side(const Iteration *iteration, size_t step)
{
    return (iteration->number + step / 2 + step) % 2 ? SIDE_TREATMENT : SIDE_BASELINE;
}

#define iteration_say(iteration, ...) observer_say(&(iteration)->plan->timing.observer, __VA_ARGS__)

/* Makes the side's folder, empty. */
int iteration_begin_side(Iteration *iteration, Side side, Error *error);
/* A status other than 0 is an error, which calls the child `name`. */
int iteration_execute(ProcessResult *result, const Iteration *iteration, Process process,
                      const char *name, Error *error);
/* Results that cannot be read are an error. */
int iteration_has_results(bool *has_results, const Iteration *iteration, Side side, Error *error);
