/* Calls about processes and the machine. Where strace 6.1 knows a call, the line is its line, but
 * for the differences in docs/listing.md. */
#include "synthetic.h"

enum { SECOND = BASE + 0x400, THIRD = BASE + 0x800 };

/* The column of the result is not the point here. */
static void assert_line(const char *line, const char *expected)
{
    SCOPED_BUFFER squeezed = {0};

    for (; *line; line++) {
        if (line[0] != ' ' || line[1] != ' ')
            buffer_add_char(&squeezed, *line);
    }
    assert_string_equal(buffer_text(&squeezed), expected);
}

static void ipc_flags_end_in_a_mode(void **state)
{
    assert_line(LINE(*state, 4, semget, 0, 1, 03600),
                "semget(IPC_PRIVATE, 1, IPC_CREAT|IPC_EXCL|0600) = 4");
    assert_line(LINE(*state, 4, shmget, 5, 4096, 04600 | 21 << 26),
                "shmget(0x5, 4096, SHM_HUGETLB|21<<SHM_HUGE_SHIFT|0600) = 4");
}

static void a_received_message_ends_where_it_did(void **state)
{
    AFTER(*state, BASE, (uint64_t[]){7, 0x64636261});
    assert_line(LINE(*state, 3, msgrcv, 1, BASE, 30, 0, 0),
                "msgrcv(1, {mtype=7, mtext=\"abc\"}, 30, 0, 0) = 3");
}

static void the_version_says_how_many_capabilities_there_are(void **state)
{
    BEFORE(*state, SECOND, (uint32_t[]){1, 0, 0, 1, 0, 0x80000000});
    BEFORE(*state, BASE, (uint32_t){0x20080522});
    assert_line(LINE(*state, 0, capset, BASE, SECOND),
                "capset({version=_LINUX_CAPABILITY_VERSION_3, pid=0}, "
                "{effective=1<<CAP_CHOWN|1<<CAP_MAC_OVERRIDE, permitted=0, "
                "inheritable=0x8000000000000000}) = 0");
    BEFORE(*state, BASE, (uint32_t){0x19980330});
    assert_line(LINE(*state, 0, capset, BASE, SECOND),
                "capset({version=_LINUX_CAPABILITY_VERSION_1, pid=0}, {effective=1<<CAP_CHOWN, "
                "permitted=0, inheritable=0}) = 0");
}

static void a_filter_program_is_listed_with_v(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint64_t[]){3, SECOND});
    BEFORE(tracee, SECOND, (uint32_t[]){0x20, 4, 0x2010015, 0xc000003e, 0x6, 0x50001});
    assert_line(LINE(tracee, 0, seccomp, 1, 0, BASE),
                "seccomp(SECCOMP_SET_MODE_FILTER, 0, {len=3, filter=0x10400}) = 0");
    tracee->verbose = true;
    assert_line(LINE(tracee, 0, prctl, 22, 2, BASE),
                "prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, {len=3, "
                "filter=[BPF_STMT(BPF_LD|BPF_W|BPF_ABS, 0x4), BPF_JUMP(BPF_JMP|BPF_K|BPF_JEQ, "
                "0xc000003e, 0x1, 0x2), BPF_STMT(BPF_RET|BPF_K, SECCOMP_RET_ERRNO|0x1)]}) = 0");
}

static void bpf_shows_as_much_as_it_was_given(void **state)
{
    struct synthetic *tracee = *state;

    tracee->verbose = true;
    BEFORE(tracee, BASE, (uint32_t[]){1, 1, SECOND, 0, THIRD, 0, 0, 0, 0, 0, 0x60102});
    BEFORE(tracee, SECOND, (uint32_t[]){0xfffe21b7, 9});
    BEFORE(tracee, THIRD, "GPL");
    assert_line(LINE(tracee, 3, bpf, 5, BASE, 44),
                "bpf(BPF_PROG_LOAD, {prog_type=BPF_PROG_TYPE_SOCKET_FILTER, insn_cnt=1, "
                "insns=[{code=BPF_ALU64|BPF_K|BPF_MOV, dst_reg=BPF_REG_1, src_reg=BPF_REG_2, "
                "off=-2, imm=0x9}], license=\"GPL\", log_level=0, log_size=0, log_buf=NULL, "
                "kern_version=KERNEL_VERSION(6, 1, 2)}, 44) = 3");
    AFTER(tracee, BASE + 4, (uint32_t){42});
    assert_line(LINE(tracee, 0, bpf, 10, BASE, 8),
                "bpf(BPF_PROG_TEST_RUN, {test={prog_fd=1, retval=1}} => {test={prog_fd=1, "
                "retval=42}}, 8) = 0");
}

static void a_performance_event_is_named_by_its_source(void **state)
{
    BEFORE(*state, BASE, (uint32_t[]){3, 64, 0x10102, 0, 99, 0, 1, 0, 0, 0, 0x8421});
    assert_line(LINE(*state, 3, perf_event_open, BASE, 0, UINT64_MAX, UINT64_MAX, 8),
                "perf_event_open({type=PERF_TYPE_HW_CACHE, size=PERF_ATTR_SIZE_VER0, "
                "config=PERF_COUNT_HW_CACHE_RESULT_MISS<<16|PERF_COUNT_HW_CACHE_OP_WRITE<<8|PERF_"
                "COUNT_HW_CACHE_LL, sample_freq=99, sample_type=PERF_SAMPLE_IP, read_format=0, "
                "disabled=1, exclude_kernel=1, freq=1, precise_ip=1 /* constant skid */, ...}, 0, "
                "-1, -1, PERF_FLAG_FD_CLOEXEC) = 3");
}

static void a_structure_that_holds_its_size_ends_there(void **state)
{
    BEFORE(*state, LIMIT - 48, (uint32_t[]){0, 3, 1, 0, UINT32_MAX});
    assert_line(LINE(*state, 0, sched_setattr, 1, LIMIT - 48, 0),
                "sched_setattr(1, {size=0, sched_policy=SCHED_BATCH, "
                "sched_flags=SCHED_FLAG_RESET_ON_FORK, sched_nice=-1, sched_priority=0, "
                "sched_runtime=0, sched_deadline=0, sched_period=0}, 0) = 0");
}

static void nodes_and_pages_are_counted_as_the_kernel_does(void **state)
{
    BEFORE(*state, LIMIT - 8, (uint64_t){0x10203});
    assert_line(LINE(*state, 0, set_mempolicy, 0x8002, LIMIT - 8, 65),
                "set_mempolicy(MPOL_BIND|MPOL_F_STATIC_NODES, [0x00000000010203], 65) = 0");
    assert_line(LINE(*state, 0, mincore, 0x1000, 8193, LIMIT - 8),
                "mincore(0x1000, 8193, [1, 0, 1]) = 0");
    AFTER(*state, SECOND, (int32_t[]){-2, 1});
    assert_line(LINE(*state, 0, move_pages, 0, 2, BASE, 0, SECOND, 0),
                "move_pages(0, 2, [NULL, NULL], NULL, [-ENOENT, 1], 0) = 0");
}

static void a_stop_shows_the_details_of_its_kind(void **state)
{
    AFTER(*state, BASE, (uint32_t[]){2, 0xc000003e, 0x10, 0, 0x20, 0, (uint32_t)-2, UINT32_MAX, 1});
    assert_line(LINE(*state, 33, ptrace, 0x420e, 5, 88, BASE),
                "ptrace(PTRACE_GET_SYSCALL_INFO, 5, 88, {op=PTRACE_SYSCALL_INFO_EXIT, "
                "arch=AUDIT_ARCH_X86_64, instruction_pointer=0x10, stack_pointer=0x20, "
                "exit={rval=-2, is_error=1}}) = 33");
}

static void keys_have_serials_or_names(void **state)
{
    BEFORE(*state, BASE, (uint32_t[]){77, 2, 100});
    BEFORE(*state, SECOND, "abcd");
    assert_line(LINE(*state, 0, keyctl, 8, 77, (uint64_t)-3),
                "keyctl(KEYCTL_LINK, 77, KEY_SPEC_SESSION_KEYRING) = 0");
    assert_line(
        LINE(*state, 3, keyctl, 27, BASE, THIRD, SECOND, SECOND),
        "keyctl(KEYCTL_PKEY_SIGN, {key_id=77, in_len=2, out_len=100}, \"\", \"ab\", \"abc\") = 3");
}

static void the_newest_calls_are_typed(void **state)
{
    BEFORE(*state, THIRD, (uint32_t){100});
    AFTER(*state, THIRD, (uint32_t){40});
    AFTER(*state, BASE, (uint64_t[]){101, 0, 40, 4, 0x636261});
    assert_line(LINE(*state, 1, lsm_get_self_attr, 100, BASE, THIRD, 0),
                "lsm_get_self_attr(LSM_ATTR_CURRENT, [{id=LSM_ID_SELINUX, flags=0, len=40, "
                "ctx_len=4, ctx=\"abc\"}], [100 => 40], 0) = 1");
    assert_line(
        LINE(*state, 1, futex_wake, BASE, UINT32_MAX, 1, 0x82),
        "futex_wake(0x10000, FUTEX_BITSET_MATCH_ANY, 1, FUTEX2_SIZE_U32|FUTEX2_PRIVATE) = 1");
    BEFORE(*state, THIRD, (uint64_t[]){32, 5, 0, 9});
    assert_line(LINE(*state, 1, listmount, THIRD, BASE, 8, 0),
                "listmount({size=32, mnt_id=0x5, param=0, mnt_ns_id=0x9}, [0x65], 8, 0) = 1");
    BEFORE(*state, SECOND, (uint32_t[]){32, 0, 0, 0, 0x40000000});
    assert_line(LINE(*state, 1, listns, SECOND, BASE, 8, 0),
                "listns({size=32, ns_id=0, ns_type=CLONE_NEWNET, user_ns_id=0}, [0x65], 8, 0) = 1");
}

static void a_wide_argument_takes_two_registers_on_i386(void **state)
{
    struct synthetic *tracee = *state;

    tracee->call.abi = ABI_I386;
    BEFORE(tracee, BASE, "abcd");
    assert_line(LINE(tracee, 3, lookup_dcookie, 1, 1, BASE, 9),
                "lookup_dcookie(4294967297, \"abc\", 9) = 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(ipc_flags_end_in_a_mode),
        SYNTHETIC_TEST(a_received_message_ends_where_it_did),
        SYNTHETIC_TEST(the_version_says_how_many_capabilities_there_are),
        SYNTHETIC_TEST(a_filter_program_is_listed_with_v),
        SYNTHETIC_TEST(bpf_shows_as_much_as_it_was_given),
        SYNTHETIC_TEST(a_performance_event_is_named_by_its_source),
        SYNTHETIC_TEST(a_structure_that_holds_its_size_ends_there),
        SYNTHETIC_TEST(nodes_and_pages_are_counted_as_the_kernel_does),
        SYNTHETIC_TEST(a_stop_shows_the_details_of_its_kind),
        SYNTHETIC_TEST(keys_have_serials_or_names),
        SYNTHETIC_TEST(the_newest_calls_are_typed),
        SYNTHETIC_TEST(a_wide_argument_takes_two_registers_on_i386),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
