/* The line of a completed operation of io_submit or io_uring. */
#include "output/listing_line.h"

#include "abi/calls/aio.h"
#include "abi/names.h"
#include "base/escape.h"
#include "base/json.h"
#include "model/operation.h"

#include <inttypes.h>
#include <linux/io_uring.h>

static bool has_registered_file(const struct event_call *operation)
{
    return operation->args[OPERATION_FLAGS] >> 32 & IOSQE_FIXED_FILE;
}

static struct file_facts file_of(const struct event_call *operation)
{
    struct evidence evidence = evidence_of_call(operation);
    struct file_facts file;

    evidence_file(&evidence, PHASE_ENTRY, (int)operation->args[OPERATION_FD], &file);
    return file;
}

void listing_add_operation_text(const struct listing_line *line)
{
    const struct event_call *operation = EVENT_AS(event_call, line->event);
    const uint64_t *args = operation->args;
    struct buffer *out = line->emitter->out;
    unsigned traits = operation_traits(operation);
    struct file_facts file = file_of(operation);

    buffer_add_text(out, "  ~ ");
    operation_add_name(out, operation);
    buffer_add_char(out, '(');
    if (traits & OPERATION_ON_FILE) {
        buffer_add_format(out, "%s=%d", has_registered_file(operation) ? "fixed_fd" : "fd",
                          (int)args[OPERATION_FD]);
        if (line->options->paths && file.path_size) {
            buffer_add_char(out, '<');
            escape_text(out, file.path, file.path_size);
            buffer_add_char(out, '>');
        }
        buffer_add_text(out, ", ");
    }
    if (traits & (OPERATION_READS | OPERATION_WRITES))
        buffer_add_format(out, "len=%" PRIu64 ", off=%" PRId64 ", ", args[OPERATION_LENGTH],
                          (int64_t)args[OPERATION_OFFSET]);
    buffer_add_format(out, "user_data=%#" PRIx64 ") = ", args[OPERATION_USER_DATA]);
    if (operation->head.flags & CALL_UNFINISHED)
        buffer_add_char(out, '?');
    else if (operation->result < 0)
        listing_add_error(line->emitter, operation->result);
    else
        buffer_add_signed(out, operation->result);
    listing_add_duration(line, operation->duration_ns);
}

void listing_add_operation_json(const struct listing_line *line)
{
    const struct event_call *operation = EVENT_AS(event_call, line->event);
    struct buffer *out = line->emitter->out;
    struct file_facts file = file_of(operation);
    SCOPED_BUFFER name = {0};

    operation_add_name(&name, operation);
    json_text(out, "name", buffer_text(&name));
    if (operation_traits(operation) & OPERATION_ON_FILE)
        json_signed(out, has_registered_file(operation) ? "fixed_fd" : "fd",
                    (int)operation->args[OPERATION_FD]);
    if (file.path_size)
        json_bytes(out, "path", file.path, file.path_size);
    json_unsigned(out, "len", operation->args[OPERATION_LENGTH]);
    json_signed(out, "off", (int64_t)operation->args[OPERATION_OFFSET]);
    json_unsigned(out, "user_data", operation->args[OPERATION_USER_DATA]);
    if (operation->head.flags & CALL_UNFINISHED)
        json_null(out, "ret");
    else if (operation->result < 0)
        listing_add_error_json(out, operation);
    else
        json_signed(out, "ret", operation->result);
    json_unsigned(out, "duration_ns", operation->duration_ns);
}
