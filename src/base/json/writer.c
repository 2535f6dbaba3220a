#include "base/json/writer.h"

#include "base/text/number.h"

#include <math.h>
#include <unictype.h>
#include <unistr.h>

/* Also escapes what JSON allows but a terminal would obey. */
static void write_quoted(Buffer *out, const char *text)
{
    buffer_putc(out, '"');
    while (*text) {
        ucs4_t character;
        int length = u8_strmbtouc(&character, (const uint8_t *)text);
        if (length < 0)
            buffer_puts(out, "\\ufffd");
        else if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", *text);
        else if (character == '\n')
            buffer_puts(out, "\\n");
        else if (character < ' ' ||
                 (character > '~' && (character < 0xa0 || uc_is_property_bidi_control(character))))
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else
            buffer_append(out, text, (size_t)length);
        text += length < 0 ? 1 : length;
    }
    buffer_putc(out, '"');
}

static bool is_indented(const JsonWriter *writer)
{
    return writer->depth > 0 && writer->depth <= writer->indented_levels;
}

static void new_line(JsonWriter *writer, size_t depth)
{
    buffer_putc(writer->out, '\n');
    buffer_repeat(writer->out, "  ", depth);
}

static void begin_value(JsonWriter *writer, const char *key)
{
    if (writer->needs_comma)
        buffer_putc(writer->out, ',');
    if (is_indented(writer))
        new_line(writer, writer->depth);
    if (key) {
        write_quoted(writer->out, key);
        buffer_puts(writer->out, is_indented(writer) ? ": " : ":");
    }
    writer->needs_comma = true;
}

static void begin(JsonWriter *writer, const char *key, char bracket)
{
    begin_value(writer, key);
    buffer_putc(writer->out, bracket);
    writer->depth++;
    writer->needs_comma = false;
}

static void end(JsonWriter *writer, char bracket)
{
    if (writer->needs_comma && is_indented(writer))
        new_line(writer, writer->depth - 1);
    buffer_putc(writer->out, bracket);
    writer->depth--;
    writer->needs_comma = true;
}

void json_begin_object(JsonWriter *writer, const char *key)
{
    begin(writer, key, '{');
}

void json_end_object(JsonWriter *writer)
{
    end(writer, '}');
}

void json_begin_array(JsonWriter *writer, const char *key)
{
    begin(writer, key, '[');
}

void json_end_array(JsonWriter *writer)
{
    end(writer, ']');
}

void json_write_string(JsonWriter *writer, const char *key, const char *text)
{
    begin_value(writer, key);
    if (text)
        write_quoted(writer->out, text);
    else
        buffer_puts(writer->out, "null");
}

void json_write_number(JsonWriter *writer, const char *key, double value)
{
    begin_value(writer, key);
    ShortText text = isfinite(value) ? number_exact(value) : (ShortText){"null"};
    buffer_puts(writer->out, text.text);
}

void json_write_bool(JsonWriter *writer, const char *key, bool value)
{
    begin_value(writer, key);
    buffer_puts(writer->out, value ? "true" : "false");
}

void json_write_strings(JsonWriter *writer, const char *key, const Strings *strings)
{
    json_begin_array(writer, key);
    LIST_EACH (text, strings)
        json_write_string(writer, NULL, *text);
    json_end_array(writer);
}

void json_write_doubles(JsonWriter *writer, const char *key, const Doubles *values)
{
    json_begin_array(writer, key);
    LIST_EACH (value, values)
        json_write_number(writer, NULL, *value);
    json_end_array(writer);
}
