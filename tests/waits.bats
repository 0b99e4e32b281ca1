# A call that is blocked when sctrace comes or goes carries on as if nothing had happened.

load helpers

setup() {
    harness_setup
    need_attach
    need jq
}

start_waiting() {
    start_held target "$PROGRAMS/one_wait" "$@"
    wait_until is_asleep "$target"
}

attach_and_count() {
    attach "$target" -c --json -o trace
    settle "$target"
}

# The second attachment finds the kernel in restart_syscall, for the calls that restart that way.
goes_on() {
    for earlier_attachments in 0 1 2; do
        echo "after $earlier_attachments earlier attachments:"
        start_waiting "$1"
        for ((i = 0; i < earlier_attachments; i++)); do
            attach_and_count
            detach
            assert_calls trace "$1=1" restart_syscall=0
            assert_equal "$(summary_of trace "$1" errors)" 0
            wait_until is_asleep "$target"
        done
        attach_and_count
        release
        finish "$target"
        finish "$tracer"
        assert_calls trace "$1=1" restart_syscall=0
    done

    echo "woken after detaching:"
    start_waiting "$1"
    attach_and_count
    detach
    release
    finish "$target"
}

@test "epoll_wait goes on, and is named and counted once" { goes_on "$EPOLL_WAIT"; }
@test "poll goes on, and is named and counted once" { goes_on "$POLL"; }
@test "pselect goes on, and is named and counted once" { goes_on pselect6; }
@test "a read with SO_RCVTIMEO goes on, and is named and counted once" { goes_on read; }
@test "sigtimedwait goes on, and is named and counted once" { goes_on rt_sigtimedwait; }
@test "nanosleep goes on, and is named and counted once" { goes_on clock_nanosleep; }
@test "a timed futex wait goes on, and is named and counted once" { goes_on futex; }

TIMED_CALLS=(epoll_wait poll pselect6 read rt_sigtimedwait clock_nanosleep futex)

# times_out OPTIONS...: the waits are side by side, so that the test takes the time of one.
times_out() {
    local call targets=()
    for call in "${TIMED_CALLS[@]}"; do
        start "$call" "$PROGRAMS/one_wait" "$call" 3000
        targets+=("${!call}")
    done
    for call in "${TIMED_CALLS[@]}"; do
        wait_until has_line "$call.out" ready
    done
    sctrace -c -o trace "$@" -p "${targets[*]}"
    for target in "${targets[@]}"; do
        finish "$target"
    done
}

@test "a wait still times out after attaching, and not early" { times_out; }
@test "a wait still times out after detaching, and not early" { times_out --duration 0.3; }

ends_between_visits() {
    sctrace -c -o trace --duration 0.1 -p "$target" 2>tracer.err || true
    has_ended "$target"
}
@test "a wait goes on for the time that is left, so repeated visits cannot put off its end" {
    for call in epoll_wait poll pselect6 rt_sigtimedwait clock_nanosleep futex; do
        start_held target "$PROGRAMS/one_wait" "$call" 600
        wait_until ends_between_visits
        finish "$target"
    done
}

@test "an ignored signal does not end a wait, and the restart is not an error" {
    for call in "$EPOLL_WAIT" "$POLL" pselect6 read rt_sigtimedwait; do
        start_waiting "$call"
        attach_and_count
        for _ in 1 2 3; do
            kill -WINCH "$target"
            settle "$target"
        done
        release
        finish "$target"
        finish "$tracer"
        assert_calls trace "$call=1" restart_syscall=0
        assert_equal "$(summary_of trace "$call" errors)" 0
    done
}

@test "the listing shows a wait that was in progress, with its arguments and result" {
    start_waiting poll
    attach "$target" -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_match "$(head -n 1 trace)" '^p?poll\(\[\{fd=[0-9]+, events=POLLIN\}\], 1, (600000|\{tv_sec=.*)\) += 1'
}

@test "detaching from a busy process does not cut short the call that it is entering" {
    need_attach
    start_held target "$PROGRAMS/napper"
    for _ in {1..40}; do
        sctrace -q -c -o trace --duration 5ms -p "$target"
    done
    release
    finish "$target"
}
