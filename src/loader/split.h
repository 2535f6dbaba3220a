/* Makes the arms of --split out of one set of series. */
#pragma once

#include "model/evidence.h"

/* Adds an arm to the evidence for each value of the dimension, in the order first seen. */
int split_arm(Evidence *evidence, const Arm *whole, const char *dimension, Error *error);
