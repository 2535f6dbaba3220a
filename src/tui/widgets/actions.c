#include "tui/widgets/actions.h"

#include <string.h>

const ActionInfo action_table[ACTION_COUNT] = {
#define ACTION(id, ...) [ACTION_##id] = {__VA_ARGS__},
#include "tui/widgets/action_list.h"
#undef ACTION
};

const char *const action_headings[ACTION_COUNT] = {
    [ACTION_UP] = "Moving",
    [ACTION_NEXT_PROBLEM] = "Triage",
    [ACTION_VIEW] = "Views",
    [ACTION_SEARCH] = "Finding",
    [ACTION_SUGGESTED] = "Picking jobs and runs",
    [ACTION_EXPORT] = "Data and screen",
};

Action action_named(const char *name)
{
    Action action = ACTION_COUNT - 1;
    while (action != ACTION_NONE && strcmp(action_table[action].name, name) != 0)
        action--;
    return action;
}
