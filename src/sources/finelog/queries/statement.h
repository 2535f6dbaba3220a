/* One request's SQL: the answers of several questions, padded to the same columns and united. */
#pragma once

#include "sources/finelog/queries/question.h"

/* Some of a question's items, or some of the shards of one. */
typedef struct Piece {
    const Question *question;
    Strings items;
    unsigned modulus; /* it holds the shards whose index leaves this remainder */
    unsigned remainder;
} Piece;

typedef struct Statement {
    LIST(Piece) pieces;
    size_t rows;   /* expected */
    size_t length; /* of its SQL, roughly */
    unsigned halvings;
} Statement;

/* Both are NULL when the tables that it asks about are absent. */
const char *piece_sql(Server *server, const Piece *piece);
const char *statement_sql(Server *server, const Statement *statement);
/* Hands each row to its question. */
int statement_deliver(const Statement *statement, const Answer *answer, Error *error);
