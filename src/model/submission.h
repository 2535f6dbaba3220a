/*
 * A finished job's name can be used again, and no row names the submission. This is the one rule
 * that tells two of them apart.
 */
#pragma once

#include "model/run_list.h"

/* What is known so far of one submission. It points into its runs' lists of stages. */
typedef struct Submission {
    Run first;
    Run failed; /* the last execution that did, if `has_failed` */
    bool has_failed;
    double busy_until;
    double ended; /* by Iris's record, or NAN */
} Submission;

/* What the job's next execution means for a submission. */
typedef enum Sequel {
    SEQUEL_GOES_ON,
    SEQUEL_AFTER_PAUSE, /* it goes on, though after so long that this is in doubt */
    SEQUEL_STARTS_OVER, /* a new submission, going by a long pause and the pipeline that follows */
    SEQUEL_AFTER_END,   /* a new submission, by Iris's record */
} Sequel;

/* Every execution, the first too, is then added in the order of their starts. */
Submission submission_begin(const Run *first);
void submission_add(Submission *submission, const Run *run);
Sequel submission_sequel(const Submission *submission, const Run *next);
/* Whether the job ended, or paused for long, between two of its executions. */
bool submission_may_part(const Execution *earlier, const Execution *later);

static inline bool sequel_is_new(Sequel sequel)
{
    return sequel == SEQUEL_STARTS_OVER || sequel == SEQUEL_AFTER_END;
}
