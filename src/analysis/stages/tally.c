#include "analysis/stages/tally.h"

void tally_add(Tally *sum, const Tally *part)
{
    if (part->progress > sum->progress)
        sum->progress = part->progress;
    sum->parts += part->parts;
    sum->cpu.total += part->cpu.total;
    sum->cpu.level += part->cpu.level;
    for (size_t slice = 0; slice < TRIAL_SLICES; slice++)
        sum->cpu.slices[slice] += part->cpu.slices[slice];
    sum->items += part->items;
    sum->bytes += part->bytes;
    sum->work_items += part->work_items;
    sum->work_bytes += part->work_bytes;
    sum->input_rows += part->input_rows;
    sum->mem_peak = fmax(sum->mem_peak, part->mem_peak);
    sum->elapsed += part->elapsed;
    sum->total_shards += part->total_shards;
    sum->shards_done += part->shards_done;
    sum->shards_preempted += part->shards_preempted;
}
