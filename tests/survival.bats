# Whatever becomes of sctrace or its output, the traced program's calls go on working.

load helpers

# Releases the survivor, which is nobody's child here, and awaits its verdict in that file.
assert_survives() {
    release
    wait_until has_ended "$(<survivor)"
    assert_match "$(<"$1")" '^unharmed$'
}

# Starts a command that leaves a daemon, and waits until sctrace says so.
start_with_daemon() {
    start_held tracer sctrace --engine="$engine" "$@" "$PROGRAMS/survivor" daemon
    wait_until has_line tracer.err "^sctrace: .*wait.*\b$(<survivor)\b"
}

waits_for_daemon() {
    start_with_daemon -c --json -o trace
    assert_survives tracer.out
    finish "$tracer" 7
    assert_calls trace accept=600
}
@test "a daemon that outlives the command is awaited, and a notice says so" {
    need jq
    each_engine waits_for_daemon
}

leaves_daemon_working() {
    start_with_daemon "$@" -o trace
    helper=$(status_field "$(<survivor)" TracerPid)
    kill -INT "$tracer"
    finish "$tracer" 7
    cp trace trace.then
    cp tracer.err notices.then
    assert_survives tracer.out
    wait_until has_ended "$helper"
    cmp trace trace.then
    cmp tracer.err notices.then
}
@test "after SIGINT sctrace exits, and the daemon's calls still work" {
    each_engine leaves_daemon_working -t accept,read,write,getppid
}
@test "after SIGINT the report is printed, and the daemon's calls still work" {
    each_engine leaves_daemon_working -c
    assert_match "$(cat ./*/trace)" '^SCORE: '
}

ignores_unfollowed_daemon() {
    start_held tracer sctrace --engine="$engine" --no-follow -t accept,write -o trace \
        "$PROGRAMS/survivor" daemon
    finish "$tracer" 7
    assert_survives tracer.out
    refute_match "$(<trace)" accept
}
@test "with --no-follow a daemon is not awaited, and its calls work" {
    each_engine ignores_unfollowed_daemon
}

lets_go_of_pipes() {
    hold
    run -7 sctrace --engine="$engine" --no-follow -t accept \
        sh -c 'exec "$0" daemon >daemon.out 2>&1' "$PROGRAMS/survivor" 3>&-
    wait_until has_line daemon.out ready
    assert_survives daemon.out
}
@test "what stays behind for a daemon does not hold the caller's pipes open" {
    each_engine lets_go_of_pipes
}

# A filtered program cannot work without its tracer, so there the command may be ended instead.
survives_kill() {
    start_held tracer sctrace --engine="$engine" -t accept,write -o trace "$PROGRAMS/survivor"
    helper=$(status_field "$(<survivor)" TracerPid)
    kill -KILL "${!1}"
    wait_until has_ended "$tracer"
    wait_until has_ended "${!1}"
    release
    wait_until has_ended "$(<survivor)"
    wait_until has_ended "$helper"
    refute_match "$(<tracer.err)" errno
    [[ $engine != ptrace ]] || assert_match "$(<tracer.out)" '^unharmed$'
}
@test "no call of the command fails when sctrace is killed" { each_engine survives_kill tracer; }
@test "no call of the command fails when the tracing process is killed" {
    each_engine survives_kill helper
}

@test "an attached process carries on when sctrace is killed" {
    start_held target "$PROGRAMS/survivor"
    attach "$target" -c
    settle "$target"
    kill -KILL "$tracer"
    finish "$tracer" 137
    release
    finish "$target"
}

survives_closed_pipe() {
    mkfifo pipe
    start reader head -n 1 pipe
    start_held tracer sh -c 'exec "$@" 2>pipe' sh sctrace --engine="$engine" "$PROGRAMS/survivor"
    finish "$reader"
    assert_survives tracer.out
    finish "$tracer" 125
}
@test "the command runs on when the listing is piped into head" {
    each_engine survives_closed_pipe
}

survives_full_disk() {
    run -125 --separate-stderr sctrace --engine="$engine" "$@" /dev/full "$PROGRAMS/survivor"
    assert_one_notice "$stderr" 'No space left'
    assert_match "$output" '^unharmed$'
}
@test "the command runs on when the listing cannot be written" { each_engine survives_full_disk -o; }
@test "a report that cannot be written is a failure" { each_engine survives_full_disk -c -o; }
@test "the command runs on when the recording cannot be written" {
    each_engine survives_full_disk --record
}

@test "the command runs on when the listing reaches the limit of a file's size" {
    ulimit -S -f 8
    run -125 --separate-stderr sctrace -o trace "$PROGRAMS/survivor"
    ulimit -S -f hard
    assert_one_notice "$stderr" 'File too large'
    assert_match "$output" '^unharmed$'
}

@test "an attached process is released when the listing cannot be written" {
    need_attach
    start target sh -c 'until [ -e enough ]; do sleep 0.01; done'
    run -125 --separate-stderr sctrace -o /dev/full -p "$target"
    assert_one_notice "$stderr" 'No space left'
    run -0 sh -c 'sctrace -p "$0" 2>&1 | head -n 1' "$target"
    is_untraced "$target"
    touch enough
    finish "$target"
}
