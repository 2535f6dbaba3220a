/* What the command line and the config ask of the screen. */
#pragma once

#include "base/json/json.h"
#include "loader/loader.h"
#include "model/marks.h"
#include "view/tables/row.h"

typedef struct TuiOptions {
    LoaderOptions loader; /* the screen replaces its `cancel` with one of its own */
    Strings arms;         /* when empty, the picker opens */
    const Settings *settings;
    Assignments flag_settings; /* those of `settings` that flags gave */
    const Marks *marks;
    const View *view; /* NULL leaves the choice to the screen */
    Arrangement arrangement;
    const char *marker;
    double refresh;    /* seconds between reloads; NAN leaves it to the loader, 0 is never */
    const char *theme; /* a name or a path; NULL is the default */
    const char *config_folder; /* its themes/ holds the user's own; may be NULL */
    const char *config_path;   /* for errors about `keys` */
    const cJSON *keys;         /* the config's "keys" object; may be NULL */
    bool ascii;
    bool mouse;
    int quit_fd; /* becomes readable when a signal asks the program to end */
} TuiOptions;
