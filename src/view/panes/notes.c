#include "view/panes/notes.h"

#include "view/banner.h"
#include "view/notes.h"
#include "view/panes/small_table.h"
#include "view/phrases.h"

static void add_arm(Pane *pane, const char *title, Side side, const Arm *arm)
{
    pane_add_text(pane, title, side_meaning(side), "%s, the %s: %s (%s)", side_letter(side),
                  side_name(side), arm->spec, arm_contents(&pane->shared.arena, arm));
}

int pane_of_notes(const Pane **out, const Comparison *comparison, size_t treatment, Error *error)
{
    const Contrast *contrast = &comparison->contrasts.items[treatment];
    Pane *pane = pane_new(comparison, "Notes");
    if (!pane)
        return error_no_memory(error);
    Arena *arena = &pane->shared.arena;
    Banner banner = banner_of(arena, contrast);
    pane_add_text(pane, "Verdict", banner.meaning, "%s: %s", banner.label,
                  strings_join(arena, &banner.parts, " · "));
    for (NoteKind kind = 0; kind < NOTE_KIND_COUNT; kind++) {
        Strings notes = notes_of(arena, comparison, contrast, kind);
        pane_add_notes(pane, notes_title(kind), &notes);
    }
    if (contrast->is_alone) {
        pane_add_text(pane, "Run", MEANING_PLAIN, "%s", contrast->treatment->spec);
    } else {
        add_arm(pane, "Arms", SIDE_BASELINE, contrast->baseline);
        add_arm(pane, NULL, SIDE_TREATMENT, contrast->treatment);
    }
    Table *table = pane_add_table(pane, "Settings", "setting|value");
    Assignments settings = settings_all(arena, &comparison->settings);
    LIST_EACH (setting, &settings) {
        table_add_text(table, setting->name, MEANING_PLAIN);
        table_add_text(table, setting->value, MEANING_PLAIN);
    }
    return pane_finish(out, pane, error);
}
