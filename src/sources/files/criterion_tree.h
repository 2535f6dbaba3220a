/* The baselines in criterion's folder: <benchmark>/<baseline>/sample.json. */
#pragma once

#include "sources/files/walk.h"

/* Whether the file is a benchmark's samples under some baseline. */
bool criterion_is_sample(Walk *walk, const WalkFile *file);
/* Whether it has the name of a file that criterion keeps beside them. */
bool criterion_is_extra(const WalkFile *file);

/*
 * The baselines that differ from each other, oldest first. Each run is saved as new/ and then
 * copied, so new/ and base/ are left out when there are enough others.
 */
Strings criterion_baselines(Walk *walk, const WalkFiles *samples);

/* Appends the samples of the baseline `wanted`; if that is NULL, of the last run. */
int criterion_choose(WalkFiles *chosen, Walk *walk, const WalkFiles *samples, const char *root,
                     const char *wanted, Error *error);
