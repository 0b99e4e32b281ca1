#include "base/array.h"
#include "os/seccomp/cbpf.h"
#include "random.h"
#include "unit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIELD(name) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, name))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

enum { BODY = 40, ERRNO_BITS = 0x7ff, STATUS_NO_SECCOMP = 77 };

static void what_is_malformed_or_depends_on_the_address_has_no_verdict(void **state)
{
    static const struct sock_filter firsts[] = {
        FIELD(instruction_pointer),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer) + 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, sizeof(struct seccomp_data)),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 1),
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 0),
        BPF_STMT(BPF_LD | BPF_MEM, BPF_MEMWORDS),
        BPF_STMT(BPF_ST, BPF_MEMWORDS),
        BPF_STMT(BPF_ALU | BPF_DIV | BPF_X, 1),
        BPF_STMT(BPF_ALU | BPF_LSH | BPF_K, 32),
        BPF_STMT(BPF_JMP | BPF_JA, 1),
        BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX),
        BPF_STMT(BPF_RET | BPF_X, 0),
    };
    struct sock_filter program[] = {FIELD(nr), ALLOW};
    struct seccomp_data call = {0};
    uint32_t verdict;

    assert_true(cbpf_run(program, 2, &call, &verdict));
    assert_int_equal(verdict, SECCOMP_RET_ALLOW);
    assert_false(cbpf_run(program, 1, &call, &verdict));
    for (size_t i = 0; i < ARRAY_LENGTH(firsts); i++) {
        program[0] = firsts[i];
        assert_false(cbpf_run(program, 2, &call, &verdict));
    }
}

/* The sanitizers watch the bounds. */
static void any_bytes_give_one_verdict_for_every_address(void **state)
{
    uint64_t seed = 1;
    int verdicts = 0;

    for (int round = 0; round < 200000; round++) {
        size_t length = 1 + random_below(&seed, 4);
        struct sock_filter *program = calloc(length, sizeof *program);
        uint32_t here = 0;
        uint32_t there = 0;

        for (size_t i = 0; i < length; i++) {
            program[i].code = (uint16_t)random_below(&seed, round % 2 ? 0x30 : 0x200);
            program[i].jt = program[i].jf = (uint8_t)random_below(&seed, 4);
            program[i].k = (uint32_t)random_below(&seed, round % 3 ? 20 : UINT32_MAX);
        }
        bool known = cbpf_run(program, length, &(struct seccomp_data){0}, &here);

        assert_int_equal(known, cbpf_run(program, length,
                                         &(struct seccomp_data){.instruction_pointer = UINT64_MAX},
                                         &there));
        assert_int_equal(here, there);
        verdicts += known;
        free(program);
    }
    assert_in_range(verdicts, 1000, 100000);
}

static struct sock_filter random_instruction(uint64_t *seed, size_t after)
{
    static const uint16_t operations[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_AND,
                                          BPF_OR,  BPF_XOR, BPF_LSH, BPF_RSH};
    static const uint16_t jumps[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    static const uint16_t moves[] = {
        BPF_LD | BPF_IMM,   BPF_LDX | BPF_IMM,  BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM,
        BPF_LD | BPF_LEN,   BPF_LDX | BPF_LEN,  BPF_ST,           BPF_STX,
        BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_ALU | BPF_NEG};
    uint16_t source = random_below(seed, 2) ? BPF_X : BPF_K;
    uint32_t small = 1 + (uint32_t)random_below(seed, 2);
    uint8_t reach = (uint8_t)random_below(seed, MIN(after, 3) + 1);

    switch (random_below(seed, 8)) {
    case 0:
        return (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                                            16 + 4 * (uint32_t)random_below(seed, 12));
    case 1:
        return (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, reach);
    case 2:
        return (struct sock_filter)BPF_JUMP(BPF_JMP | jumps[random_below(seed, 4)] | source, small,
                                            reach, reach / 2);
    case 3:
    case 4:
    case 5:
        return (struct sock_filter)BPF_STMT(BPF_ALU | operations[random_below(seed, 9)] | source,
                                            small);
    default:
        return (struct sock_filter)BPF_STMT(moves[random_below(seed, ARRAY_LENGTH(moves))], small);
    }
}

/* The status of a child that installs the filter, and exits with 0 if getppid gives that errno. */
static int ask_kernel(struct sock_fprog filter, const __u64 *args, int expected)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
            _exit(STATUS_NO_SECCOMP);
        errno = 0;
        syscall(SYS_getppid, args[0], args[1], args[2], args[3], args[4], args[5]);
        _exit(errno != expected);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void verdicts_are_the_kernels(void **state)
{
    struct sock_filter program[] = {
        FIELD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0),
        ALLOW,
        BPF_STMT(BPF_ST, 1),
        BPF_STMT(BPF_ST, 2),
        BPF_STMT(BPF_LDX | BPF_IMM, 5),
        [6 + BODY] = BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ERRNO_BITS),
        BPF_STMT(BPF_ALU | BPF_OR | BPF_K, SECCOMP_RET_ERRNO),
        BPF_STMT(BPF_RET | BPF_A, 0),
    };
    struct sock_fprog filter = {ARRAY_LENGTH(program), program};
    struct seccomp_data call = {.nr = SYS_getppid};
    uint64_t seed = 1;
    uint32_t verdict;

    if (ask_kernel((struct sock_fprog){1, &program[2]}, call.args, 0) ==
        W_EXITCODE(STATUS_NO_SECCOMP, 0))
        skip_because("this kernel has no seccomp filters");
    for (int compared = 0; compared < 300;) {
        for (size_t i = 0; i < BODY; i++)
            program[6 + i] = random_instruction(&seed, BODY - 1 - i);
        for (size_t i = 0; i < ARRAY_LENGTH(call.args); i++)
            call.args[i] = i % 2 ? random_next(&seed) : random_below(&seed, 4);
        if (cbpf_run(program, filter.len, &call, &verdict)) {
            assert_int_equal(ask_kernel(filter, call.args, verdict & ERRNO_BITS), 0);
            compared++;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_malformed_or_depends_on_the_address_has_no_verdict),
        cmocka_unit_test(any_bytes_give_one_verdict_for_every_address),
        cmocka_unit_test(verdicts_are_the_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
