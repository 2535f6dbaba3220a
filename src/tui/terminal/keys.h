/* The keys that can reach the program, apart from how a terminal spells them. */
#pragma once

#include <stdbool.h>

#define KEYCODE_CTRL(letter) ((letter)&0x1f)

/* A key is a byte, or one of these. */
enum {
    KEYCODE_NONE = -1,
    KEYCODE_TAB = '\t',
    KEYCODE_ENTER = '\n',
    KEYCODE_ESCAPE = 0x1b,
    KEYCODE_BACKSPACE = 0x7f,
    KEYCODE_UP = 0x100,
    KEYCODE_DOWN,
    KEYCODE_LEFT,
    KEYCODE_RIGHT,
    KEYCODE_PAGE_UP,
    KEYCODE_PAGE_DOWN,
    KEYCODE_HOME,
    KEYCODE_END,
    KEYCODE_DELETE,
    KEYCODE_BACK_TAB,
    KEYCODE_F1,
    KEYCODE_F12 = KEYCODE_F1 + 11,
    KEYCODE_CLICK,
    KEYCODE_LOST, /* the terminal now belongs to someone else */
    KEYCODE_COUNT,
};

typedef struct KeyPress {
    int key;
    int y; /* of a click */
    int x;
} KeyPress;

/* "j", "Enter", "Ctrl-L" or "F5". KEYCODE_NONE if it is no key that reaches the program. */
int key_parse(const char *name);
