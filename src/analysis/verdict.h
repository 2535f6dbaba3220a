/* The words for what became of one row, and of a whole comparison. */
#pragma once

#include <stdbool.h>

/* Of one row, most urgent first. */
typedef enum Verdict {
    VERDICT_FAILED,
    VERDICT_STOPPED,
    VERDICT_REGRESSED,
    VERDICT_CHANGED,
    VERDICT_TRADEOFF,
    VERDICT_INCONCLUSIVE,
    VERDICT_RUNNING,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_IMPROVED,
    VERDICT_MUTED,
    VERDICT_UNCHANGED,
    VERDICT_IGNORED,
    VERDICT_FINISHED, /* of a run that is compared with none */
    VERDICT_COUNT,
} Verdict;

/* Of a comparison. Of two, the greater holds. */
typedef enum Outcome {
    OUTCOME_PASS,
    OUTCOME_TRADEOFF,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_REGRESSION,
    OUTCOME_COUNT,
} Outcome;

/* What a pass means to people. Of two, the greater holds. */
typedef enum Gain { GAIN_NONE, GAIN_UNPROVEN, GAIN_PROVEN } Gain;

const char *verdict_name(Verdict verdict);
const char *outcome_name(Outcome outcome);
/* The outcome's name, but a pass is "improved", "unproven gain" or "no change". */
const char *outcome_label(Outcome outcome, Gain gain);

/* What one kind of evidence says about a treatment. */
typedef struct Finding {
    Outcome outcome;
    Gain gain;
    const char *reason; /* a clause for the banner: "1 of 3 stages buys memory with CPU" */
} Finding;
