#include "runner/timing/together.h"

#include <math.h>

enum { FIRST_CONTROL = 2, SECOND_CONTROL = 5, CONTROL_EVERY = 10, FEWEST_GLANCES = 5 };
/* A pass needs the fewest, and a doubt is given up after the most. */
enum { FEWEST_CONTROLS = 5, MOST_CONTROLS = 20 };
/* Shares of the time for which a command runs alone. */
#define PARALLEL_SHARE 0.25
#define BUSY_SHARE 0.5
#define LOST_BUSY_SHARE 0.15
/* Ratios of CPU times. */
#define UNEQUAL_LENGTH 1.5
#define CROWDED 1.2
#define OVERCROWDED 1.5
/* Rounds apart are noisy, which is why --together exists. So no smaller bias is hunted. */
#define TOLERATED_BIAS 0.1

/* A treatment against the baseline. Changes are logarithms, and above zero is a loss. */
typedef struct Duel {
    const Entrant *baseline;
    const Entrant *treatment;
    double shared;
    double cpu_limit;
    double wall_limit;
    Recheck cpu;
    Recheck wall;
} Duel;

static Duel duel_of(const Roster *roster, const Entrant *treatment)
{
    const Entrant *baseline = roster->entrants.items;
    const Threshold *noise = &roster->request->settings->noise;
    Doubles a = ledger_values(&baseline->ledger, COST_CPU);
    Doubles b = ledger_values(&treatment->ledger, COST_CPU);
    double shared = 0;
    for (size_t i = 0; i < a.count && i < b.count; i++)
        shared += (controls_log_ratio(b.items[i], a.items[i]) - shared) / (double)(i + 1);
    return (Duel){
        .baseline = baseline,
        .treatment = treatment,
        .shared = shared,
        .cpu_limit = log1p(threshold_for(noise, "cpu_time")),
        .wall_limit = log1p(threshold_for(noise, "wall_time")),
        .cpu = controls_recheck(&baseline->controls, &treatment->controls, COST_CPU, shared),
        .wall = controls_recheck(&baseline->controls, &treatment->controls, COST_WALL, shared)};
}

static bool shows_loss(const Duel *duel)
{
    return duel->shared > duel->cpu_limit;
}

/* Whether the controls leave room for a loss that the shared core does not show. */
static bool may_hide_loss(const Duel *duel)
{
    double allowed = fmax(duel->cpu_limit, duel->shared + TOLERATED_BIAS);
    return !shows_loss(duel) && !(duel->cpu.apart + duel->cpu.margin <= allowed);
}

static double share_of(const Entrant *entrant, double seconds)
{
    return entrant->demand.glances < FEWEST_GLANCES ? NAN : seconds / entrant->demand.seconds;
}

/* Returns why the command does not suit --together, or NULL. */
static const char *find_misfit(const Entrant *entrant)
{
    if (share_of(entrant, entrant->demand.parallel) > PARALLEL_SHARE)
        return "uses several threads or processes at once, and got one core";
    if (share_of(entrant, entrant->demand.busy) < BUSY_SHARE)
        return "mostly waits, which CPU time does not show";
    return NULL;
}

static bool waits_more(const Entrant *treatment, const Entrant *baseline)
{
    const Demand *demand = &treatment->demand;
    return demand->idle_glances >= FEWEST_GLANCES &&
           share_of(baseline, baseline->demand.busy) - share_of(treatment, demand->busy) >
               LOST_BUSY_SHARE;
}

/* 1 for a loss, -1 for a gain, and 0 for a change within the limit. */
static int way_of(double change, double limit)
{
    return (change > limit) - (change < -limit);
}

static bool reads_otherwise(const Duel *duel)
{
    return way_of(duel->cpu.apart, duel->cpu_limit) != way_of(duel->shared, duel->cpu_limit);
}

static const char *say_apart(Arena *arena, const char *metric, double change)
{
    return arena_printf(arena, "%s changed by %s when the commands were run apart", metric,
                        number_change(expm1(change)).text);
}

/* Returns what proves that the shared core's verdict cannot be trusted, or NULL. */
static const char *find_proof(const Duel *duel, Arena *arena)
{
    if (find_misfit(duel->treatment))
        return arena_printf(arena, "the treatment %s", find_misfit(duel->treatment));
    if (waits_more(duel->treatment, duel->baseline))
        return "the treatment waits more than the baseline, which CPU time does not show";
    if (find_misfit(duel->baseline))
        return arena_printf(arena, "the baseline %s", find_misfit(duel->baseline));
    if (duel->cpu.disagrees && reads_otherwise(duel))
        return say_apart(arena, "cpu_time", duel->cpu.apart);
    if (duel->wall.disagrees && !shows_loss(duel) && duel->wall.apart > duel->wall_limit)
        return say_apart(arena, "wall_time", duel->wall.apart);
    return NULL;
}

/* The same for what only speaks against a pass, and which more controls may clear up. */
static const char *find_suspicion(const Duel *duel, Arena *arena)
{
    if (!may_hide_loss(duel))
        return NULL;
    if (duel->cpu.apart > duel->cpu_limit && duel->cpu.apart - duel->cpu.margin > duel->shared)
        return say_apart(arena, "cpu_time", duel->cpu.apart);
    if (controls_crowding(&duel->baseline->controls) > OVERCROWDED)
        return "the baseline is much slower on the shared core, as one bound by memory or the "
               "cache is";
    return NULL;
}

/* A pass must be borne out. A loss stands unless the controls speak plainly against it. */
static bool needs_controls(const Duel *duel)
{
    size_t count = duel->treatment->controls.count;
    if (shows_loss(duel))
        return duel->cpu.apart < fmin(duel->cpu_limit, duel->shared - TOLERATED_BIAS);
    return count < FEWEST_CONTROLS || may_hide_loss(duel) || reads_otherwise(duel) ||
           duel->wall.apart > duel->wall_limit;
}

bool together_is_in_doubt(const Roster *roster)
{
    /* A harness chooses how long it runs, so its own costs say nothing of its results. */
    if (!roster->request->is_together || roster->request->parses)
        return false;
    for (size_t i = 1; i < roster->entrants.count; i++) {
        const Entrant *treatment = &roster->entrants.items[i];
        if (treatment->ledger.has_failed || treatment->is_misfit ||
            treatment->controls.count >= MOST_CONTROLS)
            continue;
        Duel duel = duel_of(roster, treatment);
        if (needs_controls(&duel))
            return true;
    }
    return false;
}

bool together_wants_control(const Roster *roster, size_t rounds)
{
    if (!roster->request->is_together || rounds < FIRST_CONTROL)
        return false;
    return rounds == FIRST_CONTROL || rounds % CONTROL_EVERY == SECOND_CONTROL ||
           together_is_in_doubt(roster);
}

const char *together_check(Roster *roster, Entrant *treatment)
{
    if (!roster->request->is_together)
        return NULL;
    Duel duel = duel_of(roster, treatment);
    const char *why = find_proof(&duel, &roster->arena);
    treatment->is_misfit = why != NULL;
    if (!why)
        why = find_suspicion(&duel, &roster->arena);
    return why ? arena_printf(&roster->arena, "--together may mislead, since %s", why) : NULL;
}

static void note_duel(Strings *notes, Arena *arena, const Duel *duel)
{
    const Recheck *cpu = &duel->cpu;
    if (fabs(duel->shared) > log(UNEQUAL_LENGTH))
        strings_add(arena, notes,
                    "--together may misjudge the size of this change: the commands differ much "
                    "in length, so the longer has the core to itself for a part of each round");
    if (duel->treatment->ledger.pairing.caveat)
        return;
    if (cpu->disagrees)
        strings_add(arena, notes, "%s", say_apart(arena, "cpu_time", cpu->apart));
    else if (may_hide_loss(duel) && duel->treatment->controls.count < FEWEST_CONTROLS)
        strings_add(arena, notes, "too few rounds were run apart to check --together");
    else if (may_hide_loss(duel))
        strings_add(arena, notes,
                    "--together can hide a loss in the use of the cache, and the rounds that were "
                    "run apart rule out only one over %s",
                    number_percent(expm1(cpu->apart + cpu->margin)).text);
}

void together_add_notes(Roster *roster)
{
    Arena *arena = &roster->arena;
    if (!roster->request->is_together)
        return;
    if (roster->request->parses) {
        strings_add(arena, &roster->entrants.items[0].ledger.notes,
                    "with --together, only those of a harness's figures hold that count CPU time "
                    "or events");
        return;
    }
    LIST_EACH (entrant, &roster->entrants) {
        double crowding = controls_crowding(&entrant->controls);
        if (crowding > CROWDED)
            strings_add(arena, &entrant->ledger.notes,
                        "--together may misjudge the size of a change: %s took %s more "
                        "CPU time on the shared core than alone, as one that is bound by memory or "
                        "the cache does",
                        entrant->command->name, number_percent(crowding - 1).text);
        if (entrant == roster->entrants.items || entrant->ledger.has_failed)
            continue;
        Duel duel = duel_of(roster, entrant);
        note_duel(&entrant->ledger.notes, arena, &duel);
    }
}
