/* The first step of a load: finds the executions that are wanted, and brings in their outlines. */
#pragma once

#include "sources/finelog/queries/job_survey.h"

/* Fills in the watch's jobs and matches, and adds an entry for each execution, with rows or not. */
int survey_run(Load *load, Error *error);
