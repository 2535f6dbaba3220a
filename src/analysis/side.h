/* The two arms that one contrast compares. */
#pragma once

typedef enum Side { SIDE_BASELINE, SIDE_TREATMENT, SIDE_COUNT } Side;

#define EACH_SIDE(side) for (Side side = SIDE_BASELINE; (side) < SIDE_COUNT; (side)++)

static inline Side other_side(Side side)
{
    return side == SIDE_BASELINE ? SIDE_TREATMENT : SIDE_BASELINE;
}

static inline const char *side_name(Side side)
{
    return side == SIDE_BASELINE ? "baseline" : "treatment";
}
