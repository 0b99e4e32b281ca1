#include "os/ptrace/call_reader.h"

#include <errno.h>

static bool read_registers(struct call_reader *reader, pid_t tid, bool by_filter,
                           struct event_call *call, struct stop_call *stop)
{
    struct registers registers;

    if (!registers_get(tid, &registers))
        return false;
    /* By its exit, execve or sigreturn has replaced all that tells a call's ABI. */
    if (!reader->at_exit)
        reader->abi = registers_call_abi(tid, &registers);
    *call = (struct event_call){.abi = (uint16_t)reader->abi};
    registers_read_call(&registers, call);
    if (!reader->at_exit)
        call->result = 0;
    *stop = (struct stop_call){.is_exit = reader->at_exit,
                               .filter_data = by_filter ? ptrace_filter_data(tid) : 0};
    return true;
}

bool call_reader_read(struct call_reader *reader, pid_t tid, bool by_filter,
                      struct event_call *call, struct stop_call *stop)
{
    if (!reader->uses_registers) {
        if (ptrace_read_call(tid, call, stop))
            return true;
        reader->uses_registers = errno != ESRCH;
    }
    return reader->uses_registers && read_registers(reader, tid, by_filter, call, stop);
}

bool call_reader_recall(pid_t tid, struct event_call *call)
{
    struct registers registers;

    if (!registers_get(tid, &registers))
        return false;
    if (!ptrace_read_call(tid, call, &(struct stop_call){0}))
        *call = (struct event_call){.abi = (uint16_t)registers_call_abi(tid, &registers)};
    return registers_recall_call(tid, &registers, call);
}
