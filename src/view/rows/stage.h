/* The stages of two arms as rows, with each pipeline's sum and the total. */
#pragma once

#include "view/tables/table.h"

extern const View stage_view;
