/* The top of the screen: the title, the verdict, the meters, and the tabs or breadcrumb. */
#pragma once

#include "tui/state/app.h"

/* Takes its lines from `area`, and returns the one left for the navigation. */
Rect header_draw(App *app, Canvas *canvas, Rect *area);
/* Comes after the page, whose title it may need. */
void header_draw_navigation(App *app, Canvas *canvas, Rect line);
