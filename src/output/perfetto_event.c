#include "output/perfetto_event.h"

#include "base/clock.h"
#include "base/json.h"

void trace_event_add_time(struct buffer *out, const char *key, uint64_t nanoseconds)
{
    json_unsigned(out, key, nanoseconds / MICROSECOND);
    buffer_add_char(out, '.');
    buffer_add_digits(out, nanoseconds % MICROSECOND, 10, 3);
}

void trace_event_open(struct buffer *out, const char *phase, const char *name, int32_t pid,
                      int32_t tid, uint64_t time_ns)
{
    json_open_object(out, NULL);
    json_text(out, "ph", phase);
    json_text(out, "name", name);
    json_signed(out, "pid", pid);
    json_signed(out, "tid", tid);
    trace_event_add_time(out, "ts", time_ns);
}

void trace_event_close(struct buffer *out)
{
    buffer_add_text(out, "}},");
}

void trace_event_end_line(struct buffer *out)
{
    trace_event_close(out);
    buffer_add_char(out, '\n');
}
