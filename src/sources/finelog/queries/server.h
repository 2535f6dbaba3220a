/* One finelog server: how to ask it, and which of Zephyr's tables and columns it has. */
#pragma once

#include "sources/finelog/transport/transport.h"

typedef enum ZephyrTable { TABLE_STAGE, TABLE_WORKER, TABLE_EXECUTION, TABLE_COUNT } ZephyrTable;

typedef struct TableSchema {
    bool is_known;
    bool exists;
    unsigned missing_columns; /* a bit for each that we read */
    double described;         /* monotonic */
} TableSchema;

typedef struct Server {
    Source source;
    Transport *transport;
    TableSchema schemas[TABLE_COUNT];

    /* These last for one call of the source. */
    Arena scratch;
    Answer answer; /* to the latest query */
    /* What follows FROM, with stand-ins for missing columns; NULL when there is no such table. */
    const char *from[TABLE_COUNT];
} Server;

/* Replaces the server's answer. One with rows is refused unless it has this many columns. */
int server_query(Server *server, size_t columns, const char *sql, Error *error);
/* Appends the text in the only column of each row, in the scratch arena. */
int server_query_texts(Strings *texts, Server *server, const char *sql, Error *error);
