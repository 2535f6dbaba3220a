/* Reads one of the chosen files, on whatever thread. */
#pragma once

#include "sources/files/inputs.h"
#include "sources/readers/reading.h"

/* Set `input`, and free `arena` once the reading has been used. */
typedef struct FileJob {
    const InputFile *input;
    Arena arena;
    Reading reading;
    bool is_done;
    bool is_stub;         /* it should hold results, but its harness ended before it wrote any */
    uint64_t fingerprint; /* of its series; see series_fingerprint */
    int status;
    Error error;
} FileJob;

/* With NULL `rows`, Zephyr's rows are passed over. */
void file_job_run(FileJob *job, const FileAccess *access, RowSet *rows);
