/* Reads a source's runs one at a time, and makes their history. */
#pragma once

#include "analysis/history/history.h"
#include "loader/loader.h"

typedef struct TimelineRequest {
    LoaderOptions loader; /* its first source is read; without any, the current folder */
    const Settings *settings;
    size_t pages; /* of a server's runs */
    size_t since; /* see History */
} TimelineRequest;

int timeline_load(const History **out, const TimelineRequest *request, Error *error);
