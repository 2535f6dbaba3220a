/* Sorts the executions of both arms into pipelines. */
#pragma once

#include "analysis/stages/runs.h"

/* The executions of one pipeline. */
typedef struct Group {
    const char *key;     /* its name, or else its sequence of stages */
    const char *name;    /* "" when it has none */
    ExecutionRun *model; /* the member with the most stages */
    Members members[SIDE_COUNT];
    size_t *in_trial[SIDE_COUNT]; /* how many members each trial has */
} Group;

typedef LIST(Group) Groups;

/* Also marks abandoned executions, and gives the others the stages that they never reached. */
Groups stage_groups_find(const StageContext *context, ExecutionRuns *runs);
