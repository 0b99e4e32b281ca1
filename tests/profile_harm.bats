# A program that is profiled behaves, and ends, as it would otherwise.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling

@test "sampling with ptrace makes no call fail or return short, nor does an ignored signal" {
    need_remainders
    sctrace --profile --sampler=ptrace --frequency 10000 -o trace "$PROGRAMS/unshaken" 100 signals
    sctrace --profile=wall --sampler=ptrace --frequency 10000 -o trace "$PROGRAMS/unshaken" 30
}

@test "nor are splice and batches of messages cut short" {
    local call
    for call in splice sendmmsg sendmmsg-stream recvmmsg; do
        passes_when_sampled "$PROGRAMS/batches" $call
    done
}

@test "a finished transfer is one call under -c" {
    need jq
    need_remainders
    sctrace -c --profile --sampler=ptrace --frequency 10000 --json -o trace "$PROGRAMS/unshaken" 40
    assert_calls trace write=40 writev=40 sendto=40 sendmsg=40 recvfrom=40 recvmsg=40
}

@test "attaching and leaving do not cut a blocked write short" {
    need_attach
    local options
    mkfifo pipe
    exec 5<>pipe
    start target dd if=/dev/zero of=pipe bs=1M count=1
    wait_until is_blocked "$target" dd
    for options in --profile "--profile --sampler=ptrace" --profile=wall "--counters=cs --by=thread"; do
        # shellcheck disable=SC2086 # They are several words.
        sctrace $options --duration 50ms -o trace -p "$target"
        assert_match "$(<"/proc/$target/io")" '^syscw: 0$'
    done
}

@test "killing sctrace leaves a sampled program right" {
    need_attach
    need_remainders
    start target "$PROGRAMS/unshaken" 1000000
    for _ in 1 2 3; do
        watch "$target" --profile --sampler=ptrace --frequency 10000
        kill -KILL "$tracer"
        finish "$tracer" 137
        wait_until is_untraced "$target"
        rm tracer.err
    done
    kill "$target"
    finish "$target" 143
}

@test "a write that the sampler is finishing has its whole count after sctrace is killed or leaves" {
    need_attach
    need_remainders
    local signal
    mkfifo pipe
    exec 5<>pipe
    for signal in KILL:137 TERM:0; do
        start target dd if=/dev/zero of=pipe bs=1M count=1
        wait_until is_blocked "$target" dd
        watch "$target" --profile --sampler=ptrace
        kill -WINCH "$target"
        wait_until has_line "/proc/$target/io" '^syscw: 1$'
        wait_until is_blocked "$target" dd
        kill "-${signal%:*}" "$tracer"
        finish "$tracer" "${signal#*:}"
        wait_until is_untraced "$target"
        assert_equal "$(head -c 1M <&5 | wc -c)" 1048576
        # With a wrong count, dd would write the first part again, and block.
        finish "$target"
        rm tracer.err
    done
}

@test "an untraced command's status and failures come through" {
    need_perf_events
    run -7 sctrace --profile -o trace sh -c 'exit 7'
    # shellcheck disable=SC2016 # The inner shell expands it.
    run -143 sctrace --counters task-clock -o trace sh -c 'kill $$'
    printf '#!/no/such/interpreter\n' >script
    chmod +x script
    assert_refused 127 interpreter --profile ./script
    assert_refused 125 'no such process' --profile -p 4194304
}

@test "an untraced command gets the signals that are sent to sctrace" {
    need_perf_events
    start_held tracer sctrace --profile -o trace "$SPENDER" shares 1
    kill -TERM "$tracer"
    finish "$tracer" 143
    has_line trace '^Profile of spender'
}

@test "--duration ends an untraced command and its children" {
    need_perf_events
    # shellcheck disable=SC2016 # The inner shell expands it.
    sctrace --profile --duration $((3 * PATIENCE)) -o trace sh -c 'sleep 1000 & echo $! >child; wait'
    [[ -s child ]]
    wait_until has_ended "$(<child)"
}

@test "a child that outlives an untraced command is waited for, and sampled" {
    need_perf_events
    # shellcheck disable=SC2016 # The inner shell expands it.
    start_held tracer sctrace --profile --json -o trace sh -c '"$0" shares 50 &' "$SPENDER"
    wait_until has_line tracer.err 'sh has exited; waiting for [0-9]+ '
    release
    finish "$tracer"
    assert_between "$(share '.symbol == "sixty"')" 1 100
}
