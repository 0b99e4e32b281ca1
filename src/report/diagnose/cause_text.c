#include "report/diagnose/cause_text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <sys/stat.h>

static void add_refusal(struct buffer *out, const struct chunk_cause *cause, const char *culprit)
{
    static const char *const verbs[] = {"enter", "read", "write to", "execute"};

    buffer_add_format(out, "user %" PRIu32 " may not %s %s (mode %04o, owner %" PRIu32 ")",
                      cause->user, verbs[cause->cause - CAUSE_NO_SEARCH], culprit,
                      cause->mode & ALLPERMS, cause->owner);
}

size_t cause_text_add(struct buffer *out, const struct chunk_cause *cause, const char *path)
{
    SCOPED_BUFFER name = {0};
    SCOPED_BUFFER rest = {0};

    buffer_add(&name, cause->text, cause->culprit_size);
    buffer_add(&rest, cause->text + name.size, cause->head.size - sizeof *cause - name.size);
    bool same = strcmp(buffer_text(&name), path) == 0;
    const char *culprit = same ? "it" : name.data;
    const char *detail = buffer_text(&rest);

    switch (cause->cause) {
    case CAUSE_NO_FILE:
    case CAUSE_NO_DIRECTORY:
        if (cause->cause == CAUSE_NO_DIRECTORY)
            buffer_add_format(out, "the directory %s is missing", name.data);
        else
            buffer_add_format(out, "%s is missing from its directory", basename(name.data));
        size_t size = out->size;

        if (rest.size)
            buffer_add_format(out, "; did you mean %s?", detail);
        return size;
    case CAUSE_DANGLING_LINK:
        buffer_add_format(out, "%s is a dangling link to %s", culprit, detail);
        break;
    case CAUSE_NOT_DIRECTORY:
        buffer_add_format(out, "%s is not a directory", culprit);
        break;
    case CAUSE_LINK_LOOP:
        buffer_add_format(out, "%s leads into a loop of links", culprit);
        break;
    case CAUSE_NO_INTERPRETER:
        if (rest.size)
            buffer_add_format(out, "%s exists, but its interpreter %s cannot be found", culprit,
                              detail);
        else
            buffer_add_format(out, "%s exists, but the loader that it names does not", culprit);
        break;
    case CAUSE_NO_SEARCH:
    case CAUSE_NO_READ:
    case CAUSE_NO_WRITE:
    case CAUSE_NO_EXECUTE:
        add_refusal(out, cause, culprit);
        break;
    default:
        break;
    }
    return out->size;
}
