#include "model/marks.h"

#include <string.h>

const Mark *marks_find(const Marks *marks, const char *treatment, const char *row)
{
    if (marks)
        LIST_EACH (mark, &marks->all)
            if (strcmp(mark->row, row) == 0 && strcmp(mark->treatment, treatment) == 0)
                return mark;
    return NULL;
}

int marks_set(Marks *marks, const Mark *mark, Error *error)
{
    Arena *arena = &marks->arena;
    Mark copy = {arena_strdup(arena, mark->treatment), arena_strdup(arena, mark->row), mark->seen,
                 arena_strdup(arena, mark->note ? mark->note : "")};
    const Mark *old = marks_find(marks, copy.treatment, copy.row);
    if (old) {
        marks->all.items[old - marks->all.items] = *LIST_LAST(&marks->all);
        marks->all.count--;
    }
    if (copy.seen || *copy.note)
        LIST_PUSH(arena, &marks->all, copy);
    return arena_check(arena, error);
}

int marks_copy(Marks *out, const Marks *marks, Error *error)
{
    *out = (Marks){0};
    if (marks)
        LIST_EACH (mark, &marks->all)
            if (marks_set(out, mark, error) < 0)
                return -1;
    return 0;
}

void marks_free(Marks *marks)
{
    arena_free(&marks->arena);
    *marks = (Marks){0};
}
