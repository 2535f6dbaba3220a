/* A whole file of any format and encoding: it gives results, or one line that says why not. */
#include "reading.h"
#include "sources/files/files.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Results *results;
    Error error = {0};
    if (files_read_memory(&results, &(MemoryFile){"input", data, size}, 1, &error)) {
        require(strncmp(error.message, "input", strlen("input")) == 0 &&
                !strchr(error.message, '\n'));
        return 0;
    }
    require(results->series || results->executions.count > 0);
    if (results->series)
        LIST_EACH (series, &results->series->series)
            LIST_EACH (value, &series->values)
                require(isfinite(*value));
    shared_release(results);
    return 0;
}
