#include "api/objects.h"

const char *abscope_version(void)
{
    return ABSCOPE_RELEASE;
}

Call call_begin(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return (Call){.callers_locale = plain ? uselocale(plain) : NULL};
}

int call_end(const Call *call, int result, abscope_error *error)
{
    if (call->callers_locale)
        freelocale(uselocale(call->callers_locale));
    if (result < 0 && error)
        text_copy(error->message, sizeof error->message, call->error.message);
    return result;
}
