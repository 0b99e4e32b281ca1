# How a command starts, and the ways of letting go of a process: --stop-on, -b and --syscall-limit.

load helpers
load oracle

is_halted() {
    is_untraced "$1" && ! grep -sq '^State:\s[^T]' /proc/"$1"/task/*/status
}

# resumes_unharmed FILE: the stopped haltee goes on as if nothing had happened.
resumes_unharmed() {
    kill -CONT "$(<haltee)"
    wait_until has_line "$1" unharmed
    assert_equal "$(xargs <"$1")" "ready handled unharmed"
}

@test "-E sets and removes variables for the command alone, and --argv0 renames it" {
    GONE=1 run -0 sctrace -o trace -E NEW=a=b --env=GONE -E PATH=/absent env
    assert_match "$output" '^NEW=a=b$'
    assert_match "$output" '^PATH=/absent$'
    refute_match "$output" '^GONE='
    run -0 sctrace -o trace --argv0=alias sh -c 'echo $0'
    assert_equal "$output" alias
}

@test "--stop-on a call leaves the command stopped before it, and says which process" {
    start tracer sctrace -o trace --stop-on mkdir "$PROGRAMS/haltee"
    finish "$tracer"
    assert_one_notice "$(<tracer.err)" "process $(<haltee) .*before mkdir.*gdb -p $(<haltee)"
    is_halted "$(<haltee)"
    [[ ! -e made ]]
    assert_match "$(tail -n 3 trace)" 'mkdir(\(|at\(AT_FDCWD, )"made", 0700\) += \? <detached>'
    resumes_unharmed tracer.out
}

@test "--stop-on a signal leaves it pending, with its details" {
    start tracer sctrace -o trace -t open --stop-on SIGSEGV,usr1 "$PROGRAMS/haltee"
    finish "$tracer"
    is_halted "$(<haltee)"
    assert_equal "$(<tracer.out)" ready
    assert_equal "$(status_field "$(<haltee)" Seccomp_filters)" "$(status_field $$ Seccomp_filters)"
    resumes_unharmed tracer.out
}

@test "--stop-on works under an inherited filter" {
    start tracer "$PROGRAMS/denying" uname sctrace -o trace --stop-on mkdir "$PROGRAMS/haltee"
    finish "$tracer"
    [[ ! -e made ]]
    resumes_unharmed tracer.out
}

@test "--stop-on does not get a process killed by its own filter" {
    start tracer sctrace -o trace --stop-on exit sh -c '"$0"; echo "ended with $?"' \
        "$CASES/own_seccomp_allowlist"
    finish "$tracer"
    assert_one_notice "$(<tracer.err)" 'after exit_group'
    wait_until has_line tracer.out 'ended with 0'
}

@test "a process that was stopped survives the end of the shell's job" {
    start shell bash -c 'set -m; "$@"; touch returned; exec sleep 1000' - \
        sctrace -o trace --stop-on mkdir sh -c '"$0"; :' "$PROGRAMS/haltee"
    wait_until test -e returned
    is_halted "$(<haltee)"
    resumes_unharmed shell.out
}

@test "--stop-on with -p, and then gdb" {
    start_held target "$PROGRAMS/haltee"
    attach "$target" -c -o trace --stop-on mkdir
    settle "$target"
    release
    finish "$tracer"
    is_halted "$target"
    need gdb
    assert_match "$(gdb -nx -batch -p "$target" -ex 'backtrace 1' 2>&1)" '^#0 .*mkdir'
    resumes_unharmed target.out
}

@test "-b execve lets go at an exec, and the command's status is still sctrace's" {
    run -5 sctrace -o trace -b execve -t exec,exit \
        sh -c 'grep TracerPid /proc/self/status; exec sh -c "grep TracerPid /proc/\$\$/status; exit 5"'
    assert_equal "$(xargs <<<"$output")" "TracerPid: 0 TracerPid: 0"
    assert_equal "$(grep -c 'execve.* = ? <detached>$' trace)" 2
    refute_match "$(<trace)" exit_group
}

@test "--syscall-limit counts the calls that pass the filters, then lets go" {
    run -4 sctrace -o trace --syscall-limit 2 -z -t open \
        sh -c 'grep -E "TracerPid|Seccomp_f" /proc/$$/status; exit 4'
    assert_equal "$(names trace)" "openat openat"
    assert_equal "$(wc -l <trace)" 2
    assert_equal "$(xargs <<<"$output")" \
        "TracerPid: 0 Seccomp_filters: $(status_field $$ Seccomp_filters)"
}

limits_unharmed() {
    for limit in 1 40 1000; do
        run -0 sctrace --engine="$engine" -C --json -o trace --syscall-limit "$limit" \
            "$PROGRAMS/survivor"
        assert_match "$output" unharmed
        assert_equal "$(grep -c '"type":"call"' trace)" "$limit"
        assert_equal "$(jq 'select(.type == "score") | .syscalls' trace)" "$limit"
    done
}
@test "a command runs on unharmed after its limit, and the reports stop there" {
    need jq
    each_engine limits_unharmed
}

@test "the call at which a process is released is not cut short" {
    for call in epoll_wait read; do
        sctrace -o trace -t write --syscall-limit 1 "$PROGRAMS/one_wait" "$call" 50
    done
}

@test "a released command still gets signals, and stops and ends with sctrace" {
    start_held tracer sctrace -o trace --syscall-limit 1 "$PROGRAMS/catcher"
    kill -USR1 "$tracer"
    wait_until has_line tracer.out USR1
    command=$(children_of "$(children_of "$tracer")")
    is_untraced "$command"
    for _ in 1 2; do
        kill -STOP "$command"
        wait_until in_state "$tracer" T
        kill -CONT "$tracer"
        wait_until in_state "$command" S
    done
    release
    finish "$tracer"
    sctrace -o trace --syscall-limit 1 --duration 50ms sleep 1000
}

@test "--syscall-limit with -p, and on a recording" {
    start_held target "$PROGRAMS/survivor"
    attach "$target" -o trace --syscall-limit 3 -t accept
    settle "$target"
    release
    finish "$tracer"
    finish "$target"
    assert_equal "$(names trace)" "accept accept accept"
    sctrace --record run.sct true
    assert_equal "$(sctrace --from run.sct --syscall-limit 3 | wc -l)" 3
}

kills_on_exit() {
    start_held tracer sctrace --engine="$engine" -o trace --kill-on-exit "$PROGRAMS/survivor"
    kill -KILL "$tracer"
    wait_until has_ended "$(<survivor)"
    assert_equal "$(<tracer.out)" ready
}
@test "--kill-on-exit takes the command with sctrace" { each_engine kills_on_exit; }

@test "--seccomp-bpf lists what strace's does" {
    like_strace -f --seccomp-bpf -e trace=openat cat /dev/null
}

@test "what cannot be done is refused" {
    assert_refused 125 'only execve' -b open true
    assert_refused 125 'SIGKILL' --stop-on SIGKILL true
    assert_refused 125 'SIGSEGF.*SIGSEGV' --stop-on SIGSEGF true
    assert_refused 125 'opne' --stop-on opne true
    assert_refused 125 'seccomp engine' --engine=seccomp --stop-on open true
    assert_refused 125 'seccomp engine' --engine=seccomp -b execve true
    assert_refused 125 'not both' --kill-on-exit --stop-on open true
    assert_refused 125 'needs a command' --kill-on-exit -p $$
    assert_refused 125 'needs a command' -E A=1 -p $$
    assert_refused 125 'names no variable' -E =1 true
    assert_refused 125 "'0'" --syscall-limit 0 true
    assert_refused 125 'no user' -u no-such-user true
    assert_refused 125 'only root' -u root true
}
