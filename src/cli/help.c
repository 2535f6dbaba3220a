#include "cli/help.h"

#include "cli/completions.h"

#include <string.h>

enum { COMMAND_HELP_COLUMN = 44, OPTION_HELP_COLUMN = 32, LINE_WIDTH = 80 };

static const char OPERANDS[] =
    "\nSOURCE is a finelog URL, finelog:NAME, a file, a folder, a snapshot, demo or -.\n"
    "An arm is a PATH, an ID (or its start or end), job:/user/name or log:FILE.\n"
    "A,B adds runs up, A+B repeats a trial, and NAME=ARM names an arm.\n";

static const char CLOSING[] =
    "\nreport ends with 0 for pass, 1 for regression or tradeoff, 2 for an error and\n"
    "3 for inconclusive. More: man abscope, man 5 abscope, man 7 abscope.\n";

static void write_command(Buffer *out, const Subcommand *command, const char *lead)
{
    size_t start = out->length;
    buffer_printf(out, "%-6s abscope %s%s%s", lead, command->name, *command->name ? " " : "",
                  command->operands);
    int gap = COMMAND_HELP_COLUMN - (int)(out->length - start);
    buffer_printf(out, "%*s %s\n", gap, "", command->help);
}

static void write_option(Buffer *out, const Option *option)
{
    if (option->section)
        buffer_printf(out, "\n%s:\n", option->section);
    size_t start = out->length;
    buffer_puts(out, "  ");
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s", option->name);
    if (option->placeholder)
        buffer_printf(out, " %s", option->placeholder);
    int gap = OPTION_HELP_COLUMN - (int)(out->length - start);
    buffer_printf(out, "%*s %s", gap, "", option->help);
    if (option->initial && option->placeholder)
        buffer_printf(out, " (%s)", option->initial);
    Arena arena = {0};
    const char *values = completions_values(&arena, option, "|");
    /* A long list of values starts further left, to end within the line. */
    int indent = LINE_WIDTH - 1 - (int)strlen(values);
    if (*values)
        buffer_printf(out, "\n%*s %s", indent < OPTION_HELP_COLUMN ? indent : OPTION_HELP_COLUMN,
                      "", values);
    buffer_putc(out, '\n');
    arena_free(&arena);
}

void help_write(Buffer *out, const Subcommands *commands)
{
    buffer_puts(out, "abscope tells whether a change helped, hurt or did nothing.\n\n");
    LIST_EACH (command, commands)
        write_command(out, command, command == commands->items ? "usage:" : "");
    buffer_puts(out, OPERANDS);
    LIST_EACH (option, &OPTIONS)
        write_option(out, option);
    buffer_puts(out, CLOSING);
}
