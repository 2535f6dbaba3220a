#include "tui/state/request.h"

#include <string.h>

bool arm_reads_stdin(const char *arm)
{
    return strcmp(arm, "-") == 0 || text_ends_with(arm, "log:-") || text_ends_with(arm, "=-");
}
