#include "base/text/url_token.h"

#include <string.h>

#define WORD_ENDS " \t\r\n\"'"
/* Iris's tokens are JSON Web Tokens, and all of those start so. */
#define WEB_TOKEN_START "eyJ"

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Returns the new length. */
static size_t overwrite(char *token, size_t length)
{
    size_t hidden = sizeof HIDDEN_SECRET - 1;
    if (length < hidden) {
        memset(token, '*', length);
        return length;
    }
    memcpy(token, HIDDEN_SECRET, hidden);
    return hidden;
}

bool url_token_hide(char *text)
{
    bool has_token = false;
    bool is_in_url = false;
    bool is_token_due = false;
    char *out = text;
    /* One part of a path at a time, with the character that ends it. */
    while (*text) {
        size_t length = strcspn(text, "/" WORD_ENDS);
        bool is_token = is_in_url && memmem(text, length, WEB_TOKEN_START, strlen(WEB_TOKEN_START));
        if (is_token_due && length > 0 && !starts_with(text, "cluster=")) {
            is_token = true;
            /* This may have been the cluster, misspelt. */
            is_token_due = memchr(text, '=', length) || starts_with(text, "cluster");
        }
        is_token_due |= is_in_url && starts_with(text, "t/");
        is_in_url |= starts_with(text, "proxy/") || (length > 0 && text[length - 1] == ':');

        memmove(out, text, length);
        out += is_token ? overwrite(out, length) : length;
        has_token |= is_token;
        text += length;
        if (*text != '/')
            is_in_url = is_token_due = false;
        if (*text)
            *out++ = *text++;
    }
    *out = '\0';
    return has_token;
}
