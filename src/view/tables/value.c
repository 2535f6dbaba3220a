#include "view/tables/value.h"

#include "base/os/timestamp.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

Value value_number(double number)
{
    if (!isfinite(number))
        return (Value){.number = NAN};
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

Value value_text(const char *text)
{
    return (Value){.kind = text ? VALUE_TEXT : VALUE_UNKNOWN, .number = NAN, .text = text};
}

Value value_flag(bool flag)
{
    return (Value){.kind = VALUE_FLAG, .number = flag};
}

Value value_list(Values members)
{
    return (Value){.kind = VALUE_LIST, .number = NAN, .members = members};
}

Value value_object(Values members)
{
    return (Value){.kind = VALUE_OBJECT, .number = NAN, .members = members};
}

void values_add(Arena *arena, Values *values, const char *key, Value value)
{
    value.key = key;
    LIST_PUSH(arena, values, value);
}

Value value_texts(Arena *arena, const Strings *texts)
{
    Values members = {0};
    LIST_EACH (text, texts)
        LIST_PUSH(arena, &members, value_text(*text));
    return value_list(members);
}

Value value_numbers(Arena *arena, const Doubles *numbers)
{
    Values members = {0};
    (void)LIST_RESERVE(arena, &members, numbers->count);
    LIST_EACH (number, numbers)
        LIST_PUSH(arena, &members, value_number(*number));
    return value_list(members);
}

Value value_time(Arena *arena, double time)
{
    if (isnan(time))
        return value_text(NULL);
    return value_text(arena_strdup(arena, timestamp_iso(time).text));
}

Value value_dimensions(Arena *arena, const Dimensions *dimensions)
{
    Values members = {0};
    LIST_EACH (dimension, dimensions)
        values_add(arena, &members, dimension->key, value_text(dimension->value));
    return value_object(members);
}

Value value_log(Arena *arena, const LogLines *logs)
{
    Values lines = {0};
    LIST_EACH (line, logs) {
        Values members = {0};
        values_add(arena, &members, "time", value_time(arena, line->time));
        values_add(arena, &members, "key", value_text(line->key));
        values_add(arena, &members, "text", value_text(line->text));
        LIST_PUSH(arena, &lines, value_object(members));
    }
    return value_list(lines);
}

const char *value_line(Arena *arena, const Value *value)
{
    if (value->kind == VALUE_TEXT)
        return value->text;
    if (value->kind == VALUE_FLAG)
        return value->number != 0 ? "true" : "false";
    if (value->kind == VALUE_NUMBER)
        return arena_strdup(arena, number_exact(value->number).text);
    Buffer line = {0};
    LIST_EACH (member, &value->members) {
        if (member > value->members.items)
            buffer_puts(&line, member->key ? " " : " · ");
        if (member->key)
            buffer_printf(&line, "%s=", member->key);
        buffer_puts(&line, value_line(arena, member));
    }
    return buffer_move_to(arena, &line);
}

/* A key may itself hold dots, so each member is tried as the start of the path. */
const Value *value_at(const Value *value, const char *path)
{
    for (size_t i = 0; i < value->members.count; i++) {
        const Value *member = &value->members.items[i];
        ShortText index;
        const char *key = member->key;
        if (!key) {
            index = short_printf("%zu", i);
            key = index.text;
        }
        if (!text_starts_with(path, key))
            continue;
        const char *rest = path + strlen(key);
        if (!*rest)
            return member;
        const Value *found = *rest == '.' ? value_at(member, rest + 1) : NULL;
        if (found)
            return found;
    }
    return NULL;
}
