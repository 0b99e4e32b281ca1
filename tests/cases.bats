# Each program in tests/cases exits with 0 only if it behaved as it does untraced.

load helpers

# Counting and listing read the tracee differently; the two sets leave the programs' hot calls
# unselected and selected; and children that are left out must still work.
MODES=("-c" "-v all" "-t accept" "-t read,write,getppid" "--no-follow -c")

# The program fails unless hooks go in. One that uses GS itself can have none.
passes_with_hooks() {
    local mode target tracer
    [[ $HOSTTYPE == x86_64 && $1 != own_gs_base ]] || return 0
    for mode in -c "-t read,write,getppid"; do
        # shellcheck disable=SC2086 # A mode is several words.
        sctrace $mode -o trace -E AWAIT_HOOKS=1 "$CASES/$1" || fail "status $? with $mode" || return
        start target AWAIT_HOOKS=1 "$CASES/$1"
        wait_until has_line target.out '^ready$'
        # shellcheck disable=SC2086
        start tracer sctrace $mode -o trace -p "$target"
        finish "$target" || fail "attached with $mode" || return
        finish "$tracer" || return
    done
}

passes() {
    local engine mode failed=0
    [[ -e $CASES/$1 ]] || need_x86
    "$CASES/$1" || fail "it fails untraced"
    # Sanitizers watch the tracer, and this mode and those with hooks reach nearly all of it.
    ! is_sanitized || MODES=("-v all")
    for engine in "${ENGINES[@]}"; do
        # The fast engine refuses it, and auto keeps to stops.
        [[ $engine != fast || $1 != own_gs_base ]] || engine=auto
        for mode in "${MODES[@]}"; do
            # shellcheck disable=SC2086 # A mode is several words.
            sctrace --engine="$engine" $mode -o trace -- "$CASES/$1" ||
                fail "status $? with --engine=$engine $mode" || failed=1
        done
    done
    passes_with_hooks "$1" || failed=1
    return "$failed"
}

@test "every case is run" {
    for file in "$SOURCE"/tests/cases/*.c; do
        has_line "$SOURCE/tests/cases.bats" "passes $(basename "$file" .c);" ||
            fail "no test runs $file"
    done
}

@test "added mappings replaced" { passes added_mappings_replaced; }
@test "affinity unchanged" { passes affinity_unchanged; }
@test "bad pointers efault" { passes bad_pointers_efault; }
@test "births among hot threads" { passes births_among_hot_threads; }
@test "blocked while site warms" { passes blocked_while_site_warms; }
@test "cancel blocked read" { passes cancel_blocked_read; }
@test "clone untraced child" { passes clone_untraced_child; }
@test "close range every fd" { passes close_range_every_fd; }
@test "eintr survives ignored signal" { passes eintr_survives_ignored_signal; }
@test "exec from thread" { passes exec_from_thread; }
@test "fork shares site" { passes fork_shares_site; }
@test "generated code rewritten" { passes generated_code_rewritten; }
@test "group stop and continue" { passes group_stop_and_continue; }
@test "handler reenters site" { passes handler_reenters_site; }
@test "hot text remapped" { passes hot_text_remapped; }
@test "ignored signal epoll wait" { passes ignored_signal_epoll_wait; }
@test "ignored signal transfers" { passes ignored_signal_transfers; }
@test "ignored signals hot waits" { passes ignored_signals_hot_waits; }
@test "int80 uses 32bit abi" { passes int80_uses_32bit_abi; }
@test "jump after syscall" { passes jump_after_syscall; }
@test "low rlimit as" { passes low_rlimit_as; }
@test "memory locked" { passes memory_locked; }
@test "no extra fds" { passes no_extra_fds; }
@test "non dumpable" { passes non_dumpable; }
@test "own code copied" { passes own_code_copied; }
@test "own gs base" { passes own_gs_base; }
@test "own seccomp allowlist" { passes own_seccomp_allowlist; }
@test "own seccomp errno" { passes own_seccomp_errno; }
@test "own seccomp trace" { passes own_seccomp_trace; }
@test "raw clone no tls" { passes raw_clone_no_tls; }
@test "registers survive" { passes registers_survive; }
@test "sa restart versus eintr" { passes sa_restart_versus_eintr; }
@test "seccomp after warming" { passes seccomp_after_warming; }
@test "siglongjmp from read" { passes siglongjmp_from_read; }
@test "signal at any instruction" { passes signal_at_any_instruction; }
@test "signal state unchanged" { passes signal_state_unchanged; }
@test "signal taken by another" { passes signal_taken_by_another; }
@test "fault while blocked" { passes fault_while_blocked; }
@test "sandboxed while planned" { passes sandboxed_while_planned; }
@test "sandboxed while planned, under auto" { need_x86 && sctrace -c -o trace "$CASES/sandboxed_while_planned"; }
@test "single steps itself" { passes single_steps_itself; }
@test "spinning threads fair" { passes spinning_threads_fair; }
@test "thread churn" { passes thread_churn; }
@test "tiny stack" { passes tiny_stack; }
@test "unknown syscall number" { passes unknown_syscall_number; }
@test "vfork and spawn" { passes vfork_and_spawn; }
