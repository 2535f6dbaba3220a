/* A config file is a JSON object whose keys are the names of long options, and "keys". */
#pragma once

#include "base/json/json.h"
#include "options/options.h"

/* What the config holds besides options. Each pointer may be NULL. */
typedef struct Config {
    const char *folder; /* its themes/ holds the user's own */
    cJSON *keys;        /* the key bindings, which the caller deletes */
    const char *keys_path;
    Strings paths; /* the files that were read */
} Config;

/* Sets options from the user's config file, and then from the one that `flags` name. */
int config_read(Config *config, Options *options, const Options *flags, Error *error);
