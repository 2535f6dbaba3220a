#include "tui/pages/help.h"

#include "tui/pages/common.h"

enum { KEYS_WIDTH = 18, COLUMN_WIDTH = 60 };

static const char guide[] =
    "A is the baseline and B the treatment. A change is B against A, and the p-value is the chance "
    "of seeing one that large from noise alone. Open any row to read why it got its verdict. "
    "A * after a change means that it is provisional, and ? that a figure is unknown.";

static Action group_end(Action first)
{
    Action end = first + 1;
    while (end < ACTION_COUNT && !action_headings[end])
        end++;
    return end;
}

/* Returns the line for the next group. */
static int draw_group(Canvas *sheet, Rect area, const Keymap *keymap, Action first)
{
    area.y += canvas_paragraph(sheet, area, MEANING_HEADING, action_headings[first]);
    for (Action action = first; action < group_end(first); action++) {
        if (keymap->keys[action].count == 0)
            continue;
        Pen pen = canvas_pen(sheet, area, 0);
        area.y++;
        pen.x++;
        pen_write(&pen, ROLE_KEY, strings_join(&sheet->arena, &keymap->keys[action], " "));
        pen.x = int_max(pen.x + 1, area.x + KEYS_WIDTH + 1);
        pen_write(&pen, MEANING_PLAIN, action_table[action].help);
    }
    return area.y + 1;
}

static void lay_out(Canvas *sheet, const Keymap *keymap, int width)
{
    int bottoms[3], columns = int_clamp(width / COLUMN_WIDTH, 1, (int)COUNT_OF(bottoms));
    Rect area = {0, 0, 0, int_min(width, columns * COLUMN_WIDTH + KEYS_WIDTH)};
    bottoms[0] = bottoms[1] = bottoms[2] = canvas_paragraph(sheet, area, MEANING_PLAIN, guide) + 1;
    for (Action first = ACTION_NONE + 1; first < ACTION_COUNT; first = group_end(first)) {
        int column = 0;
        for (int i = 1; i < columns; i++)
            if (bottoms[i] < bottoms[column])
                column = i;
        area = (Rect){bottoms[column], column * COLUMN_WIDTH, 0, int_min(width, COLUMN_WIDTH)};
        bottoms[column] = draw_group(sheet, area, keymap, first);
    }
}

static void draw(Page *page, App *app, Canvas *canvas, Rect area)
{
    Canvas *sheet = &page->pane.sheet.canvas;
    canvas_clear(sheet, canvas->charset);
    lay_out(sheet, &app->keymap, area.width - 3);
    canvas_rule(canvas, rect_take_top(&area, 1), MEANING_HEADING | STYLE_INVERTED, "Help");
    pane_view_draw_content(&page->pane, canvas, area);
    canvas_highlight(canvas, area, buffer_text(&app->search));
}

static void hint(const Page *page, const App *app, Hints *hints)
{
    (void)page;
    (void)app;
    hints_add(hints, ACTION_BACK, NULL);
    hints_add(hints, ACTION_PAGE_DOWN, "more");
    hints_add(hints, ACTION_SEARCH, NULL);
}

const PageOps help_page = {
    .draw = draw, .act = page_act_on_pane, .hints = hint, .title = "help", .is_overlay = true};
