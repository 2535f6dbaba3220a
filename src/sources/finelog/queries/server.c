#include "sources/finelog/queries/server.h"

int server_query(Answer *answer, Server *server, size_t columns, const char *sql, Error *error)
{
    /* Text that memory could not hold would make another query of this one. */
    if (arena_check(&server->scratch, error) < 0 ||
        server->transport->query(answer, server->transport, sql, error) < 0)
        return -1;
    if (answer->rows && answer->columns != columns)
        return error_set(error, ERROR_INPUT, "the answer has %zu columns instead of %zu",
                         answer->columns, columns);
    return 0;
}

int server_query_texts(Strings *texts, Refusal *refusal, Server *server, const char *sql,
                       Error *error)
{
    Answer answer = {0};
    int status = server_query(&answer, server, 1, sql, error);
    for (size_t i = 0; status == 0 && i < answer.rows; i++)
        if (answer.cells[i].text)
            LIST_PUSH(&server->scratch, texts,
                      arena_strdup(&server->scratch, answer.cells[i].text));
    if (refusal)
        *refusal = answer.refusal;
    arena_free(&answer.arena);
    return status;
}
