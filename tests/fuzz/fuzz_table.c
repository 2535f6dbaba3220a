/* CSV and tables drawn in text, with every cell read as a number and as a time. */
#include "reading.h"
#include "sources/readers/table/cells.h"
#include "sources/readers/table/header.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    TextTable table;
    Error error;
    if (header_find(&table, text, size)) {
        while (text_table_next(&table, &error) > 0) {
            require(table.row.cells.count == table.names.count);
            for (size_t i = 0; i < table.names.count; i++) {
                double value;
                bool is_read = text_cell_number(&value, NULL, &table, i, i % 2, &error) == 0;
                require(!is_read || !isinf(value));
                text_cell_time(&value, &table, i, i % 2 ? NAN : 1.8e9, &error);
            }
        }
        text_table_close(&table);
    }
    free(text);
    return 0;
}
