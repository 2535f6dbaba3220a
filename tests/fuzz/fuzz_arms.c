#include "model/arm_syntax.h"
#include "model/execution.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_path(const char *text, void *payload)
{
    return payload && strcmp(text, payload) == 0;
}

/* Any text, once quoted, must come back as one part. */
static void check_quoting(Arena *arena, const char *text)
{
    Buffer quoted = {0};
    ArmSyntax arm;
    Error error;
    arm_quote(&quoted, text);
    if (arm_parse(&arm, arena, buffer_move_to(arena, &quoted), (WholeText){is_path, NULL},
                  &error) ||
        arm.name || arm.trials.count != 1 || arm.trials.items[0].count != 1 ||
        strcmp(arm.trials.items[0].items[0], text) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    char path[] = "a=b+c,d";
    ArmSyntax arm;
    Error error;
    arm_parse(&arm, &arena, text, (WholeText){is_path, path}, &error);
    if (*text)
        check_quoting(&arena, text);

    Strings ids = {0};
    execution_ids_in_text(&ids, &arena, text);
    LIST_EACH (id, &ids)
        if (!execution_stamp(*id))
            abort();
    arena_free(&arena);
    return 0;
}
