#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <curl/curl.h>
#include <gsl/gsl_errno.h>
#include <locale.h>

static int (*const COMMANDS[COMMAND_COUNT])(Invocation *, Error *) = {
    [COMMAND_SCREEN] = command_screen, [COMMAND_REPORT] = command_report,
    [COMMAND_RUNS] = command_runs,     [COMMAND_ANALYZE] = command_analyze,
    [COMMAND_RUN] = command_run,
};

static int describe(const Invocation *invocation, Error *error)
{
    Buffer text = {0};
    if (invocation->wants_help)
        help_write(&text);
    else
        buffer_puts(&text, "abscope " ABSCOPE_RELEASE "\n");
    return output_text("-", &text, error);
}

static int run(Invocation *invocation, Error *error)
{
    if (invocation->wants_help || invocation->wants_version)
        return describe(invocation, error);
    gsl_set_error_handler_off();
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return error_set(error, ERROR_SYSTEM, "cannot start libcurl");
    if (signals_install(error) < 0)
        return -1;
    invocation->loader.source.cancel = signals_cancel();
    return COMMANDS[invocation->command](invocation, error);
}

int main(int count, char **arguments)
{
    /* Not LC_NUMERIC, which would put decimal commas in JSON and CSV. */
    (void)setlocale(LC_CTYPE, "");
    Invocation invocation;
    Error error = {0};
    int status = invocation_parse(&invocation, count, arguments, &error);
    if (status == 0)
        status = run(&invocation, &error);
    /* Whoever interrupted us, or stopped reading, needs no message. */
    if (status < 0 && error.kind != ERROR_CANCELLED)
        output_message("%s", error.message);
    invocation_free(&invocation);
    signals_pass_on();
    return status < 0 ? EXIT_ERROR : status;
}
