# --all-cpus with -c, --latency and --cache. These slow every process, so nothing runs beside them.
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

has_cache_tracepoints() {
    with_tracefs test -d "$TRACEFS/events/filemap/mm_filemap_get_pages"
}

need_cache() {
    has_cache_tracepoints || has_ftrace || skip "the kernel refuses ftrace's list of functions"
}

# counts_of FILE CONDITION: the calls and errors of each name.
counts_of() {
    jq -c "select(.type == \"summary\") | [.rows[] | select($2) | [.name, .calls, .errors]] | sort" "$1"
}

# same_counts COMMAND...: its process, which has a name of its own, is counted as -c counts it.
same_counts() {
    cp "$(command -v "$1")" known
    sctrace -c --no-follow --json -o alone ./known "${@:2}" 2>/dev/null || true
    sctrace --all-cpus -c --by process --json -o trace --record run ./known "${@:2}" 2>/dev/null || true
    assert_equal "$(final summary .lost_records)" 0
    assert_equal "$(counts_of trace '.command == "known"')" "$(counts_of alone true)"
    refute_match "$(counts_of alone true)" '^\[\]$'
}

@test "a program's calls and errors are those of -c, sctrace's own are left out, and a replay is the same" {
    same_counts dd if=/dev/zero of=/dev/null bs=1 count=2000 status=none
    same_counts ls missing absent
    sctrace --from run -c --by process --json -o replayed
    assert_equal "$(<replayed)" "$(<trace)"
    # shellcheck disable=SC2016 # The inner shell expands it.
    start proxy sctrace --all-cpus -c --by process --json -o trace sh -c 'echo "$PPID"'
    finish "$proxy"
    assert_equal "$(counts_of trace ".pid == $proxy or .pid == $(<proxy.out)")" '[]'
}

@test "a call that a handler interrupts fails once, and one that a stop interrupts is one call" {
    need python3
    watch_machine -c -t clock_nanosleep,rt_sigsuspend,pause,ppoll --by process --json
    start sleeper sleep 1000
    start pauser python3 -c 'import signal; signal.signal(signal.SIGUSR1, print); print("ready", flush=True); signal.pause()'
    wait_until is_blocked "$sleeper" sleep
    kill -STOP "$sleeper"
    wait_until in_state "$sleeper" T
    kill -CONT "$sleeper"
    wait_until is_asleep "$sleeper"
    wait_until has_line pauser.out ready
    wait_until is_asleep "$pauser"
    kill -USR1 "$pauser"
    kill "$sleeper"
    finish "$pauser"
    finish "$sleeper" 143
    detach
    assert_equal "$(counts_of trace ".pid == $sleeper")" '[["clock_nanosleep",1,0]]'
    assert_match "$(counts_of trace ".pid == $pauser")" '^\[\["p(ause|poll)",1,1\]\]$'
}

@test "a process that is not dumpable after its exec stays one process, and its calls are timed" {
    install -m 111 "$(command -v sleep)" hidden
    chmod a+x .
    sctrace --all-cpus -c -t clock_nanosleep --by process --json -o trace "${AS_USER[@]}" sh -c 'exec ./hidden 0.4'
    assert_equal "$(final summary '[.rows[] | select(.command == "hidden") | [.calls, .total_ns >= 4e8]] | @json')" '[[1,true]]'
}

@test "a 32-bit program's calls have their own names" {
    need_i386
    need i686-linux-gnu-gcc
    echo 'void _start(void) { for (int i = 0; i < 7; i++) { int call = 64; __asm__ volatile("int $128" : "+a"(call)); }
        __asm__ volatile("int $128" : : "a"(1), "b"(0)); }' | i686-linux-gnu-gcc -x c -nostdlib -static -o narrow -
    sctrace --all-cpus -c -t getppid,semget --by command --json -o trace ./narrow
    assert_equal "$(counts_of trace '.command == "narrow"')" '[["getppid",7,0]]'
}

@test "direct writes to a loop device are the histogram's count, with flushes and reads apart" {
    make_loop_device
    sctrace --all-cpus --latency --json -o trace --record run sh -c "
        ${DD[*]} of=$device bs=8k count=150 oflag=direct conv=fsync
        dd if=$device of=/dev/null bs=4k count=20 iflag=direct status=none"
    rows="[.rows[] | select(.name == \"${device##*/}\")] | INDEX(.operation)"
    assert_equal "$(final latency "$rows | [.write | .calls, ([.buckets[].count] | add), .bytes, .p50_ns > 0] | @sh")" \
        "150 150 $((150 << 13)) true"
    assert_equal "$(final latency "$rows | [.flush.calls >= 1, .read.calls >= 20, .write.queue_total_ns >= 0] | all")" true
    assert_match "$(sctrace --from run --latency --by command)" "^Command dd: ${device##*/} write$"
    sctrace --from run --html page
    assert_match "$(<page)" "${device##*/} write"
}

@test "the page and Perfetto have the machine's calls, requests and cache, and claim no process's end" {
    need chromium python3
    make_loop_device
    sctrace --all-cpus -c --latency --cache --json -o trace --record run --html page.html --perfetto events \
        "${DD[@]}" of="$device" bs=8k count=20 oflag=direct
    sctrace --from run -c --latency --cache --html replayed.html --perfetto replayed >printed
    cmp page.html replayed.html
    cmp events replayed
    assert_equal "$(jq -c --arg name "${device##*/} write" '.traceEvents | [
        (map(select(.ph == "X")) | length), (map(select(.name == "page cache")) | last.args.hit_bytes),
        (map(select(.name == $name)) | group_by(.id) | map([map(.ph), .[0].args.bytes]) | length, unique),
        any(.cat == "exit" or .name == "bytes out")]' events)" \
        "[$(final summary .calls),$(final cache .hit_bytes),20,[[[\"b\",\"e\"],8192]],false]"
    sctrace --all-cpus --latency -o printed --html disks.html true
    if is_sanitized; then return; fi
    # shellcheck disable=SC2016 # It is JavaScript.
    local top='$$("h1, .ending, .lead b, .tile span:first-child").map(found => found.textContent).sort().join()' \
        rest='[$("#timeline"), /filtered|of CPU/.test($("main").textContent)]'
    run -0 --separate-stderr python3 "$SOURCE/tests/browser.py" page.html "$top" '@open disks.html' "$rest"
    assert_match "${lines[0]}" '^"Call,Calls,Disk,Elapsed,(Page cache hits,)?Process,The whole machine"$'
    assert_equal "${lines[1]}" '[null,false]'
}

@test "a request's time in a scheduler's queue is told apart" {
    make_loop_device
    local scheduler=/sys/block/${device##*/}/queue/scheduler before
    before=$(grep -oP '\[\K[^]]+' "$scheduler")
    echo mq-deadline >"$scheduler" || skip "this kernel has no mq-deadline scheduler"
    run sctrace --all-cpus --latency --json -o trace "${DD[@]}" of="$device" bs=4k count=50 oflag=direct
    echo "$before" >"$scheduler"
    assert_equal "$(final latency ".rows[] | select(.name == \"${device##*/}\" and .operation == \"write\")
        | [.calls, .queue_p50_ns > 0] | @sh")" "50 true"
}

# Other processes can only add to each figure.
@test "a cold read is misses, a warm one is hits, and a write is dirtied" {
    need_cache
    make_loop_device
    local size=$((8 << 20)) read="dd if=$device of=/dev/null bs=1M count=8 status=none"
    sctrace --all-cpus --cache --json -o trace sh -c "$read"
    assert_between "$(final cache .missed_bytes)" "$size" 1e12
    sctrace --all-cpus --cache --json -o trace sh -c "for i in 1 2 3 4 5 6 7 8; do $read; done"
    assert_between "$(final cache .hit_bytes)" "7 * $size" 1e12
    assert_match "$(final cache '.notes[0]')" 'filemap tracepoints|folio_mark_accessed'
    sctrace --all-cpus --cache --json -o trace "${DD[@]}" of="$device" bs=1M count=8 seek=32 conv=notrunc
    assert_between "$(final cache .dirtied_bytes)" "$size / 2" 1e12
    assert_between "$(final cache .cached_bytes)" "$size" 1e15
}

@test "each interval tells only of itself, and the cache has a line for each" {
    need_cache
    cp "$(command -v dd)" known
    watch_machine -c -t write --cache --by command --interval 0.1 --json --record run
    for _ in 1 2; do
        ./known if=/dev/zero of=/dev/null bs=1 count=100 status=none
        wait_until has_more_lines trace "$(($(wc -l <trace) + 4))"
    done
    detach
    assert_equal "$(jq -sc 'map(select(.type == "summary")) | group_by(.final)
        | map([.[].rows[] | select(.command == "known").calls] | add)' trace)" '[200,200]'
    run -0 sctrace --from run --cache --interval 0.1
    assert_match "${lines[0]}" '^ +time +read +hits +misses +ratio +disk +dirtied +cached$'
    assert_match "${lines[1]}|${lines[2]}" '^ 100ms .*iB\| 200ms .*iB$'
}

@test "the last interval has its figures, and so has each tenth of a second of a recording" {
    need_cache
    sctrace --all-cpus --cache --interval 0.1 --duration 0.2 --json -o trace
    assert_equal "$(jq -sc '[.[:2][].cached_bytes > 0]' trace)" '[true,true]'
    sctrace --all-cpus --cache --duration 0.2 --record run -o trace
    sctrace --from run --cache --interval 0.05 --json -o trace
    assert_equal "$(jq -sc '[.[] | select(.final | not) | select(.start_ns < 2e8)
        | select(has("cached_bytes")) | [.start_ns / 1e6, .cached_bytes > 0]]' trace)" '[[50,true],[150,true]]'
}

@test "calls made while sctrace is held up are in their own intervals" {
    cp "$(command -v sleep)" known
    watch_machine -c -t clock_nanosleep --by command --interval 0.05 --json
    kill -STOP "$tracer"
    wait_until in_state "$tracer" T
    ./known 0.01
    ./known 0.15
    sleep 0.15
    kill -CONT "$tracer"
    detach
    assert_equal "$(jq -sc '[.[] | select(.final | not).rows[] | select(.command == "known").calls]' trace)" '[1,1]'
}

has_more_lines() {
    (($(wc -l <"$1") >= $2))
}

@test "lost records are counted and shown, and a budget does not pass" {
    sctrace --all-cpus --budget fsync=1000000 true
    watch_machine -c --budget fsync=1000000 --json --record run
    kill -STOP "$tracer"
    wait_until in_state "$tracer" T
    taskset -c "$(first_allowed_cpu)" "${DD[@]}" of=/dev/null bs=1 count=20000
    kill -CONT "$tracer"
    "${DD[@]}" of=/dev/null bs=1 count=1
    wait_until is_asleep "$tracer"
    taskset -c "$(first_allowed_cpu)" true
    kill -INT "$tracer"
    finish "$tracer" 125
    assert_between "$(final summary .lost_records)" 1 1e12
    assert_match "$(<tracer.err)" 'cannot judge fsync: the kernel dropped records'
    assert_match "$(sctrace --from run | tr -s ' \n' ' ')" 'It dropped [1-9]'
}

@test "a call whose end was lost is not given another's, and a lost exec is made up for" {
    local on_one_cpu=(taskset -c "$(first_allowed_cpu)")
    cp "$(command -v sleep)" known
    mkfifo gate
    watch_machine -c --by process --interval 0.05 --json
    start target "${on_one_cpu[@]}" sh -c 'cat gate; exec ./known 1000'
    exec {gate}>gate
    wait_until is_blocked "$target" sh
    kill -STOP "$tracer"
    wait_until in_state "$tracer" T
    "${on_one_cpu[@]}" "${DD[@]}" of=/dev/null bs=1 count=20000
    exec {gate}>&-
    wait_until is_blocked "$target" known
    kill -CONT "$tracer"
    wait_until has_line trace '"lost_records":[1-9]'
    kill -STOP "$target"
    wait_until in_state "$target" T
    detach
    kill -KILL "$target"
    finish "$target" 137
    assert_equal "$(final summary "[.rows[] | select(.pid == $target)]
        | [any(.name == \"wait4\"), (map(.command) | unique[])] | @sh")" "false 'known'"
}

@test "in a pid namespace, only the calls lack what is outside it" {
    need_namespaces --pid --fork --mount-proc true
    # ftrace knows only the host's pids.
    has_cache_tracepoints || skip "the kernel refuses ftrace's list of functions"
    make_loop_device
    mkfifo gate
    start tracer unshare --pid --fork --mount-proc sctrace --all-cpus -c -t read --latency --cache --json -o trace cat gate
    exec {gate}>gate
    dd if="$device" of=/dev/null bs=1M count=8 status=none
    exec {gate}>&-
    finish "$tracer"
    assert_equal "$(jq -sc 'map(select(any(.notes[]; test("namespace"))).type)' trace)" '["summary"]'
    assert_between "$(final cache .read_bytes)" $((8 << 20)) 1e12
}

@test "a recording is shown with the reports that it was made for" {
    sctrace --all-cpus -c --latency --profile -k --json -o trace --record run true
    assert_equal "$(final summary '.callers // [] | length')" 0
    assert_equal "$(sctrace --from run --json)" "$(<trace)"
}

@test "CAP_PERFMON is enough where tracefs can be read, and what is missing is named" {
    local perfmon=("${AS_USER[@]}" --inh-caps "+perfmon" --ambient-caps "+perfmon")
    skip_unless "this user may not measure all CPUs" "${perfmon[@]}" "$PROGRAMS/can" count-all-cpus
    if ! with_tracefs "${AS_USER[@]}" test -r "$TRACEFS/events/raw_syscalls/sys_enter/format"; then
        run -125 with_tracefs "${perfmon[@]}" sctrace --all-cpus -c true
        assert_one_notice "$output" 'tracefs is closed to this user; run as root'
        run -125 with_tracefs "${AS_USER[@]}" sctrace --all-cpus -c true
        refute_match "$output" paranoid
    fi
    run -0 with_tracefs "${AS_USER[@]}" --inh-caps +perfmon,+dac_read_search \
        --ambient-caps +perfmon,+dac_read_search sctrace --all-cpus -c --latency true
    assert_match "$output" '^execve +[1-9]'
}

@test "tracefs is mounted for sctrace alone" {
    before=$(grep -c tracefs /proc/self/mountinfo || true)
    assert_equal "$(sctrace --all-cpus -c -o trace grep -c tracefs /proc/self/mountinfo)" "$before"
    assert_equal "$(grep -c tracefs /proc/self/mountinfo)" "$before"
}

@test "what needs a tracer is refused, also of a recording" {
    assert_refused 125 'needs a report' --all-cpus true
    assert_refused 125 'cannot go with --io' --all-cpus --io true
    assert_refused 125 'cannot go with the listing' --all-cpus -C true
    assert_refused 125 'cannot go with a filter of paths' --all-cpus -c -P /etc true
    assert_refused 125 'but not read_bytes' --all-cpus --budget read_bytes=1 true
    assert_refused 125 "give --funcs 'kernel:malloc'" --all-cpus --funcs malloc true
    assert_refused 125 'does not apply' --all-cpus --cache --by command true
    sctrace --all-cpus --latency --record run -o trace true
    assert_refused 125 'is of the whole machine' --from run --io
    assert_refused 125 'calls were not recorded' --from run -c
    assert_refused 125 'record with --cache' --from run --cache
}
