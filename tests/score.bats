# The score, on programs whose bytes, waits and ticks are known.

load helpers

setup() {
    harness_setup
    need jq
    BUILT=$PROGRAMS
}

# score_of FILE FILTER
score_of() {
    jq -r "select(.type == \"score\" and .final) | $2" "$1"
}

bytes_in() {
    score_of "$1" '"\(.read_bytes) \(.written_bytes) \(.transmitted_bytes) \(.received_bytes)"'
}

# moves WAY READ WRITTEN TRANSMITTED RECEIVED
moves() {
    for engine in "${ENGINES[@]}"; do
        "$PROGRAMS/traffic" bequeath sctrace --engine="$engine" --score --json -o trace \
            "$BUILT/traffic" "$1"
        assert_equal "$1 $(bytes_in trace)" "$*"
        assert_equal "$(score_of trace '.notes | length')" 0
    done
}

polls_in_every_family() {
    sctrace -c --json -o trace "$BUILT/poller"
    assert_equal "$(jq -r '.polling[]? | "\(.family) \(.calls) \(.timeouts)"' trace | paste -sd,)" \
        "poll 3 2,select 4 3,epoll 5 4,itimer 5 5,futex 7 6,nanosleep 8 7,signal 9 8"
    assert_equal "$(score_of trace .polling)" 35
}

@test "short and failed writes count what moved" { moves short 4096 4096 0 0; }
@test "vector and positional calls count" { moves vectors 10030 10030 0 0; }
@test "vmsplice reads or writes, by the end of the pipe" { moves vmsplice 3000 5000 0 0; }
@test "write on a TCP socket is transmitted" { moves tcp 0 0 700 700; }
@test "an inherited socket is a socket" { moves inherited 0 0 11 0; }
@test "sendfile, splice and copy_file_range count at both ends" { moves copies 1470 1370 900 200; }
@test "a descriptor number that is reused changes kind" { moves reused 0 101 10010 0; }
@test "a peek moves nothing, and a truncated datagram what fitted" { moves peeked 0 0 600 35; }
@test "sendmmsg and recvmmsg count bytes, not messages" { moves batches 0 0 321 21; }
@test "each polling family counts its timeouts" { polls_in_every_family; }

@test "a 32-bit program gets the same figures" {
    need i686-linux-gnu-gcc
    BUILT=$PWD
    ENGINES=(ptrace seccomp auto)
    for name in traffic poller; do
        i686-linux-gnu-gcc -static -O1 -I"$SOURCE/tests" -o "$name" "$SOURCE/tests/programs/$name.c"
    done
    need_i386
    moves vectors 10030 10030 0 0
    moves tcp 0 0 700 700
    moves copies 1470 1370 900 200
    moves peeked 0 0 600 35
    moves batches 0 0 321 21
    polls_in_every_family
}

@test "a sleep that the kernel restarts is still one timeout" {
    sctrace --score --json -o trace sh -c '(sleep 0.1; kill -WINCH $$) & exec sleep 0.4'
    assert_equal "$(score_of trace .polling)" 2
}

@test "the ticks of threads and children are counted once" {
    sctrace --score --json -o trace "$PROGRAMS/burner" 150 >told
    ticks=$(score_of trace '.user_ticks + .kernel_ticks')
    # Each of three processes rounds two figures down, and any one counted twice would add 15.
    ((ticks >= $(<told) - 6 && ticks <= $(<told) + 6)) || fail "$ticks ticks, not $(<told)"
}

@test "the block has seven lines, and its score follows from the others" {
    sctrace --score -o trace "$PROGRAMS/traffic" copies
    IFS=/ read -r kernel user < <(sed -n 's|^Kernel/Userspace ticks: ||p' trace)
    assert_equal "$(sed 's/syscalls: [1-9][0-9]*$/syscalls: N/' trace)" "Monitored execname: traffic
Number of syscalls: N
Kernel/Userspace ticks: $kernel/$user
Read/Written bytes: 2840
Transmitted/Received bytes: 1100
Polling syscalls: 0
SCORE: $((kernel + 2 * user + 28400 + 1100))"
}

@test "with --interval the block repeats, and the last one is marked" {
    start tracer sctrace --score --interval 50ms -o trace sh -c 'until [ -e go ]; do sleep 0.05; done'
    wait_until has_line trace '^-{35}$'
    touch go
    finish "$tracer"
    shape=$(sed -E 's/^-{35}$/-/; s/^(Monitored|SCORE).*/\1/; /: /d' trace | paste -sd' ')
    assert_match "$shape" '^(Monitored SCORE - )+LAST RESULTS: - Monitored SCORE - QUITTING -$'
}

@test "the tuned formula counts regular files, and no local socket" {
    for way in vectors:4 short:0 tcp:0 udp:0 batches:0; do
        sctrace --score --formula=tuned --json -o trace "$PROGRAMS/traffic" "${way%:*}"
        assert_equal "${way%:*}:$(score_of trace '.score - .syscalls')" "$way"
    done
}

@test "the score covers the whole program whatever is selected" {
    sctrace -c -t close --json -o trace "$PROGRAMS/traffic" reused
    assert_equal "$(jq -r .type trace)" summary
    sctrace -c -t close --score --json -o trace "$PROGRAMS/traffic" reused
    assert_equal "$(jq -r '.rows[]?.name' trace)" close
    assert_equal "$(bytes_in trace)" "0 101 10010 0"
}
