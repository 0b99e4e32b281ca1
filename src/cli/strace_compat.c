#include "cli/strace_compat.h"

#include "base/array.h"
#include "base/buffer.h"

/* Each list of words has a space on both sides of every word. */
static const struct {
    const char *words;
    const char *option;
} qualifiers[] = {
    {" trace t ", "--trace"},
    {" trace-fds trace-fd fds fd ", "--trace-fds"},
    {" signal signals s ", "--signal"},
    {" status ", "--status"},
    {" abbrev a ", "--abbrev"},
    {" verbose v ", "--dereference"},
    {" raw x ", "--raw"},
    {" read reads r ", "--read"},
    {" write writes w ", "--write"},
    {" quiet silent silence q ", "--quiet"},
    {" decode-fds decode-fd ", "--decode-fds"},
    {" decode-pids decode-pid ", "--decode-pids"},
    {" inject ", "--inject"},
    {" fault ", "--fault"},
};

static const struct {
    const char *words;
    const char *advice;
} lacking[] = {
    {" -I --interruptible ", "signals reach a command as they would untraced"},
    {" -O --summary-syscall-overhead ",
     "times are as measured, and a report says what tracing cost"},
    {" -F ", "children are followed by default"},
    {" -d --debug ", "sctrace has no debugging output"},
    {" --tips ", "see `man sctrace`"},
    {" --kvm kvm ", "the exits of a virtual CPU are not decoded"},
    {" --secontext secontext ", "SELinux contexts are not shown"},
    {" --namespace namespace ", "namespaces are not shown"},
};

static bool lists(const char *words, const char *word, size_t length)
{
    SCOPED_BUFFER spaced = {0};

    buffer_add_format(&spaced, " %.*s ", (int)length, word);
    return !memchr(word, ' ', length) && strstr(words, buffer_text(&spaced));
}

static const char *find_advice(const char *word, size_t length)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lacking); i++)
        if (lists(lacking[i].words, word, length))
            return lacking[i].advice;
    return NULL;
}

const char *strace_compat_expression(const char **expression, struct error *error)
{
    const char *word = *expression;
    size_t length = strcspn(word, "=");

    /* In a set, = marks an exact name. */
    if (!word[length] || length == 0 || strchr(",!", word[length - 1]))
        return "--trace";
    for (size_t i = 0; i < ARRAY_LENGTH(qualifiers); i++) {
        if (lists(qualifiers[i].words, word, length)) {
            *expression += length + 1;
            return qualifiers[i].option;
        }
    }
    const char *advice = find_advice(word, length);

    if (advice)
        error_set(error, "strace's -e %.*s= is not supported: %s", (int)length, word, advice);
    else
        error_set(error, "-e: unknown qualifier '%.*s=' (see `man sctrace`)", (int)length, word);
    return NULL;
}

bool strace_compat_refuse(const char *typed, struct error *error)
{
    const char *advice = find_advice(typed, strlen(typed));

    if (advice)
        error_set(error, "strace's %s is not supported: %s", typed, advice);
    return advice;
}
