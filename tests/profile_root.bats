# What --profile and --counters do with privilege, and say without it.
# Runs as root, where it can.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling
load machine

setup() {
    harness_setup
    need_machine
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
    watch_machine --profile --by process --json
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

@test "a tracepoint is counted, and sampled with its stack" {
    need_tracepoints
    local event=syscalls:sys_enter_clock_nanosleep
    sctrace --counters $event --profile --event $event -k --json -o trace "$SPENDER" switches 25
    assert_equal "$(counted $event)" 25
    assert_equal "$(final profile '.graph[] | select(.symbol == "play").events')" 25
    assert_match "$(sctrace --list-events 'syscalls:*nanosleep')" "^$event +tracepoint"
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
