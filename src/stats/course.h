/* How a figure has moved over many runs: its steps, and the stretches over which it crept. */
#pragma once

#include "base/memory/list.h"

/* Changes are fractions of the level before. One from zero is infinite. */
typedef struct CourseStep {
    size_t index;  /* the first value of the new level */
    double before; /* the medians on either side */
    double after;
    double change;
    double low; /* the 95% interval of the change */
    double high;
    double p_value;    /* allows for the number of places that were tried */
    bool is_confirmed; /* enough values have followed it */
} CourseStep;

/* A slow rise or fall, from `first` up to `end`, with no step in it. */
typedef struct CourseTrend {
    size_t first;
    size_t end;
    double before; /* the ends of a fitted line */
    double after;
    double change;
} CourseTrend;

typedef struct Course {
    LIST(CourseStep) steps;
    LIST(CourseTrend) trends;
    /* The change of the newest value, if it lies far off its level; else NAN. It may be a spike. */
    double last_jump;
} Course;

/*
 * Finds what passes `threshold`, a fraction, in finite values that are in order of time. It takes
 * n log n time. The result lives in `arena`, which remembers if memory ran out.
 */
Course course_of(Arena *arena, const double *values, size_t count, double threshold,
                 double significance);
