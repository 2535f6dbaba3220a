/* The noise that shows between an arm's trials, and between the blocks of one trial's shards. */
#pragma once

#include "analysis/stages/row.h"

/* A NoiseModel; see judge.c. */
bool noise_from_trials(OpenRow *row, const StageContext *context);
