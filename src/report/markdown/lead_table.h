/* The tables in a comment's lead: the rows that decide, and the treatments side by side. */
#pragma once

#include "report/markdown/post.h"
#include "report/markdown/ranking.h"

/* A table for each kind of row, with the figures up to this priority. */
void lead_table_of_rows(Post *post, const RankedRows *rows, int priority);
/* A column for each treatment, with its verdict and then each of the rows. */
void lead_table_across(Post *post, const RankedRows *rows);
/* A row for each of the first `most` treatments, with its verdict and perhaps its reason. */
void lead_table_of_treatments(Post *post, const RankedArticles *articles, size_t most,
                              bool with_reasons);
