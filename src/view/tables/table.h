/* A table as data. Cells are formatted when asked for, so drawing costs the same at any size. */
#pragma once

#include "analysis/comparison.h"
#include "base/text/number.h"
#include "model/marks.h"
#include "model/run_list.h"

/* What a piece of text means. Themes and reports give each a look. */
typedef enum Meaning {
    MEANING_PLAIN,
    MEANING_QUIET, /* context, noise, unchanged */
    MEANING_WORSE,
    MEANING_BETTER,
    MEANING_WARNING, /* tradeoff, inconclusive, provisional */
    MEANING_FAILURE,
    MEANING_RUNNING,
    MEANING_BASELINE,
    MEANING_TREATMENT,
    MEANING_HEADING,
    MEANING_COUNT,
} Meaning;

typedef enum ViewKind { VIEW_STAGES, VIEW_SERIES, VIEW_METRICS, VIEW_FAILURES, VIEW_ALL } ViewKind;

typedef enum ColumnKind {
    COLUMN_TEXT,   /* left-aligned; may be shortened */
    COLUMN_NUMBER, /* right-aligned; never cut */
    COLUMN_WORD,   /* left-aligned; never cut */
    COLUMN_BAR,    /* no text: the value runs from -1 to 1 around a middle line */
} ColumnKind;

/* Columns past this priority are detail, which reports for people leave out. */
#define PRIORITY_REPORTED 9

typedef struct Column {
    const char *key; /* for --sort; the JSON field's name where there is one */
    const char *title;
    ColumnKind kind;
    int priority; /* 0 is always shown; the highest is dropped first when space is short */
    size_t width; /* cells that its widest text takes, without the title */
} Column;

typedef struct Cell {
    const char *text; /* not yet sanitised; may point into `storage` */
    Meaning meaning;
    double value; /* NAN for text and for unknown */
    double rank;  /* what it sorts by, when that is neither its value nor its text; or NAN */
    ShortText storage;
} Cell;

typedef enum RowKind {
    ROW_STAGE,   /* item is a StageResult; sums and the total come last, whatever the sort */
    ROW_SERIES,  /* a SeriesResult */
    ROW_METRIC,  /* a MetricSummary; in a grouped series table, it heads its series */
    ROW_FAILURE, /* a Failure */
    ROW_SHARD,   /* a Shard */
    ROW_RUN,     /* a Run */
    ROW_TEXT,    /* no item; nothing to open */
} RowKind;

typedef struct Row {
    const char *id; /* the same after a reload, a sort or a filter; marks are keyed by it */
    const void *item;
    RowKind kind;
    bool is_problem;  /* a stop for "next problem" */
    const char *name; /* what its first column shows */
} Row;

/* How a person has arranged a table. Zeroed, it shows every row in the default order. */
typedef struct Arrangement {
    /* Words that must all match: text, KEY=VALUE, verdict=regressed,changed; '!' negates one. */
    const char *filter;
    const char *sort; /* a column's key; a leading '-' makes it descending */
    bool grouped;     /* series stand under their metric's row */
    Strings unfolded; /* when grouped: the ids of the metrics whose series are shown */
    bool rows_only;   /* saves measuring the columns, for those who read the rows' items alone */
} Arrangement;

/* Immutable, and holds what it shows. */
typedef struct Table {
    Shared shared;
    LIST(Column) columns;
    LIST(Row) rows;     /* filtered and sorted */
    size_t items_shown; /* rows that passed the filter, without sums and headings */
    size_t items_total;
    size_t sort_column; /* SIZE_MAX in the default order, when no column gives it */
    bool descending;
    const char *when_empty; /* says why there are no rows */
    struct TableCells *cells;
} Table;

/* A sort key that the table lacks is an ERROR_USAGE that lists those it has.
 * VIEW_ALL gives the stages, or without them the series. */
int table_of_view(const Table **out, const Comparison *comparison, size_t treatment, ViewKind view,
                  const Arrangement *arrangement, Error *error);
/* Both arms' shards of one stage: failed ones and stragglers first, then by CPU. */
int table_of_shards(const Table **out, const Comparison *comparison, const StageResult *stage,
                    const Arrangement *arrangement, Error *error);
int table_of_runs(const Table **out, const RunList *runs, const Arrangement *arrangement,
                  Error *error);

void table_cell(Cell *cell, const Table *table, size_t row, size_t column);
/* The index of the row with this id, or SIZE_MAX. */
size_t table_find(const Table *table, const char *id);
/* Whether the row's text contains `text`, in any letter case. */
bool table_row_contains(const Table *table, size_t row, const char *text);

/* Names a row of a comparison's view in full: "latency size=4MB". */
const char *row_title(Arena *arena, const Row *row);

/* Whether the view's table can be sorted by this key, with or without its '-'. */
bool view_sorts_by(ViewKind view, const char *sort);
const char *view_name(ViewKind view); /* "stages" */
bool view_parse(ViewKind *view, const char *text);
const char *side_letter(Side side); /* "A" */
Meaning verdict_meaning(Verdict verdict);
