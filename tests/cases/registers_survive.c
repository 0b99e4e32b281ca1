/* A syscall changes only rax, rcx and r11: the other registers, the flags,
 * the vector registers and the red zone survive, whatever code surrounds it. */
#include "check.h"

struct state {
    uint64_t regs[12], flags, mxcsr, rsp, result; /* offsets 0, 96, 104, 112, 120 */
    uint64_t red_zone[16];                        /* offset 128 */
    uint8_t vectors[32][64];                      /* offset 256 */
} before, after;
int vector_bytes;

void plain_site(void), compare_site(void), padded_site(void);
__asm__(".text\n"
        ".macro each_reg op, state\n"
        "    .set slot, 0\n"
        "    .irp reg, rdi, rsi, rdx, rbx, rbp, r8, r9, r10, r12, r13, r14, r15\n"
        "    \\op mov, \\state+slot, %\\reg\n"
        "    .set slot, slot + 8\n"
        "    .endr\n"
        ".endm\n"
        ".macro each_vector op, state\n"
        "    cmpl $32, vector_bytes(%rip); je 1f; ja 2f\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    \\op movdqu, \\state+256+64*\\n, %xmm\\n\n"
        "    .endr\n"
        "    jmp 3f\n"
        "1:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    \\op vmovdqu, \\state+256+64*\\n, %ymm\\n\n"
        "    .endr\n"
        "    jmp 3f\n"
        "2:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
        "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "    \\op vmovdqu64, \\state+256+64*\\n, %zmm\\n\n"
        "    .endr\n"
        "3:\n"
        ".endm\n"
        ".macro load insn, address, reg\n \\insn \\address(%rip), \\reg\n .endm\n"
        ".macro store insn, address, reg\n \\insn \\reg, \\address(%rip)\n .endm\n"
        ".macro site name, following:vararg\n"
        "\\name:\n"
        "    .irp reg, rbx, rbp, r12, r13, r14, r15\n push %\\reg\n .endr\n"
        "    each_vector load, before\n"
        "    ldmxcsr before+104(%rip)\n"
        "    pushq before+96(%rip); popfq\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    mov before+128+8*\\n(%rip), %rcx; mov %rcx, -128+8*\\n(%rsp)\n"
        "    .endr\n"
        "    each_reg load, before\n"
        "    mov %rsp, before+112(%rip)\n"
        "    mov $1, %eax\n" /* write */
        "    syscall\n"
        "    \\following\n"
        "    mov %rax, after+120(%rip)\n"
        "    mov %rsp, after+112(%rip)\n"
        "    each_reg store, after\n"
        "    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    mov -128+8*\\n(%rsp), %rcx; mov %rcx, after+128+8*\\n(%rip)\n"
        "    .endr\n"
        "    pushfq; popq after+96(%rip); cld\n"
        "    stmxcsr after+104(%rip)\n"
        "    each_vector store, after\n"
        "    .irp reg, r15, r14, r13, r12, rbp, rbx\n pop %\\reg\n .endr\n"
        "    ret\n"
        ".endm\n"
        "site plain_site\n"
        "site compare_site, cmp $-4095, %rax\n"
        "site padded_site, .byte 0x90, 0x90, 0x90, 0x90, 0x90, 0x90\n");

enum { ARITHMETIC = 0x8d5, DIRECTION = 0x400 };

static void check_site(void (*site)(void), uint64_t kept_flags, int fd)
{
    static const char *const names[] = {"rdi", "rsi", "rdx", "rbx", "rbp", "r8",
                                        "r9",  "r10", "r12", "r13", "r14", "r15"};
    static char data[200];
    static unsigned seed = 1;

    for (int i = 0; i < WARM + 100; i++) {
        for (size_t byte = 0; byte < sizeof before; byte++)
            ((uint8_t *)&before)[byte] = rand_r(&seed) >> 8;
        before.regs[0] = fd;
        before.regs[1] = (uintptr_t)data;
        before.regs[2] = sizeof data;
        before.flags &= ARITHMETIC | DIRECTION;
        before.mxcsr = 0x1f80 | (before.mxcsr & 0x603f);
        site();
        CHECK_EQ(after.result, sizeof data);
        CHECK_EQ(after.rsp, before.rsp);
        CHECK_EQ(after.flags & kept_flags, before.flags & kept_flags);
        CHECK_EQ(after.mxcsr, before.mxcsr);
        for (int n = 0; n < COUNT(names); n++)
            if (after.regs[n] != before.regs[n])
                FAIL("%s changed in call %d", names[n], i);
        if (memcmp(after.red_zone, before.red_zone, sizeof after.red_zone) != 0)
            FAIL("the red zone changed in call %d", i);
        for (int n = 0; n < (vector_bytes == 64 ? 32 : 16); n++)
            if (memcmp(after.vectors[n], before.vectors[n], vector_bytes) != 0)
                FAIL("vector register %d changed in call %d", n, i);
    }
}

int main(void)
{
    int fd = open("/dev/null", O_WRONLY);

    guard();
    vector_bytes = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
    check_site(plain_site, ARITHMETIC | DIRECTION, fd);
    check_site(compare_site, DIRECTION, fd);
    check_site(padded_site, ARITHMETIC | DIRECTION, fd);
    return 0;
}
