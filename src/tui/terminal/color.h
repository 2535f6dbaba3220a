/* A theme's colours, and the nearest that a terminal can show. */
#pragma once

#include <stdbool.h>

typedef enum ColorKind { COLOR_KIND_DEFAULT, COLOR_KIND_PALETTE, COLOR_KIND_RGB } ColorKind;

typedef struct Color {
    ColorKind kind;
    int value; /* an index below 256, or 0xRRGGBB */
} Color;

/* "default", "red", "bright-red", "196" or "#ff0000". */
bool color_parse(Color *color, const char *text);
/* Its number on a terminal of `colors` colours, where -1 is the terminal's own. */
int color_number(Color color, int colors);
