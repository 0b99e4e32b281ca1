# --funcs for the kernel's functions, and a loaded module in a profile. Where the kernel refuses
# ftrace, `contrib/aarch64 test kernel_functions` runs them.
# Runs as root, where it can.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling
load machine

setup() {
    harness_setup
    need_machine
    need_tracepoints
}

need_ftrace() {
    has_ftrace || skip "the kernel refuses ftrace's list of functions"
}

need_loop_module() {
    make_loop_device
    [[ -e /sys/module/loop/initstate ]] || skip "the loop driver is not a module here"
}

calls_of() {
    final funcs "[.rows[] | select(.symbol == \"$1\" and (${2-true})).calls] | add"
}

instances() {
    with_tracefs find "$TRACEFS/instances" -maxdepth 1 -name "sctrace-${1-}*"
}

@test "a kernel that refuses ftrace is named, and so is a lack of privilege" {
    run -125 "${AS_USER[@]}" sctrace --funcs 'kernel:vfs_*' true
    assert_one_notice "$output" 'cannot count kernel functions: .*root'
    if has_ftrace; then
        assert_refused 125 'none that ftrace can trace matches' --funcs kernel:no_such_function true
        assert_refused 125 'the limit is 10000' --funcs 'kernel:*' true
    else
        assert_refused 125 'cannot count kernel functions: .*; boot one' --funcs 'kernel:vfs_*' true
    fi
    assert_refused 125 'only counted' --funcs 'kernel:vfs_*' -T true
}

@test "a command's calls are exact, its children's too, and a bystander's are left out" {
    need_ftrace
    start bystander sh -c 'while :; do echo >/dev/null; sleep 0.05; done'
    sctrace --funcs 'kernel:vfs_write,kernel:read_zer?' --json -o trace \
        sh -c "${DD[*]} of=/dev/null bs=1 count=700; ${DD[*]} of=/dev/null bs=1 count=300"
    assert_equal "$(final funcs '[.watched, .engine, (.rows[] | .object, .calls)] | @sh')" \
        "2 'perf' 'kernel' 1000 'kernel' 1000"
    assert_equal "$(instances)" ""
}

@test "after attaching, by interval, and from a recording" {
    need_ftrace
    mkfifo gate
    start target sh -c "read -r _ <gate; exec ${DD[*]} of=/dev/null bs=1 count=500"
    wait_until is_asleep "$target"
    watch "$target" --funcs kernel:read_zero --interval 0.1 --json
    echo >gate
    finish "$target"
    finish "$tracer"
    assert_equal "$(calls_of read_zero)" 500
    assert_between "$(jq -s '[.[] | select(.final | not).calls] | add // 0' trace)" 0 500
    sctrace --funcs kernel:read_zero --record run -o text "${DD[@]}" of=/dev/null bs=1 count=40
    sctrace --from run --funcs 'kernel:read_*' --json -o trace
    assert_equal "$(calls_of read_zero)" 40
}

@test "a module's functions, on the whole machine and by command" {
    need_ftrace
    need_loop_module
    sctrace --all-cpus --funcs 'loop:loop_queue_rq,kernel:read_zero' --by command --json -o trace \
        "${DD[@]}" of="$device" bs=4k count=60 oflag=direct
    assert_equal "$(calls_of loop_queue_rq '.object == "loop"')" 60
    assert_equal "$(calls_of read_zero '.command == "dd"')" 60
}

@test "a killed run stops recording, and the next removes its instance" {
    need_ftrace
    watch_machine --funcs kernel:vfs_read
    left=$(instances "$tracer-")
    assert_equal "$(with_tracefs cat "$left/tracing_on" "$TRACEFS/current_tracer")" $'1\nnop'
    sctrace --all-cpus --latency -o other true
    assert_equal "$(instances "$tracer-")" "$left"
    kill -KILL "$tracer"
    finish "$tracer" 137
    assert_equal "$(with_tracefs cat "$left/tracing_on")" 0
    sctrace --all-cpus --latency -o other true
    assert_equal "$(instances)" ""
}

@test "a module is profiled by symbol, and is in the stacks of a block tracepoint" {
    need_loop_module
    sctrace --all-cpus --profile --event block:block_rq_issue -k --json -o trace \
        "${DD[@]}" of="$device" bs=4k count=60 oflag=direct
    assert_equal "$(final profile '.graph[] | select(.symbol == "loop_queue_rq") | [.object, .events] | @sh')" "'[loop]' 60"
    sctrace --all-cpus --profile --frequency 2000 --object loop --json -o trace \
        "${DD[@]}" of="$device" bs=512 count=8000 oflag=direct
    assert_equal "$(final profile '[.rows[].object] | unique[]')" '[loop]'
    assert_match "$(final profile '.rows[].symbol')" '^(loop|lo)_'
}
