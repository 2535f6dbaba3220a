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
    {"Tab", KEYCODE_TAB},
    {"Shift-Tab", KEYCODE_BACK_TAB},
    {"Enter", KEYCODE_ENTER},
    {"Esc", KEYCODE_ESCAPE},
    {"Backspace", KEYCODE_BACKSPACE},
    {"Delete", KEYCODE_DELETE},
    {"Up", KEYCODE_UP},
    {"Down", KEYCODE_DOWN},
    {"Left", KEYCODE_LEFT},
    {"Right", KEYCODE_RIGHT},
    {"PgUp", KEYCODE_PAGE_UP},
    {"PgDn", KEYCODE_PAGE_DOWN},
    {"Home", KEYCODE_HOME},
    {"End", KEYCODE_END},
};

static int parse_control(const char *letter)
{
    /* These are signals and flow control, or arrive as Backspace, Tab and Enter. */
    static const char taken[] = "CZSQHIJM";
    int upper = toupper((unsigned char)letter[0]);
    bool is_free = upper >= 'A' && upper <= 'Z' && !letter[1] && !strchr(taken, upper);
    return is_free ? KEYCODE_CTRL(upper) : KEYCODE_NONE;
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
    if (toupper((unsigned char)name[0]) != 'F')
        return KEYCODE_NONE;
    char *end;
    long number = strtol(name + 1, &end, 10);
    if (number < 1 || number > 12 || *end)
        return KEYCODE_NONE;
    return KEYCODE_F1 + (int)number - 1;
}
