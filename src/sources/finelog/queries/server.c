#include "sources/finelog/queries/server.h"

int server_query(Server *server, size_t columns, const char *sql, Error *error)
{
    Answer *answer = &server->answer;
    arena_free(&answer->arena);
    *answer = (Answer){0};
    /* Text that memory could not hold would make another query of this one. */
    if (arena_check(&server->scratch, error) < 0 ||
        server->transport->query(answer, server->transport, sql, error) < 0)
        return -1;
    if (answer->rows && answer->columns != columns)
        return error_set(error, ERROR_INPUT, "the answer has %zu columns instead of %zu",
                         answer->columns, columns);
    return 0;
}

int server_query_texts(Strings *texts, Server *server, const char *sql, Error *error)
{
    if (server_query(server, 1, sql, error) < 0)
        return -1;
    for (size_t i = 0; i < server->answer.rows; i++) {
        const char *text = answer_row(&server->answer, i)->text;
        if (text)
            LIST_PUSH(&server->scratch, texts, arena_strdup(&server->scratch, text));
    }
    return 0;
}
