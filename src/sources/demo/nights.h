/* The demo's history: synthetic nightly runs, made from a seed. */
#pragma once

#include "sources/catalog.h"

#define DEMO_NIGHTS_LABEL "demo (synthetic)"

/* Adds them, oldest first, as runs that the catalog does not list. */
int demo_add_nights(Catalog *catalog, Error *error);
