# The fast engine tells what the ptrace engine tells, and really does so without stopping.

load helpers

HOT=$PROGRAMS/hot
MUST_BE_FAST=(openat close newfstatat getdents64 read write pread64 readv writev sendto recvfrom
    sendmsg recvmsg sendmmsg recvmmsg poll pselect6 epoll_wait futex)

setup() {
    harness_setup
    need jq
    need_x86
}

figures() {
    jq -c 'if .type == "summary" then .rows | sort_by(.name)[] | {name, calls, errors, errnos}
        else {read_bytes, written_bytes, transmitted_bytes, received_bytes, polling} end' "$1"
}

# mostly_fast FILE NAME...: over half of each of these calls took the fast path.
mostly_fast() {
    local slow
    slow=$(jq -ers '.[] | select(.type == "summary") | $ARGS.positional
        - [.rows[] | select(2 * (.fast_calls // 0) > .calls).name] | join(" ")' "$1" --args "${@:2}")
    [[ -z $slow ]] || fail "mostly stopped: $slow"
}

# figures_agree STATUS ARGS...: leaves the fast engine's report in ./fast.
figures_agree() {
    for engine in ptrace fast; do
        run "-$1" sctrace --engine="$engine" -c --json -o "$engine" "${@:2}"
    done
    diff <(figures ptrace) <(figures fast)
}

score_of() {
    jq -r --arg key "$2" 'select(.type == "score")[$key]' "$1"
}

@test "counts, errors and bytes equal the ptrace engine's" {
    figures_agree 0 "$HOT" mixed
    mostly_fast fast "${MUST_BE_FAST[@]}"
    assert_calls fast sendmmsg=50 futex=100
}

@test "no call is lost when the program is killed" {
    figures_agree 137 "$HOT" killed
    mostly_fast fast "${MUST_BE_FAST[@]}"
}

@test "no call is lost when the program execs" {
    figures_agree 0 "$HOT" execs
    mostly_fast fast "${MUST_BE_FAST[@]}"
    assert_calls fast sendmmsg=100 execve=2
}

@test "a wait during which the tracer stopped watching is counted once" {
    figures_agree 0 "$HOT" naps
    mostly_fast fast poll
}

# Addresses, ids, inodes and times differ from run to run.
masked() {
    sed -E 's/0x[0-9a-f]{6,}/ADDRESS/g; s/[0-9]{4}-[0-9]{2}-[0-9T:.+-]+/DATE/g
        s/("(pid|tid|[a-z_]*_ns)":|time(_nsec)?(=|":))[0-9]+/\1N/g; s/[0-9]{4,}/N/g; s/ +=/ =/
        s/^[0-9]+ +/N /; s/^((N )?get(p?pid|tid)\(\) =) [0-9]+/\1 N/; s/,"fast":true//; /getrandom|set_tid_address/d' "$1"
}

# listings_agree OPTIONS...: leaves the fast engine's summary in ./summary.
listings_agree() {
    echo "with $*:"
    touch data
    for engine in ptrace fast; do
        sctrace --quiet=sleeping --engine="$engine" -o "$engine" "$@" -- "$HOT" mixed
    done
    [[ $(wc -l <fast) -ge 50 ]]
    diff <(masked ptrace) <(masked fast) | head -n 20
    cmp -s <(masked ptrace) <(masked fast)
    sctrace --quiet=sleeping --engine=fast -C --json -o both "$@" -- "$HOT" mixed
    grep '^{"type":"summary"' both >summary
}

@test "listings equal the ptrace engine's, in every depth" {
    for options in -f -v "-s 0" "-s 3" "-v -s 5000" "--json -v"; do
        # shellcheck disable=SC2086 # Each is several words.
        listings_agree $options
        mostly_fast summary "${MUST_BE_FAST[@]}"
    done
}

@test "listings with paths equal the ptrace engine's" {
    for options in -y -yy; do
        listings_agree "$options"
        mostly_fast summary "${MUST_BE_FAST[@]}"
    done
}

@test "a descriptor's name follows renaming, unlinking and binding" {
    for engine in ptrace fast; do
        sctrace --engine="$engine" -yy -t write,close,sendto -o "$engine" "$HOT" changes
    done
    diff <(masked ptrace) <(masked fast)
    assert_equal "$(grep -c 'new>(deleted)' fast)" 100
}

@test "filtered listings equal the ptrace engine's" {
    listings_agree -P "$PWD/data"
    mostly_fast summary read write writev close
    listings_agree -t read,write -y
    mostly_fast summary read write
    listings_agree -t fstat,open
    mostly_fast summary newfstatat openat
    listings_agree -t %net,%poll
    mostly_fast summary sendmsg recvmmsg poll epoll_wait
}

@test "a recording gives the ptrace engine's listing" {
    touch data
    for engine in ptrace fast; do
        sctrace --engine="$engine" -v --record "$engine.recording" -- "$HOT" mixed
        sctrace -v -y --from "$engine.recording" >"$engine"
    done
    diff <(masked ptrace) <(masked fast)
    sctrace -c --json --from fast.recording >summary
    mostly_fast summary "${MUST_BE_FAST[@]}"
}

# built_program_agrees COMPILER FLAGS...
built_program_agrees() {
    need "$1"
    "$@" -O2 -pthread -I"$SOURCE/tests" -o hot "$SOURCE/tests/programs/hot.c"
    figures_agree 0 ./hot mixed
    mostly_fast fast read write close sendmsg recvmsg poll futex
}

@test "a static program is fast" { built_program_agrees cc -static; }
@test "a static, stripped program is fast" { built_program_agrees cc -static -s; }
@test "a program with musl is fast" { built_program_agrees musl-gcc; }
@test "a static, stripped program with musl is fast" { built_program_agrees musl-gcc -static -s; }

@test "a Go program is fast, stripped or not" {
    need go
    for flags in "" "-s -w"; do
        GOCACHE=$TMPDIR/go-cache go build -ldflags "$flags" -o hot "$SOURCE/tests/programs/hot.go"
        run -0 sctrace --engine=fast -c --json -o trace ./hot 1000
        assert_equal "$output" 1000
        assert_calls trace pwrite64=1000 pread64=1000
        mostly_fast trace pwrite64 pread64
    done
}

@test "bytes go to the right kind of file while threads reuse descriptors" {
    sctrace --engine=fast -c --json -o trace "$HOT" reuse
    assert_equal "$(score_of trace written_bytes) $(score_of trace transmitted_bytes)" "2400 4000"
    assert_calls trace write=6400
    [[ $(summary_of trace write fast_calls) -gt 1000 ]]
    sctrace --engine=fast -y -t write -o trace "$HOT" reuse
    assert_equal "$(grep -c '</dev/null>' trace) $(grep -c '<socket:' trace)" "2400 4000"
}

@test "bytes go to the right kind of file however memory and descriptors are shared" {
    sctrace --engine=fast -c --json -o trace "$HOT" sharing
    assert_equal "$(score_of trace written_bytes) $(score_of trace transmitted_bytes)" "1140 60"
    [[ $(summary_of trace write fast_calls) -gt 200 ]]
}

@test "more busy threads than there are slots are all counted" {
    sctrace --engine=fast -c --json -o trace "$HOT" crowd
    assert_calls trace getppid=90000
    mostly_fast trace getppid
}

@test "a full ring drops nothing and keeps the order" {
    sctrace --engine=fast -C -t write -s 8192 -o trace "$HOT" flood
    diff <(seq 0 1999) <(cut -c -20 trace | sed -nE 's/^write\([0-9]+, "([0-9]+)\..*/\1/p')
}

@test "a call that finds its ring full waits for room, and is fast" {
    need taskset
    # On one CPU the ring fills again and again before the tracer has its turn.
    taskset -cp "$(first_allowed_cpu)" "$BASHPID"
    sctrace --engine=fast -c --json -o trace "$PROGRAMS/busy_threads" 1 1500000
    assert_calls trace write=1500000
    assert_equal "$(score_of trace written_bytes)" 1500000
    [[ $(summary_of trace write fast_calls) -gt 1499900 ]]
}

@test "a program that makes its ring look full goes on, and its calls are counted" {
    sctrace --engine=fast -c --json -o trace "$PROGRAMS/clogger"
    assert_calls trace write=600
}

@test "a program that writes over its ring goes on, and a notice says that calls are lost" {
    for options in -c "-v -y"; do
        # shellcheck disable=SC2086 # Each is several words.
        run -0 sctrace --engine=fast $options -o trace "$HOT" scribbles
        assert_match "$output" '^sctrace: thread [0-9]+ has written over'
    done
}

@test "a blocked call is shown, and sleeps in the program's own code" {
    start_held tracer sctrace --engine=fast -t poll "$HOT" blocks
    target=$(head -n 1 tracer.out)
    wait_until has_line tracer.err '^poll\(.*-1\) +\(sleeping\.\.\.\)'
    has_hooks "$target"
    read -r -a call <"/proc/$target/syscall"
    read -r start end < <(sed -nE 's/^([0-9a-f]+)-([0-9a-f]+) r-xp .*libc.*/\1 \2/p' "/proc/$target/maps")
    ((call[-1] >= 0x$start && call[-1] < 0x$end))
    refute_match "$(ls -l "/proc/$target/fd")" 'memfd|sctrace$'
}

@test "a daemon that outlives sctrace is rid of its hooks" {
    start_held tracer sctrace --engine=fast -c -o trace "$HOT" outlives
    wait_until has_line tracer.err '^sctrace: .*wait'
    daemon=$(sed -nE 's/.*waiting for ([0-9]+).*/\1/p' tracer.err)
    kill -INT "$tracer"
    finish "$tracer"
    refute_match "$(cat "/proc/$daemon/maps")" '^7e80000|memfd:sctrace'
    release
    wait_until has_line tracer.out '^waits '
    [[ $(sed -n 's/^waits //p' tracer.out) -lt 10000 ]]
}

@test "where hooks cannot work, the fast engine fails and auto says why" {
    run -125 "$PROGRAMS/denying" memfd_create sctrace --engine=fast -c -o trace true
    assert_one_notice "$output" 'fast engine cannot be used: process [0-9]+ \(true\) '
    run -0 "$PROGRAMS/denying" memfd_create sctrace -c --json -o trace "$PROGRAMS/busy_threads" 1 9000
    assert_one_notice "$output" 'so each of its calls stops it'
    assert_calls trace write=9000
}

@test "an inherited list of allowed calls meets no unknown number" {
    "$PROGRAMS/denying" unknown sctrace --engine=fast -c --json -o trace "$HOT" naps
    assert_calls trace poll=600
    mostly_fast trace poll
}

@test "times are right where the kernel does not trust the TSC" {
    setting=/sys/devices/system/clocksource/clocksource0/current_clocksource
    echo hpet >clocksource
    need_namespaces -rm mount --bind clocksource "$setting"
    unshare -rm sh -c 'mount --bind clocksource "$0" && exec "$@"' "$setting" \
        sctrace --engine=fast -c --json -o trace "$HOT" naps
    mostly_fast trace poll
    [[ $(summary_of trace poll max_ns) -ge 300000000 ]]
    [[ $(summary_of trace poll total_ns) -le $(jq '.elapsed_ns // empty' trace) ]]
}

@test "without the TSC, times are right in another time namespace too" {
    need python3
    setting=/sys/devices/system/clocksource/clocksource0/current_clocksource
    echo hpet >clocksource
    need_namespaces -rm --time mount --bind clocksource "$setting"
    unshare -rm sh -c 'mount --bind clocksource "$0" && exec "$@"' "$setting" \
        sctrace --engine=fast -c --json -o trace unshare --time --monotonic=1000 --fork \
        /usr/bin/python3 -Sc 'import select
for _ in range(200): select.poll().poll(1)'
    assert_calls trace poll=200
    (($(summary_of trace poll min_ns) >= 1000000))
}
