/* What a refresh asks about the executions that the last load had, and that had not ended. */
#pragma once

#include "sources/finelog/queries/attempts.h"
#include "sources/finelog/queries/load.h"

/* With the survey: which of these have new worker rows, events or log lines. */
void news_ask_whether(Load *load, const Strings *ids);
/* With the attempts: the shards that changed. */
void news_ask_rows(Load *load, Reduction *changed);
/* After that: what did not come again is as it was. */
void news_keep_the_rest(Load *load, Reduction *changed);
