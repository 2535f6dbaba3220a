/* A table as aligned text, which drops and shortens columns to fit. */
#pragma once

#include "report/txt/plain.h"
#include "view/tables/table.h"

void plain_table(Plain *plain, const Table *table);
