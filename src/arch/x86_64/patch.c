#include "arch/patch.h"

#include "event/event.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

enum { CAPABILITY_FSGSBASE = 1 << 1 };

const uint8_t patch_call_instruction[SITE_SIZE] = {0x0f, 0x05};

bool patch_is_supported(void)
{
    return getauxval(AT_HWCAP2) & CAPABILITY_FSGSBASE;
}

uint32_t patch_window_key(uint64_t window)
{
    return -(uint32_t)__builtin_bswap64(window);
}

void patch_encode_jump(uint8_t *out, size_t size, uint64_t address, uint64_t target)
{
    uint32_t distance = (uint32_t)(target - address - size);

    out[0] = size == SITE_SIZE ? 0xeb : 0xe9;
    memcpy(out + 1, &distance, size - 1);
}

uint64_t patch_overlapping_target(uint64_t site, const uint8_t bytes[PAD_SIZE])
{
    int32_t distance;

    memcpy(&distance, bytes + 1, sizeof distance);
    uint64_t target = site + PAD_SIZE + (uint64_t)(int64_t)(distance & ~0xff);
    uint64_t room = STUB_PAGE - target % STUB_PAGE;

    /* Patching another call there would move this jump's target. */
    if (memchr(bytes + SITE_SIZE, patch_call_instruction[0], PAD_SIZE - SITE_SIZE))
        return 0;
    return room < TRAMPOLINE_SIZE ? target + room : target;
}

void patch_encode_trampoline(uint8_t out[TRAMPOLINE_SIZE], uint64_t trampoline, uint64_t site,
                             uint64_t stub_entry)
{
    enum { JUMP_BACK = TRAMPOLINE_CALL + SITE_SIZE, RESUME = TRAMPOLINE_CALL + TRAMPOLINE_RESUME };
    enum { ENTRY = RESUME + 8 };
    static const uint8_t code[] = {
        0x4c, 0x8d, 0x1d,
        6,    0,    0,
        0, /* lea call(%rip), %r11 */
        0xff, 0x25, ENTRY - TRAMPOLINE_CALL,
        0,    0,    0, /* jmp *entry(%rip) */
        0x0f, 0x05,    /* call: syscall */
    };
    uint64_t resume = site + SITE_SIZE;

    memset(out, 0xcc, TRAMPOLINE_SIZE);
    memcpy(out, code, sizeof code);
    patch_encode_jump(out + JUMP_BACK, PAD_SIZE, trampoline + JUMP_BACK, resume);
    memcpy(out + RESUME, &resume, sizeof resume);
    memcpy(out + ENTRY, &stub_entry, sizeof stub_entry);
}

uint64_t patch_thread_slot(const struct registers *registers)
{
    return registers->raw.gs_base;
}

void patch_set_thread_slot(struct registers *registers, uint64_t slot)
{
    registers->raw.gs_base = slot;
}

void patch_move_before_call(struct registers *registers, uint64_t site)
{
    registers->raw.rip = site;
    registers->raw.orig_rax = UINT64_MAX;
}

/* The processor leaves the return address and the flags in these two. */
void patch_move_after_call(struct registers *registers, uint64_t site)
{
    registers->raw.rip = registers->raw.rcx = site + SITE_SIZE;
    registers->raw.r11 = registers->raw.eflags;
}

void patch_replace_call(struct registers *registers, int32_t number,
                        const uint64_t args[CALL_MAX_ARGS])
{
    registers->raw.orig_rax = (uint32_t)number;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        registers_set_argument(registers, ABI_X86_64, i, args[i]);
}

void patch_repeat_call(struct registers *registers)
{
    registers->raw.rax = registers->raw.orig_rax;
    patch_move_before_call(registers, registers->raw.rip - SITE_SIZE);
}

static void restore_frame(struct registers *registers, const struct stub_frame *frame)
{
    struct user_regs_struct *raw = &registers->raw;

    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        registers_set_argument(registers, ABI_X86_64, i, frame->args[i]);
    raw->rbx = frame->kept[0];
    raw->rbp = frame->kept[1];
    raw->r12 = frame->kept[2];
    raw->r13 = frame->kept[3];
    raw->r14 = frame->kept[4];
    raw->r15 = frame->kept[5];
    raw->eflags = frame->flags;
    raw->rsp = frame->stack;
}

enum stub_place patch_leave_stub(struct registers *registers, uint64_t offset,
                                 const struct stub_labels *labels, const struct stub_frame *frame)
{
    struct user_regs_struct *raw = &registers->raw;
    uint64_t site = frame->resume - SITE_SIZE;

    if (offset >= labels->entry && offset < labels->saved) {
        if (offset >= labels->switched)
            raw->rsp = frame->stack;
        patch_move_before_call(registers, raw->r11);
        return STUB_ON_THE_WAY_IN;
    }
    restore_frame(registers, frame);
    if (offset == labels->gate && raw->rax == SYS_restart_syscall) {
        /* The kernel woke the thread for nothing, and was about to take the wait up again. */
        registers_set_result(registers, -ERESTART_RESTARTBLOCK);
    } else if (offset <= labels->gate || offset >= labels->noted) {
        if (!frame->returned) {
            raw->rax = frame->number;
            patch_move_before_call(registers, site);
            return STUB_BEFORE_CALL;
        }
        registers_set_result(registers, frame->result);
    }
    raw->orig_rax = frame->number;
    patch_move_after_call(registers, site);
    return STUB_AFTER_CALL;
}
