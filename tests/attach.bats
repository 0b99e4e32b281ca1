# Attaching to running processes, and leaving them as they were.

load helpers

setup() {
    harness_setup
    need_attach
    need jq
}

# Holds a family, and attaches to it with these options.
attach_to_family() {
    start_held target "$PROGRAMS/family"
    wait_until is_asleep "$target"
    attach "$target" -c --json -o trace "$@"
    settle "$target"
}

release_family() {
    release
    finish "$target"
    finish "$tracer"
}

@test "-p traces every thread and new children, but not those already running" {
    attach_to_family
    release_family
    assert_calls trace getppid=400 getuid=0 getgid=100 getegid=100
}

@test "--descendants takes the children and grandchildren that are already running" {
    attach_to_family --descendants
    child=$(children_of "$target")
    settle "$child"
    settle "$(children_of "$child")"
    release_family
    assert_calls trace getppid=400 getuid=200 getgid=100 getegid=100
}

@test "--no-follow keeps the threads and leaves out the children" {
    attach_to_family --no-follow
    release_family
    assert_calls trace getppid=400 getuid=0 getgid=100 getegid=0
}

# traces_both OPTIONS...: FIRST and SECOND in them stand for the ids of two families.
traces_both() {
    start_held first "$PROGRAMS/family"
    start second "$PROGRAMS/family"
    wait_until has_line second.out ready
    set -- "${@//FIRST/$first}"
    start tracer sctrace -c --json -o trace "${@//SECOND/$second}"
    settle "$first"
    settle "$second"
    release
    finish "$first"
    finish "$second"
    finish "$tracer"
    assert_calls trace getppid=800
}

@test "-p takes a list with commas" { traces_both -p FIRST,SECOND; }
@test "-p takes what pidof prints" { traces_both -p "FIRST SECOND"; }
@test "-p repeats, and a process that is named twice counts once" {
    traces_both -p FIRST -p SECOND -p FIRST
}

@test "SIGINT, SIGTERM, SIGHUP and SIGTSTP detach and print, and do not reach the process" {
    start_held target "$PROGRAMS/catcher"
    for signal in INT TERM HUP TSTP; do
        attach "$target" -c
        settle "$target"
        detach "$signal"
        assert_match "$(<tracer.err)" '^SCORE: [0-9]+$'
        is_untraced "$target"
    done
    release
    finish "$target"
    assert_equal "$(<target.out)" ready
}

@test "--duration releases the process and prints" {
    start_held target "$PROGRAMS/survivor"
    run -0 sctrace -c --duration 0.2 -p "$target"
    assert_match "$output" '^SCORE: [0-9]+$'
    is_untraced "$target"
    release
    finish "$target"
}

# attach_with_stalled_reader OPTIONS...: descriptor 7 is the reader's end.
attach_with_stalled_reader() {
    start target dd if=/dev/zero of=/dev/null bs=1 count=100M
    mkfifo pipe
    exec 7<>pipe
    start tracer sh -c 'exec "$@" 2>pipe 7<&-' sh sctrace -C "$@" -p "$target"
    wait_until is_traced "$target"
}

# The kernel names the call only of a task that is not running.
is_writing_slowly() { grep -q "^${NUMBER_OF[write]} " "/proc/$1/syscall"; }

is_released_before_the_output_is_read() {
    wait_until is_untraced "$target"
    kill "$target"
    start reader cat pipe
    finish "$tracer"
    exec 7<&-
    wait_until has_line reader.out '^SCORE: [0-9]+$'
}

@test "a signal releases the process though the reader of the listing has stalled" {
    attach_with_stalled_reader
    wait_until grep -q "^${NUMBER_OF[write]} 0x2 " "/proc/$tracer/syscall"
    kill -TERM "$tracer"
    is_released_before_the_output_is_read
}

@test "--duration releases the process though the reader of the listing has stalled" {
    attach_with_stalled_reader --duration 2
    is_released_before_the_output_is_read
}

@test "a signal and --duration release it from a stalled reader when a command is traced too" {
    for ending in "" --duration=1; do
        start target dd if=/dev/zero of=/dev/null bs=1 count=100M
        rm -f pipe
        mkfifo pipe
        exec 7<>pipe
        start tracer sctrace -C -o pipe $ending -p "$target" sleep 1000
        wait_until is_traced "$target"
        if [[ ! $ending ]]; then
            wait_until is_writing_slowly "$(status_field "$target" TracerPid)"
            kill -TERM "$tracer"
        fi
        wait_until is_untraced "$target"
        kill "$target"
        start reader cat pipe
        finish "$tracer" "$([[ $ending ]] && echo 0 || echo 143)"
        exec 7<&-
    done
}

@test "with -D, a signal for the tracer releases the command from a stalled reader" {
    mkfifo pipe
    exec 7<>pipe
    start target sctrace -D -o pipe dd if=/dev/zero of=/dev/null bs=1 count=100M
    wait_until is_traced "$target"
    tracer=$(status_field "$target" TracerPid)
    wait_until is_writing_slowly "$tracer"
    kill -TERM "$tracer"
    wait_until is_untraced "$target"
    start reader cat pipe
    wait_until has_ended "$tracer"
}

@test "--interval prints though the process is idle" {
    start_held target "$PROGRAMS/survivor"
    attach "$target" --score --interval 50ms
    wait_until has_line tracer.err '^SCORE: '
    refute_match "$(<tracer.err)" 'LAST RESULTS'
    detach
    assert_match "$(<tracer.err)" '^QUITTING$'
}

@test "the status is 0 however the process ends, and its parent still learns how" {
    start target sleep 1000
    wait_until is_blocked "$target" sleep
    attach "$target"
    settle "$target"
    kill -TERM "$target"
    finish "$target" 143
    finish "$tracer"
    assert_match "$(<tracer.err)" '^\+\+\+ killed by SIGTERM \+\+\+$'
}

@test "a process is followed through exec" {
    start_held target sh -c '"$0"; exec "$1"' "$PROGRAMS/catcher" "$PROGRAMS/zombie_leader"
    attach "$target" -c --json -o trace
    settle "$target"
    exec {kept}<>release
    release
    finish "$target" 5
    exec {kept}<&-
    finish "$tracer"
    assert_calls trace execve=1 getppid=100
}

@test "a stopped process stays stopped while traced and afterwards" {
    start_held target "$PROGRAMS/survivor"
    kill -STOP "$target"
    wait_until in_state "$target" T
    release
    run -0 sctrace -c --duration 0.3 -p "$target"
    wait_until in_state "$target" T
    assert_equal "$(<target.out)" ready
    kill -CONT "$target"
    finish "$target"
}

@test "a stopped process can be continued while it is traced" {
    start_held target "$PROGRAMS/survivor"
    kill -STOP "$target"
    wait_until in_state "$target" T
    attach "$target" -c --json -o trace
    kill -CONT "$target"
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_calls trace accept=600
}

@test "a process that is stopped while traced is left stopped" {
    start_held target "$PROGRAMS/survivor"
    attach "$target"
    settle "$target"
    kill -STOP "$target"
    wait_until has_line tracer.err 'SIGSTOP'
    release
    detach
    wait_until in_state "$target" T
    assert_equal "$(<target.out)" ready
    kill -CONT "$target"
    finish "$target"
}

@test "a process whose first thread has exited can be traced" {
    start_held target "$PROGRAMS/zombie_leader"
    wait_until in_state "$target" Z
    attach "$target" -c --json -o trace
    settle "$target"
    release
    finish "$target" 5
    finish "$tracer"
    assert_calls trace getppid=100
}

@test "detaching ends though the first thread has exited meanwhile" {
    start_held target "$PROGRAMS/zombie_leader" late
    attach "$target" -c
    settle "$target"
    kill -USR1 "$target"
    wait_until in_state "$target" Z
    detach
    release
    finish "$target" 5
}

@test "detaching ends though the process is held in vfork" {
    for option in --no-follow -f; do
        start_held target "$PROGRAMS/vfork_parent" late
        attach "$target" -c "$option"
        settle "$target"
        kill -USR1 "$target"
        wait_until has_line target.out held
        detach
        release
        finish "$target"
    done
}

@test "a process that is already held in vfork can be attached to and left" {
    start_held target "$PROGRAMS/vfork_parent"
    wait_until has_line target.out held
    run -0 sctrace -c --duration 0.1 -p "$target"
    release
    finish "$target"
}

@test "a blocked write is finished for the program, or a notice says that it was cut short" {
    start_held target "$PROGRAMS/long_write"
    wait_until is_asleep "$target"
    attach "$target" -c
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    if [[ $HOSTTYPE == x86_64 ]]; then
        has_line target.out '^wrote 200000$'
    else
        assert_one_notice "$(<tracer.err)" 'write.*short'
    fi
}

@test "a vector that attaching has cut short is finished whole, though sctrace leaves or is killed" {
    need_x86
    for call in writev sendmsg recvmsg; do
        for signal in INT KILL; do
            start_held target "$PROGRAMS/long_vector" "$call"
            wait_until is_asleep "$target"
            attach "$target" -c
            settle "$target"
            kill -"$signal" "$tracer"
            wait "$tracer" || [[ $signal == KILL ]]
            wait_until is_untraced "$target"
            release
            finish "$target" || fail "$call after SIG$signal"
            rm -f target.* tracer.*
        done
    done
}

@test "a thousand threads are all attached to and all released" {
    start_held target "$PROGRAMS/crowd" 1000 1 100
    wait_until is_asleep "$target"
    attach "$target" -c --json -o trace
    settle "$target"
    detach
    is_untraced "$target"
    wait_until is_asleep "$target"
    # Where pause is ppoll, the wait for release is one more.
    assert_calls trace "$PAUSE=$([[ $PAUSE == "$POLL" ]] && echo 1001 || echo 1000)"
    release
    finish "$target"
}

@test "a program that keeps making threads and children survives being attached to and left" {
    start target sh -c 'until [ -e enough ]; do "$0" || exit; done' "$CASES/thread_churn"
    for _ in {1..20}; do
        sctrace -c -o trace --descendants --duration 20ms -p "$target"
    done
    touch enough
    finish "$target"
}

is_traced_with_children() {
    local child
    for child in $(children_of "$1"); do
        is_traced "$child" || return
    done
    is_traced "$1"
}

# takes_all_spawned KIND OPTION...
takes_all_spawned() {
    for report in -c --procs; do
        for _ in {1..10}; do
            start_held target "$PROGRAMS/spawner" "$1"
            attach "$target" -q "$report" -o trace "${@:2}"
            wait_until has_line target.out '^done$'
            wait_until is_traced_with_children "$target"
            detach
            release
            finish "$target"
        done
    done
}

@test "a thread is taken in whose clone had begun before its parent was seized" {
    # On one CPU, sctrace mostly runs while the program is preempted within a clone.
    taskset -pc "$(status_field $$ Cpus_allowed_list | grep -o '^[0-9]*')" "$BASHPID"
    takes_all_spawned threads
}

@test "with --descendants, so is a process whose clone had begun" {
    takes_all_spawned processes --descendants
}

@test "a thread is taken in whose parent ended between being listed and seized" {
    takes_all_spawned relay
}

@test "a loaded redis-server serves every request through 200 attachments" {
    need redis-benchmark
    start_redis
    start load redis-benchmark -s redis.sock -c 4 -n 100000000 -q incr counter
    wait_until has_served_more_than 0
    for round in {1..20}; do
        for options in -c -c -c -c -c -f -f -f -f; do
            sctrace "$options" -o trace --duration 5ms -p "$redis"
        done
        attach "$redis" -o trace
        detach
        in_state "$load" RS || fail "the clients gave up in round $round"
    done
    is_untraced "$redis"
    wait_until has_served_more_than "$(redis-cli -s redis.sock get counter)"
    refute_match "$(cat load.out load.err)" '[Ee]rror'
    assert_match "$(redis-cli -s redis.sock info stats)" '^total_error_replies:0'
}

has_served_more_than() {
    [[ $(redis-cli -s redis.sock get counter) -gt $1 ]]
}
