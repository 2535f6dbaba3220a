/* What benchmark tools print for people. It has no samples, so it is refused with the remedy. */
#include "sources/readers/json_records.h"
#include "sources/readers/lines.h"
#include "sources/readers/reader.h"

#include <fnmatch.h>

typedef struct ConsoleText {
    const char *line; /* a pattern for a line that the tool prints */
    const char *tool;
    const char *remedy;
} ConsoleText;

static const ConsoleText consoles[] = {
    {"# JMH *ersion*", "JMH", "run it with -rf json"},
    {"Benchmark * Mode * Score * Units*", "JMH", "run it with -rf json"},
    {"Benchmark * Time * CPU *Iterations*", "Google Benchmark",
     "run it with --benchmark_out=FILE, or --benchmark_format=json"},
    {"Time (mean *", "hyperfine", "run it with --export-json FILE"},
    {"Time (abs *", "hyperfine", "run it with --export-json FILE"},
    {"Name (time in *", "pytest-benchmark", "run pytest with --benchmark-json=FILE"},
    {"BenchmarkDotNet[ =]v*", "BenchmarkDotNet", "run it with --exporters json"},
};

static const ConsoleText *find_console(const char *text)
{
    for (const char *line = text; *line; line = line_next(line)) {
        line += strspn(line, " \t");
        if (!*line || !strchr("#BTN", *line))
            continue;
        char copy[256] = "";
        memcpy(copy, line, strnlen(line, sizeof copy - 1));
        *strchrnul(copy, '\n') = '\0';
        for (size_t i = 0; i < COUNT_OF(consoles); i++)
            if (fnmatch(consoles[i].line, copy, 0) == 0)
                return &consoles[i];
    }
    return NULL;
}

/* A tool may print its JSON after the text, and that is then read. */
static bool claims(const char *text)
{
    return !json_records_find(text) && find_console(text);
}

static int read_text(Reading *reading, const char *text, Error *error)
{
    (void)error;
    const ConsoleText *console = find_console(text);
    return reading_pass_over(reading, "it is the console text of %s, which has no samples; %s",
                             console->tool, console->remedy);
}

const Reader console_reader = {.claims_text = claims, .read_text = read_text};
