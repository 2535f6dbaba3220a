#include "tui/widgets/column_fit.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, TEXT_WIDTH = 24, TIGHT_TEXT_WIDTH = 6, ROOMY_WIDTH = 120 };
enum { BAR_WIDTH = 7, WIDE_BAR_WIDTH = 21 };

/* Gaps narrow before a column of this priority, or a more important one, is dropped. */
enum { WORTH_A_SQUEEZE = 3 };

static const Column *column_at(const ColumnFit *fit, size_t index)
{
    return &fit->table->columns.items[index];
}

const char *fit_title(Canvas *canvas, const Table *table, size_t column)
{
    const char *title = table->columns.items[column].title;
    if (column != table->sort_column)
        return title;
    if (table->descending)
        return arena_printf(&canvas->arena, "%s %s", title, canvas_symbol(canvas, "▾", "v"));
    return arena_printf(&canvas->arena, "%s %s", title, canvas_symbol(canvas, "▴", "^"));
}

static int natural_width(Canvas *canvas, const Table *table, size_t index, int width)
{
    const Column *column = &table->columns.items[index];
    if (column->kind == COLUMN_BAR)
        return width < ROOMY_WIDTH ? BAR_WIDTH : 2 * BAR_WIDTH - 1;
    /* The ASCII spelling of a symbol may be longer than the symbol. */
    int slack = canvas->charset == CHARSET_ASCII && column->kind == COLUMN_TEXT ? 2 : 0;
    return int_max((int)column->width + slack,
                   canvas_measure(canvas, fit_title(canvas, table, index)));
}

static int used_width(const ColumnFit *fit, int gap)
{
    int used = -gap;
    for (size_t i = 0; i < fit->count; i++)
        if (fit->width[i])
            used += fit->width[i] + gap;
    return used;
}

static bool is_heat(const ColumnFit *fit, size_t index)
{
    return column_at(fit, index)->field && column_at(fit, index)->field->is_heat;
}

/* The sorted column is never dropped. Nor are a matrix's cells, and the words that name its rows.
 */
static int priority_of(const ColumnFit *fit, size_t index)
{
    if (!fit->width[index] || index == fit->table->sort_column || is_heat(fit, index))
        return 0;
    ColumnKind kind = column_at(fit, index)->kind;
    if (fit->heat.total && (kind == COLUMN_TEXT || kind == COLUMN_WORD))
        return 0;
    return column_at(fit, index)->priority;
}

/* Columns of one priority, such as a figure's A and B, go together. */
static void drop_columns(ColumnFit *fit, int width, int gap, int kept_priority)
{
    while (used_width(fit, gap) > width) {
        int highest = 0;
        for (size_t i = 0; i < fit->count; i++)
            highest = int_max(highest, priority_of(fit, i));
        if (highest <= kept_priority)
            return;
        for (size_t i = 0; i < fit->count; i++)
            if (priority_of(fit, i) == highest)
                fit->width[i] = 0;
    }
}

static void limit_text(ColumnFit *fit, int from_priority, int width)
{
    for (size_t i = 0; i < fit->count; i++)
        if (column_at(fit, i)->kind == COLUMN_TEXT && priority_of(fit, i) >= from_priority)
            fit->width[i] = int_min(fit->width[i], width);
}

static size_t last_shown(const ColumnFit *fit)
{
    size_t last = 0;
    for (size_t i = 0; i < fit->count; i++)
        if (fit->width[i])
            last = i;
    return last;
}

/* When even the essential columns are too wide, the two at the ends go last. */
static void squeeze(ColumnFit *fit, int width)
{
    limit_text(fit, 0, TIGHT_TEXT_WIDTH);
    for (size_t i = last_shown(fit); i-- > 1 && used_width(fit, 1) > width;)
        fit->width[i] = 0;
    for (size_t i = fit->count; i-- > 0 && used_width(fit, 1) > width;)
        fit->width[i] = 0;
}

/* Both return what is still spare. */
static int widen_text(ColumnFit *fit, const int *natural, int spare)
{
    for (int before = -1; spare != before;) {
        before = spare;
        for (size_t i = 0; i < fit->count && spare > 0; i++) {
            if (fit->width[i] && fit->width[i] < natural[i]) {
                fit->width[i]++;
                spare--;
            }
        }
    }
    return spare;
}

static int widen_gaps(const ColumnFit *fit, int *gaps, int spare)
{
    for (size_t i = fit->count; i-- > 1;) {
        gaps[i] = int_min(fit->width[i], 1);
        if (gaps[i] && spare > 0) {
            gaps[i]++;
            spare--;
        }
    }
    return spare;
}

static void place_columns(ColumnFit *fit, const int *natural, int width)
{
    int gaps[FIT_MAX_COLUMNS] = {0};
    int spare = widen_text(fit, natural, widen_gaps(fit, gaps, width - used_width(fit, 1)));
    for (int i = 0, x = 0; i < (int)fit->count; i++) {
        if (fit->width[i] && column_at(fit, (size_t)i)->kind == COLUMN_BAR) {
            int more = int_clamp(spare, 0, WIDE_BAR_WIDTH - fit->width[i]) / 2 * 2;
            fit->width[i] += more;
            spare -= more;
        }
        fit->x[i] = x ? x + gaps[i] : 0;
        x = fit->x[i] + fit->width[i];
    }
}

/* Keeps those from `first` on that fit beside the essential columns, and at least one. */
static void choose_heat(ColumnFit *fit, int width, size_t first)
{
    HeatWindow *heat = &fit->heat;
    int room = width + 1;
    for (size_t i = 0; i < fit->count; i++)
        heat->total += is_heat(fit, i);
    for (size_t i = 0; i < fit->count; i++)
        if (!is_heat(fit, i) && priority_of(fit, i) == 0)
            room -= fit->width[i] + 1;
    heat->first = first;
    for (size_t i = 0, place = 0; i < fit->count; i++) {
        if (!is_heat(fit, i))
            continue;
        bool is_passed = place++ < first;
        if (!is_passed)
            room -= fit->width[i] + 1;
        if (is_passed || (room < 0 && heat->shown))
            fit->width[i] = 0;
        else
            heat->shown++;
    }
}

ColumnFit fit_columns(Canvas *canvas, const Table *table, int width)
{
    return fit_columns_from(canvas, table, width, 0);
}

ColumnFit fit_columns_from(Canvas *canvas, const Table *table, int width, size_t first_heat)
{
    ColumnFit fit = {.table = table};
    fit.count = (size_t)int_min((int)table->columns.count, FIT_MAX_COLUMNS);
    int natural[FIT_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < fit.count; i++)
        fit.width[i] = natural[i] = natural_width(canvas, table, i, width);
    /* Each step gives up a little more, and does nothing once the columns fit. */
    limit_text(&fit, 0, int_max(TEXT_WIDTH, width / 3));
    choose_heat(&fit, width, first_heat);
    drop_columns(&fit, width, GAP, WORTH_A_SQUEEZE);
    if (used_width(&fit, 1) > width)
        limit_text(&fit, 2, TEXT_WIDTH / 2);
    drop_columns(&fit, width, 1, WORTH_A_SQUEEZE - 1);
    if (used_width(&fit, 1) > width)
        limit_text(&fit, 0, TEXT_WIDTH * 2 / 3);
    drop_columns(&fit, width, 1, 0);
    if (used_width(&fit, 1) > width)
        squeeze(&fit, width);
    place_columns(&fit, natural, width);
    return fit;
}

static Pen cell_pen(const ColumnFit *fit, Pen pen, size_t column)
{
    pen.x += fit->x[column];
    pen.end = pen.x + fit->width[column];
    return pen;
}

static void write_aligned(const ColumnFit *fit, Pen pen, size_t column, Style style,
                          const char *text)
{
    if (column_at(fit, column)->kind == COLUMN_NUMBER)
        pen_write_right(&pen, style, text);
    else if (column < last_shown(fit) || column == 0)
        pen_write_name(&pen, style, text);
    else
        pen_write(&pen, style, text);
}

void fit_draw_titles(const ColumnFit *fit, Pen pen)
{
    for (size_t i = 0; i < fit->count; i++) {
        Style style = i == fit->table->sort_column ? MEANING_HEADING : MEANING_QUIET;
        if (fit->width[i] && column_at(fit, i)->kind != COLUMN_BAR)
            write_aligned(fit, cell_pen(fit, pen, i), i, style,
                          fit_title(pen.canvas, fit->table, i));
    }
}

static void draw_bar(Pen pen, Style style, double value)
{
    if (isnan(value))
        return;
    const Canvas *canvas = pen.canvas;
    const char *full = canvas_symbol(canvas, "█", "#");
    int side = (pen.end - pen.x) / 2;
    int halves = (int)lround(fmin(fabs(value), 1) * side * 2);
    pen.x += side;
    if (value < 0) {
        pen.x -= (halves + 1) / 2;
        pen_repeat(&pen, style, canvas_symbol(canvas, "▐", "-"), halves % 2);
        pen_repeat(&pen, style, full, halves / 2);
    }
    pen_write(&pen, ROLE_BORDER | (style & STYLE_SELECTED), canvas_symbol(canvas, "│", "|"));
    if (value > 0) {
        pen_repeat(&pen, style, full, halves / 2);
        pen_repeat(&pen, style, canvas_symbol(canvas, "▌", "-"), halves % 2);
    }
}

/* "size=4MB input=logs" as "4MB logs", since the keys are the same in every row. */
static const char *without_keys(Arena *arena, const char *text)
{
    Strings words = text_split(arena, text, ' ');
    LIST_EACH (word, &words) {
        const char *equals = strchr(*word, '=');
        if (equals)
            *word = equals + 1;
        else if (**word)
            return text;
    }
    return strings_join(arena, &words, " ");
}

/* "/ana/nightly" as "nightly", in a row that says its owner as well. */
static const char *without_owner(Arena *arena, const Row *row, const char *text)
{
    if (*text != '/' || !row->ops)
        return text;
    const char *prefix = arena_printf(arena, "/%s/", row_text(row, "owner"));
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

void fit_draw_row(const ColumnFit *fit, Pen pen, size_t row, Style flags, uint64_t lit)
{
    size_t last = last_shown(fit);
    for (size_t i = 0; i < fit->count; i++) {
        if (!fit->width[i])
            continue;
        Cell cell;
        table_cell(&cell, fit->table, row, i);
        const Column *column = column_at(fit, i);
        Style style =
            (i < LIT_COLUMNS && lit >> i & 1 ? (Style)ROLE_CHANGED : cell.meaning) | flags;
        Pen padding = cell_pen(fit, pen, i);
        padding.end = pen.x + fit->x[last];
        if (style != MEANING_PLAIN && !(flags & STYLE_SELECTED))
            pen_repeat(&padding, style | STYLE_PADDING, " ", fit->width[i] + GAP);
        if (column->kind == COLUMN_TEXT && (int)column->width > fit->width[i]) {
            cell.text = without_owner(&pen.canvas->arena, &fit->table->rows.items[row], cell.text);
            cell.text = without_keys(&pen.canvas->arena, cell.text);
        }
        if (column->kind == COLUMN_BAR)
            draw_bar(cell_pen(fit, pen, i), style, cell.value);
        else
            write_aligned(fit, cell_pen(fit, pen, i), i, style, cell.text);
    }
}
