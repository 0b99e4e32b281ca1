# Where the kernel treats a traced program otherwise than an untraced one, sctrace makes up for it.
# shellcheck disable=SC2154 # start sets target and tracer, and each_engine sets engine.

load helpers

# behaves COMMAND...: it ends with 0 untraced, and on each engine.
behaves() {
    "$@" || fail "it fails untraced" || return
    for engine in "${ENGINES[@]}"; do
        sctrace --quiet=sleeping --engine="$engine" -o trace "$@" || fail "status $? with --engine=$engine" || return
    done
}

need_strict_mode() {
    [[ $(status_field $$ Seccomp) == 0 ]] || skip "the tests run under a seccomp filter"
}

need_pid_namespace() {
    need_namespaces --user --pid true
}

@test "an ignored signal brings no restart_syscall upon a filter that kills for it" {
    for call in nanosleep sleep clock_nanosleep poll futex; do
        behaves "$PROGRAMS/sandboxed" "$call"
    done
    assert_equal "$(grep -c 'futex(.*FUTEX_WAIT_PRIVATE.* = -1 ETIMEDOUT' trace)" 1
}

@test "nor does it while only functions are traced" {
    need_x86
    sctrace --funcs main -o trace "$PROGRAMS/sandboxed" poll
}

@test "nor does attaching" {
    start_held target "$PROGRAMS/sandboxed" held
    wait_until is_asleep "$target"
    for _ in 1 2; do
        attach "$target" -o trace
        settle "$target"
        detach
        wait_until is_asleep "$target"
    done
    release
    finish "$target"
}

@test "breaking strict mode ends only the thread" {
    need_strict_mode
    behaves "$PROGRAMS/sandboxed" strict_thread
}

@test "another thread's filter does not rule strict mode out" {
    need_strict_mode
    [[ -n $(status_field $$ Seccomp_filters) ]] || skip "this kernel does not count filters"
    behaves "$PROGRAMS/sandboxed" strict_beside
}

shows_trapped_call() {
    sctrace --engine="$engine" -t write -o trace "$PROGRAMS/sandboxed" trapped
    assert_match "$(<trace)" '^write\(99, "lost", 4\) += \?$'
    assert_match "$(<trace)" '^write\(1, "\\n", 1\) += 1$'
    sctrace --engine="$engine" --score --json -o trace "$PROGRAMS/sandboxed" trapped
    assert_equal "$(jq 'select(.type == "score").written_bytes' trace)" 1
}
@test "a call that a filter traps has no result, and moves no bytes" {
    need jq
    each_engine shows_trapped_call
}

@test "the first process of a pid namespace dies of its fault" {
    need_pid_namespace
    behaves "$PROGRAMS/first_process" abort
    behaves "$PROGRAMS/first_process" fault
    assert_equal "$(grep -c -e '--- SIGSEGV' trace)" 1
    assert_equal "$(grep -c '+++ killed by SIGSEGV' trace)" 2
}

@test "and SIGSTOP from within does not stop it" {
    need_pid_namespace
    behaves "$PROGRAMS/first_process" stop
}

@test "a signal is delivered though sctrace is killed while it holds it" {
    need_attach
    ulimit -c 0
    start other sleep 1000
    start_held target "$PROGRAMS/catcher"
    wait_until is_blocked "$other" sleep
    start tracer "$PROGRAMS/denying" signal_info sctrace -o trace -p "$other,$target"
    settle "$target"
    kill -USR1 "$target"
    finish "$tracer" $((128 + $(kill -l SYS)))
    wait_until has_line target.out '^USR1$'
}

@test "--stuck finds a pipe's writer whose first thread has exited" {
    need jq
    need_attach
    mkfifo pipe
    start reader cat pipe
    start_held writer bash -c 'exec "$0" 5>pipe' "$PROGRAMS/zombie_leader"
    wait_until in_state "$writer" Z
    wait_until is_blocked "$reader" cat
    wait_until is_found_writing
}

is_found_writing() {
    sctrace --stuck -o trace -p "$reader" && has_line trace "\b$writer\b"
}
