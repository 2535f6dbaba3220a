/* Puts an intake's runs in order, and turns its lines into the history's series and failures. */
#pragma once

#include "analysis/history/intake.h"

int history_arrange(Intake *intake, Error *error);
