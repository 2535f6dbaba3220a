#include "sources/finelog/arrow/arrow.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* An answer that was accepted must be readable to its last byte. */
static void visit(const Answer *answer)
{
    for (size_t i = 0; i < answer->rows * answer->columns; i++) {
        const SqlValue *value = &answer->values[i];
        if (value->text && !isnan(value->number))
            abort();
        volatile size_t length = strlen(sql_value_text(value));
        (void)length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    Answer answer = {0};
    Error error;
    if (arrow_read(&answer, bytes, length, &error) == 0)
        visit(&answer);
    arena_free(&answer.arena);
    return 0;
}
