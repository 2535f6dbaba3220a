/* The settings in a JSON report, keyed by their flags with underscores. */
#pragma once

#include "base/json/writer.h"
#include "options/options.h"

void json_write_settings(JsonWriter *json, Arena *arena, const Settings *settings);
