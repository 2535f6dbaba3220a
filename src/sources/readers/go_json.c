/* The events of `go test -json`, which carry the benchmark text in pieces. */
#include "sources/readers/reader.h"
#include "sources/readers/table/json_records.h"

#include <string.h>

static bool claims(const cJSON *record)
{
    return json_get_string(record, "Action") &&
           (json_get(record, "Package") || json_get(record, "ImportPath"));
}

static int join_output(Buffer *output, const char *text, Error *error)
{
    const char *start = json_records_find(text);
    JsonRecords records = {
        .text = text, .length = strlen(text), .offset = start ? (size_t)(start - text) : 0};
    for (cJSON *event; json_records_next(&event, &records, NULL, error) == 0; cJSON_Delete(event)) {
        if (!event)
            return buffer_check(output, error);
        const char *piece = json_get_string(event, "Output");
        buffer_puts(output, piece ? piece : "");
    }
    return -1;
}

static int read_text(Reading *reading, const char *text, Error *error)
{
    Buffer output = {0};
    int status = join_output(&output, text, error)
                     ? -1
                     : go_reader.read_text(reading, buffer_text(&output), error);
    buffer_free(&output);
    return status;
}

const Reader go_json_reader = {.claims_record = claims, .read_text = read_text};
