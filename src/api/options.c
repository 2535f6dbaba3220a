#include "api/objects.h"

#include <stdlib.h>

int abscope_options_new(abscope_options **out, abscope_error *error)
{
    Call call = call_begin();
    *out = malloc(sizeof **out);
    if (!*out)
        return call_end(&call, error_no_memory(&call.error), error);
    options_init(&(*out)->values);
    return call_end(&call, 0, error);
}

void abscope_options_free(abscope_options *options)
{
    if (options)
        arena_free(&options->values.arena);
    free(options);
}

static int set(Options *options, const char *name, const char *value, Error *error)
{
    const Option *option = option_find(name, "", error);
    if (!option)
        return -1;
    if (!(option->use & IN_LIBRARY))
        return error_set(error, ERROR_USAGE, "the library has no option \"%s\"", name);
    /* Only the reports know their views, so the value is tried on them before it is kept. */
    Options changed = *options;
    int result = options_set(&changed, option, value, error);
    options->arena = changed.arena;
    if (result < 0 || report_from_options(&(Report){0}, &changed, error) < 0)
        return -1;
    *options = changed;
    return 0;
}

int abscope_options_set(abscope_options *options, const char *name, const char *value,
                        abscope_error *error)
{
    Call call = call_begin();
    return call_end(&call, set(&options->values, name, value ? value : "true", &call.error), error);
}
