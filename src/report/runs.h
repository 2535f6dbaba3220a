/* The list of a source's runs, in txt, csv or json. */
#pragma once

#include "model/run_list.h"
#include "report/report.h"

int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error);
