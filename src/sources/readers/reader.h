/* A file format. A new one is a Reader, listed in detect.c. */
#pragma once

#include "sources/readers/reading.h"

/* It claims a file by its first JSON record or by its text. Its errors do not name the file. */
typedef struct Reader {
    const char *markers[2]; /* both lie near the start of every such file, and of few others */
    bool (*claims_record)(const cJSON *record);
    int (*read_record)(Reading *reading, const cJSON *record, Error *error);
    bool (*claims_text)(const char *text);
    int (*read_text)(Reading *reading, const char *text, Error *error);
} Reader;

extern const Reader timed_run_reader, action_custom_reader, action_history_reader, asv_reader,
    benchmark_dotnet_reader, console_reader, libtest_reader, criterion_reader, emf_log_reader,
    emf_report_reader, go_reader, go_json_reader, google_benchmark_reader, hyperfine_reader,
    jmh_reader, metrics_json_reader, pyperf_reader, pytest_benchmark_reader;
