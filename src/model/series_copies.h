/* Tells samples that were measured again from a copy of those that were measured before. */
#pragma once

#include "model/series.h"

/*
 * Equal for copies, whatever their files are called. It is 0 when two real runs could agree so
 * well, as counts and sizes do.
 */
uint64_t series_fingerprint(const Series *series, size_t count);

/*
 * Why the treatment's series cannot be judged against the baseline's, or NULL. `is_one_run` says
 * that the arms have one fingerprint, as when results are compared with themselves.
 */
const char *series_mismatch(const Series *baseline, const Series *treatment, bool is_one_run);
