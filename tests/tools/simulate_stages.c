/*
 * How often the stage rules raise a false alarm, and how often they find a real change, on
 * synthetic runs. Prints CSV. Usage: simulate_stages ROUNDS SHARDS...
 */
#include "analysis/stages/stages.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The deviation of the logarithm of a shard's true cost, which every run shares. */
#define SHARD_SPREAD 0.3
/* The share of a run after which the host's drift has a correlation of 1/e. */
#define DRIFT_MEMORY 0.25
/* A neighbour on the same core adds between these to the logarithm of a shard's CPU. */
#define LEAST_BURST 0.3
#define MOST_BURST 0.6
/* The share of a run that a neighbour's coming or going holds for, on average. */
#define BURST_LENGTH 0.1
/* The larger this is, the more alike are the shares of their time that runs have a neighbour. */
#define BURST_EVENNESS 4
#define RESAMPLES 999

/* The first three figures are deviations of a logarithm. */
typedef struct Host {
    const char *name;
    double per_shard;
    double drift;
    double per_run;
    double shared; /* the share of the time that a neighbour is on the core */
} Host;

/* The stage's CPU grows by `size`, all of it in the first `share` of its shards. */
typedef struct Change {
    const char *name;
    double size;
    double share;
} Change;

static const Host HOSTS[] = {
    {"quiet", 0.02, 0.01, 0.005, 0},    {"drifting", 0.10, 0.20, 0, 0},
    {"slow-runs", 0.02, 0.01, 0.10, 0}, {"shared", 0.05, 0, 0.04, 0.3},
    {"crowded", 0.05, 0, 0.04, 0.8},
};

static const Change CHANGES[] = {
    {"none", 0, 1},
    {"10%", 0.1, 1},
    {"50%", 0.5, 1},
    {"50%-in-few", 0.5, 0.01},
};

typedef struct Design {
    size_t trials;
    size_t history;
} Design;

static const Design DESIGNS[] = {{1, 0}, {1, 6}, {3, 0}, {3, 4}};

typedef struct Scenario {
    const Host *host;
    const Change *change;
    size_t shards;
    Design design;
} Scenario;

/* How many rounds each way of judging called a change. */
typedef struct Calls {
    size_t regressed;
    size_t improved;
    size_t inconclusive;
    size_t passed;
    size_t by_threshold;
    size_t by_shard_test;
} Calls;

static void *allocate(Arena *arena, size_t count, size_t size)
{
    void *memory = arena_alloc(arena, count, size);
    if (!memory) {
        fputs("simulate_stages: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

static const Execution *run_once(Arena *arena, gsl_rng *random, const Scenario *scenario,
                                 const double *costs)
{
    const Host *host = scenario->host;
    Stage stage = {.name = "stage0-Map", .has_row = true};
    stage.row = (StageRow){.status = STATUS_END, .total_shards = (double)scenario->shards};
    double kept = exp(-1 / (DRIFT_MEMORY * (double)scenario->shards));
    double offset = gsl_ran_gaussian(random, host->per_run);
    double drift = gsl_ran_gaussian(random, host->drift);
    double shared = 0;
    if (host->shared > 0)
        shared = gsl_ran_beta(random, BURST_EVENNESS * host->shared,
                              BURST_EVENNESS * (1 - host->shared));
    bool has_neighbour = false;
    for (size_t shard = 0; shard < scenario->shards; shard++) {
        if (shard == 0 || gsl_rng_uniform(random) * BURST_LENGTH * (double)scenario->shards < 1)
            has_neighbour = gsl_rng_uniform(random) < shared;
        double noise = offset + drift + gsl_ran_gaussian(random, host->per_shard);
        if (has_neighbour)
            noise += gsl_ran_flat(random, LEAST_BURST, MOST_BURST);
        double cpu = costs[shard] * exp(noise);
        drift = kept * drift + gsl_ran_gaussian(random, host->drift * sqrt(1 - kept * kept));
        stage.row.cpu += cpu;
        LIST_PUSH(arena, &stage.attempts,
                  (Attempt){.shard = (int)shard, .status = STATUS_END, .cpu = cpu});
    }
    Execution *execution = allocate(arena, 1, sizeof *execution);
    *execution = (Execution){.id = "simulated", .pipeline = "", .root_job = "", .as_of = NAN};
    LIST_PUSH(arena, &execution->stages, stage);
    return execution;
}

static Arm run_arm(Arena *arena, gsl_rng *random, const Scenario *scenario, const double *costs,
                   size_t trials)
{
    Arm arm = {.spec = "simulated", .name = "simulated"};
    for (size_t i = 0; i < trials; i++) {
        Trial trial = {0};
        LIST_PUSH(arena, &trial.executions, run_once(arena, random, scenario, costs));
        LIST_PUSH(arena, &arm.trials, trial);
    }
    return arm;
}

static void apply_change(double *costs, const Scenario *scenario)
{
    size_t changed = (size_t)ceil(scenario->change->share * (double)scenario->shards);
    double total = 0;
    double affected = 0;
    for (size_t shard = 0; shard < scenario->shards; shard++) {
        total += costs[shard];
        affected += shard < changed ? costs[shard] : 0;
    }
    for (size_t shard = 0; shard < changed; shard++)
        costs[shard] *= 1 + scenario->change->size * total / affected;
}

static void play_round(Calls *calls, gsl_rng *random, const Scenario *scenario,
                       const Settings *settings)
{
    Arena arena = {0};
    double *costs = allocate(&arena, scenario->shards, sizeof *costs);
    for (size_t shard = 0; shard < scenario->shards; shard++)
        costs[shard] = gsl_ran_lognormal(random, 0, SHARD_SPREAD);
    Arm history = run_arm(&arena, random, scenario, costs, scenario->design.history);
    Arm baseline = run_arm(&arena, random, scenario, costs, scenario->design.trials);
    baseline.history = &history;
    apply_change(costs, scenario);
    Arm treatment = run_arm(&arena, random, scenario, costs, scenario->design.trials);

    Resampling resampling = {.resamples = RESAMPLES, .seed = settings->seed, .threads = 1};
    StageAnalysis analysis;
    Error error;
    if (stages_analyze(&analysis, &arena, &baseline, &treatment, settings, &resampling, NULL,
                       &error)) {
        fprintf(stderr, "simulate_stages: %s\n", error.message);
        exit(2);
    }
    const StageResult *row = analysis.rows.items;
    bool is_large = fabs(row->cpu_pct) > settings->noise.value;
    calls->regressed += row->verdict == VERDICT_REGRESSED;
    calls->improved += row->verdict == VERDICT_IMPROVED;
    calls->inconclusive += row->verdict == VERDICT_INCONCLUSIVE;
    calls->passed += analysis.finding.outcome == OUTCOME_PASS;
    calls->by_threshold += is_large;
    calls->by_shard_test += is_large && row->p_shards < settings->significance.value;
    arena_free(&arena);
}

static void simulate(gsl_rng *random, const Scenario *scenario, size_t rounds)
{
    Settings settings;
    settings_init(&settings);
    gsl_rng_set(random, 1);
    Calls calls = {0};
    for (size_t round = 0; round < rounds; round++)
        play_round(&calls, random, scenario, &settings);
    printf("%s,%s,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu\n", scenario->host->name,
           scenario->change->name, scenario->shards, scenario->design.trials,
           scenario->design.history, rounds, calls.regressed, calls.improved, calls.inconclusive,
           calls.passed, calls.by_threshold, calls.by_shard_test);
    settings_free(&settings);
}

static size_t parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1) {
        fputs("usage: simulate_stages ROUNDS SHARDS...\n", stderr);
        exit(2);
    }
    return (size_t)count;
}

int main(int argc, char **argv)
{
    size_t rounds = parse_count(argc > 2 ? argv[1] : "");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    puts("host,change,shards,trials,history,rounds,regressed,improved,inconclusive,passed,"
         "by_threshold,by_shard_test");
    for (int argument = 2; argument < argc; argument++)
        for (size_t host = 0; host < COUNT_OF(HOSTS); host++)
            for (size_t change = 0; change < COUNT_OF(CHANGES); change++)
                for (size_t design = 0; design < COUNT_OF(DESIGNS); design++)
                    simulate(random,
                             &(Scenario){&HOSTS[host], &CHANGES[change],
                                         parse_count(argv[argument]), DESIGNS[design]},
                             rounds);
    gsl_rng_free(random);
    return 0;
}
