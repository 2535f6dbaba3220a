#include "tui/terminal/input.h"

#include "base/memory/list.h"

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
    {KEY_UP, KEYCODE_UP},         {KEY_DOWN, KEYCODE_DOWN},
    {KEY_LEFT, KEYCODE_LEFT},     {KEY_RIGHT, KEYCODE_RIGHT},
    {KEY_PPAGE, KEYCODE_PAGE_UP}, {KEY_NPAGE, KEYCODE_PAGE_DOWN},
    {KEY_HOME, KEYCODE_HOME},     {KEY_END, KEYCODE_END},
    {KEY_DC, KEYCODE_DELETE},     {KEY_BTAB, KEYCODE_BACK_TAB},
    {KEY_ENTER, KEYCODE_ENTER},   {'\r', KEYCODE_ENTER},
    {'\b', KEYCODE_BACKSPACE},    {KEY_BACKSPACE, KEYCODE_BACKSPACE},
};

void input_prepare(bool mouse)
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
static KeyPress read_mouse(void)
{
    KeyPress press = {.key = KEYCODE_NONE};
    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & BUTTON4_PRESSED)
            press.key = KEYCODE_UP;
        else if (event.bstate & BUTTON5_PRESSED)
            press.key = KEYCODE_DOWN;
        else if (event.bstate & BUTTON1_PRESSED)
            press = (KeyPress){KEYCODE_CLICK, event.y, event.x};
    }
    return press;
}

static int translate(int code)
{
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (translations[i].code == code)
            return translations[i].key;
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return KEYCODE_F1 + code - KEY_F(1);
    if (code == KEYCODE_ESCAPE && skip_unknown_sequence())
        return KEYCODE_NONE;
    return code <= 0xff ? code : KEYCODE_NONE;
}

bool input_read(KeyPress *press)
{
    do {
        errno = 0;
        int code = getch();
        if (code == ERR) {
            *press = (KeyPress){.key = KEYCODE_LOST};
            return errno == EIO;
        }
        *press = (KeyPress){.key = translate(code)};
        if (code == KEY_MOUSE)
            *press = read_mouse();
    } while (press->key == KEYCODE_NONE);
    return true;
}
