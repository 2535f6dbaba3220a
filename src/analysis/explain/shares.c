#include "analysis/explain/shares.h"

#include <math.h>
#include <string.h>

#define MOST_SHARES 8
/* Executions are named when no more than this many hold this much of their stage's change. */
#define MOST_EXECUTIONS 3
#define BULK 0.8

typedef LIST(const StageResult *) StageList;

typedef struct Sharing {
    Arena *arena;
    const StageAnalysis *analysis;
    const Settings *settings;
    bool has_pipelines; /* more than one */
    bool has_proof;     /* of some change; without any, stages in doubt explain nothing */
    LIST(Explanation) found;
} Sharing;

static bool is_proven(const StageResult *stage)
{
    return stage->verdict == VERDICT_REGRESSED || stage->verdict == VERDICT_IMPROVED ||
           stage->verdict == VERDICT_TRADEOFF;
}

/* A verdict may rest on memory or on CPU per item, which explain nothing of the total. */
static bool has_moved(const Sharing *sharing, const StageResult *stage)
{
    if (!change_exceeds(stage->cpu_pct, sharing->settings->noise.value) ||
        !(stage->cpu_pct * stage->estimate.change > 0))
        return false;
    return is_proven(stage) || (sharing->has_proof && stage->verdict == VERDICT_INCONCLUSIVE);
}

static double share_of_total(const Sharing *sharing, double cpu_delta)
{
    double share = cpu_delta / sharing->analysis->total.cpu_delta;
    return share > 0 && share < 2 ? share : NAN;
}

/* The pairs come largest addition first, so a gain is read from their end. */
static const char *name_executions(Explanation *out, Arena *arena, const StageResult *stage)
{
    const ExecutionPairs *pairs = &stage->executions;
    Strings names = {0};
    double held = 0;
    for (size_t i = 0; i < pairs->count && held < BULK && names.count <= MOST_EXECUTIONS; i++) {
        const ExecutionPair *pair = &pairs->items[out->is_gain ? pairs->count - 1 - i : i];
        if (!(pair->cpu_delta / stage->cpu_delta > 0))
            continue;
        held += pair->cpu_delta / stage->cpu_delta;
        LIST_PUSH(arena, &names, pair->name);
    }
    if (held < BULK || names.count > MOST_EXECUTIONS || 2 * names.count > pairs->count)
        return pairs->count > 1 ? arena_printf(arena, ", over %zu executions", pairs->count) : "";
    out->executions = names;
    return arena_printf(arena, ", mostly from %zu of %zu executions: %s", names.count, pairs->count,
                        strings_join(arena, &names, ", "));
}

static void add_share(Sharing *sharing, const StageList *stages)
{
    Arena *arena = sharing->arena;
    const StageResult *first = stages->items[0];
    Explanation out = {.subject = "CPU", .metric = "cpu", .is_of_stages = true};
    out.rows = out.moved = stages->count;
    out.verdict = first->verdict;
    double baseline = 0;
    LIST_EACH (stage, stages) {
        out.flagged += is_proven(*stage);
        out.cpu_delta += (*stage)->cpu_delta;
        baseline += (*stage)->sides[SIDE_BASELINE].cpu;
        if ((*stage)->verdict < out.verdict)
            out.verdict = (*stage)->verdict;
    }
    out.change = out.cpu_delta / baseline;
    out.is_gain = out.cpu_delta < 0;
    out.share = share_of_total(sharing, out.cpu_delta);
    LIST_PUSH(arena, &out.metrics, out.metric);

    const char *place = first->stage;
    const char *executions = "";
    if (sharing->has_pipelines) {
        LIST_PUSH(arena, &out.where, (Condition){"pipeline", RELATION_EQUAL, first->pipeline});
        place = arena_printf(arena, "%s: %s", first->pipeline, first->stage);
    }
    if (stages->count == 1) {
        LIST_PUSH(arena, &out.where, (Condition){"stage", RELATION_EQUAL, first->stage});
        executions = name_executions(&out, arena, first);
    } else {
        place = arena_printf(arena, "all %zu stages of %s", stages->count, first->pipeline);
    }
    const char *share = "";
    if (!isnan(out.share) && sharing->analysis->rows.count > 1)
        share = arena_printf(arena, ", %.0f%% of the total's change", 100 * out.share);
    if (!out.flagged)
        share = arena_printf(arena, "%s, unproven", share);
    out.id = arena_printf(arena, "explanation:cpu:%s", conditions_text(arena, &out.where, " "));
    out.sentence =
        arena_printf(arena, "CPU %s in %s (%s%s%s)%s", explanation_change_text(arena, &out), place,
                     out.is_gain ? "" : "+", number_seconds(out.cpu_delta).text, share, executions);
    if (sharing->analysis->rows.count > 1 || out.executions.count)
        LIST_PUSH(arena, &sharing->found, out);
}

/* A pipeline whose stages all moved one way is one fact. */
static void add_pipeline(Sharing *sharing, const StageList *stages)
{
    bool is_one_fact = sharing->has_pipelines;
    LIST_EACH (stage, stages)
        is_one_fact = is_one_fact && has_moved(sharing, *stage) &&
                      (*stage)->cpu_delta * stages->items[0]->cpu_delta > 0;
    if (is_one_fact) {
        add_share(sharing, stages);
        return;
    }
    LIST_EACH (stage, stages)
        if (has_moved(sharing, *stage))
            add_share(sharing, &(StageList){.items = stage, .count = 1});
}

static int compare_pipelines(const void *left, const void *right)
{
    const StageResult *a = *(const StageResult *const *)left;
    const StageResult *b = *(const StageResult *const *)right;
    int order = strcmp(a->pipeline, b->pipeline);
    return order ? order : strcmp(a->id, b->id);
}

static int compare_shares(const void *left, const void *right)
{
    const Explanation *a = left;
    const Explanation *b = right;
    if ((a->verdict == VERDICT_REGRESSED) != (b->verdict == VERDICT_REGRESSED))
        return a->verdict == VERDICT_REGRESSED ? -1 : 1;
    if (a->is_gain != b->is_gain)
        return a->is_gain ? 1 : -1;
    if (a->cpu_delta != b->cpu_delta)
        return fabs(a->cpu_delta) > fabs(b->cpu_delta) ? -1 : 1;
    return strcmp(a->id, b->id);
}

void shares_explain(Explanations *out, Arena *arena, const StageAnalysis *analysis,
                    const Settings *settings)
{
    Sharing sharing = {.arena = arena, .analysis = analysis, .settings = settings};
    sharing.has_proof = is_proven(&analysis->total);
    StageList stages = {0};
    LIST_EACH (stage, &analysis->rows) {
        LIST_PUSH(arena, &stages, stage);
        sharing.has_proof |= is_proven(stage);
        sharing.has_pipelines |= strcmp(stage->pipeline, analysis->rows.items[0].pipeline) != 0;
    }
    LIST_SORT(&stages, compare_pipelines);
    for (size_t first = 0, end = 0; first < stages.count; first = end) {
        while (end < stages.count &&
               strcmp(stages.items[end]->pipeline, stages.items[first]->pipeline) == 0)
            end++;
        add_pipeline(&sharing, &(StageList){.items = stages.items + first, .count = end - first});
    }
    LIST_SORT(&sharing.found, compare_shares);
    for (size_t i = 0; i < sharing.found.count; i++) {
        if (i < MOST_SHARES)
            LIST_PUSH(arena, &out->all, sharing.found.items[i]);
        else
            out->left_out++;
    }
}
