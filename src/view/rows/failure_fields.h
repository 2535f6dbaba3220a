/* The fields of a stage's failure. A group has those of its first member. */
#pragma once

#include "view/tables/row.h"

#define FAILURE_FIELD_COUNT 22

extern const Field failure_fields[FAILURE_FIELD_COUNT];
