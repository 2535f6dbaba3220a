#pragma once

#include <stdbool.h>

#define INPUT_CTRL(letter) ((letter)&0x1f)

/* A key is a byte, or one of these. */
enum {
    INPUT_NONE = -1,
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_UP = 0x100,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_F1,
    INPUT_F12 = INPUT_F1 + 11,
    INPUT_CLICK,
    INPUT_LOST, /* the terminal now belongs to someone else */
    INPUT_COUNT,
};

typedef struct Input {
    int key;
    int y; /* of a click */
    int x;
} Input;

/* "j", "Enter", "Ctrl-L" or "F5". INPUT_NONE if it is no key that reaches the program. */
int key_parse(const char *name);
