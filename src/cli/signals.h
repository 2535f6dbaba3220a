/* What the program does when it is interrupted, hung up on, or crashes. */
#pragma once

#include "base/os/cancel.h"

/* INT, TERM and HUP ask the program to wind up. A further INT kills its children and ends it. */
int signals_install(Error *error);
const Cancel *signals_cancel(void);
/* Becomes readable when the program is asked to wind up. */
int signals_quit_fd(void);
/* Lets the program go on as if no Ctrl-C had come. False if another signal asks it to end. */
bool signals_forgive_interrupt(void);
/* If a signal asked, ends the process by that signal, so that a calling shell stops too. */
void signals_pass_on(void);
