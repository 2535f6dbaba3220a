#include "tui/terminal/keys.h"

#include "base/memory/list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    int key;
} named_keys[] = {
    {"Space", ' '},
    {"Tab", INPUT_TAB},
    {"Shift-Tab", INPUT_BACK_TAB},
    {"Enter", INPUT_ENTER},
    {"Esc", INPUT_ESCAPE},
    {"Backspace", INPUT_BACKSPACE},
    {"Delete", INPUT_DELETE},
    {"Up", INPUT_UP},
    {"Down", INPUT_DOWN},
    {"Left", INPUT_LEFT},
    {"Right", INPUT_RIGHT},
    {"PgUp", INPUT_PAGE_UP},
    {"PgDn", INPUT_PAGE_DOWN},
    {"Home", INPUT_HOME},
    {"End", INPUT_END},
};

static int parse_control(const char *letter)
{
    /* These are signals and flow control, or arrive as Backspace, Tab and Enter. */
    static const char taken[] = "CZSQHIJM";
    int upper = toupper((unsigned char)letter[0]);
    bool is_free = upper >= 'A' && upper <= 'Z' && !letter[1] && !strchr(taken, upper);
    return is_free ? INPUT_CTRL(upper) : INPUT_NONE;
}

int key_parse(const char *name)
{
    if (name[0] >= ' ' && name[0] <= '~' && !name[1])
        return name[0];
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (strcasecmp(name, named_keys[i].name) == 0)
            return named_keys[i].key;
    if (strncasecmp(name, "Ctrl-", strlen("Ctrl-")) == 0)
        return parse_control(name + strlen("Ctrl-"));
    char *end = NULL;
    long number = toupper((unsigned char)name[0]) == 'F' ? strtol(name + 1, &end, 10) : 0;
    return number >= 1 && number <= 12 && !*end ? INPUT_F1 + (int)number - 1 : INPUT_NONE;
}
