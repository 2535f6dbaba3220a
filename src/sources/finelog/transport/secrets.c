#include "sources/finelog/transport/secrets.h"

#include "base/text/text.h"
#include "base/text/url_token.h"

#include <ctype.h>
#include <string.h>

/* Fewer bytes than this can match by chance. */
enum { TELLING_LENGTH = 8 };

void secrets_add(Secrets *secrets, const char *value)
{
    static const char separators[] = " \t\r\n=;,.\"";
    if (*value)
        strings_add(&secrets->arena, &secrets->values, "%s", value);
    while (*value) {
        size_t length = strcspn(value, separators);
        if (length >= TELLING_LENGTH)
            strings_add(&secrets->arena, &secrets->values, "%.*s", (int)length, value);
        value += length + (value[length] != '\0');
    }
}

static size_t secret_length_at(const Secrets *secrets, const char *text, size_t shortest)
{
    size_t longest = 0;
    LIST_EACH (secret, &secrets->values) {
        size_t length = 0;
        while (text[length] &&
               tolower((unsigned char)text[length]) == tolower((unsigned char)(*secret)[length]))
            length++;
        bool is_whole = (*secret)[length] == '\0';
        if (length > longest && (length >= TELLING_LENGTH || (is_whole && length >= shortest)))
            longest = length;
    }
    return longest;
}

static const char *hide(Arena *arena, const Secrets *secrets, const char *text, size_t shortest)
{
    if (secrets->arena.failed)
        return HIDDEN_SECRET;
    Buffer shown = {0};
    text = text_hide_tokens(arena, text);
    while (*text) {
        size_t length = secret_length_at(secrets, text, shortest);
        if (length)
            buffer_puts(&shown, HIDDEN_SECRET);
        else
            buffer_putc(&shown, *text);
        text += length ? length : 1;
    }
    return buffer_move_to(arena, &shown);
}

const char *secrets_hide(Arena *arena, const Secrets *secrets, const char *text)
{
    return hide(arena, secrets, text, 1);
}

const char *secrets_hide_long(Arena *arena, const Secrets *secrets, const char *text)
{
    return hide(arena, secrets, text, TELLING_LENGTH);
}
