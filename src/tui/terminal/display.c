#include "tui/terminal/display.h"

#include "tui/terminal/paint.h"

#include <stdlib.h>

int display_open(TerminalInfo *terminal, const char **theme, const Options *options,
                 const char *config_folder, Error *error)
{
    /* A theme that was asked for by name wins over NO_COLOR, as that convention has it. */
    const char *no_color = getenv("NO_COLOR");
    *theme = options->theme;
    if (!*theme)
        *theme = no_color && *no_color ? "monochrome" : "default";
    Theme styles;
    if (theme_load(&styles, *theme, config_folder, error) ||
        terminal_open(terminal, options->mouse, error))
        return -1;
    if (!terminal->has_colors) {
        *theme = "monochrome";
        if (theme_load(&styles, *theme, config_folder, error)) {
            terminal_close();
            return -1;
        }
    }
    paint_use_theme(&styles);
    if (options->ascii)
        terminal->charset = CHARSET_ASCII;
    return 0;
}
