/*
 * Loads whole executions in three steps, each of which is one batch: the survey, their attempts,
 * and the detail of their failures. The search for earlier runs rides with the last two.
 */
#pragma once

#include "sources/finelog/queries/server.h"
#include "sources/finelog/queries/watch.h"

typedef struct FetchPlan {
    const Wants *wants;
    const Watch *before; /* may be NULL */
    bool trusts_marks;   /* see Load */
    bool only_finds;     /* ends after the survey, so that the watch has ids and no executions */
} FetchPlan;

/* The caller releases the watch. */
int fetch_watch(const Watch **out, Server *server, const FetchPlan *fetch, Error *error);
