#include "cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Flag {
    const Option *option;
    const char *value;
} Flag;

typedef LIST(Flag) Flags;

static const char *const COMMAND_WORDS[COMMAND_COUNT] = {
    [COMMAND_REPORT] = "report",
    [COMMAND_RUNS] = "runs",
    [COMMAND_ANALYZE] = "analyze",
    [COMMAND_RUN] = "run",
};

/* Abbreviations are refused, unlike in getopt_long, since a new option could break them. */
static int read_flag(Flag *flag, Arena *arena, const char *word, Error *error)
{
    if (word[1] == '-') {
        const char *equals = strchrnul(word, '=');
        const char *name = arena_strndup(arena, word + 2, (size_t)(equals - word) - 2);
        *flag = (Flag){option_find(name, "--", error), *equals ? equals + 1 : NULL};
        return flag->option ? 0 : -1;
    }
    for (size_t i = 0; i < OPTIONS_COUNT; i++) {
        if (OPTIONS[i].letter == word[1]) {
            *flag = (Flag){&OPTIONS[i], word[2] ? word + 2 : NULL};
            return 0;
        }
    }
    error_set(error, ERROR_USAGE, "unknown option -%c; see abscope --help", word[1]);
    return -1;
}

static void take_operand(Invocation *invocation, const char *word, bool may_be_command)
{
    bool is_first = invocation->command == COMMAND_SCREEN && invocation->operands.count == 0;
    int command = is_first && may_be_command ? text_index(word, COMMAND_WORDS, COMMAND_COUNT) : -1;
    if (command >= 0)
        invocation->command = (Command)command;
    else
        LIST_PUSH(&invocation->arena, &invocation->operands, word);
}

static int read_words(Flags *flags, Invocation *invocation, int count, char **words, Error *error)
{
    bool flags_ended = false;
    for (int i = 1; i < count; i++) {
        if (flags_ended || words[i][0] != '-' || !words[i][1]) {
            take_operand(invocation, words[i], !flags_ended);
            continue;
        }
        flags_ended = strcmp(words[i], "--") == 0;
        if (flags_ended)
            continue;
        Flag flag;
        if (read_flag(&flag, &invocation->arena, words[i], error) < 0)
            return -1;
        if (!flag.value && !flag.option->placeholder)
            flag.value = "true";
        if (!flag.value && ++i == count)
            return error_set(error, ERROR_USAGE, "--%s needs a value: %s", flag.option->name,
                             flag.option->placeholder);
        if (!flag.value)
            flag.value = words[i];
        LIST_PUSH(&invocation->arena, flags, flag);
    }
    return 0;
}

static int apply_flags(Invocation *invocation, const Flags *flags, Error *error)
{
    LIST_EACH (flag, flags)
        option_reset(invocation, flag->option);
    LIST_EACH (flag, flags) {
        if (flag->option->group == OPTIONS_RUN && invocation->command != COMMAND_RUN)
            return error_set(error, ERROR_USAGE, "--%s belongs to abscope run", flag->option->name);
        if (option_apply(invocation, flag->option, flag->value, error) < 0)
            return -1;
        if (flag->option->kind == OPTION_SETTING)
            LIST_PUSH(&invocation->arena, &invocation->flag_settings,
                      (Assignment){flag->option->name, flag->value});
        invocation->has_source_flag |= strcmp(flag->option->name, "source") == 0;
    }
    return 0;
}

int invocation_parse(Invocation *invocation, int count, char **arguments, Error *error)
{
    *invocation = (Invocation){
        .fail_on =
            {[OUTCOME_TRADEOFF] = true, [OUTCOME_INCONCLUSIVE] = true, [OUTCOME_REGRESSION] = true},
        .pages = 1,
        .view = VIEW_ALL,
        .refresh = NAN,
    };
    settings_init(&invocation->settings);
    Flags flags = {0};
    if (read_words(&flags, invocation, count, arguments, error) < 0)
        return -1;
    /* These say which config file to read, or that none is needed. */
    LIST_EACH (flag, &flags)
        if (flag->option->group == OPTIONS_GENERAL &&
            option_apply(invocation, flag->option, flag->value, error) < 0)
            return -1;
    if (invocation->wants_help || invocation->wants_version)
        return 0;

    if (config_apply(invocation, invocation->config_path, error) < 0)
        return -1;
    const char *source = getenv("ABSCOPE_SOURCE");
    if (source && *source) {
        invocation->loader.sources = (Strings){0};
        LIST_PUSH(&invocation->arena, &invocation->loader.sources, source);
    }
    if (apply_flags(invocation, &flags, error) < 0)
        return -1;
    return arena_check(&invocation->arena, error);
}

void invocation_free(Invocation *invocation)
{
    cJSON_Delete(invocation->keys);
    settings_free(&invocation->settings);
    arena_free(&invocation->arena);
}
