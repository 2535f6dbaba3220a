#include "report/inputs.h"

#include "base/os/file.h"

#include <string.h>

bool inputs_contain(const Strings *inputs, const char *path)
{
    if (strcmp(path, "-") == 0)
        return false;
    LIST_EACH (input, inputs)
        if (file_is_same(path, strcmp(*input, "-") == 0 ? "/dev/stdin" : *input))
            return true;
    return false;
}
