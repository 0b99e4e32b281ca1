# --io, --cache, --latency and --states, against programs whose truth is known.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start and each_engine set variables.
load helpers

setup() {
    harness_setup
    need jq
}

# ask TYPE FILTER: applies the filter to the final report of that type in ./trace.
ask() {
    jq -rc --arg here "$(pwd -P)" "select(.type == \"$1\" and .final) | $2" trace
}

# holds TYPE CONDITION
holds() {
    [[ $(ask "$1" "$2") == true ]] || fail "not true: $2" "in: $(ask "$1" .)"
}

# Prints a file's reads, bytes read, writes, bytes written and syncs.
io_of() {
    ask io ".rows[] | select(.path == \$here + \"/$1\")
        | \"\(.reads) \(.read_bytes) \(.writes) \(.written_bytes) \(.syncs)\""
}

check_descriptors() {
    sctrace --engine="$engine" --io --json -o trace "$PROGRAMS/mover" descriptors
    assert_equal "$(io_of dup)" "2 1100 510 1550 2"
    assert_equal "$(io_of copy)" "0 0 1 1000 0"
    assert_equal "$(io_of even)" "0 0 250 500 0"
    assert_equal "$(io_of odd)" "0 0 250 250 0"
    assert_equal "$(io_of stale)" "0 0 1 1 0"
    assert_equal "$(io_of passed)" "0 0 3 21 0"
    assert_equal "$(io_of inherited)" "0 0 2 36 0"
    assert_equal "$(io_of folder/relative)" "0 0 1 13 0"
    assert_equal "$(ask io '.rows[] | select(.kind == "pipe")
        | [.reads, .read_bytes, .writes, .written_bytes, .errors]')" "[1,22,2,22,1]"
    holds io '[.rows[] | select(.kind == "socket") | .path | test("^UNIX")] == [true, true]'
    holds io ".engine == \"$engine\" and (.rows | length) == 11"
    holds io '.rows[0].path == $here + "/dup"'
    [[ $engine != fast ]] || holds io '.fast_calls > 750'
}

@test "--io has exact bytes across dup, fork, exec, reuse, SCM_RIGHTS and relative paths" {
    each_engine check_descriptors
}

check_walk() {
    rm -rf before after
    mkdir -p before/deep
    ln -s deep before/link
    sctrace --engine="$engine" --io --json -o trace python3 -c 'import os
def put(name, folder):
    fd = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, dir_fd=folder)
    os.write(fd, b"x")
    os.close(fd)
top = os.open("before", os.O_RDONLY)
kept = os.open("before/kept", os.O_WRONLY | os.O_CREAT)
for turn in range(200):
    os.write(kept, b"x")
    if turn == 120:
        os.rename("before", "after")
    os.write(kept, b"x")
    os.fstat(top)
    deep = os.open("deep", os.O_NOFOLLOW, dir_fd=top)
    up = os.open("..", os.O_NOFOLLOW, dir_fd=deep)
    same = os.open(".", os.O_NOFOLLOW, dir_fd=deep)
    put("a", up), put("b", deep), put("b", same), put("link/b", top)
    os.close(deep), os.close(up), os.close(same)'
    assert_equal "$(ask io '[.rows[] | select(.writes > 0) | "\(.path | ltrimstr($here)) \(.writes)"] | sort[]')" \
        "/after/a 80
/after/deep/b 240
/after/kept 159
/before/a 120
/before/deep/b 360
/before/kept 241"
}

@test "--io names files that are opened from a directory, and follows a rename at once" {
    each_engine check_walk
}

@test "--io names a file that was open before attaching, and counts from then" {
    start_held target "$PROGRAMS/mover" held
    attach "$target" --io --cache --latency --states --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(io_of early)" "0 0 7 70 0"
    holds cache '[.rows[] | [.path, .written_bytes]] == [[$here + "/early", 70]]'
    holds latency '[.rows[] | [.name, .calls]] == [["write", 7]]'
    holds states 'any(.rows[]; .state == "asleep on read" and .path == $here + "/release")'
}

check_peer() {
    sctrace --engine="$engine" --io --json -o trace python3 -c 'import socket
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname())
accepted = server.accept()[0]
for _ in range(500):
    client.send(b"abc")
    accepted.recv(3, socket.MSG_PEEK)
    accepted.recv(3)
print(client.getsockname()[1], server.getsockname()[1])' >ports
    local from to
    read -r from to <ports
    assert_equal "$(ask io '.rows[] | select(.path | test("^TCP")) | [.path, .reads, .read_bytes, .written_bytes]')" \
        "[\"TCP:[127.0.0.1:$from->127.0.0.1:$to]\",0,0,1500]
[\"TCP:[127.0.0.1:$to->127.0.0.1:$from]\",500,1500,0]"
}

@test "--io names a socket by its two ends, and a peek moves nothing" {
    need python3
    each_engine check_peer
}

@test "--io takes --by, --rows and -P" {
    sctrace --record run "$PROGRAMS/mover" descriptors
    sctrace --from run --io --by process --json >trace
    holds io '[.rows[] | select(.path == $here + "/inherited")] | length == 1'
    holds io '[.rows[].pid] | unique | length == 2'
    holds io 'any(.notes[]; test("peers of sockets were not recorded"))'
    sctrace --from run --io -P "$(pwd -P)/odd" --json >trace
    holds io '[.rows[].written_bytes] == [250]'
    run -0 sctrace --from run --io --rows 1
    assert_match "$output" '^ +510 +1.51KiB +3B .*/dup$'
    assert_match "$output" ' \(9 more\)$'
    assert_match "$output" '^ +1021 .* total$'
}

@test "past the limit, paths merge into one row and no byte is lost" {
    sctrace --io --json -o trace "$PROGRAMS/mover" many 100500
    holds io '(.rows | length) == 100001 and .rows[0].path == "other" and .rows[0].writes == 500
        and ([.rows[].written_bytes] | add) == 100500 and any(.notes[]; test("first 100000"))'
}

@test "a path is escaped in every report" {
    sctrace --io --cache --states --rows 1000 -o trace sh -c 'echo x >"$1"' sh $'a\033[2Jb'
    refute_match "$(<trace)" $'\033'
    (($(grep -c '/a\\.*\[2Jb$' trace) >= 3))
}

check_cache() {
    local cold warm
    sctrace --engine="$engine" --cache --json -o trace "$PROGRAMS/mover" cache >truth
    read -r cold warm <truth
    ((cold >= 4 << 20 && warm == 0)) || fail "the program itself read $cold and $warm bytes from the disk"
    holds cache ".rows[0] | .path == \$here + \"/cold\" and .read_bytes == 4194304
        and .disk_bytes == $cold and .missed_bytes == 4194304 and .hit_percent == 0"
    holds cache '.rows[1] | .path == $here + "/warm" and .read_bytes == 4194304
        and .disk_bytes == 0 and .hit_percent == 100 and .dirtied_bytes >= 4194304'
    holds cache '.hit_bytes == 4194304 and .missed_bytes == 4194304 and (.notes | length) == 1'
}

@test "--cache tells an evicted file from a warm one" {
    [[ -r /proc/self/io ]] || skip "this kernel does not count a thread's I/O"
    "$PROGRAMS/mover" cache >untraced
    read -r cold warm <untraced
    ((cold >= 4 << 20)) || skip "this file system cannot evict a file, or does not count its reads"
    ((warm == 0)) || skip "memory is too short to keep a file cached"
    each_engine check_cache
}

check_cache_descriptors() {
    sctrace --engine="$engine" --cache --json -o trace "$PROGRAMS/mover" descriptors
    holds cache '([.rows[].written_bytes] | add) == 3371 and .read_bytes == 1100
        and (.notes | length) == 1'
}

@test "--cache measures every call on a file, however its descriptor was made" {
    [[ -r /proc/self/io ]] || skip "this kernel does not count a thread's I/O"
    each_engine check_cache_descriptors
}

check_latency() {
    sctrace --engine="$engine" --latency -c --json -o trace "$PROGRAMS/mover" descriptors
    holds latency '.rows[] | select(.name == "write") | .calls == 1019'
    holds latency 'all(.rows[]; .calls == ([.buckets[].count] | add) and .name != "openat"
        and .buckets[-1].from_ns <= .max_ns and .max_ns < .buckets[-1].below_ns
        and all(.buckets[]; .below_ns == 2 * .from_ns))'
    assert_equal "$(ask latency '.rows[] | select(.name == "write").total_ns')" \
        "$(summary_of trace write total_ns)"
    sctrace --engine="$engine" --latency -t sleep --json -o trace sleep 0.07
    holds latency '.rows | length == 1 and .[0].calls == 1 and .[0].buckets[0].from_ns >= 67108864'
}

@test "--latency has every I/O call in its bucket, or the calls of -t" {
    each_engine check_latency
}

# The sleep is longer than an interval, so a report falls between the two copies.
@test "--cache and --latency show each interval beside their running totals" {
    [[ -r /proc/self/io ]] || skip "this kernel does not count a thread's I/O"
    head -c 8192 /dev/zero >data
    sctrace --cache --latency -o trace --record run sh -c '
        copy() { dd if=data of=/dev/null bs=1k count="$1" status=none; }; copy 3; sleep 0.05; copy 5'
    sctrace --from run --cache --latency -P "$(pwd -P)/data" --interval 20ms --json -o trace
    # Each report's figure for the interval is the growth of its total.
    local grows='def grows(total; lately): [foreach .[] as $each (0; . + ($each | lately // 0))]
        == map(total // 0) and (map(select(lately > 0)) | length > 1);'
    jq -se "$grows"' map(select(.type == "cache")) | .[-1].read_bytes == 8192
        and grows(.read_bytes; .interval_read_bytes) and grows(.hit_bytes; .interval_hit_bytes)
        and grows(.rows[0].read_bytes; .rows[0].interval_read_bytes)' trace
    jq -se "$grows"' map(select(.type == "latency").rows[] | select(.name == "read")) | .[-1].calls == 8
        and grows(.calls; .interval_calls) and grows(.total_ns; .interval_total_ns)
        and grows(.calls; [.interval_buckets[].count] | add)' trace
    run -0 sctrace --from run --cache --latency --interval 20ms
    assert_match "$output" '^in this interval: read .* misses .* dirtied '
    assert_match "$output" ' calls +interval +share$'
}

# time_of THREAD CONDITION: the milliseconds in the matching rows of the threads of that name.
time_of() {
    ask states "[.rows[] | select(.command == \"$1\" and $2).total_ns] | (add // 0) / 1e6 | floor"
}

check_states() {
    sctrace --engine="$engine" --states --json -o trace "$PROGRAMS/mover" time
    ask states .
    holds states '.rows | group_by(.tid) | length == 6
        and all(map(.percent) | add | . > 99.999 and . < 100.001)'
    holds states 'all(.rows[]; has("fd") and has("path"))'
    (($(time_of hog '.state == "running"') >= 580 && $(time_of hog '.state == "running"') < 700))
    (($(time_of hog '.state == "waiting for CPU"') >= 200))
    (($(time_of sleeper '.state == "other sleep" and .call == "clock_nanosleep"') >= 450))
    (($(time_of sleeper '.state == "running"') < 50))
    (($(time_of reader '.state == "asleep on read" and .fd == 20 and (.path | test("^pipe"))') >= 450))
    (($(time_of writer '.state == "asleep on write" and .fd == 21') >= 450))
    holds states 'any(.rows[]; .command == "reader" and .state == "reading")
        and any(.rows[]; .state == "stopped by tracer")'
}

@test "--states tells hogs from a sleeper, a blocked reader and a blocked writer" {
    [[ -r /proc/self/schedstat ]] || skip "this kernel has no schedstat"
    each_engine check_states
}

@test "--states keeps a thread that execs apart from the leader whose id it takes" {
    [[ -r /proc/self/schedstat ]] || skip "this kernel has no schedstat"
    sctrace --states --json -o trace "$CASES/exec_from_thread"
    holds states '.rows | group_by(.tid) | length > 1
        and all(map(.percent) | add | . > 99.999 and . < 100.001)'
}

@test "--states charges a delay that the tracer makes to the tracer" {
    [[ -r /proc/self/schedstat ]] || skip "this kernel has no schedstat"
    sctrace --states --json -o trace -e inject=write:delay_enter=300ms "$PROGRAMS/mover" many 1
    (($(time_of mover '.state == "stopped by tracer"') >= 290))
}

@test "--states shows a read that is still blocked at an interval" {
    [[ -r /proc/self/schedstat ]] || skip "this kernel has no schedstat"
    mkfifo fifo
    start tracer sctrace --states --interval 50ms --json -o trace sh -c 'exec head -c 1 <>fifo'
    wait_until has_line trace '"final":false.*"rows":\[\{"state":"asleep on read"[^}]*"fd":0,"path":"[^"]*/fifo"'
    echo 1<>fifo
    finish "$tracer"
}

check_replay() {
    local reports=(--io --cache --latency --states --by process --interval 20ms)
    sctrace --engine="$engine" "${reports[@]}" --record run -o live "$PROGRAMS/mover" descriptors
    sctrace --from run "${reports[@]}" >replayed
    diff live replayed
    assert_match "$(<live)" '^Thread states of mover \(wall time, '"$engine engine"
    refute_match "$(grep -vE '/|UNIX' live)" '^.{81}'
}

@test "a replay shows what the live run showed, at intervals too" {
    each_engine check_replay
}

@test "a recording that lacks the samples says so" {
    sctrace --record run true
    assert_refused 125 "what --cache needs was not recorded.*record with --cache" --from run --cache
    assert_refused 125 "record with --states" --from run --states
    run -0 sctrace --from run --latency
    assert_match "$output" "not the device's"
}
