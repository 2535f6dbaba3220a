#include "sources/finelog/transport/token.h"

#include "sources/finelog/transport/child.h"

#include <ctype.h>
#include <string.h>

enum { TOKEN_SECONDS = 60, LONGEST_TOKEN = 16384 };

static const char *trimmed(Buffer *output)
{
    while (output->length && isspace((unsigned char)output->data[output->length - 1]))
        buffer_set_length(output, output->length - 1);
    const char *text = buffer_text(output);
    text += strspn(text, " \t\r\n");
    return strncasecmp(text, "Bearer ", strlen("Bearer ")) == 0 ? text + strlen("Bearer ") : text;
}

static int check_token(const char *token, Error *error)
{
    size_t length = 0;
    while (token[length] > ' ' && token[length] <= '~')
        length++;
    if (token[length] || length > LONGEST_TOKEN)
        return error_set(error, ERROR_USAGE, "it must print one token and nothing else");
    return length ? 0 : error_set(error, ERROR_USAGE, "it printed no token");
}

static int run(Buffer *header, Secrets *secrets, const Process *process, Error *error)
{
    ProcessResult result;
    if (process_run(&result, process, error) < 0)
        return -1;
    const char *token = trimmed(process->output);
    if (strlen(token) <= LONGEST_TOKEN)
        secrets_add(secrets, token);
    if (child_check(&result, process, secrets, error) < 0 || check_token(token, error) < 0)
        return -1;
    buffer_printf(header, "Proxy-Authorization: Bearer %s", token);
    return buffer_check(header, error);
}

int token_fetch_header(Buffer *header, Secrets *secrets, const Strings *command,
                       const Cancel *cancel, Error *error)
{
    Buffer output = {0};
    Buffer errors = {0};
    Process process = {
        .arguments = *command,
        .output = &output,
        .errors = &errors,
        .timeout = TOKEN_SECONDS,
        .cancel = cancel,
    };
    int status = run(header, secrets, &process, error);
    buffer_free(&output);
    buffer_free(&errors);
    return status < 0 ? error_prefix(error, "--token-command") : 0;
}
