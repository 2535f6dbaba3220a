#include "sources/finelog/arrow/arrow.h"

#include "base/limits.h"
#include "base/memory/list.h"
#include "sources/finelog/arrow/column.h"

/* Field numbers and union tags, from Arrow's ArrowMessage.fbs and Schema.fbs. */
enum { MESSAGE_TAG = 1, MESSAGE_HEADER = 2, MESSAGE_BODY_LENGTH = 3 };
enum { TAG_SCHEMA = 1, TAG_RECORD_BATCH = 3 };
enum { SCHEMA_IS_BIG_ENDIAN = 0, SCHEMA_FIELDS = 1 };
enum { BATCH_ROWS, BATCH_NODES, BATCH_BUFFERS, BATCH_COMPRESSION, BATCH_VIEW_BUFFER_COUNTS };

enum { PREFIX_SIZE = 8, PAIR_SIZE = 16 };
#define CONTINUATION_MARKER 0xFFFFFFFF
/* As many as the largest response holds, at eight bytes each. */
#define MOST_VALUES (LIMIT_RESPONSE_BYTES / 8)

typedef struct ArrowMessage {
    FlatBuffer metadata; /* empty at the end of the stream */
    uint64_t tag;
    FlatTable header;
    Bytes body;
} ArrowMessage;

static int damaged(Error *error, const char *cause)
{
    return error_set(error, ERROR_INPUT, "%s", cause);
}

static int check_metadata(const ArrowMessage *message, Error *error)
{
    return message->metadata.broken ? damaged(error, "an offset points outside its message") : 0;
}

static int take(Bytes *part, Bytes *stream, uint64_t length, Error *error)
{
    if (length > stream->length)
        return damaged(error, "the stream is cut short");
    *part = (Bytes){stream->start, (size_t)length};
    stream->start += length;
    stream->length -= (size_t)length;
    return 0;
}

static int next_message(ArrowMessage *message, Bytes *stream, Error *error)
{
    *message = (ArrowMessage){0};
    Bytes prefix = *stream;
    Bytes metadata = *stream;
    if (take(&prefix, stream, PREFIX_SIZE, error) < 0)
        return -1;
    if (little_endian(prefix.start, 4) != CONTINUATION_MARKER)
        return damaged(error, "a message lacks its marker");
    if (take(&metadata, stream, little_endian(prefix.start + 4, 4), error) < 0)
        return -1;
    if (metadata.length == 0)
        return stream->length ? damaged(error, "bytes follow the end of the stream") : 0;
    message->metadata = (FlatBuffer){.bytes = metadata.start, .length = metadata.length};
    FlatTable root = flat_root(&message->metadata);
    message->tag = flat_scalar(root, MESSAGE_TAG, 1, 0);
    message->header = flat_table(root, MESSAGE_HEADER);
    uint64_t body_length = flat_scalar(root, MESSAGE_BODY_LENGTH, 8, 0);
    if (check_metadata(message, error) < 0)
        return -1;
    return take(&message->body, stream, body_length, error);
}

static int read_schema(ArrowType **types, Answer *answer, Bytes *stream, Error *error)
{
    ArrowMessage message;
    if (next_message(&message, stream, error) < 0)
        return -1;
    if (message.tag != TAG_SCHEMA)
        return damaged(error, "the stream does not start with a schema");
    if (flat_scalar(message.header, SCHEMA_IS_BIG_ENDIAN, 2, 0))
        return damaged(error, "big-endian data is not supported");
    FlatVector fields = flat_vector(message.header, SCHEMA_FIELDS, 4);
    answer->columns = fields.count;
    if (!(*types = ARENA_NEW(&answer->arena, ArrowType, fields.count + 1)))
        return error_no_memory(error);
    for (size_t i = 0; i < fields.count; i++) {
        int status = arrow_type_read(&(*types)[i], flat_vector_table(fields, i), error);
        if (check_metadata(&message, error) < 0 || status < 0)
            return error_prefix(error, "column %zu", i + 1);
    }
    return check_metadata(&message, error);
}

static int allocate_values(Answer *answer, Bytes stream, Error *error)
{
    size_t most_rows = MOST_VALUES / (answer->columns ? answer->columns : 1);
    for (;;) {
        ArrowMessage message;
        if (next_message(&message, &stream, error) < 0)
            return -1;
        if (message.metadata.length == 0)
            break;
        if (message.tag != TAG_RECORD_BATCH)
            return damaged(error, "a message is not a record batch");
        uint64_t rows = flat_scalar(message.header, BATCH_ROWS, 8, 0);
        if (rows > most_rows - answer->rows)
            return error_set(error, ERROR_TOO_LARGE, "it holds more than %zu values", MOST_VALUES);
        answer->rows += (size_t)rows;
    }
    answer->values = ARENA_NEW(&answer->arena, SqlValue, answer->rows * answer->columns + 1);
    return arena_check(&answer->arena, error);
}

static int read_batch(ArrowOutput *output, const ArrowMessage *message, const ArrowType *types,
                      Error *error)
{
    FlatTable header = message->header;
    ArrowBatch batch = {
        .rows = (size_t)flat_scalar(header, BATCH_ROWS, 8, 0),
        .body = message->body,
        .nodes = flat_vector(header, BATCH_NODES, PAIR_SIZE),
        .buffers = flat_vector(header, BATCH_BUFFERS, PAIR_SIZE),
        .view_buffer_counts = flat_vector(header, BATCH_VIEW_BUFFER_COUNTS, 8),
    };
    if (flat_table(header, BATCH_COMPRESSION).position)
        return damaged(error, "compressed buffers are not supported");
    if (check_metadata(message, error) < 0)
        return -1;
    if (batch.nodes.count != output->answer->columns)
        return damaged(error, "a batch's columns are not the schema's");
    for (size_t column = 0; column < batch.nodes.count; column++)
        if (arrow_column_read(output, &batch, column, &types[column], error) < 0)
            return error_prefix(error, "column %zu", column + 1);
    output->first_row += batch.rows;
    return 0;
}

int arrow_read(Answer *answer, const void *bytes, size_t length, Error *error)
{
    Bytes stream = {bytes, length};
    ArrowType *types = NULL;
    if (read_schema(&types, answer, &stream, error) < 0 ||
        allocate_values(answer, stream, error) < 0)
        return -1;
    ArrowOutput output = {.answer = answer, .text_allowance = LIMIT_RESPONSE_BYTES};
    for (;;) {
        ArrowMessage message;
        if (next_message(&message, &stream, error) < 0)
            return -1;
        if (message.metadata.length == 0)
            return arena_check(&answer->arena, error);
        if (read_batch(&output, &message, types, error) < 0)
            return -1;
    }
}
