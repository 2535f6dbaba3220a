#include "sources/finelog/queries/statement.h"

#include "base/memory/buffer.h"
#include "sources/finelog/queries/schema.h"
#include "sources/finelog/queries/sql.h"

#include <sys/param.h>

enum { MOST_COLUMNS = 16 };

/* A row of the answer is the piece's index, then this many texts, then this many numbers. */
typedef struct Layout {
    size_t texts;
    size_t numbers;
} Layout;

static const char *filter_of(Arena *arena, const Piece *piece)
{
    const Question *question = piece->question;
    if (!question->key)
        return piece->items.count ? strings_join(arena, &piece->items, ", ") : question->bound;
    const char *filter = sql_in(arena, question->key, &piece->items);
    if (question->bound)
        filter = arena_printf(arena, "%s AND %s", filter, question->bound);
    if (piece->modulus > 1)
        filter = arena_printf(arena, "%s AND abs(coalesce(%s, 0) %% %u) = %u", filter,
                              question->shard_column, piece->modulus, piece->remainder);
    return filter;
}

const char *piece_sql(Server *server, const Piece *piece)
{
    const Question *question = piece->question;
    const char *table = schema_table(server, question->table);
    if (!table)
        return NULL;
    const char *filter = filter_of(&server->scratch, piece);
    if (question->sql)
        return question->sql(server, question, filter);
    return arena_printf(&server->scratch, "SELECT %s FROM %s WHERE %s %s", question->select, table,
                        filter, question->tail ? question->tail : "");
}

static Layout layout_of(const Statement *statement)
{
    Layout widest = {0};
    LIST_EACH (piece, &statement->pieces) {
        const char *columns = piece->question->columns;
        size_t texts = 0;
        for (const char *kind = columns; *kind; kind++)
            texts += *kind == 't';
        assert(strlen(columns) <= MOST_COLUMNS);
        widest.texts = MAX(widest.texts, texts);
        widest.numbers = MAX(widest.numbers, strlen(columns) - texts);
    }
    return widest;
}

static void write_branch(Buffer *out, size_t index, const char *columns, const char *sql,
                         Layout layout)
{
    size_t texts = 0, numbers = 0;
    buffer_printf(out, "SELECT CAST(%zu AS INT) AS piece", index);
    for (size_t i = 0; columns[i]; i++)
        if (columns[i] == 't')
            buffer_printf(out, ", arrow_cast(c%zu, 'Utf8') AS t%zu", i, texts++);
    while (texts < layout.texts)
        buffer_printf(out, ", arrow_cast(NULL, 'Utf8') AS t%zu", texts++);
    for (size_t i = 0; columns[i]; i++) {
        if (columns[i] == 'n')
            buffer_printf(out, ", CAST(c%zu AS DOUBLE) AS n%zu", i, numbers++);
        if (columns[i] == 's')
            buffer_printf(out, ", date_part('epoch', c%zu) AS n%zu", i, numbers++);
    }
    while (numbers < layout.numbers)
        buffer_printf(out, ", CAST(NULL AS DOUBLE) AS n%zu", numbers++);
    buffer_printf(out, " FROM (%s) AS piece%zu(c0", sql, index);
    for (size_t i = 1; columns[i]; i++)
        buffer_printf(out, ", c%zu", i);
    buffer_putc(out, ')');
}

const char *statement_sql(Server *server, const Statement *statement)
{
    Layout layout = layout_of(statement);
    Buffer out = {0};
    for (size_t i = 0; i < statement->pieces.count; i++) {
        const Piece *piece = &statement->pieces.items[i];
        const char *sql = piece_sql(server, piece);
        if (!sql)
            continue;
        if (out.length > 0)
            buffer_puts(&out, " UNION ALL ");
        write_branch(&out, i, piece->question->columns, sql, layout);
    }
    const char *sql = buffer_move_to(&server->scratch, &out);
    return *sql ? sql : NULL;
}

int statement_deliver(const Statement *statement, const Answer *answer, Error *error)
{
    Layout layout = layout_of(statement);
    size_t width = 1 + layout.texts + layout.numbers;
    if (answer->rows > 0 && answer->columns != width)
        return error_set(error, ERROR_INPUT, "the answer has %zu columns instead of %zu",
                         answer->columns, width);
    for (size_t i = 0; i < answer->rows; i++) {
        const SqlValue *united = answer_row(answer, i);
        if (!(united->number >= 0 && united->number < (double)statement->pieces.count))
            return error_set(error, ERROR_INPUT, "the answer has a row that was not asked for");
        const Question *question = statement->pieces.items[(size_t)united->number].question;
        const SqlValue *text = united + 1, *number = text + layout.texts;
        SqlValue row[MOST_COLUMNS];
        for (size_t column = 0; question->columns[column]; column++)
            row[column] = question->columns[column] == 't' ? *text++ : *number++;
        question->take(row, question->payload);
    }
    return 0;
}
