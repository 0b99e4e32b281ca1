# What --profile and --counters do with privilege, and say without it.
# Runs as root, where it can.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling

AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)

setup() {
    harness_setup
    ((EUID == 0)) || skip "only root may sample the kernel"
    need_perf_events
    skip_unless "this user may not measure all CPUs" "$PROGRAMS/can" count-all-cpus
    chmod a+x "$BATS_RUN_TMPDIR"
}

@test "the kernel's functions are named, below the program's own" {
    [[ $(head -n 1 /proc/kallsyms) != 0000000000000000* ]] ||
        grep -qvm 1 '^0000000000000000' /proc/kallsyms || skip "the kernel hides its symbols"
    sctrace --profile --object kernel --folded folded --json -o trace "$SPENDER" faults 10000
    assert_between "$(final profile .kernel_percent)" 30 100
    assert_equal "$(final profile '[.rows[].object] | unique[]')" '[kernel]'
    assert_match "$(<folded)" ';play;touch;.*handle_mm_fault'
}

@test "--all-cpus sees a process that it did not start, and ends only its own command" {
    start_held target "$SPENDER" shares 300
    start bystander sleep 1000
    start tracer sctrace --all-cpus --profile --by process --json -o trace
    wait_until has_line tracer.err 'measuring all CPUs'
    release
    finish "$target"
    detach
    assert_between "$(final profile "[.rows[] | select(.pid == $target and .symbol == \"sixty\").time_ns] | add")" \
        90e6 360e6
    sctrace --all-cpus --profile --duration 0.1 -o trace sleep 1000
    is_blocked "$bystander" sleep
}

@test "--all-cpus counts on each CPU" {
    sctrace --all-cpus --counters page-faults --json -o trace "$SPENDER" faults 1000
    assert_between "$(counted page-faults)" 4000 1e12
    assert_equal "$(final counters '.cpus | length')" "$(getconf _NPROCESSORS_ONLN)"
    assert_equal "$(final counters '[.cpus[].value] | add')" "$(counted page-faults)"
}

@test "without privilege, --all-cpus says in one line what it needs" {
    (($(</proc/sys/kernel/perf_event_paranoid) > 0)) || skip "this user may measure all CPUs"
    run -125 "${AS_USER[@]}" sctrace --all-cpus --profile true
    assert_match "$output" '^sctrace: --all-cpus needs root, CAP_PERFMON or '
    assert_equal "${#lines[@]}" 1
}

@test "another user's process is refused" {
    start target sleep 1000
    wait_until is_blocked "$target" sleep
    run -125 "${AS_USER[@]}" sctrace --profile -p "$target"
    assert_one_notice "$output" "cannot attach to $target: .*(user|root)"
}

# In a mount namespace of its own, so that the machine stays as it is.
with_tracefs() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    unshare --mount sh -c 'test -d /sys/kernel/tracing/events ||
        mount -t tracefs tracefs /sys/kernel/tracing && exec "$@"' sh "$@"
}

@test "a tracepoint is counted, and sampled with its stack" {
    with_tracefs test -d /sys/kernel/tracing/events/syscalls || skip "there are no tracepoints for calls"
    local event=syscalls:sys_enter_clock_nanosleep
    with_tracefs sctrace --counters $event --profile --event $event -k --json -o trace "$SPENDER" switches 25
    assert_equal "$(counted $event)" 25
    assert_equal "$(final profile '.graph[] | select(.symbol == "play").events')" 25
    assert_match "$(with_tracefs sctrace --list-events 'syscalls:*nanosleep')" "^$event +tracepoint"
}

@test "a setuid program keeps its privilege, and is said to be left out" {
    cp "$(command -v id)" id
    chmod u+s id
    chmod a+rx .
    [[ $("${AS_USER[@]}" ./id -u) == 0 ]] || skip "setuid has no effect here"
    run -0 --separate-stderr "${AS_USER[@]}" sctrace --counters page-faults ./id -u
    assert_equal "$output" 0
    assert_match "$stderr" '^page-faults +not counted'
    assert_match "$stderr" '1 thread is left out: setuid'
}
