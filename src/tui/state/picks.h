/* The runs chosen so far in the picker, and the arms that they make. */
#pragma once

#include "model/execution.h"

typedef enum PickKind {
    PICK_TRIAL,
    PICK_PART, /* of the trial before it: their figures add up */
    PICK_JOB,  /* the run's whole job, as one trial */
} PickKind;

/* A run or a job that can be picked. */
typedef struct Pickable {
    const char *name;
    const char *arm;
    const char *job;     /* the name of a run's job; "" when there is none to pick */
    const char *job_arm; /* selects its submission; NULL when that is not known */
    RunState state;
} Pickable;

typedef struct Pick {
    PickKind kind;
    size_t arm;
    const char *name;
    const char *text; /* as it is written in an arm */
} Pick;

/* Zeroed, it is empty. The picks of the arm numbered `arms` are marked, but not yet taken. */
typedef struct Picks {
    Arena arena;
    LIST(Pick) all;
    size_t arms;
} Picks;

/* The pick of the run or of its job, or NULL. */
const Pick *picks_find(const Picks *picks, const Pickable *run);
void picks_mark(Picks *picks, const Pickable *run, PickKind kind);
void picks_remove(Picks *picks, const Pick *pick);
size_t picks_marked(const Picks *picks);
/* Forgets the marks or, with none, the last arm. False when there was nothing to forget. */
bool picks_undo(Picks *picks);
/* Exchanges the baseline and the last treatment. */
void picks_swap(Picks *picks);
/* For the loader, or with `for_people` by the runs' names. */
const char *picks_arm(const Picks *picks, Arena *arena, size_t arm, bool for_people);
void picks_clear(Picks *picks);
