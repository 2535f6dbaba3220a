/* Runs recorded by tests/recorder, and compiled in. */
#pragma once

#include "sources/source.h"

#define DEMO_SOURCE "demo"

int demo_open(Source **out, Error *error);
