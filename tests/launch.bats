# Launching a command: how it starts, what is followed, and how it ends.

load helpers

exits_as_the_command() {
    for wanted in 0 1 42 125 255; do
        run "-$wanted" sctrace --engine="$engine" -c -o trace sh -c "exit $wanted"
    done
}
@test "the status is the command's own" { each_engine exits_as_the_command; }

dies_as_the_command() {
    ulimit -S -c "$(ulimit -H -c)"
    for signal in TERM KILL INT PIPE SEGV ABRT QUIT; do
        "$PROGRAMS/terminal" sctrace --engine="$engine" -o trace \
            sh -c "ulimit -c 0; kill -$signal \$\$"
        assert_equal "$(<job.out)" "killed by $signal"
        assert_match "$(<trace)" "\+\+\+ killed by SIG$signal \+\+\+$"
    done
}
@test "a signal that kills the command kills sctrace, without a core" {
    each_engine dies_as_the_command
}

@test "the report is printed though the command is killed" {
    need jq
    run -137 sctrace -c --json -o trace sh -c 'kill -KILL $$'
    assert_calls trace execve=1 kill=1
}

begins_with_execve() {
    sctrace --engine="$engine" -o trace true
    assert_match "$(head -n 1 trace)" '^execve\("/usr/bin/true", \["true"\], .*\) += 0$'
    assert_equal "$(grep -c '^execve' trace)" 1
    refute_match "$(<trace)" '^---'
    assert_equal "$(tail -n 1 trace)" '+++ exited with 0 +++'
}
@test "the first event is the command's execve, and no stop is made up" {
    each_engine begins_with_execve
}

# starts_as_untraced FUNCTION: the function prepares a state and runs its arguments in it.
starts_as_untraced() {
    ("$1" "$PROGRAMS/inheritance" state "" 'a b' -c) </dev/null >/dev/null 2>&1
    grep -v '^variable _=' state >untraced
    for options in "-c" "-t read" "--record recording"; do
        rm state
        # shellcheck disable=SC2086 # The options are several words.
        ("$1" sctrace --engine="$engine" $options -o trace \
            "$PROGRAMS/inheritance" state "" 'a b' -c) </dev/null >/dev/null 2>&1
        grep -v '^variable _=' state | diff untraced -
    done
}

plainly() { "$@"; }
@test "the command starts as it would untraced" { each_engine starts_as_untraced plainly; }

with_more_descriptors() { "$@" 5</dev/zero 9>>log 200</dev/null; }
@test "the command gets the caller's descriptors and no others" {
    each_engine starts_as_untraced with_more_descriptors
}

with_closed_descriptors() { "$@" <&- >&- 2>&-; }
@test "descriptors 0 to 2 stay closed if they were" {
    each_engine starts_as_untraced with_closed_descriptors
}

with_signals_set_aside() {
    env --ignore-signal=HUP,INT,PIPE,CHLD,TSTP,ALRM --block-signal=TERM,USR1,CHLD,CONT,ALRM "$@"
}
@test "the command gets the caller's mask and ignored signals" {
    each_engine starts_as_untraced with_signals_set_aside
}

with_limits() {
    umask 027
    ulimit -S -n 64 -s 4096 -c "$(ulimit -H -c)"
    nice -n 3 env -i PATH="$PATH" EMPTY= 'ODD=a b=c' "$@"
}
@test "the command gets the caller's limits, priority and environment" {
    each_engine starts_as_untraced with_limits
}

@test "the ptrace engine installs no filter and takes no privilege away" {
    run -0 --separate-stderr sctrace --engine=ptrace -t accept \
        grep -E '^(Seccomp|NoNewPrivs)' /proc/self/status
    assert_equal "$output" "$(grep -E '^(Seccomp|NoNewPrivs)' /proc/self/status)"
}

@test "the command's input and output are its own" {
    run -0 --separate-stderr sctrace -o trace sh -c 'cat; echo complaint >&2' <<<data
    assert_equal "$output" data
    assert_equal "$stderr" complaint
}

@test "a script runs by its #! line, and one without it by sh, as execvp would" {
    printf '#!/bin/sh\nexit 3\n' >script
    printf 'exit 4\n' >bare
    chmod +x script bare
    run -3 sctrace -o trace ./script
    run -4 sctrace -o trace ./bare
}

@test "the search of PATH passes over a file that is not executable" {
    mkdir first
    touch first/false
    PATH=$PWD/first:$PATH run -1 sctrace -o trace false
}

follows() {
    sctrace --engine="$engine" -c --json -o trace "$PROGRAMS/family"
    assert_calls trace getppid=400 getuid=200 getgid=100 getegid=100
}
@test "threads and children are followed" {
    need jq
    each_engine follows
}

keeps_to_one_process() {
    sctrace --engine="$engine" --no-follow -c --json -o trace "$PROGRAMS/family"
    assert_calls trace getppid=400 getuid=0 getgid=100 getegid=0
}
@test "--no-follow keeps the threads and leaves out the children" {
    need jq
    each_engine keeps_to_one_process
}

outlives_its_leader() {
    run -5 sctrace --engine="$engine" -c --json -o trace "$PROGRAMS/zombie_leader"
    assert_calls trace getppid=100 exit=1 exit_group=1
}
@test "a process is traced to its end though its first thread exits early" {
    need jq
    each_engine outlives_its_leader
}

ends_after_its_time() {
    run -0 sctrace --engine="$engine" --duration 300ms -o trace sleep 1000
    assert_match "$(<trace)" '^\+\+\+ killed by SIGTERM \+\+\+$'
}
@test "--duration ends the command with SIGTERM, and the status is 0" {
    each_engine ends_after_its_time
}

@test "a command that ends before --duration keeps its status" {
    run -3 sctrace --duration 1000 -o trace sh -c 'exit 3'
}

has_interim_reports() {
    [[ -f $1 ]] && (($(grep -c '"final":false' "$1") >= 3))
}
@test "--interval prints while the command is idle, and marks the last report" {
    need jq
    start_held tracer sctrace -c --json --interval 0.05 -o trace "$PROGRAMS/catcher"
    wait_until has_interim_reports trace
    release
    finish "$tracer"
    assert_match "$(jq -j 'select(.type == "summary").final' trace)" '^(false)+true$'
}

@test "memory that cannot be read gets one notice with the reason" {
    run -0 --separate-stderr sctrace -t access -o trace "$PROGRAMS/undumpable"
    assert_equal "$(grep -cE '^(access\(|faccessat\(AT_FDCWD, )(0x[0-9a-f]+|"/absent"), F_OK\) += -1 ENOENT' trace)" 3
    has_line trace '"/absent"' || assert_one_notice "$stderr" dumpable
}

names_rare_failures() {
    sctrace --engine="$engine" -o trace -t modify_ldt,fchroot python3 -c '
import ctypes
call = ctypes.CDLL(None).syscall
call(154, 7, None, None)
call(472, -1, 0)'
    [[ $HOSTTYPE != x86_64 ]] || assert_match "$(<trace)" '^modify_ldt\(7, NULL, 0\) += -1 ENOSYS'
    assert_match "$(<trace)" '^fchroot\(-1, 0\) += -1 E[A-Z]+'
}
@test "modify_ldt's 32-bit error is an error, and the newest call has a name" {
    need python3
    each_engine names_rare_failures
}

@test "as a container's first process it reaps orphans" {
    need_namespaces -Urpf --mount-proc true
    unshare -Urpf --mount-proc sctrace -o trace sh -c 'orphan=$(true & echo $!)
        while [ -e "/proc/$orphan" ]; do sleep 0.01; done'
}

@test "a signal to the whole group reaches an untraced command once" {
    run -0 setsid -fw sctrace --profile -o trace sh -c 'trap "echo got" TERM; sleep 0.1; kill -TERM 0
        for _ in 1 2 3 4 5 6; do sleep 0.05; done'
    assert_equal "$(grep -c '^got$' <<<"$output")" 1
}
