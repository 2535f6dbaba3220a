/* Finds numbers inside longer text, which need not end in a NUL. */
#pragma once

/*
 * Reads the number at the start of [text, end), such as "-12.5e3", and returns where it stops, or
 * NULL when there is none. One too large for a double is NAN.
 */
const char *decimal_scan(double *value, const char *text, const char *end);

/* The end of a leading NaN or infinity, as any language prints them, or NULL. */
const char *decimal_scan_non_finite(const char *text, const char *end);
