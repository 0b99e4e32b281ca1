# Figures that are known by other means, and gates that must not pass what was not seen.

load helpers

RECKONED=$PROGRAMS/reckoned

setup() {
    harness_setup
    need jq
}

# of TYPE FILTER: from ./trace.
of() {
    jq -c "select(.type == \"$1\") | $2" trace
}

@test "the ticks of brief processes add up to getrusage's, and tracing's share is taken out" {
    used=$(sctrace --score --json -o trace "$RECKONED" children)
    raw=$(of score '.raw_user_ticks + .raw_kernel_ticks')
    ((raw >= used - 2 && raw <= used + 2))
    # Their few stops may cost less than a tick, and these cost many.
    sctrace --engine=ptrace --score --json -o trace dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none
    assert_equal "$(of score '.user_ticks + .kernel_ticks < .raw_user_ticks + .raw_kernel_ticks')" true
}

@test "what comes back on the error queue was not received" {
    sctrace --score --json -o trace "$RECKONED" error-queue
    assert_equal "$(of score '[.transmitted_bytes, .received_bytes]')" '[100,0]'
}

waits_belong_to_pipe() {
    sctrace --engine="$engine" --io -S time --score --formula=tuned --json -o trace "$RECKONED" waits
    assert_equal "$(of io '.rows[0] | [.kind, .reads, .total_ns >= 200000000]')" '["pipe",0,true]'
    assert_equal "$(of score .polling)" 2
}

@test "a wait for one descriptor is its time, and tuned counts no poll that does not wait" {
    each_engine waits_belong_to_pipe
}

@test "--states gives the sleep in a poll of one descriptor to its file" {
    need python3
    sctrace --states --json -o trace python3 -c 'import os, select; select.select([os.pipe()[0]], [], [], 0.2)'
    assert_match "$(of states '.rows | map(select(.state | test("sleep"))) | max_by(.total_ns).path')" pipe:
}

@test "tuned counts no file that is on no device" {
    sctrace --score --formula=tuned --json -o trace cat /proc/self/maps /proc/self/status >/dev/null
    sctrace --score --formula=tuned --json -o less cat /dev/null
    assert_equal "$(of score .regular_file_bytes)" "$(jq .regular_file_bytes less)"
}

follows_rename() {
    sctrace --engine="$engine" --io --json -o trace "$RECKONED" renamed
    assert_equal "$(of io '[.rows[] | select(.writes > 0) | [(.path | sub(".*/"; "")), .writes]]')" \
        '[["log.1",600],["log",400]]'
}

@test "a file that another process renames has its new name at once" { each_engine follows_rename; }

keeps_secret() {
    sctrace --engine="$engine" -t write -o trace "$RECKONED" secret
    refute_match "$(<trace)" hidden
}

@test "no engine shows the memory of memfd_secret" {
    skip_unless "this kernel has no memfd_secret" "$RECKONED" secret
    each_engine keeps_secret
}

run_fio() {
    sctrace "${tracing[@]}" --json -o trace fio --name=job --filename=data --size=1m --rw=randrw --iodepth=8 \
        --output-format=json --output=fio.json --ioengine "$@"
}

matches_fio() {
    local tracing=(--engine="$engine" --io --score)
    head -c 1M /dev/zero >data
    run_fio "$@"
    assert_equal "$(of io '.rows[] | select(.path | endswith("/data")) | [.read_bytes, .written_bytes]')" \
        "$(jq -c '.jobs[0] | [.read.io_bytes, .write.io_bytes]' fio.json)"
    (($(of score .written_bytes) > $(jq '.jobs[0].write.io_bytes' fio.json)))
}

need_uring() {
    need fio
    fio --name=try --filename=try --size=4k --ioengine=io_uring "$@" >/dev/null || skip "io_uring is not allowed here"
}

@test "fio's bytes are matched with psync" { need fio && each_engine matches_fio psync; }
@test "and with libaio" { need fio && each_engine matches_fio libaio; }
@test "and with io_uring" { need_uring && each_engine matches_fio io_uring; }
@test "and with its registered files" { need_uring && each_engine matches_fio io_uring --registerfiles; }

@test "each operation is listed, and a recording keeps them" {
    need_uring
    head -c 1M /dev/zero >data
    tracing=(--record run)
    run_fio io_uring
    assert_equal "$(sctrace --from run -y | grep -cE '~ IORING_OP_(READ|WRITE)V?\(fd=[0-9]+<.*/data>.* = 4096$')" 256
    assert_equal "$(sctrace --from run --json | jq -s 'map(select(.type == "operation").ret) | add')" 1048576
}

@test "--latency times each operation, --folded has its bytes, and --cache says how many it lacks" {
    need_uring
    head -c 1M /dev/zero >data
    tracing=(--latency --cache --folded stacks --weight bytes)
    run_fio io_uring
    assert_equal "$(of latency '[.rows[] | select(.name | startswith("IORING_OP_")).calls] | add')" 256
    assert_equal "$(awk '/;IORING_OP_/ { sum += $NF } END { print sum }' stacks)" 1048576
    (($(of cache .unmeasured_bytes) >= 1048576))
}

@test "a ring that the kernel polls passes no budget on bytes" {
    need_uring --sqthread_poll
    head -c 1M /dev/zero >data
    tracing=(--budget written_bytes=1G)
    run -125 run_fio io_uring --sqthread_poll
    assert_match "$output" 'cannot judge written_bytes: .*io_uring'
}

@test "mapped files have their touched bytes, and pass no gate on bytes" {
    sctrace --record run "$PROGRAMS/multitude" mappings 20
    sctrace --from run --io --json >trace
    mapped=$(of io '.rows[] | select(.path | endswith("/mapped")).mapped_bytes')
    ((mapped >= 20 * 4096 && mapped <= 20 * 65536))
    run -125 sctrace --from run --budget read_bytes=1G
    assert_one_notice "$output" 'cannot judge read_bytes: the program maps files'
    sctrace --from run --budget syscalls=1k --budget received_bytes=0 --budget written_bytes=0
    run -125 sctrace --compare run run --fail-over 5%
}

@test "budgets on syncs, time and memory" {
    run -123 sctrace --budget %sync=0 dd if=/dev/zero of=file count=1 conv=fdatasync status=none
    run -123 sctrace --budget elapsed=50ms sleep 0.1
    run -123 sctrace --budget max_rss=20M dd if=/dev/zero of=/dev/null bs=30M count=1 status=none
    run -123 sctrace --budget cpu=100ms "$RECKONED" children
    sctrace --budget %sync=0 --budget elapsed=100s --budget cpu=10s --budget max_rss=200M true
}

@test "ticks that may all be tracing's neither pass a budget nor fail it" {
    run -125 sctrace --engine=ptrace --budget kernel_ticks=0 dd if=/dev/zero of=/dev/null bs=1 count=100000 status=none
    assert_one_notice "$output" 'cannot judge kernel_ticks'
}

@test "--compare shows elapsed and CPU time" {
    sctrace --record before true
    sctrace --record after sleep 0.2
    sctrace --compare before after --json >trace
    assert_equal "$(of compare '[.after_elapsed_ns > 200000000, .after_cpu_ns < 200000000]')" '[true,true]'
}

@test "--procs marks the chain that ended last, and not the longest job" {
    # cat runs beside both steps, and the second lets it end and outlasts it.
    mkfifo fifo
    echo ': >fifo; while [ -e "/proc/$1" ]; do :; done' >last
    sctrace --procs --json -o trace sh -c 'cat fifo & sleep 0.31; sh last $!; wait'
    assert_equal "$(of procs '[.rows[] | select(.longest_chain).argv[1]]')" '["-c","0.31","last"]'
    sctrace --procs --json -o trace sh -c 'sleep 0.3 | cat'
    assert_equal "$(of procs '.rows[] | select(.argv[0] == "sleep").longest_chain')" true
}

@test "a limit on rows keeps the top of each table, and the last failure" {
    sctrace -c --rows 2 -o trace sh -c 'ls / >/dev/null; sleep 0.01'
    has_line trace '^wait4'
    run -1 sctrace --failures --rows 3 -o trace cat a a b b c c d d last
    has_line trace 'last'
}

@test "each option changes each report, or is refused" {
    sctrace --record run --locks --cache --states sh -c 'cat a b b /etc/passwd /etc/group; "$0" locks 9; "$0" threads 3; "$1" waits
        dd if=/dev/zero of=file bs=1 count=300 conv=fsync; sleep 0.05' "$PROGRAMS/multitude" "$RECKONED" &>/dev/null
    for report in -c --score --io --cache --latency --states --wakeups --procs --failures --locks; do
        sctrace --from run "$report" >plain
        for option in "-S calls" "-U calls" "--rows 1" "--by thread" "--by process" "--by command" \
            --formula=tuned "--interval 50ms" --json "-P /etc/passwd" "-t close" -Z -r -x -v "-s 4" -tt; do
            # shellcheck disable=SC2086 # An option is several words.
            run sctrace --from run "$report" $option
            if ((status == 0)); then
                # These are their defaults.
                [[ $output != "$(<plain)" || "$report $option" == @(--@(states|wakeups) --by thread|--procs --by process) ]] ||
                    fail "$report ignores $option"
            else
                assert_one_notice "$output" 'does not apply'
            fi
        done
    done
}

@test "-T and -y are taken by the reports that show times and paths, and by no others" {
    sctrace --record run true
    sctrace --from run -c -T
    sctrace --from run --io -y
    assert_refused 125 '-T does not apply' --from run --score -T
    assert_refused 125 '-y does not apply' --from run --procs -y
    sctrace --from run --procs -C -y
}

@test "options for an output that is not there are refused" {
    assert_refused 125 '--interval does not apply' --folded stacks --interval 1 true
    assert_refused 125 'frame-limit does not apply' --procs --stack-trace-frame-limit 3 true
    assert_refused 125 'signal does not apply' --io -e signal=none true
}

@test "a perf map reads the same with CRLF, or with no last newline" {
    need_x86
    need python3
    for end in '\n' '' '\r\n'; do
        sctrace -k -t getppid -o trace python3 -c "import ctypes, mmap, os
code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7)
code.write(b'\xb8\x6e\0\0\0\x0f\x05\xc3')
start = ctypes.addressof(ctypes.c_char.from_buffer(code))
name = f'/tmp/perf-{os.getpid()}.map'
with open(name, 'w', newline='') as file: file.write(f'{start:x} 8 made$end')
ctypes.CFUNCTYPE(None)(start)()
os.unlink(name)"
        has_line trace '\(made\+0x7\)'
    done
}
