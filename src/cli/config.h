/* A config file is a JSON object whose keys are the names of long options, and "keys". */
#pragma once

#include "base/json/json.h"
#include "options/options.h"

/* What the screen needs of the config besides its options. Each member may be NULL. */
typedef struct Config {
    const char *folder; /* its themes/ holds the user's own */
    cJSON *keys;        /* the key bindings, which the caller deletes */
    const char *keys_path;
} Config;

/* Sets options from the user's config file, and then from `path` if it is not NULL. */
int config_read(Config *config, Options *options, const char *path, Error *error);
