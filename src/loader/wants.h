/* Tells a server all that a load will ask of it, so that it can get that in a few requests. */
#pragma once

#include "loader/state.h"

/* Leaves `wants` zeroed when the arms need no server. Its texts live in `arena`. */
int wants_prepare(Wants *wants, Arena *arena, Loader *loader, const Strings *arms, Error *error);
