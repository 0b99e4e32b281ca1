#include "cli/file_name.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Moves the cursor from the q to the closing brace. */
static bool add_variable(const char *pattern, const char **cursor, struct buffer *name,
                         struct error *error)
{
    SCOPED_BUFFER variable = {0};
    const char *opening = *cursor + 1;
    const char *closing = *opening == '{' ? strchr(opening, '}') : NULL;

    if (!closing || closing == opening + 1)
        return error_set(error, "in '%s', %%q needs a variable, as in %%q{SLURM_PROCID}", pattern);
    buffer_add(&variable, opening + 1, (size_t)(closing - opening - 1));
    const char *value = getenv(buffer_text(&variable));

    /* Every run would write to the same file. */
    if (!value || !*value)
        return error_set(error, "'%s' needs the variable %s, which is %s", pattern, variable.data,
                         value ? "empty" : "not set");
    buffer_add_text(name, value);
    *cursor = closing;
    return true;
}

static void add_host(struct buffer *name)
{
    struct utsname host;

    buffer_add_text(name, uname(&host) == 0 ? host.nodename : "unknown");
}

bool file_name_expand(const char *pattern, struct buffer *name, struct error *error)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("phq%", at[1]))
            buffer_add_char(name, *at);
        else if (*++at == 'p')
            buffer_add_signed(name, getpid());
        else if (*at == 'h')
            add_host(name);
        else if (*at == '%')
            buffer_add_char(name, '%');
        else if (!add_variable(pattern, &at, name, error))
            return false;
    }
    return true;
}
