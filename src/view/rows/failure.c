#include "view/tables/layout.h"

#include <string.h>

static const Failure *failure_at(const Place *at)
{
    return at->row->item;
}

static const Shard *culprit_at(const Place *at)
{
    return failure_at(at)->shards.count ? failure_at(at)->shards.items : NULL;
}

static void fill_arm(Cell *cell, const Place *at)
{
    cell_text(cell, side_name(failure_at(at)->side), side_meaning(failure_at(at)->side));
}

static void fill_verdict(Cell *cell, const Place *at)
{
    cell_verdict(cell, failure_at(at)->verdict);
    if (failure_at(at)->is_abandoned)
        cell_text(cell, "abandoned", MEANING_QUIET);
}

static void fill_cause(Cell *cell, const Place *at)
{
    cell_text(cell, cause_name(failure_at(at)->cause),
              failure_at(at)->is_abandoned ? MEANING_QUIET : MEANING_PLAIN);
}

static void fill_shard(Cell *cell, const Place *at)
{
    const Shard *shard = culprit_at(at);
    if (!shard)
        return;
    size_t others = failure_at(at)->shards.count - 1;
    cell->value = shard->index;
    if (others)
        cell_printf(cell, "%d and %zu more", shard->index, others);
    else
        cell_printf(cell, "%d", shard->index);
}

static void fill_attempts(Cell *cell, const Place *at)
{
    if (culprit_at(at))
        cell_tally(cell, culprit_at(at)->attempt_count, MEANING_PLAIN);
}

static void fill_peak(Cell *cell, const Place *at)
{
    if (culprit_at(at))
        cell_number(cell, culprit_at(at)->mem_peak, number_bytes, MEANING_PLAIN);
}

static void fill_summary(Cell *cell, const Place *at)
{
    cell_text(cell, failure_at(at)->summary, MEANING_PLAIN);
}

static void fill_execution(Cell *cell, const Place *at)
{
    cell_text(cell, failure_at(at)->execution->id, MEANING_QUIET);
}

static const Field fields[] = {
    {"stage", "stage", COLUMN_TEXT, 0, fill_name, 0},
    {"arm", "arm", COLUMN_WORD, 1, fill_arm, 0},
    {"verdict", "verdict", COLUMN_WORD, 2, fill_verdict, 0},
    {"cause", "cause", COLUMN_WORD, 0, fill_cause, 0},
    {"shard", "shard", COLUMN_NUMBER, 3, fill_shard, 0},
    {"attempts", "attempts", COLUMN_NUMBER, 4, fill_attempts, 0},
    {"mem_peak", "mem_peak", COLUMN_NUMBER, 5, fill_peak, 0},
    {"summary", "what happened", COLUMN_TEXT, 10, fill_summary, 0},
    {"execution_id", "execution", COLUMN_TEXT, 11, fill_execution, 0},
};

static const char *failure_property(const Row *row, const char *key)
{
    const Failure *failure = row->item;
    if (strcmp(key, "verdict") == 0)
        return verdict_name(failure->verdict);
    return strcmp(key, "pipeline") == 0 ? failure->execution->pipeline : NULL;
}

const Layout failure_layout = {
    .noun = "failures",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .property = failure_property,
};

int failure_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                       Error *error)
{
    table->when_empty = "No stage failed or stopped.";
    LIST_EACH (failure, &contrast->stages.failures)
        LIST_PUSH(&table->shared.arena, &table->rows,
                  (Row){failure->id, failure, ROW_FAILURE, !failure->is_abandoned, failure->stage});
    return table_arrange(table, arrangement, error);
}
