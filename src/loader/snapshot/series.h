/* An arm's series as a snapshot stores them: in members of the arm's own object. */
#pragma once

#include "base/json/writer.h"
#include "loader/snapshot/decoder.h"

void snapshot_write_series(JsonWriter *json, const SeriesSet *set);
/* NULL when memory runs out. */
const SeriesSet *snapshot_read_series(Decoder *decoder, const cJSON *object);
