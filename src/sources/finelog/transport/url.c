#include "sources/finelog/transport/url.h"

#include "base/text/text.h"
#include "base/text/url_token.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

/* "" when the URL has no such part. */
static const char *get_part(Arena *arena, CURLU *parsed, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    if (curl_url_get(parsed, part, &text, flags) != CURLUE_OK)
        return "";
    const char *copy = arena_strdup(arena, text);
    curl_free(text);
    return copy;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    const char *dot = strrchr(host, '.');
    return strcmp(host, "[::1]") == 0 || strcasecmp(dot ? dot + 1 : host, "localhost") == 0;
}

static const char *take_login(Arena *arena, Secrets *secrets, CURLU *parsed)
{
    const char *user = get_part(arena, parsed, CURLUPART_USER, CURLU_URLDECODE);
    const char *password = get_part(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
    /* A user without a password is likely to be a token. */
    secrets_add(secrets, *password ? password : user);
    secrets_add(secrets, get_part(arena, parsed, CURLUPART_PASSWORD, 0));
    curl_url_set(parsed, CURLUPART_USER, NULL, 0);
    curl_url_set(parsed, CURLUPART_PASSWORD, NULL, 0);
    if (!*user && !*password)
        return NULL;
    const char *credentials = text_as_base64(arena, arena_printf(arena, "%s:%s", user, password));
    secrets_add(secrets, credentials);
    return arena_printf(arena, "Authorization: Basic %s", credentials);
}

/* The tokens are the parts of the path that hiding changes. A proxy may echo them decoded. */
static void remember_tokens(Arena *arena, Secrets *secrets, const char *url)
{
    Strings parts = text_split(arena, url, '/');
    Strings shown = text_split(arena, text_hide_tokens(arena, url), '/');
    for (size_t i = 0; i < parts.count && i < shown.count; i++) {
        if (strcmp(parts.items[i], shown.items[i]) == 0)
            continue;
        secrets_add(secrets, parts.items[i]);
        char *decoded = curl_unescape(parts.items[i], 0);
        if (decoded)
            secrets_add(secrets, decoded);
        curl_free(decoded);
    }
}

static int take_apart(Url *url, Arena *arena, Secrets *secrets, CURLU *parsed, Error *error)
{
    /* With a slash in a password, the rest of it would pass for a path. */
    if (strchr(get_part(arena, parsed, CURLUPART_PATH, 0), '@'))
        return error_set(error, ERROR_USAGE,
                         "the server's URL has '@' in its path; in a password, write '/' as %%2F");
    if (*get_part(arena, parsed, CURLUPART_QUERY, 0) ||
        *get_part(arena, parsed, CURLUPART_FRAGMENT, 0))
        return error_set(error, ERROR_USAGE, "the server's URL cannot have a '?' or '#' part");
    url->login = take_login(arena, secrets, parsed);
    url->is_loopback = is_loopback(get_part(arena, parsed, CURLUPART_HOST, 0));
    const char *whole = get_part(arena, parsed, CURLUPART_URL, 0);
    size_t length = strlen(whole);
    while (length && strchr("/?#", whole[length - 1]))
        length--;
    url->base = arena_strndup(arena, whole, length);
    remember_tokens(arena, secrets, url->base);
    url->shown = text_hide_tokens(arena, url->base);
    const char *scheme_end = strstr(url->shown, "://");
    url->place = scheme_end ? scheme_end + strlen("://") : url->shown;
    return arena_check(arena, error);
}

int url_parse(Url *url, Arena *arena, Secrets *secrets, const char *text, Error *error)
{
    if (strstr(text, HIDDEN_SECRET))
        return error_set(error, ERROR_USAGE, "in the server's URL, write the token in place of %s",
                         HIDDEN_SECRET);
    CURLU *parsed = curl_url();
    if (!parsed)
        return error_no_memory(error);
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, text, 0);
    int status = code == CURLUE_OK ? take_apart(url, arena, secrets, parsed, error)
                                   : error_set(error, ERROR_USAGE, "the server's URL is wrong: %s",
                                               curl_url_strerror(code));
    curl_url_cleanup(parsed);
    return status;
}
