/* Go's benchmark text. */
#include "reading.h"
#include "sources/readers/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    Arena arena = {0};
    Error error;
    Reading reading = {.path = "input", .arena = &arena, .split = size % 2 ? "note" : NULL};
    go_reader.claims_text(text);
    if (go_reader.read_text(&reading, text, &error) == 0)
        LIST_EACH (series, &reading.series)
            require(series->failure || (series->values.count > 0 && series->dimensions.count > 0));
    buffer_free(&reading.key);
    arena_free(&arena);
    free(text);
    return 0;
}
