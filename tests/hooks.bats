# Hooks in a running process: they miss no call, and leave it as it was.

load helpers

setup() {
    harness_setup
    need_x86
    need jq
}

# attach_to_hard WAY...: counts it from before its release to its end.
attach_to_hard() {
    start_held target "$PROGRAMS/hard_to_hook" "$@"
    attach "$target" -qc --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
}

was_fast() {
    (($(summary_of trace "$1" fast_calls) > $2))
}

# counts_fast_reads PID: attaches until the process has made enough reads.
counts_fast_reads() {
    attach "$1" --engine=fast -qc --json -o trace
    wait_until has_hooks "$1"
    wait_until has_read "$1" $(($(reads_of "$1") + 50000))
    detach
    was_fast read 1000
}

@test "a new thread's calls are exact, and fast" {
    attach_to_hard thread
    assert_calls trace getppid=5000
    was_fast getppid 4900
}

@test "so are those that the vDSO makes" {
    attach_to_hard vdso
    assert_calls trace clock_gettime=5000
    was_fast clock_gettime 4900
}

@test "those of a library that is loaded later are exact" {
    need cc
    echo 'long own_call(void) { long id = 110; __asm__("syscall" : "+a"(id) : : "rcx", "r11"); return id; }' |
        cc -shared -fPIC -O2 -o own.so -x c -
    attach_to_hard library ./own.so
    assert_calls trace getppid=5000
}

@test "so are a handler's, and its return" {
    attach_to_hard handler
    assert_calls trace getppid=5000 rt_sigreturn=1
}

@test "so are those of a handler that goes deep, or has had another within it" {
    attach_to_hard deep
    assert_calls trace getppid=5000 rt_sigreturn=1
    attach_to_hard nested
    assert_calls trace getppid=5000 rt_sigreturn=2
}

@test "leaving keeps the trampoline that an unfinished write will return to" {
    start_held target "$PROGRAMS/hard_to_hook" trampoline
    attach "$target" -qc -o trace
    wait_until has_line target.out writing
    wait_until is_asleep "$target"
    kill -WINCH "$target"
    settle "$target"
    detach
    release
    finish "$target"
}

@test "a process that shares its memory with one that is not traced gets no hooks" {
    start_held target "$PROGRAMS/hard_to_hook" sharer
    need_attach
    assert_refused 125 'shares its memory' --engine=fast -q -o trace -p "$target"
}

@test "the calls of generated code are exact" {
    attach_to_hard generated
    assert_calls trace getppid=5000
}

start_dd() {
    start target dd if=/dev/zero of=/dev/null bs=1
    wait_until has_line "/proc/$target/io" '^syscw: [0-9]{3}'
}

# Its mappings and descriptors, and a checksum of its code.
describe() {
    local start end
    cat "/proc/$1/maps"
    ls "/proc/$1/fd"
    while IFS='- ' read -r start end _; do
        dd "if=/proc/$1/mem" bs=4K skip=$((0x$start >> 12)) count=$(((0x$end - 0x$start) >> 12)) status=none
    done < <(grep ' r-xp ' "/proc/$1/maps") | cksum
}

@test "leaving restores a process, also after a tracer that was killed" {
    start_dd
    describe "$target" >before
    attach "$target" -qc -o trace
    wait_until has_hooks "$target"
    detach
    describe "$target" | diff before -
    attach "$target" -qc -o trace
    wait_until has_hooks "$target"
    kill -KILL "$tracer"
    finish "$tracer" 137
    counts_fast_reads "$target"
    describe "$target" | diff before -
}

has_other_ring() {
    grep memfd: "/proc/$target/maps" >ring && ! cmp -s ring ring.left
}

@test "what a killed tracer has left goes from a process that makes few calls too" {
    need python3
    start_held target python3 -c 'import time
print("ready", flush=True)
while True: time.sleep(0.05)'
    describe "$target" >before
    attach "$target" --engine=fast -qc -o trace
    wait_until has_hooks "$target"
    kill -KILL "$tracer"
    finish "$tracer" 137
    grep memfd: "/proc/$target/maps" >ring.left
    attach "$target" -qc -o trace
    wait_until has_other_ring
    detach
    describe "$target" | diff before -
}

@test "a thread that is born as we attach does not keep a killed tracer's slot" {
    for _ in {1..10}; do
        start_held target "$PROGRAMS/spawner" leftover
        attach "$target" --engine=fast -qc -o trace
        wait_until has_line target.out '^done$'
        wait_until has_hooks "$target"
        detach
        release
        finish "$target"
    done
}

has_raised() {
    (($(grep -c ^tgkill trace) > $1))
}

@test "a thread makes no call for us while a signal is pending, whose handler could find it there" {
    start_held target "$PROGRAMS/hard_to_hook" raising
    wait_until has_line "/proc/$target/stat" '^(\S+ ){13}[1-9]'
    attach "$target" --engine=fast -q -o trace
    wait_until has_raised 1000
    ! has_hooks "$target" || fail "it has hooks"
    kill -USR2 "$target"
    finish "$target"
    finish "$tracer"
}

@test "an idle process is not changed" {
    start target sleep 1000
    wait_until is_asleep "$target"
    describe "$target" >before
    attach "$target" -qc -o trace
    settle "$target"
    describe "$target" | diff before -
}

@test "a launched command has no filter, and outlives a killed tracer" {
    start tracer sctrace -c -o trace sh -c 'echo $$; exec dd if=/dev/zero of=/dev/null bs=1'
    wait_until has_line tracer.out '^[0-9]'
    target=$(<tracer.out)
    wait_until has_hooks "$target"
    assert_equal "$(status_field "$target" Seccomp_filters)" "$(status_field $$ Seccomp_filters)"
    assert_equal "$(status_field "$target" NoNewPrivs)" "$(status_field $$ NoNewPrivs)"
    kill -KILL "$(status_field "$target" TracerPid)" "$tracer"
    wait_until is_untraced "$target"
    kill -USR1 "$target"
    wait_until has_line tracer.err 'records out'
    kill -KILL "$target"
}

@test "a child that is not followed has no hooks, nor has a command after its limit" {
    script='i=0; while [ $((i += 1)) -lt 300 ]; do echo >/dev/null; done; 
        (while read -r line; do echo "$line"; done </proc/self/maps >child)'
    sctrace --engine=fast --no-follow -c -o trace sh -c "$script"
    has_line child libc
    refute_match "$(<child)" '^7e80000'
    sctrace --engine=fast --syscall-limit 500 -o trace sh -c "${script/(while/sleep 0.3; (while}"
    assert_equal "$(grep -c '^[a-z].*(' trace)" 500
    refute_match "$(<child)" '^7e80000'
}

@test "a process in other namespaces gets hooks from outside" {
    need_namespaces -Urpfim --mount-proc true
    start container unshare -Urpfim --mount-proc --kill-child dd if=/dev/zero of=/dev/null bs=1
    wait_until has_line "/proc/$container/task/$container/children" .
    read -r target <"/proc/$container/task/$container/children" || true
    wait_until has_line "/proc/$target/io" '^syscw: [0-9]{3}'
    counts_fast_reads "$target"
}

@test "a write that attaching woke is finished, even if the tracer is killed meanwhile" {
    start_held target "$PROGRAMS/long_write"
    wait_until is_asleep "$target"
    attach "$target" -qc -o trace
    settle "$target"
    kill -KILL "$tracer"
    finish "$tracer" 137
    release
    finish "$target"
    has_line target.out '^wrote 200000$'
}

@test "attaching leaves io_uring's workers alone" {
    has_line /proc/sys/kernel/io_uring_disabled '^0$' || skip "io_uring is not allowed here"
    start_held target "$PROGRAMS/hard_to_hook" worker
    wait_until has_line "/proc/$target/status" '^Threads:\s2'
    need_attach
    sctrace -qc -o trace --duration 50ms -p "$target"
    release
    finish "$target"
}

@test "no jump is put over a call in which a thread sleeps" {
    need_x86
    sctrace -c -o trace "$PROGRAMS/asleep_under_jump"
}
