/* The options that tamper with calls: SET:KEY=VALUE:KEY=VALUE... */
#include "cli/option.h"

#include "arch/host.h"
#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"

#include <stdlib.h>

static bool set_result(struct injection *injection, int64_t result, struct error *error)
{
    if (injection->replaces_result)
        return error_set(error, "give only one error= or retval=");
    injection->replaces_result = true;
    injection->result = result;
    return true;
}

static bool read_error(struct injection *injection, char *value, struct error *error)
{
    int32_t number;

    return number_read_errno(value, &number, error) && set_result(injection, -number, error);
}

static bool read_retval(struct injection *injection, char *value, struct error *error)
{
    char *end;

    errno = 0;
    int64_t result = (int64_t)strtoull(value, &end, 0);

    if (errno || end == value || *end)
        return error_set(error, "'%s' is not a number", value);
    if (result_is_error(result))
        return error_set(error, "retval=%s would be an error; use error=", value);
    return set_result(injection, result, error);
}

static bool read_signal(struct injection *injection, char *value, struct error *error)
{
    if (injection->signal)
        return error_set(error, "give only one signal=");
    return number_read_signal(value, &injection->signal, error);
}

static bool read_substitute(struct injection *injection, char *value, struct error *error)
{
    injection->substitute = call_by_name(value);
    return (injection->substitute && injection->substitute->classes & CLASS_PURE) ||
           error_set(error, "'%s' is not a call of %%pure, such as getpid", value);
}

/* As in strace, a bare number counts microseconds. */
static bool read_delay(const char *value, uint64_t *delay, struct error *error)
{
    SCOPED_BUFFER text = {0};
    char *end;

    (void)strtod(value, &end);
    buffer_add_format(&text, "%s%s", value, end == value || *end ? "" : "us");
    if (!value_time(buffer_text(&text), delay, error))
        return error_set(error, "'%s' is not a delay; give microseconds, or a unit, as in 500ms",
                         value);
    *delay = MAX(*delay, 1);
    return true;
}

static bool read_entry_delay(struct injection *injection, char *value, struct error *error)
{
    return read_delay(value, &injection->entry_delay_ns, error);
}

static bool read_exit_delay(struct injection *injection, char *value, struct error *error)
{
    return read_delay(value, &injection->exit_delay_ns, error);
}

static bool read_poke(struct pokes *pokes, const char *item, struct error *error)
{
    enum { LONGEST_POKE = 1024 };
    static const char prefix[] = "@arg";
    const char *number = strncmp(item, prefix, strlen(prefix)) == 0 ? item + strlen(prefix) : "";

    if (*number < '1' || *number > '0' + CALL_MAX_ARGS || number[1] != '=')
        return error_set(error, "'%s' is not @argN=HEX, with N from 1 to %d", item, CALL_MAX_ARGS);
    struct buffer *data = &pokes->data[*number - '1'];
    const char *digits = number + 2;
    size_t length = strlen(digits);

    if (data->size)
        return error_set(error, "give @arg%c only once", *number);
    if (!length || length % 2 || length / 2 > LONGEST_POKE ||
        digits[strspn(digits, "0123456789abcdefABCDEF")])
        return error_set(error, "@arg%c takes 1 to %d bytes, as pairs of hexadecimal digits",
                         *number, LONGEST_POKE);
    for (; *digits; digits += 2)
        buffer_add_char(data, (char)strtol((const char[]){digits[0], digits[1], '\0'}, NULL, 16));
    pokes->any = true;
    return true;
}

static bool read_pokes(struct pokes *pokes, char *list, struct error *error)
{
    while (list)
        if (!read_poke(pokes, strsep(&list, ","), error))
            return false;
    return true;
}

static bool read_entry_pokes(struct injection *injection, char *value, struct error *error)
{
    return read_pokes(&injection->entry_pokes, value, error);
}

static bool read_exit_pokes(struct injection *injection, char *value, struct error *error)
{
    return read_pokes(&injection->exit_pokes, value, error);
}

static bool read_when(struct injection *injection, char *value, struct error *error)
{
    char *step = strchr(value, '+');

    if (step)
        *step++ = '\0';
    char *last = strstr(value, "..");

    if (last)
        *last = '\0';
    injection->step = 1;
    bool good = value_number(value, 1, INT64_MAX, &injection->first, error);

    injection->last = step ? UINT64_MAX : injection->first;
    good =
        good &&
        (!last || value_number(last + 2, injection->first, INT64_MAX, &injection->last, error)) &&
        (!step || !*step || value_number(step, 1, INT64_MAX, &injection->step, error));
    return good || error_set(error, "when= takes FIRST[..LAST][+[STEP]], counting from 1");
}

static bool read_setting(struct injection *injection, char *text, struct error *error)
{
    static const struct {
        const char *key;
        bool (*read)(struct injection *injection, char *value, struct error *error);
    } settings[] = {
        {"error", read_error},
        {"retval", read_retval},
        {"signal", read_signal},
        {"syscall", read_substitute},
        {"when", read_when},
        {"delay_enter", read_entry_delay},
        {"delay_exit", read_exit_delay},
        {"poke_enter", read_entry_pokes},
        {"poke_exit", read_exit_pokes},
    };
    const char *key = strsep(&text, "=");

    for (size_t i = 0; text && i < ARRAY_LENGTH(settings); i++)
        if (strcmp(key, settings[i].key) == 0)
            return settings[i].read(injection, text, error);
    return error_set(error,
                     "'%s' is not one of error=, retval=, signal=, delay_enter=, delay_exit=, "
                     "poke_enter=, poke_exit=, syscall= and when=",
                     key);
}

/* A colon also marks the form of a call, as in statx:fd. */
static char *cut_settings(char *text)
{
    for (char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        if (colon[1 + strcspn(colon + 1, ":,=")] == '=') {
            *colon = '\0';
            return colon + 1;
        }
    }
    return NULL;
}

/* aarch64 lacks open, mkdir and many more, and an injection into them would silently never act. */
static bool is_foreign(const struct selection *calls)
{
    if (host_runs(ABI_I386) || selection_is_empty(calls) || selection_may_match_unknown(calls))
        return false;
    for (int32_t number = 0; number < call_number_limit(ABI_NATIVE); number++)
        if (selection_may_match(calls, ABI_NATIVE, number))
            return false;
    return true;
}

static struct injection *read_injection(struct options *options, const char *value,
                                        struct error *error)
{
    struct injection *injection = vector_add(
        &options->injections,
        (struct injection){.calls = selection_create(), .first = 1, .last = UINT64_MAX, .step = 1});
    SCOPED_BUFFER copy = {0};

    buffer_add_text(&copy, value);
    char *rest = cut_settings(buffer_text(&copy));

    if (!selection_apply(injection->calls, copy.data, NAMING_EXACT, error))
        return NULL;
    if (!strchr(copy.data, '?') && is_foreign(injection->calls)) {
        error_set(error,
                  HOST_NAME " has no call '%s'; --list-calls shows those behind a C function",
                  copy.data);
        return NULL;
    }
    for (char *setting; (setting = strsep(&rest, ":"));)
        if (*setting && !read_setting(injection, setting, error))
            return NULL;
    return injection;
}

static bool add_injection(struct options *options, const char *value, struct error *error)
{
    const struct injection *injection = read_injection(options, value, error);

    if (!injection)
        return false;
    if (injection->substitute && !injection->replaces_result)
        return error_set(error, "syscall= needs error= or retval=");
    return injection->replaces_result || injection->signal || injection->entry_delay_ns ||
           injection->exit_delay_ns || injection->entry_pokes.any || injection->exit_pokes.any ||
           error_set(error, "nothing to inject; add :error=, :retval=, :signal=, :delay_enter=, "
                            ":delay_exit=, :poke_enter= or :poke_exit=");
}

static bool add_fault(struct options *options, const char *value, struct error *error)
{
    struct injection *injection = read_injection(options, value, error);

    return injection && (injection->replaces_result || set_result(injection, -ENOSYS, error));
}

const struct option inject_options[] = {
    {0, "--inject", OPTION_VALUE,
     HELP("-e inject=SET:...", "make calls fail or lag: error=EIO:when=3+, delay_enter=1s"),
     .apply = add_injection, .needs_live = true, .completion = COMPLETES_CALLS},
    {0, "--fault", OPTION_VALUE,
     HELP("-e fault=SET:...", "the same, with ENOSYS as the default error"), .apply = add_fault,
     .needs_live = true, .completion = COMPLETES_CALLS},
    {0},
};
