/* The pane of a comparison as a whole. */
#pragma once

#include "view/panes/pane.h"

/* The verdict's reasons, every note, the arms and the settings. */
int pane_of_notes(const Pane **out, const Comparison *comparison, size_t treatment, Error *error);
