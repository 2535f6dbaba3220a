/* Finds the executions of jobs, in zephyr.execution and in their logs, and whether they go on. */
#pragma once

#include "sources/finelog/queries/load.h"

/* A part of a log line that holds ids. */
typedef struct Stretch {
    size_t job;
    const char *text;
} Stretch;

/* Only `load` needs a value to begin with. */
typedef struct JobSurvey {
    Load *load;
    bool is_first; /* no earlier load had these jobs */
    Strings roots;
    LIST(Stretch) stretches;
    const char *log_failure;
    bool has_looked_far;
    bool has_asked_life;
} JobSurvey;

/* Adds the wanted jobs to the watch, and asks for what they have written since the last load. */
void job_survey_ask(JobSurvey *survey);
/* Gives the jobs the ids and mentions that came. */
void job_survey_take(JobSurvey *survey);
/* Says when and how the job ended, going by the ids that it has so far. */
void job_survey_find_end(const JobSurvey *survey, WatchedJob *job);
/* Asks what those turn out to need. `has_answers` is false before the first request. */
void job_survey_ask_more(JobSurvey *survey, bool has_answers);
/* Leaves out the submissions that were not asked for. */
int job_survey_finish(JobSurvey *survey, Error *error);
/* The execution without rows that may still be waiting for its first worker, or NULL. */
const char *job_waiting_id(const WatchedJob *job, double now);
