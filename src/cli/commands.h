/* Each command has a header of its own. */
#pragma once

#include "cli/report.h"
#include "cli/run.h"
#include "cli/runs.h"
#include "cli/screen.h"
