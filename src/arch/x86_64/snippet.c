#include "arch/snippet.h"

#include "event/event.h"

#include <string.h>
#include <sys/syscall.h>

enum { CALL_INSTRUCTION_SIZE = 2, CODE_SEGMENT_64 = 0x33 };

extern const uint8_t snippet_sum_to_length[], snippet_sum[];
extern const uint8_t snippet_sum_iovecs[], snippet_sum_iovecs_number[];
extern const uint8_t snippet_remote_open[], snippet_remote_call[];

bool snippet_reaches(uint64_t address, uint64_t target)
{
    (void)address, (void)target;
    return true;
}

static bool awaits_restart(const struct user_regs_struct *raw)
{
    return (int32_t)raw->orig_rax >= 0 && result_is_restart((int64_t)raw->rax);
}

/* After a call of ours, the kernel no longer knows that the one to restart came by `int $0x80`. */
bool snippet_suits(pid_t tid, const struct registers *own, bool at_call_stop)
{
    return own->raw.cs == CODE_SEGMENT_64 &&
           (!(at_call_stop || awaits_restart(&own->raw)) || (int32_t)own->raw.orig_rax < 0 ||
            registers_call_abi(tid, own) == ABI_NATIVE);
}

static void save_registers(struct snippet *snippet, const struct user_regs_struct *raw)
{
    const uint64_t saved[SNIPPET_SAVED_COUNT] = {raw->rax, raw->rbx, raw->rcx, raw->rdx,
                                                 raw->rsi, raw->rdi, raw->r8,  raw->r9,
                                                 raw->r10, raw->r11, raw->rip};

    memcpy(snippet->saved, saved, sizeof saved);
}

void snippet_encode_remote(struct snippet *snippet, uint64_t address, const struct registers *own)
{
    struct user_regs_struct raw = own->raw;

    (void)address;
    if (awaits_restart(&raw)) {
        raw.rax = (int64_t)raw.rax == -ERESTART_RESTARTBLOCK ? SYS_restart_syscall : raw.orig_rax;
        raw.rip -= CALL_INSTRUCTION_SIZE;
    }
    save_registers(snippet, &raw);
    memcpy(snippet->code, snippet_remote_open, sizeof snippet->code);
}

void snippet_prepare_call(struct registers *registers, uint64_t address,
                          const struct snippet_call *call)
{
    struct user_regs_struct *raw = &registers->raw;

    size_t skipped = call->opens ? 0 : (size_t)(snippet_remote_call - snippet_remote_open);

    raw->rip = address + SNIPPET_CODE + skipped;
    if (call->at_entry)
        raw->rip += CALL_INSTRUCTION_SIZE;
    raw->rax = (uint32_t)call->number;
    raw->orig_rax = call->at_entry ? raw->rax : UINT64_MAX;
    raw->rbx = call->fd < 0 ? UINT64_MAX : (uint32_t)call->fd;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        registers_set_argument(registers, ABI_NATIVE, i, call->args[i]);
}

void snippet_encode_sum(struct snippet *snippet, const struct registers *own,
                        const struct snippet_piece *first)
{
    save_registers(snippet, &own->raw);
    memcpy(snippet->code, first->iovecs_end ? snippet_sum_iovecs : snippet_sum_to_length,
           sizeof snippet->code);
    if (!first->iovecs_end)
        return;
    snippet->saved[0] = -first->iovecs_end;
    memcpy(snippet->code + (snippet_sum_iovecs_number - snippet_sum_iovecs), &first->number,
           sizeof first->number);
}

void snippet_prepare_piece(struct registers *registers, uint64_t address,
                           const struct snippet_piece *piece)
{
    struct user_regs_struct *raw = &registers->raw;

    raw->rip = address + SNIPPET_CODE +
               (piece->length_address || piece->iovecs_end
                    ? 0
                    : (size_t)(snippet_sum - snippet_sum_to_length));
    raw->rax = (uint32_t)piece->number;
    raw->orig_rax = UINT64_MAX;
    raw->rbx = piece->done;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        registers_set_argument(registers, ABI_NATIVE, i, piece->args[i]);
    /* No such piece uses its last argument: sendto and recvfrom are given no address. */
    if (piece->length_address || piece->iovecs_end)
        raw->r9 = piece->length_address ?: piece->next_iovec;
}
