#include "runner/timing/together.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { FIRST_CONTROL = 2, SECOND_CONTROL = 5, CONTROL_EVERY = 10, FEWEST_GLANCES = 5 };
/* Shares of the glances at a command that runs alone. */
#define PARALLEL_SHARE 0.25
#define BUSY_SHARE 0.5
#define LOST_BUSY_SHARE 0.15
/* Ratios of CPU times. */
#define UNEQUAL_LENGTH 1.5
#define CROWDED 1.2
#define OVERCROWDED 1.5

bool together_wants_control(const Roster *roster, size_t rounds)
{
    return roster->request->is_together &&
           (rounds == FIRST_CONTROL || rounds % CONTROL_EVERY == SECOND_CONTROL);
}

static double share_of(const Entrant *entrant, size_t glances)
{
    size_t all = entrant->demand.glances;
    return all < FEWEST_GLANCES ? NAN : (double)glances / (double)all;
}

/* Interference only adds time, so the least is the surest figure of a few. */
static double least(Doubles values)
{
    return values.count > 0 ? gsl_stats_min(values.items, 1, values.count) : NAN;
}

/* How many times the CPU time that it takes alone the command takes on the shared core. */
static double crowding_of(const Entrant *entrant)
{
    if (entrant->cpu_apart.count < 2)
        return NAN;
    return least(ledger_values(&entrant->ledger, COST_CPU)) / least(entrant->cpu_apart);
}

/* Returns why the command does not suit --together, or NULL. */
static const char *find_misfit(const Entrant *entrant)
{
    if (share_of(entrant, entrant->demand.parallel) > PARALLEL_SHARE)
        return "uses several threads or processes at once, and got one core";
    if (share_of(entrant, entrant->demand.busy) < BUSY_SHARE)
        return "mostly waits, which CPU time does not show";
    if (crowding_of(entrant) > OVERCROWDED)
        return "is much slower on the shared core, as one bound by memory or the cache is";
    return NULL;
}

static bool waits_more(const Entrant *treatment, const Entrant *baseline)
{
    const Demand *demand = &treatment->demand;
    return demand->glances - demand->busy >= FEWEST_GLANCES &&
           share_of(baseline, baseline->demand.busy) - share_of(treatment, demand->busy) >
               LOST_BUSY_SHARE;
}

void together_check(Roster *roster)
{
    const Entrant *baseline = roster->entrants.items;
    for (size_t i = 1; roster->request->is_together && i < roster->entrants.count; i++) {
        Entrant *treatment = &roster->entrants.items[i];
        const char *who = "the treatment";
        const char *why = find_misfit(treatment);
        if (!why && waits_more(treatment, baseline))
            why = "waits more than the baseline, which CPU time does not show";
        if (!why) {
            who = "the baseline";
            why = find_misfit(baseline);
        }
        treatment->ledger.pairing.caveat = NULL;
        if (why)
            treatment->ledger.pairing.caveat =
                arena_printf(&roster->arena, "--together may mislead, since %s %s", who, why);
    }
}

void together_add_notes(Roster *roster)
{
    if (!roster->request->is_together)
        return;
    double baseline = least(ledger_values(&roster->entrants.items[0].ledger, COST_CPU));
    LIST_EACH (entrant, &roster->entrants) {
        Strings *notes = &entrant->ledger.notes;
        double shared = least(ledger_values(&entrant->ledger, COST_CPU));
        double crowding = crowding_of(entrant);
        if (crowding > CROWDED)
            strings_add(&roster->arena, notes,
                        "--together may misjudge the size of a change: this command took %s more "
                        "CPU time on the shared core than alone, as one that is bound by memory or "
                        "the cache does",
                        number_percent(crowding - 1).text);
        if (fabs(log(shared / baseline)) > log(UNEQUAL_LENGTH))
            strings_add(&roster->arena, notes,
                        "--together may misjudge the size of this change: the commands differ much "
                        "in length, so the longer has the core to itself for a part of each round");
    }
    if (roster->request->parses)
        strings_add(&roster->arena, &roster->entrants.items[0].ledger.notes,
                    "with --together, only those of a harness's figures hold that count CPU time "
                    "or events");
}
