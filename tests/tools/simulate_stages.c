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
#define RESAMPLES 999

/* Each is the deviation of a logarithm. */
typedef struct Host {
    const char *name;
    double per_shard;
    double drift;
    double per_run;
} Host;

/* The stage's CPU grows by `size`, all of it in the first `share` of its shards. */
typedef struct Change {
    const char *name;
    double size;
    double share;
} Change;

static const Host HOSTS[] = {
    {"quiet", 0.02, 0.01, 0.005},
    {"drifting", 0.10, 0.20, 0},
    {"slow-runs", 0.02, 0.01, 0.10},
};

static const Change CHANGES[] = {
    {"none", 0, 1},
    {"10%", 0.1, 1},
    {"50%", 0.5, 1},
    {"50%-in-few", 0.5, 0.01},
};

static const size_t TRIAL_COUNTS[] = {1, 3};

typedef struct Scenario {
    const Host *host;
    const Change *change;
    size_t shards;
    size_t trials;
} Scenario;

/* How many rounds each way of judging called a change. */
typedef struct Calls {
    size_t regressed;
    size_t improved;
    size_t inconclusive;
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
    for (size_t shard = 0; shard < scenario->shards; shard++) {
        double cpu = costs[shard] * exp(offset + drift + gsl_ran_gaussian(random, host->per_shard));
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

static Arm run_arm(Arena *arena, gsl_rng *random, const Scenario *scenario, const double *costs)
{
    Arm arm = {.spec = "simulated", .name = "simulated"};
    for (size_t i = 0; i < scenario->trials; i++) {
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
    Arm baseline = run_arm(&arena, random, scenario, costs);
    apply_change(costs, scenario);
    Arm treatment = run_arm(&arena, random, scenario, costs);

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
    printf("%s,%s,%zu,%zu,%zu,%zu,%zu,%zu,%zu,%zu\n", scenario->host->name, scenario->change->name,
           scenario->shards, scenario->trials, rounds, calls.regressed, calls.improved,
           calls.inconclusive, calls.by_threshold, calls.by_shard_test);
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
    puts("host,change,shards,trials,rounds,regressed,improved,inconclusive,by_threshold,"
         "by_shard_test");
    for (int argument = 2; argument < argc; argument++)
        for (size_t host = 0; host < COUNT_OF(HOSTS); host++)
            for (size_t change = 0; change < COUNT_OF(CHANGES); change++)
                for (size_t trials = 0; trials < COUNT_OF(TRIAL_COUNTS); trials++)
                    simulate(random,
                             &(Scenario){&HOSTS[host], &CHANGES[change],
                                         parse_count(argv[argument]), TRIAL_COUNTS[trials]},
                             rounds);
    gsl_rng_free(random);
    return 0;
}
