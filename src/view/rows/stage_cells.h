/* The cells of a stage's row that show more than their field's figure. */
#pragma once

#include "view/tables/table.h"

/* Whether its change is known only over the shards that both arms have finished. */
bool stage_is_provisional(const StageResult *stage);

void show_stage_cpu_baseline(Cell *cell, const Place *at);
void show_stage_cpu_treatment(Cell *cell, const Place *at);
void show_stage_cpu_pct(Cell *cell, const Place *at);
void show_stage_bar(Cell *cell, const Place *at);
void show_stage_interval(Cell *cell, const Place *at);
void show_stage_per_item(Cell *cell, const Place *at);
void show_stage_memory_delta(Cell *cell, const Place *at);
void show_stage_p_value(Cell *cell, const Place *at);
void show_stage_progress(Cell *cell, const Place *at);
void show_stage_work(Cell *cell, const Place *at);
void show_stage_shards(Cell *cell, const Place *at);
