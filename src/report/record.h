/* A row's figures by name, at full precision. JSON and CSV both write these, so they agree. */
#pragma once

#include "view/tables/table.h"

#define RECORD_CAPACITY 80

typedef enum ValueKind { VALUE_NUMBER, VALUE_TEXT, VALUE_BOOL, VALUE_TEXTS } ValueKind;

typedef struct Value {
    const char *key;
    ValueKind kind;
    double number;    /* NAN is unknown */
    const char *text; /* NULL is unknown */
    const Strings *texts;
} Value;

typedef struct Record {
    Value values[RECORD_CAPACITY];
    size_t count;
} Record;

void record_number(Record *record, const char *key, double number);
void record_text(Record *record, const char *key, const char *text);

/* Each appends to the record. Rows of one kind always have the same keys, in the same order. */
void record_stage(Record *record, const StageResult *stage);
void record_series(Record *record, const SeriesResult *series);
void record_metric(Record *record, const MetricSummary *metric);
void record_failure(Record *record, const Failure *failure);
void record_shard(Record *record, const Shard *shard);
void record_run(Record *record, Arena *arena, const Run *run);
/* The cells of a row of any table, keyed by their columns. */
void record_cells(Record *record, Arena *arena, const Table *table, size_t row);
