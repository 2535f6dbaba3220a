#include "report/txt/plain_table.h"

#include "report/excerpt.h"

#include <math.h>
#include <sys/param.h>

#define GAP 2
#define BAR_HALF 5
#define NARROWEST_TEXT 12
/* One absurd name overflows its own row, and does not pad every other. */
#define WIDEST_PADDING 160

typedef struct Slot {
    size_t index;
    const Column *column;
    size_t width;
} Slot;

typedef LIST(Slot) Slots;

static size_t measure(const Plain *plain, const Table *table, size_t index)
{
    const Column *column = &table->columns.items[index];
    if (column->kind == COLUMN_BAR)
        return 2 * BAR_HALF + 1;
    size_t width = MAX(column->width, plain_width(plain, column->title));
    /* The table measured UTF-8, and the ASCII spelling of a symbol may be longer. */
    for (size_t row = 0; plain->charset == CHARSET_ASCII && row < table->rows.count; row++) {
        Cell cell;
        table_cell(&cell, table, row, index);
        width = MAX(width, plain_width(plain, cell.text));
    }
    return MIN(width, WIDEST_PADDING);
}

static size_t total_width(const Slots *slots)
{
    size_t total = 0;
    LIST_EACH (slot, slots)
        total += slot->width ? GAP + slot->width : 0;
    return total;
}

static void drop_columns(Slots *slots, size_t width, int from, int to)
{
    for (int priority = from; priority >= to && total_width(slots) > width; priority--)
        LIST_EACH (slot, slots)
            if (slot->column->priority == priority)
                slot->width = 0;
}

static bool shorten_widest_text(Slots *slots)
{
    Slot *widest = NULL;
    LIST_EACH (slot, slots)
        if (slot->column->kind == COLUMN_TEXT &&
            slot->width > (widest ? widest->width : NARROWEST_TEXT))
            widest = slot;
    if (widest)
        widest->width--;
    return widest != NULL;
}

/* Drops the lesser columns, then shortens names, and only then drops the main figures. */
static void fit(Slots *slots, size_t width)
{
    drop_columns(slots, width, PRIORITY_REPORTED, 3);
    while (total_width(slots) > width && shorten_widest_text(slots))
        continue;
    drop_columns(slots, width, 2, 1);
}

static void put_bar(Plain *plain, const Cell *cell)
{
    bool is_ascii = plain->charset == CHARSET_ASCII;
    size_t length = isnan(cell->value) ? 0 : (size_t)lround(fabs(cell->value) * BAR_HALF);
    size_t left = cell->value < 0 ? length : 0;
    for (size_t i = 0; i <= 2 * BAR_HALF; i++) {
        if (i == BAR_HALF)
            plain_put(plain, is_ascii ? "|" : "│", MEANING_QUIET);
        else if (i + left >= BAR_HALF && i + left <= BAR_HALF + length)
            plain_put(plain, is_ascii ? "#" : "█", cell->meaning);
        else
            buffer_putc(plain->out, ' ');
    }
}

static void put_shortened(Plain *plain, const Cell *cell, size_t width)
{
    const char *mark = plain->charset == CHARSET_ASCII ? "..." : "…";
    Buffer text = {0};
    text_sanitize(&text, cell->text, plain->charset);
    buffer_set_length(&text, text_fit(buffer_text(&text), width - text_width(mark)));
    buffer_puts(&text, mark);
    plain_put(plain, buffer_text(&text), cell->meaning);
    buffer_repeat(plain->out, " ", width - text_width(buffer_text(&text)));
    buffer_free(&text);
}

static void put_cell(Plain *plain, const Slot *slot, const Cell *cell)
{
    size_t width = plain_width(plain, cell->text);
    size_t padding = width < slot->width ? slot->width - width : 0;
    if (plain->width && width > slot->width) {
        put_shortened(plain, cell, slot->width);
        return;
    }
    bool is_number = slot->column->kind == COLUMN_NUMBER;
    buffer_repeat(plain->out, " ", is_number ? padding : 0);
    plain_put(plain, cell->text, cell->meaning);
    buffer_repeat(plain->out, " ", is_number ? 0 : padding);
}

/* `row` is SIZE_MAX for the titles. */
static void put_row(Plain *plain, const Table *table, const Slots *slots, size_t row)
{
    LIST_EACH (slot, slots) {
        if (!slot->width)
            continue;
        Cell cell = {.text = slot->column->title, .meaning = MEANING_HEADING};
        if (row != SIZE_MAX)
            table_cell(&cell, table, row, slot->index);
        buffer_repeat(plain->out, " ", GAP);
        if (slot->column->kind == COLUMN_BAR && row != SIZE_MAX)
            put_bar(plain, &cell);
        else
            put_cell(plain, slot, &cell);
    }
    size_t length = plain->out->length;
    while (length && plain->out->data[length - 1] == ' ')
        length--;
    buffer_set_length(plain->out, length);
    buffer_putc(plain->out, '\n');
}

void plain_table(Plain *plain, const Table *table)
{
    Arena scratch = {0};
    Slots slots = {0};
    Indexes columns = excerpt_of_columns(&scratch, table, false);
    LIST_EACH (index, &columns)
        LIST_PUSH(&scratch, &slots,
                  (Slot){*index, &table->columns.items[*index], measure(plain, table, *index)});
    if (plain->width)
        fit(&slots, plain->width);
    if (table->rows.count)
        put_row(plain, table, &slots, SIZE_MAX);
    for (size_t row = 0; row < table->rows.count; row++)
        put_row(plain, table, &slots, row);
    plain->out->failed |= scratch.failed;
    arena_free(&scratch);
}
