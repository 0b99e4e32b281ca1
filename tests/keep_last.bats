# --keep-last.

load helpers

setup() {
    harness_setup
    need jq
}

# Writes the numbers up to $1, says "ready" and waits for a line on the FIFO ./go; twice. It keeps the
# FIFO open: opened again, that could meet the last writer still there, and then give end of file.
# shellcheck disable=SC2016 # The traced shell expands these.
COUNTER='exec 5<>go
    count() { while [ $((n += 1)) -le $1 ]; do echo $n; done >/dev/null; echo "ready $1"; read -r _ <&5; }
    count $1; count $(($1 * 2))'

last_number() {
    sctrace --from run -t write 2>/dev/null | sed -nE 's/.*write\(1, "([0-9]+)\\n".*/\1/p' | tail -n 1
}

has_reached() {
    [[ $(last_number) == "$1" ]]
}

keeps_the_end() {
    sctrace --quiet=sleeping --engine="$engine" --record run --keep-last 30k -C -ttt -f -o live \
        sh -c '/bin/true; exec dd if=/dev/zero of=/dev/null bs=1 count=2000 status=none'
    # A call of dd takes about 200 bytes in memory.
    count=$(sctrace --from run 2>/dev/null | wc -l)
    ((count > 120 && count < 200)) || fail "the recording has $count calls"
    assert_equal "$(stat -c %a run)" 600
    run -0 --separate-stderr sctrace --from run -ttt -f -o kept
    assert_one_notice "$stderr" "holds only a part of its run"
    diff kept <(sed '/^System calls of/,$d' live | tail -n "$(wc -l <kept)")
    assert_equal "$(sctrace --from run --procs --json | jq -c '.rows | map([.argv[0], .status])')" '[["dd",0]]'
}

@test "the recording is the end of the listing, in about that size" { each_engine keeps_the_end; }

@test "its figures do not pass for those of the run" {
    sctrace --record run --keep-last 10k --score --json -o whole "$PROGRAMS/busy_threads" 1 1000
    assert_equal "$(jq -c '[.written_bytes, .partial]' whole)" "[1000,null]"
    for report in --score -c --io; do
        assert_match "$(sctrace --from run "$report")" "^Note: this is only the last part of a run"
    done
    sctrace --from run --score --json | jq -e '.partial and .written_bytes < 100'
    run -125 sctrace --from run --budget write=1000
    run -125 sctrace --compare run run --fail-over 10%
}

@test "a run that fits is kept whole" {
    sctrace --record run --keep-last 1M -c -o live ls >/dev/null
    run -0 sctrace --from run -c --budget fsync=0
    assert_equal "$output" "$(<live)"
}

@test "kept calls have their stacks, and others are left out" {
    sctrace -k --record run --keep-last 4k -C -f -o live dd if=/dev/zero of=/dev/null count=50 status=none
    sctrace -k -f --from run -o kept
    grep -q '^ > .*libc' kept
    diff kept <(sed '/^System calls of/,$d' live | tail -n "$(wc -l <kept)")
    run -1 grep -c ld-linux run
}

# saves_on_request TRACER: of a COUNTER that has begun its first 300.
saves_on_request() {
    wait_until has_line "$2" "ready 300"
    kill -USR1 "$1"
    wait_until has_reached 300
    run -0 --separate-stderr sctrace --from run --score
    assert_match "$output" "while the run was still going on"
    assert_equal "$stderr" ""
    echo >go
    wait_until has_line "$2" "ready 600"
    kill -USR1 "$1"
    wait_until has_reached 600
    echo >go
    finish "$1"
    refute_match "$(sctrace --from run --score)" "still going on"
    assert_match "$(sctrace --from run)" "exited with 0"
    assert_equal "$(find . -name '.sctrace*')" ""
}

launched_saves() {
    mkfifo go
    start tracer sctrace --engine="$engine" --record run --keep-last 8k sh -c "$COUNTER" sh 300
    saves_on_request "$tracer" tracer.out
}

@test "SIGUSR1 writes it, and is not passed on to the command" { each_engine launched_saves; }

@test "SIGUSR1 writes it, and does not detach" {
    mkfifo go
    start target sh -c "read -r _ <go; $COUNTER" sh 300
    wait_until is_blocked "$target" sh
    attach "$target" --record run --keep-last 8k
    settle "$target"
    echo >go
    saves_on_request "$tracer" target.out
}

@test "it goes through a pipe or a link" {
    sctrace --record /dev/stdout --keep-last 2k true | sctrace --from - | grep -q 'exited with 0'
    ln -s run link
    sctrace --record link --keep-last 2k true
    [[ -L link && -s run ]]
}

@test "a wrong size is refused" {
    assert_refused 125 "needs --record" --keep-last 1M true
    assert_refused 125 "too few bytes" --record run --keep-last 100 true
    assert_refused 125 "not a number of bytes" --record run --keep-last 10s true
}
