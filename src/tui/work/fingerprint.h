/* Tells arms apart by what they hold, so that neither a path's spelling nor a name matters. */
#pragma once

#include "model/evidence.h"

/* It names stored files, so the same data must give the same number in every release. */
uint64_t fingerprint_of(const Evidence *evidence);
