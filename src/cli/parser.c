#include "cli/parser.h"

#include "base/spelling.h"
#include "cli/option_list.h"
#include "cli/strace_compat.h"

#include <stdio.h>
#include <unistd.h>

struct parser {
    char *const *words; /* the next one first */
    struct options *options;
    struct error *error;
    bool trial; /* only to see whether the words would leave something to trace */
};

static bool parse_words(struct parser *parser);

static bool refuse_long_option(const char *name, struct error *error)
{
    SCOPED struct text_vector names = {0};

    if (strace_compat_refuse(name, error))
        return false;
    for (size_t i = 0; option_at(i); i++)
        vector_add(&names, option_at(i)->name);
    const char *nearest = NULL;

    /* strace takes the start of a name for the whole. */
    for (size_t i = 0; !nearest && strlen(name) > strlen("--x") && i < names.count; i++)
        if (names.items[i] && strncmp(names.items[i], name, strlen(name)) == 0)
            nearest = names.items[i];
    nearest = nearest ?: spelling_nearest(name, names.items, names.count);
    if (nearest)
        return error_set(error, "unknown option '%s'; did you mean '%s'?", name, nearest);
    return error_set(error, "unknown option '%s' (see --help)", name);
}

/* Whether the next word can only be meant as the option's value, as in `--color never ls`. */
static bool is_detached_value(const struct option *option, const char *word)
{
    struct options scratch;
    struct error ignored;

    if (!word || *word == '-' || !option->apply || live_can_run(word))
        return false;
    options_init(&scratch);
    bool valid = option->apply(&scratch, word, &ignored);

    options_free(&scratch);
    return valid;
}

/* `typed` is how the user spelt the option. */
static bool apply(struct parser *parser, const struct option *option, const char *typed,
                  const char *value)
{
    void *field = (char *)parser->options + option->offset;
    struct error cause;

    if ((option->form == OPTION_VALUE || option->form == OPTION_FILES) && !value) {
        if (!*parser->words)
            return error_set(parser->error, "%s needs a value", typed);
        value = *parser->words++;
    }
    if (option->form == OPTION_OPTIONAL_WORD && !value && *parser->words && **parser->words != '-')
        value = *parser->words++;
    if (option->needs_live)
        parser->options->live_option = option->name;
    if (option->needs_command)
        parser->options->command_option = option->name ?: "-D";
    if (option->shaping)
        snprintf(parser->options->shaping_options[__builtin_ctz(option->shaping)],
                 sizeof *parser->options->shaping_options, "%s", typed);
    if (option->apply)
        return option->apply(parser->options, value, &cause) ||
               error_set(parser->error, "%s: %s", typed, cause.text);
    if (option->form == OPTION_SWITCH)
        *(bool *)field = true;
    else
        *(const char **)field = value;
    return true;
}

/* A word that is a program and no file is left, to be refused as a command. */
static bool is_another_file(const char *word)
{
    return word && (*word != '-' || !word[1]) && (access(word, F_OK) == 0 || !live_can_run(word));
}

static bool parse_long(struct parser *parser, const char *word)
{
    SCOPED_BUFFER name = {0};
    const char *value = strchr(word, '=');

    buffer_add(&name, word, strcspn(word, "="));
    const struct option *option = option_find(0, buffer_text(&name));

    if (!option)
        return refuse_long_option(name.data, parser->error);
    if (value && option->form == OPTION_SWITCH)
        return error_set(parser->error, "%s takes no value", name.data);
    if (!value && option->form == OPTION_OPTIONAL_VALUE &&
        is_detached_value(option, *parser->words))
        return apply(parser, option, name.data, *parser->words++);
    bool good = apply(parser, option, name.data, value ? value + 1 : NULL);

    while (good && option->form == OPTION_FILES && is_another_file(*parser->words))
        good = apply(parser, option, name.data, NULL);
    return good;
}

bool parse_is_set(const char *word)
{
    struct selection *selection = selection_create();
    struct error ignored;
    bool valid = selection_apply(selection, word, NAMING_FUNCTIONS, &ignored);

    selection_free(selection);
    return valid;
}

/* truss's -t takes calls and strace's takes nothing, so say which this is to whoever meant that. */
static bool parse_calls(struct parser *parser, const char *attached)
{
    const char *value = *attached ? attached : *parser->words;

    if (!value ||
        (!parse_is_set(value) && (*value == '-' || strlen(attached) == 1 || live_can_run(value))))
        return error_set(parser->error,
                         "-t takes the calls to trace, as in -t open,read%s%s%s; "
                         "for strace's -t, use --timestamps",
                         value ? ", and '" : "", value ? value : "", value ? "' is none" : "");
    return apply(parser, option_find(0, "--calls"), "-t", *attached ? attached : NULL);
}

static bool parse_expression(struct parser *parser, const char *attached)
{
    SCOPED_BUFFER typed = {0};

    if (!*attached && !*parser->words)
        return error_set(parser->error, "-e needs a value");
    const char *whole = *attached ? attached : *parser->words++;
    const char *value = whole;
    const char *name = strace_compat_expression(&value, parser->error);

    buffer_add_text(&typed, "-e");
    if (value != whole)
        buffer_add_format(&typed, " %.*s", (int)(value - whole - 1), whole);
    return name && apply(parser, option_find(0, name), buffer_text(&typed), value);
}

static bool has_target(const struct options *options)
{
    return options->pids.count || options->replay_path ||
           (options->live.command && live_can_run(options->live.command[0]));
}

/* NOLINTBEGIN(misc-no-recursion): a trial makes no trial of its own. */
static bool leave_something_to_trace(char *const *words)
{
    struct options options;
    struct error ignored;

    options_init(&options);
    bool found =
        parse_words(&(struct parser){words, &options, &ignored, true}) && has_target(&options);

    options_free(&options);
    return found;
}

static bool refuse_ambiguity(struct parser *parser)
{
    enum { SHOWN_WORDS = 3 };
    const char *word = parser->words[0];
    SCOPED_BUFFER rest = {0};

    for (int i = 1; i <= SHOWN_WORDS + 1 && parser->words[i]; i++)
        buffer_add_format(&rest, " %s", i <= SHOWN_WORDS ? parser->words[i] : "...");
    buffer_text(&rest);
    return error_set(parser->error,
                     "'%s' is both a call and a program; write `-v -- %s%s` to run "
                     "it, or `--verbose=%s%s` to expand it",
                     word, word, rest.data, word, rest.data);
}

/* The next word is the SET of a final -v, or else the command. */
static bool parse_verbose(struct parser *parser, bool is_last_letter)
{
    const char *word = is_last_letter ? *parser->words : NULL;
    bool takes_word = word && *word != '-' && parse_is_set(word);

    if (takes_word && !has_target(parser->options) && live_can_run(word)) {
        takes_word = !parser->trial && leave_something_to_trace(parser->words + 1);
        if (takes_word)
            return refuse_ambiguity(parser);
    }
    parser->words += takes_word;
    return apply(parser, option_find(0, "--verbose"), "-v", takes_word ? word : NULL);
}

/* Whether the letters after an option are truss's joined SET, if perhaps a misspelt one, rather
 * than more of strace's options. As those, -vopen would write to a file named "pen". */
static bool is_joined_set(const char *letters)
{
    SCOPED_BUFFER first = {0};

    buffer_add(&first, letters, strcspn(letters, ","));
    return *letters && (strchr("!%=/", *letters) || parse_is_set(buffer_text(&first)));
}

static bool parse_letters(struct parser *parser, const char *letters)
{
    for (bool good = true; *letters; letters++) {
        const char typed[] = {'-', *letters, '\0'};
        const struct option *option = option_find(*letters, NULL);
        const char *rest = letters + 1;
        size_t more = strspn(rest, "t");

        if (*letters == 't' && (more == 0 || parse_is_set(rest)))
            return parse_calls(parser, rest);
        if (*letters == 'e')
            return parse_expression(parser, rest);
        if (*letters == 'v' && is_joined_set(rest))
            return apply(parser, option_find(0, "--verbose"), "-v", rest);
        if (strchr("xT", *letters) && *rest == 'o' && is_joined_set(rest))
            return error_set(parser->error,
                             "%s takes no calls, and -o '%s' is unlikely to be meant", typed,
                             rest + 1);
        if (*letters == 't') {
            good =
                apply(parser, option_find(0, "--timestamps"), "-tt", more > 1 ? "unix,us" : "us");
            letters += more;
        } else if (*letters == 'v') {
            good = parse_verbose(parser, !*rest);
        } else if (!option) {
            good = !strace_compat_refuse(typed, parser->error) &&
                   error_set(parser->error, "unknown option '%s' (see --help)", typed);
        } else if (option->form == OPTION_VALUE) {
            return apply(parser, option, typed, *rest ? rest : NULL);
        } else {
            good = apply(parser, option, typed, NULL);
        }
        if (!good)
            return false;
    }
    return true;
}

static bool parse_words(struct parser *parser)
{
    while (*parser->words && (*parser->words)[0] == '-' && (*parser->words)[1]) {
        const char *word = *parser->words++;

        if (strcmp(word, "--") == 0)
            break;
        if (!(word[1] == '-' ? parse_long(parser, word) : parse_letters(parser, word + 1)))
            return false;
        if (parser->options->action != ACTION_RUN)
            return true;
    }
    if (*parser->words)
        parser->options->live.command = parser->words;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

bool parse_command_line(char *const *words, struct options *options, struct error *error)
{
    return parse_words(&(struct parser){words, options, error, false}) &&
           (options->action != ACTION_RUN || options->lists_events ||
            options_complete(options, error));
}
