#include "model/marks.h"

static Map *rows_of(const Marks *marks, const char *treatment)
{
    size_t index = map_get(&marks->treatments, treatment);
    return index == MAP_MISSING ? NULL : &marks->rows.items[index];
}

const Mark *marks_find(const Marks *marks, const char *treatment, const char *row)
{
    const Map *rows = marks ? rows_of(marks, treatment) : NULL;
    size_t index = rows ? map_get(rows, row) : MAP_MISSING;
    return index == MAP_MISSING ? NULL : &marks->all.items[index];
}

static void set_index(Marks *marks, const Mark *mark, size_t index)
{
    Arena *arena = &marks->arena;
    if (!rows_of(marks, mark->treatment) && LIST_PUSH(arena, &marks->rows, (Map){0}))
        map_put(arena, &marks->treatments, mark->treatment, marks->rows.count - 1);
    Map *rows = rows_of(marks, mark->treatment);
    if (rows)
        map_put(arena, rows, mark->row, index);
}

int marks_set(Marks *marks, const Mark *mark, Error *error)
{
    Arena *arena = &marks->arena;
    Mark copy = {arena_strdup(arena, mark->treatment), arena_strdup(arena, mark->row), mark->seen,
                 arena_strdup(arena, mark->note ? mark->note : "")};
    if (arena_check(arena, error))
        return -1;
    const Mark *old = marks_find(marks, copy.treatment, copy.row);
    if (old) {
        size_t index = (size_t)(old - marks->all.items);
        marks->all.items[index] = marks->all.items[--marks->all.count];
        set_index(marks, &marks->all.items[index], index);
        set_index(marks, &copy, MAP_MISSING);
    }
    if ((copy.seen || *copy.note) && LIST_PUSH(arena, &marks->all, copy))
        set_index(marks, &copy, marks->all.count - 1);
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
