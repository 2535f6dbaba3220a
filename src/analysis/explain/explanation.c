#include "analysis/explain/explanation.h"

#include "base/text/ratio.h"

#include <math.h>
#include <string.h>

const char *relation_symbol(Relation relation)
{
    static const char *const symbols[] = {"=", ">=", "<="};
    return symbols[relation];
}

const char *conditions_text(Arena *arena, const Conditions *conditions, const char *separator)
{
    Strings parts = {0};
    LIST_EACH (condition, conditions)
        strings_add(arena, &parts, "%s%s%s", condition->key, relation_symbol(condition->relation),
                    condition->value);
    return strings_join(arena, &parts, separator);
}

const char *explanation_change_text(Arena *arena, const Explanation *explanation)
{
    double change = explanation->change;
    if (isnan(change))
        return explanation->is_gain ? "better" : "worse";
    if (explanation->is_turned && explanation->is_gain && change < -0.5)
        change = 1 / (1 + change) - 1;
    ShortText text = ratio_or_percent(change);
    if (strchr(text.text, '%') && fabs(change) >= 0.0995)
        text = short_printf("%+.0f%%", 100 * change);
    if (!explanation->is_turned)
        return arena_strdup(arena, text.text);
    return arena_printf(arena, "%s %s", text.text + strspn(text.text, "+-"),
                        explanation->is_gain ? "better" : "worse");
}
