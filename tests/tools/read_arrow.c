/* Prints a line of JSON for each Arrow stream that is named: its rows, or why it was refused. */
#include "base/json/writer.h"
#include "base/os/file.h"
#include "sources/finelog/arrow/arrow.h"

#include <stdio.h>
#include <stdlib.h>

static void write_rows(JsonWriter *json, const Answer *answer)
{
    json_begin_array(json, NULL);
    for (size_t i = 0; i < answer->rows; i++) {
        const SqlValue *row = answer_row(answer, i);
        json_begin_array(json, NULL);
        for (const SqlValue *value = row; value < row + answer->columns; value++)
            if (value->text)
                json_write_string(json, NULL, value->text);
            else
                json_write_number(json, NULL, value->number);
        json_end_array(json);
    }
    json_end_array(json);
}

static void print_stream(const Buffer *file)
{
    /* With no room to spare, the sanitizer sees a read past the end. */
    void *bytes = malloc(file->length);
    if (!bytes)
        abort();
    memcpy(bytes, buffer_text(file), file->length);
    Buffer line = {0};
    JsonWriter json = {.out = &line};
    Answer answer = {0};
    Error error;
    if (arrow_read(&answer, bytes, file->length, &error) < 0)
        json_write_string(&json, NULL, error.message);
    else
        write_rows(&json, &answer);
    printf("%.*s\n", (int)strcspn(buffer_text(&line), "\n"), buffer_text(&line));
    buffer_free(&line);
    arena_free(&answer.arena);
    free(bytes);
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        Buffer file = {0};
        Error error;
        if (file_read(&file, paths[i], NULL, &error) < 0)
            abort();
        print_stream(&file);
        buffer_free(&file);
    }
    return 0;
}
