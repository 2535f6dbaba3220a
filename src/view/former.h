/* The calls that the screen and the options still use. */
#pragma once
int table_of_view(const Table **out, const Comparison *comparison, size_t treatment, ViewKind view,
                  const Arrangement *arrangement, Error *error);
int table_of_shards(const Table **out, const Comparison *comparison, const StageResult *stage,
                    const Arrangement *arrangement, Error *error);
int table_of_runs(const Table **out, const RunList *runs, const Arrangement *arrangement,
                  Error *error);
bool table_row_contains(const Table *table, size_t row, const char *text);
const char *view_name(ViewKind view);
bool view_parse(ViewKind *view, const char *text);
int pane_of_row(const Pane **out, const Comparison *comparison, size_t treatment, const Row *row,
                Error *error);
int pane_of_shard(const Pane **out, const Comparison *comparison, const Shard *shard,
                  const ShardDetail *detail, Error *error);
int pane_of_run(const Pane **out, const RunList *runs, const Run *run, Error *error);
int pane_of_notes(const Pane **out, const Comparison *comparison, size_t treatment, Error *error);
