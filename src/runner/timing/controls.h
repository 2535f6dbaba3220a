/* Holds what two commands cost on a shared core against what they cost when they are run apart. */
#pragma once

#include "base/memory/list.h"
#include "runner/stopwatch/protocol.h"

/* A launch apart, beside the one before it, since a host's speed drifts. */
typedef struct Control {
    Lap apart;
    double cpu_shared;
} Control;

typedef LIST(Control) Controls;

/* The treatment's cost over the baseline's, as logarithms. */
typedef struct Recheck {
    double apart;   /* what the controls make of it; NAN without any */
    double margin;  /* half its 95% interval; infinite with one control or none */
    bool disagrees; /* it is proven to differ from the shared core's */
} Recheck;

/* `shared` is the logarithm that all the rounds on the shared core give. */
Recheck controls_recheck(const Controls *baseline, const Controls *treatment, Cost cost,
                         double shared);
/* How many times its CPU time apart a command takes on the shared core; NAN with too few. */
double controls_crowding(const Controls *controls);
/* Of two times, which the kernel may round down to nothing. */
double controls_log_ratio(double treatment, double baseline);
