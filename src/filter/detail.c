#include "filter/detail.h"

#include "event/start.h"
#include "filter/call_data.h"

struct detail detail_of_start(const struct event_start *start)
{
    const char *held = start_property(start, PROPERTY_EXEC);

    return (struct detail){.exec_arguments = held != NULL,
                           .exec_environment = held && strcmp(held, "environment") == 0};
}

void detail_free(struct detail *detail)
{
    selection_free(detail->raw);
    selection_free(detail->shallow);
    number_set_free(&detail->dumped_reads);
    number_set_free(&detail->dumped_writes);
}

void detail_deepen(const struct detail *detail, const struct call_row *row,
                   struct decode_depth *depth)
{
    if (!detail || !row || (row->id != CALL_execve && row->id != CALL_execveat))
        return;
    if (detail->exec_arguments || detail->exec_environment)
        depth->string_limit = DECODE_NO_LIMIT;
    depth->verbose |= detail->exec_environment;
}

void detail_flatten(const struct detail *detail, const struct event_call *call,
                    const struct call_row *row, struct evidence *evidence,
                    struct decode_depth *depth)
{
    if (!detail)
        return;
    depth->raw = detail->raw && selection_matches(detail->raw, call, row, evidence);
    depth->shallow = detail->shallow && selection_matches(detail->shallow, call, row, evidence);
}

bool detail_may_dump(const struct detail *detail, const struct call_row *row)
{
    uint32_t directions = detail && row ? call_data_directions(row) : 0;

    return (directions & READS_BYTES && !number_set_is_empty(&detail->dumped_reads)) ||
           (directions & WRITES_BYTES && !number_set_is_empty(&detail->dumped_writes));
}

bool detail_dumps(const struct detail *detail, const struct event_call *call,
                  const struct call_row *row, struct evidence *evidence)
{
    if (!detail_may_dump(detail, row))
        return false;
    return number_set_has(call_data_is_read(call, row, evidence) ? &detail->dumped_reads
                                                                 : &detail->dumped_writes,
                          (int32_t)call->args[0]);
}
