/* [NAME=]TRIAL+TRIAL+..., where a trial is PART,PART,... A backslash keeps = + , or \ as text. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"

typedef struct ArmSyntax {
    const char *name;     /* NULL when none is given */
    LIST(Strings) trials; /* each one's parts, unquoted */
} ArmSyntax;

/* Text that `is_whole` accepts, such as an existing path, is never split. */
typedef struct WholeText {
    bool (*is_whole)(const char *text, void *payload);
    void *payload;
} WholeText;

int arm_parse(ArmSyntax *out, Arena *arena, const char *text, WholeText whole, Error *error);
/* Appends `text` as one part of an arm. */
void arm_quote(Buffer *out, const char *text);
