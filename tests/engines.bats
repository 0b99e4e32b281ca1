# The engines tell the same story, and the loop keeps count through a program's oddities.

load helpers

setup() {
    harness_setup
    need jq
}

# counts_agree [OPTIONS...] COMMAND...: every engine gives the first one's calls and errors.
counts_agree() {
    for engine in "${ENGINES[@]}"; do
        sctrace --engine="$engine" -c --json -o trace "$@" >/dev/null
        jq -c 'select(.type == "summary").rows | sort_by(.name)[] | {name, calls, errors}' \
            trace >"$engine"
        assert_equal "$(jq -r 'select(.type == "summary").engine' trace)" "$engine"
        [[ -s $engine ]]
        diff "${ENGINES[0]}" "$engine"
    done
}

@test "the engines agree on ls, tar and dd" {
    counts_agree ls -lR "$SOURCE/tests"
    counts_agree tar -C "$SOURCE" -cf archive.tar --overwrite tests
    counts_agree dd if=/dev/zero of=/dev/null bs=1 count=1000 status=none
}

@test "the engines agree on python3" {
    need python3
    # Its allocator maps more or less memory as the addresses fall.
    PYTHONHASHSEED=0 counts_agree -t '%file,%desc,!mmap' python3 -BI -c 'import json'
}

@test "the engines agree on the cases that make the same calls every time" {
    for name in bad_pointers_efault generated_code_rewritten int80_uses_32bit_abi \
        jump_after_syscall registers_survive tiny_stack unknown_syscall_number; do
        [[ -e $CASES/$name || $HOSTTYPE == x86_64 ]] || continue
        echo "$name:"
        counts_agree "$CASES/$name"
    done
}

@test "the engines agree on the selected calls of threads and children" {
    for name in fork_shares_site vfork_and_spawn no_extra_fds signal_state_unchanged; do
        echo "$name:"
        counts_agree -t getppid,write,execve "$CASES/$name"
    done
}

@test "the engines agree on a program that has a filter of its own" {
    for name in own_seccomp_allowlist own_seccomp_errno own_seccomp_trace; do
        echo "$name:"
        counts_agree -t getppid,write "$CASES/$name"
    done
}

@test "a call that the program's own filter refuses is counted as an error" {
    sctrace -c --json -o trace -t getppid "$CASES/own_seccomp_errno"
    assert_calls trace getppid=901
    assert_equal "$(summary_of trace getppid errors)" 600
}

@test "a call that an inherited filter refuses is in the listing" {
    run -1 "$PROGRAMS/denying" uname sctrace -o trace -t uname uname
    assert_match "$(<trace)" '^uname\(.*\) += -1 EPERM'
}

@test "int 0x80 in 64-bit code is read with the 32-bit numbers" {
    need_x86
    need_i386
    sctrace -c --json -o trace "$CASES/int80_uses_32bit_abi"
    assert_calls trace getpid=352 write=350 writev=350 stat=0
}

@test "calls with unknown numbers are counted" {
    sctrace -c --json -o trace "$CASES/unknown_syscall_number"
    assert_equal "$(jq '.rows // empty | map(.errnos.ENOSYS) | add' trace)" 30
}

ends_every_task() {
    sctrace --engine="$engine" -c --json -o trace "$CASES/exec_from_thread"
    assert_calls trace execve=7 exit_group=1
    assert_equal "$(summary_of trace execve errors)" 0
}
@test "an exec from a second thread is counted once, as a success" { each_engine ends_every_task; }

engine_for() {
    sctrace -c --json -o trace "$@"
    jq -r 'select(.type == "summary").engine' trace
}

@test "a launched command that needs only some calls does not stop at the others" {
    has_line /proc/self/status '^Seccomp:\s0' || skip "the tests run under a seccomp filter"
    engine=$(engine_for -t accept true)
    assert_match "$engine" '^(seccomp|fast)$'
}

@test "the seccomp engine refuses to attach, and says why" {
    start_held target "$PROGRAMS/survivor"
    assert_refused 125 'seccomp' --engine=seccomp -p "$target"
}
