/* Puts first what decides a comment's verdict, so that cutting the comment short keeps it. */
#pragma once

#include "report/document.h"

typedef struct RankedRow {
    const Table *table;
    size_t index;   /* in the table */
    size_t urgency; /* the lowest comes first */
    size_t turn;    /* how many rows of its table and its name come before it */
    size_t order;   /* in the document */
} RankedRow;

typedef LIST(RankedRow) RankedRows;
typedef LIST(const Article *) RankedArticles;

/* The rows that have something to report, each once, however many treatments have it. */
RankedRows rank_rows(Document *document);
/* Regressions, then doubts, then gains, then the rest. */
RankedArticles rank_articles(Document *document);
/* For LIST_SORT, to put rows back as the document has them. */
int ranked_rows_compare_order(const void *left, const void *right);
