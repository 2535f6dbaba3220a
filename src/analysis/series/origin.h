/* The series of two arms, and then of their history, under the names that they are matched by. */
#pragma once

#include "model/evidence.h"

/*
 * Leaves out the dropped dimensions. Origins become a dimension where two programs use one name,
 * and are otherwise forgotten, so that a program may be renamed between the arms. The sets last as
 * long as the arena and the arms.
 */
int series_sets_for_matching(SeriesSet sets[3], Arena *arena, const Arm *const arms[2],
                             const Strings *dropped, Error *error);
