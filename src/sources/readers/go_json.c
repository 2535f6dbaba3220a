/* The events of `go test -json`, which carry the benchmark text in pieces. */
#include "base/text/encoding.h"
#include "sources/readers/json_records.h"
#include "sources/readers/lines.h"
#include "sources/readers/reader.h"

#include <string.h>

static bool claims(const cJSON *record)
{
    return json_get_string(record, "Action") &&
           (json_get(record, "Package") || json_get(record, "ImportPath"));
}

/* Packages may run at once, so each one's pieces are joined apart. */
typedef struct GoPackage {
    const char *name;
    Buffer output;
    bool is_running;
} GoPackage;

typedef struct GoEvents {
    Arena arena;
    LIST(GoPackage) packages;
    Map indexes;
} GoEvents;

static void take_event(GoEvents *events, const char *name, const cJSON *event)
{
    if (!map_has(&events->indexes, name)) {
        name = arena_strdup(&events->arena, name);
        map_put(&events->arena, &events->indexes, name, events->packages.count);
        LIST_PUSH(&events->arena, &events->packages, (GoPackage){.name = name});
    }
    if (events->arena.failed || !events->packages.items)
        return;
    GoPackage *package = &events->packages.items[map_get(&events->indexes, name)];
    const char *piece = json_get_string(event, "Output");
    const char *action = json_get_string(event, "Action");
    if (piece)
        buffer_puts(&package->output, piece);
    if (piece || !action || json_get(event, "Test") || !json_get(event, "Package"))
        return;
    package->is_running = strcmp(action, "start") == 0;
    if (strcmp(action, "fail") == 0 && !strstr(buffer_text(&package->output), "FAIL\t"))
        buffer_printf(&package->output, "\nFAIL\t%s\t[failed]\n", name);
}

/* Before Go 1.24, the compiler's errors and "[build failed]" come as plain lines between events. */
static int read_events(GoEvents *events, Buffer *plain, const char *text, Error *error)
{
    JsonRecords records = {.text = text, .length = strlen(text)};
    for (;;) {
        const char *at = text + records.offset + strspn(text + records.offset, " \t\n");
        if (!records.in_list && *at && *at != '{' && *at != '[') {
            buffer_append(plain, at, (size_t)(line_next(at) - at));
            records.offset = (size_t)(line_next(at) - text);
            continue;
        }
        cJSON *event;
        if (json_records_next(&event, &records, NULL, error))
            return -1;
        if (!event)
            return 0;
        const char *name = json_get_string(event, "Package");
        if (!name)
            name = json_get_string(event, "ImportPath");
        take_event(events, name ? name : "", event);
        cJSON_Delete(event);
    }
}

static int read_text(Reading *reading, const char *text, Error *error)
{
    GoEvents events = {0};
    Buffer whole = {0};
    int status = read_events(&events, &whole, text, error);
    LIST_EACH (package, &events.packages) {
        buffer_printf(&whole, "\n%s", buffer_text(&package->output));
        whole.failed |= package->output.failed;
        buffer_free(&package->output);
        Dimension where = {"pkg", package->name};
        if (status == 0 && package->is_running)
            status = reading_add_failure(reading, &(SeriesName){.dimensions = {&where, 1, 1}},
                                         ENDING_STOPPED, "the events end before it does", error);
    }
    whole.failed |= events.arena.failed;
    /* The pieces may hold colour codes and Windows' line ends, as any text may. */
    if (status || buffer_check(&whole, error) || encoding_decode(&whole, error) ||
        go_reader.read_text(reading, buffer_text(&whole), error))
        status = -1;
    buffer_free(&whole);
    arena_free(&events.arena);
    return status;
}

const Reader go_json_reader = {.claims_record = claims, .read_text = read_text};
