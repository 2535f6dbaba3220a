#include "view/history/words.h"

#include "base/text/shell.h"
#include "base/text/text.h"

#include <math.h>

enum { MOST_FINDINGS = 3 };
/* With fewer runs than this, little short of a jump can be shown. */
enum { FEW_RUNS = 10 };

typedef struct SeriesCounts {
    size_t verdicts[VERDICT_COUNT];
    size_t creeping;
    size_t renamed;
    size_t with_gaps;
    size_t failing;
    size_t changes;
} SeriesCounts;

static SeriesCounts tally_of(const History *history)
{
    SeriesCounts tally = {0};
    LIST_EACH (series, &history->series) {
        bool creeps = series->trends.count && !series->ignored_because &&
                      LIST_LAST(&series->trends)->verdict != VERDICT_IMPROVED;
        bool only_creeps = creeps && series->verdict == VERDICT_INCONCLUSIVE &&
                           isnan(series->last_jump) &&
                           LIST_LAST(&series->trends)->line.end > series->last;
        if (!only_creeps && !(series->verdict == VERDICT_REMOVED && series->continues_as))
            tally.verdicts[series->verdict]++;
        tally.creeping += creeps;
        tally.renamed += series->continues_as != NULL;
        tally.with_gaps += series->gaps > 0;
        tally.changes += series->ignored_because ? 0 : series->changes.count;
    }
    LIST_EACH (failure, &history->failures)
        tally.failing += failure->is_current;
    return tally;
}

static void add_count(Arena *arena, Strings *parts, size_t count, const char *what)
{
    if (count > 0)
        strings_add(arena, parts, "%zu %s", count, what);
}

static Banner label_of(const History *history, const SeriesCounts *tally)
{
    const size_t *count = tally->verdicts;
    if (history_has_loss(history))
        return (Banner){.label = "REGRESSION", .meaning = MEANING_WORSE};
    if (tally->failing > 0)
        return (Banner){.label = "FAILING", .meaning = MEANING_FAILURE};
    if (count[VERDICT_CHANGED] > 0)
        return (Banner){.label = "CHANGED", .meaning = MEANING_WARNING};
    if (count[VERDICT_INCONCLUSIVE] > 0)
        return (Banner){.label = "UNCONFIRMED", .meaning = MEANING_WARNING};
    if (count[VERDICT_MUTED] > 0)
        return (Banner){.label = "NO NEW LOSS", .meaning = MEANING_PLAIN};
    if (tally->creeping > 0)
        return (Banner){.label = "CREEPING", .meaning = MEANING_WARNING};
    if (count[VERDICT_IMPROVED] > 0)
        return (Banner){.label = "IMPROVED", .meaning = MEANING_BETTER};
    if (history->runs.count < FEW_RUNS)
        return (Banner){.label = "TOO FEW RUNS", .meaning = MEANING_WARNING};
    return (Banner){.label = tally->changes ? "NO LOSS" : "NO CHANGE", .meaning = MEANING_PLAIN};
}

Banner history_banner(Arena *arena, const History *history)
{
    SeriesCounts tally = tally_of(history);
    Banner banner = label_of(history, &tally);
    Strings caveats = {0};
    add_count(arena, &caveats, tally.failing, "failing");
    add_count(arena, &caveats, history->unread, "unreadable");
    add_count(arena, &caveats, tally.verdicts[VERDICT_INCONCLUSIVE], "unconfirmed");
    add_count(arena, &caveats, tally.creeping, "creeping");
    add_count(arena, &caveats, tally.verdicts[VERDICT_MUTED], "lost before --since");
    add_count(arena, &caveats, tally.renamed, "renamed");
    add_count(arena, &caveats, tally.verdicts[VERDICT_REMOVED], "ended");
    add_count(arena, &caveats, tally.with_gaps, "with gaps");
    banner.caveats = strings_join(arena, &caveats, ", ");

    Strings moved = {0};
    add_count(arena, &moved, tally.verdicts[VERDICT_REGRESSED], "regressed");
    add_count(arena, &moved, tally.verdicts[VERDICT_CHANGED], "changed");
    add_count(arena, &moved, tally.verdicts[VERDICT_IMPROVED], "improved");
    add_count(arena, &moved, tally.verdicts[VERDICT_IGNORED], "ignored");
    strings_add(arena, &banner.parts, "%s series over %s runs%s%s",
                number_count((double)history->series.count).text,
                number_count((double)history->runs.count).text, moved.count ? ": " : "",
                strings_join(arena, &moved, ", "));
    return banner;
}

/* Losses that stand come first, then the widest events, then the newest. */
static int compare_weight(const void *left, const void *right)
{
    const HistoryEvent *a = left, *b = right;
    if (a->stands != b->stands)
        return a->stands ? -1 : 1;
    if (a->changes.count != b->changes.count)
        return a->changes.count > b->changes.count ? -1 : 1;
    return (a->index < b->index) - (a->index > b->index);
}

Strings history_findings(Arena *arena, const History *history)
{
    LIST(HistoryEvent) events = {0};
    LIST_EACH (event, &history->events)
        LIST_PUSH(arena, &events, *event);
    LIST_SORT(&events, compare_weight);
    Strings findings = {0};
    for (size_t i = 0; i < events.count && i < MOST_FINDINGS; i++)
        strings_add(arena, &findings, "At %s: %s", history_run_name(history, events.items[i].index),
                    events.items[i].summary);
    return findings;
}

const char *history_compare_command(Arena *arena, const History *history,
                                    const HistoryChange *change)
{
    Strings arms = history_arms_around(arena, history, change);
    if (arms.count == 0)
        return NULL;
    Buffer command = {0};
    buffer_puts(&command, "abscope report");
    if (history->needs_source) {
        buffer_puts(&command, " --source ");
        shell_quote(&command, history->argument);
    }
    LIST_EACH (arm, &arms) {
        buffer_putc(&command, ' ');
        shell_quote(&command, *arm);
    }
    return buffer_move_to(arena, &command);
}
