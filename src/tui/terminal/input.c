#include "tui/terminal/terminal.h"

#include <curses.h>
#include <errno.h>
#include <stdlib.h>

enum { ESCAPE_DELAY_MS = 25 };

/* TERM often misdescribes what these keys send. */
static const struct {
    const char *sequence;
    int code;
} common_sequences[] = {
    {"\033[H", KEY_HOME},   {"\033OH", KEY_HOME},   {"\033[1~", KEY_HOME}, {"\033[7~", KEY_HOME},
    {"\033[F", KEY_END},    {"\033OF", KEY_END},    {"\033[4~", KEY_END},  {"\033[8~", KEY_END},
    {"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
    {"\033OA", KEY_UP},     {"\033OB", KEY_DOWN},   {"\033OC", KEY_RIGHT}, {"\033OD", KEY_LEFT},
    {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE}, {"\033[3~", KEY_DC},   {"\033[Z", KEY_BTAB},
};

static const struct {
    int code;
    int key;
} translations[] = {
    {KEY_UP, INPUT_UP},         {KEY_DOWN, INPUT_DOWN},
    {KEY_LEFT, INPUT_LEFT},     {KEY_RIGHT, INPUT_RIGHT},
    {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
    {KEY_HOME, INPUT_HOME},     {KEY_END, INPUT_END},
    {KEY_DC, INPUT_DELETE},     {KEY_BTAB, INPUT_BACK_TAB},
    {KEY_ENTER, INPUT_ENTER},   {'\r', INPUT_ENTER},
    {'\b', INPUT_BACKSPACE},    {KEY_BACKSPACE, INPUT_BACKSPACE},
};

void terminal_prepare_input(bool mouse)
{
    cbreak();
    noecho();
    nonl();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    typeahead(-1);
    idlok(stdscr, true);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    for (size_t i = 0; i < COUNT_OF(common_sequences); i++)
        define_key(common_sequences[i].sequence, common_sequences[i].code);
    if (mouse) {
        mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
}

/* The rest of an unknown key's sequence would otherwise act as keys of its own. */
static bool skip_unknown_sequence(void)
{
    int code = getch();
    if (code != '[') {
        if (code != ERR)
            ungetch(code);
        return false;
    }
    do
        code = getch();
    while (code >= ' ' && code < '@');
    return true;
}

/* Curses gathers events that come together, such as a press and its release, under one key. */
static Input read_mouse(void)
{
    Input input = {.key = INPUT_NONE};
    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
            input.key = event.bstate & BUTTON4_PRESSED ? INPUT_UP : INPUT_DOWN;
        else if (event.bstate & BUTTON1_PRESSED)
            input = (Input){INPUT_CLICK, event.y, event.x};
    }
    return input;
}

static int translate(int code)
{
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (translations[i].code == code)
            return translations[i].key;
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return INPUT_F1 + code - KEY_F(1);
    if (code == INPUT_ESCAPE && skip_unknown_sequence())
        return INPUT_NONE;
    return code <= 0xff ? code : INPUT_NONE;
}

bool terminal_read(Input *input)
{
    do {
        errno = 0;
        int code = getch();
        if (code == ERR) {
            *input = (Input){.key = INPUT_LOST};
            return errno == EIO;
        }
        *input = code == KEY_MOUSE ? read_mouse() : (Input){.key = translate(code)};
    } while (input->key == INPUT_NONE);
    return true;
}
