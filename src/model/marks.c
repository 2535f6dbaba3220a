#include "model/marks.h"

static size_t index_of(const Marks *marks, const char *treatment, const char *row)
{
    size_t rows = map_get(&marks->treatments, treatment);
    return rows < marks->rows.count ? map_get(&marks->rows.items[rows], row) : MAP_MISSING;
}

const Mark *marks_find(const Marks *marks, const char *treatment, const char *row)
{
    size_t index = marks ? index_of(marks, treatment, row) : MAP_MISSING;
    return index == MAP_MISSING ? NULL : &marks->all.items[index];
}

static void set_index(Marks *marks, const Mark *mark, size_t index)
{
    Arena *arena = &marks->arena;
    size_t rows = map_get(&marks->treatments, mark->treatment);
    if (rows == MAP_MISSING) {
        rows = marks->rows.count;
        if (!LIST_PUSH(arena, &marks->rows, (Map){0}))
            return;
        map_put(arena, &marks->treatments, mark->treatment, rows);
    }
    map_put(arena, &marks->rows.items[rows], mark->row, index);
}

int marks_set(Marks *marks, const Mark *mark, Error *error)
{
    Arena *arena = &marks->arena;
    Mark copy = {arena_strdup(arena, mark->treatment), arena_strdup(arena, mark->row), mark->seen,
                 arena_strdup(arena, mark->note ? mark->note : "")};
    if (arena_check(arena, error))
        return -1;
    size_t index = index_of(marks, copy.treatment, copy.row);
    if (index < marks->all.count) {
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
