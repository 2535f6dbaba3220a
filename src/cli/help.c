#include "cli/options.h"

enum { HELP_COLUMN = 34 };

static const char USAGE[] =
    "abscope tells whether a change helped, hurt or did nothing.\n"
    "\n"
    "usage: abscope demo                          try it on built-in recorded runs\n"
    "       abscope [SOURCE]                      pick runs, and compare them\n"
    "       abscope BASELINE TREATMENT...         open a comparison\n"
    "       abscope report BASELINE TREATMENT...  write it out\n"
    "       abscope runs [SOURCE]                 list runs\n"
    "       abscope analyze A B                   stand in for ab_test.py analyze\n"
    "       abscope run OPTION...                 measure two builds or two commands\n"
    "\n"
    "SOURCE is a finelog URL, finelog:NAME, a file, a folder, a snapshot, demo or -.\n"
    "An arm is a PATH, an ID (or its start or end), job:/user/name or log:FILE.\n"
    "A,B adds runs up, A+B repeats a trial, and NAME=ARM names an arm.\n";

static const char CLOSING[] =
    "\nreport ends with 0 for pass, 1 for regression or tradeoff, 2 for an error and\n"
    "3 for inconclusive. More: man abscope, man 5 abscope, man 7 abscope.\n";

static const char *const GROUP_TITLES[OPTION_GROUP_COUNT] = {
    [OPTIONS_SOURCES] = "Sources", [OPTIONS_VERDICTS] = "Verdicts", [OPTIONS_REPORTS] = "Reports",
    [OPTIONS_SCREEN] = "Screen",   [OPTIONS_RUN] = "abscope run",   [OPTIONS_GENERAL] = "General",
};

static void write_option(Buffer *out, const Option *option)
{
    size_t start = out->length;
    buffer_puts(out, "  ");
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s %s", option->name, option->placeholder ? option->placeholder : "");
    buffer_printf(out, "%*s %s\n", HELP_COLUMN - (int)(out->length - start), "", option->help);
}

void help_write(Buffer *out)
{
    buffer_puts(out, USAGE);
    for (size_t i = 0; i < OPTIONS_COUNT; i++) {
        if (i == 0 || OPTIONS[i].group != OPTIONS[i - 1].group)
            buffer_printf(out, "\n%s:\n", GROUP_TITLES[OPTIONS[i].group]);
        write_option(out, &OPTIONS[i]);
    }
    buffer_puts(out, CLOSING);
}
