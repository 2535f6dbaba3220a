/* What is said under a table about its rows. */
#include "view/notes.h"

#include "base/memory/map.h"

#define MOST_NAMED_ROWS 3

typedef struct Remark {
    const char *text;
    Strings titles; /* of its first rows */
    size_t rows;
} Remark;

typedef struct Remarks {
    LIST(Remark) all;
    Map by_text;
} Remarks;

/* A plain verdict is explained by its row's figures, so only the others give their reason. */
static Strings sentences_of(Arena *arena, const Row *row)
{
    const char *why = "";
    Strings notes = {0};
    if (row->kind == ROW_STAGE) {
        const StageResult *stage = row->item;
        why = stage->verdict == VERDICT_UNCHANGED ? "" : stage->why;
        notes = notes_beyond(arena, why, &stage->notes);
    } else if (row->kind == ROW_SERIES) {
        const SeriesResult *series = row->item;
        if (series->verdict == VERDICT_CHANGED || series->verdict == VERDICT_INCONCLUSIVE ||
            series->verdict == VERDICT_MUTED)
            why = series->why;
        notes = notes_beyond(arena, why, &series->notes);
    }
    Strings sentences = {0};
    if (*why)
        LIST_PUSH(arena, &sentences, why);
    LIST_EACH (note, &notes)
        LIST_PUSH(arena, &sentences, *note);
    return sentences;
}

static void add_remark(Arena *arena, Remarks *remarks, const char *text, const Row *row)
{
    size_t index = map_get(&remarks->by_text, text);
    if (index >= remarks->all.count) {
        index = remarks->all.count;
        if (!LIST_PUSH(arena, &remarks->all, (Remark){.text = text}))
            return;
        map_put(arena, &remarks->by_text, text, index);
    }
    Remark *remark = &remarks->all.items[index];
    if (++remark->rows <= MOST_NAMED_ROWS)
        LIST_PUSH(arena, &remark->titles, row_title(arena, row));
}

static bool is_shared(const Remarks *remarks, const char *text)
{
    size_t index = map_get(&remarks->by_text, text);
    return index < remarks->all.count && remarks->all.items[index].rows > 1;
}

Strings notes_of_rows(Arena *arena, const Table *table)
{
    Remarks remarks = {0};
    LIST_EACH (row, &table->rows) {
        Strings sentences = sentences_of(arena, row);
        LIST_EACH (sentence, &sentences)
            add_remark(arena, &remarks, *sentence, row);
    }
    Strings lines = {0};
    for (size_t i = 0; remarks.all.count && i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        Strings sentences = sentences_of(arena, row);
        Strings own = {0};
        LIST_EACH (sentence, &sentences)
            if (!is_shared(&remarks, *sentence))
                LIST_PUSH(arena, &own, *sentence);
        if (own.count)
            LIST_PUSH(arena, &lines,
                      arena_printf(arena, "%s: %s", row_title(arena, row),
                                   strings_join(arena, &own, " ")));
    }
    LIST_EACH (remark, &remarks.all) {
        size_t others = remark->rows - remark->titles.count;
        if (remark->rows > 1)
            LIST_PUSH(arena, &lines,
                      arena_printf(arena, "%s%s: %s", strings_join(arena, &remark->titles, ", "),
                                   others ? short_printf(" and %zu more", others).text : "",
                                   remark->text));
    }
    return lines;
}
