/* The process's one terminal. Only the files behind this header see curses. */
#pragma once

#include "tui/terminal/canvas.h"
#include "tui/terminal/keys.h"
#include "tui/terminal/theme.h"

typedef struct TerminalInfo {
    Charset charset;
    bool has_colors;
    const char *substitute; /* the TERM used because the given one is unknown; otherwise NULL */
} TerminalInfo;

int terminal_open(TerminalInfo *info, bool mouse, Error *error);
void terminal_close(void);

/* Makes terminal_wait return. Any thread may call it, at any time. */
void terminal_wake(void);
/*
 * Sleeps until there is a key, a wake or a new size, or `seconds` have passed. Ctrl-Z is served
 * here. False when the terminal has hung up or `quit_fd` is readable.
 */
bool terminal_wait(double seconds, int quit_fd);
Rect terminal_area(void);
/* Asks the terminal to put `text` on the clipboard. No terminal says whether it did. */
void terminal_copy(const char *text);

/* terminal_input.c */
void terminal_prepare_input(bool mouse);
/* Never blocks. False when no key is waiting. */
bool terminal_read(Input *input);

/* terminal_paint.c */
void terminal_use_theme(const Theme *theme);
/* Sends what differs from the last frame. The caret is hidden when `caret` is NULL. */
void terminal_paint(const Canvas *frame, const Rect *caret);
/* The next frame is sent whole. */
void terminal_forget_frame(void);
