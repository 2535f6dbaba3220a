#include "view/banner.h"

#include "base/text/text.h"
#include "view/phrases.h"

#include <math.h>

static const char *capitals(Arena *arena, const char *text)
{
    Buffer out = {0};
    for (; *text; text++)
        buffer_putc(&out, (char)(*text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text));
    return buffer_move_to(arena, &out);
}

static Meaning outcome_meaning(Outcome outcome, Gain gain)
{
    if (outcome == OUTCOME_REGRESSION)
        return MEANING_WORSE;
    if (outcome != OUTCOME_PASS || gain == GAIN_UNPROVEN)
        return MEANING_WARNING;
    return gain == GAIN_PROVEN ? MEANING_BETTER : MEANING_PLAIN;
}

static bool memory_held(const Contrast *contrast)
{
    LIST_EACH (stage, &contrast->stages.rows)
        if (stage_memory_meaning(stage, contrast->settings) != MEANING_QUIET)
            return false;
    return stage_memory_meaning(&contrast->stages.total, contrast->settings) == MEANING_QUIET;
}

static void add_total(Arena *arena, Strings *parts, const Contrast *contrast)
{
    const StageResult *total = &contrast->stages.total;
    if (!isnan(total->cpu_pct))
        strings_add(arena, parts, "total CPU %s", number_change(total->cpu_pct).text);
    else if (!isnan(total->provisional_pct))
        strings_add(arena, parts, "provisional CPU %s over %zu shard%s",
                    number_change(total->provisional_pct).text, total->provisional_shards,
                    text_plural(total->provisional_shards));
    if (!isnan(total->mem_peak_delta) && memory_held(contrast))
        strings_add(arena, parts, "memory held");
    else if (!isnan(total->mem_peak_delta))
        strings_add(arena, parts, "peak memory %s",
                    number_bytes_change(total->mem_peak_delta).text);
    strings_add(arena, parts, "work %s", work_check_name(total->work));
}

Banner banner_of_finding(Arena *arena, const Finding *finding)
{
    return (Banner){
        .label = capitals(arena, outcome_label(finding->outcome, finding->gain)),
        .meaning = outcome_meaning(finding->outcome, finding->gain),
    };
}

Banner banner_of(Arena *arena, const Contrast *contrast)
{
    const Finding *finding = &contrast->finding;
    Banner banner = banner_of_finding(arena, finding);
    /* First, since a narrow screen drops parts from the end. */
    if (contrast->has_stages && contrast->stages.is_untested)
        strings_add(arena, &banner.parts, "untested");
    if (finding->reason && *finding->reason)
        strings_add(arena, &banner.parts, "%s", finding->reason);
    if (contrast->has_stages)
        add_total(arena, &banner.parts, contrast);
    const SeriesAnalysis *series = &contrast->series;
    if (contrast->has_series && series->geomean_rows > 1 && !isnan(series->geomean_change))
        strings_add(arena, &banner.parts, "series geomean %s",
                    geomean_phrase(arena, series->geomean_change));
    return banner;
}
