# With -k, reports name the code that is responsible.
# shellcheck disable=SC2154 # start sets target.

load helpers
load stacks

setup() {
    harness_setup
    need jq
}

# report TYPE FILTER: the lines that the filter makes of that report in `trace`.
report() {
    jq -r "select(.type == \"$1\") | $2" trace
}

@test "-c, --io, --wakeups and --findings name callers, live and from a recording" {
    local reports=(-k -c --io --wakeups --findings)
    sctrace "${reports[@]}" --record run --json -o trace "$CALLERS" works
    assert_equal "$(report summary '.callers[0] | "\(.caller) \(.name) \(.calls)"')" "writes_bytes write 1000"
    assert_equal "$(report summary '[.callers[].calls] | add')" "$(report summary .calls)"
    assert_equal "$(report io '.callers[] | select(.path | endswith("/data")) | "\(.caller) \(.bytes)"' | xargs)" \
        "writes_block 5000 writes_bytes 1000"
    assert_equal "$(report wakeups '.rows[] | select(.call | test("poll")) | "\(.waiter) \(.caller)"')" \
        "event_loop checks_mail"
    assert_equal "$(report findings '.rows[] | "\(.rule) \(.caller)"')" "tiny-writes writes_bytes"
    assert_equal "$(sctrace "${reports[@]}" --json --from run)" "$(<trace)"
    run -0 sctrace "${reports[@]}" --from run
    assert_match "$output" '^ +1000 .* write +writes_bytes$'
    assert_match "$output" '^ +Waits in event_loop; then [a-z]+ in checks_mail \(5\)'
    assert_match "$output" '^ +Made by writes_bytes\.$'
    refute_match "$(sctrace "${reports[@]:1}" --from run)" 'writes_bytes|event_loop'
}

@test "-kk adds the caller's line" {
    sctrace -kk -c -t write --json -o trace "$CALLERS" works
    assert_equal "$(report summary '.callers[0].caller')" \
        "writes_bytes (callers.c:$(grep -n 'write(fd, "x"' "$SOURCE/tests/programs/callers.c" | cut -d : -f 1))"
}

# weight_of FUNCTION
weight_of() {
    sed -nE "s/^callers;_start;.*;main;far_from_main;works;$1;([a-z_]+;)+write ([0-9]+)$/\2/p" folded
}

@test "--folded weighs by calls, bytes or time" {
    run -0 sctrace --folded folded "$CALLERS" works
    assert_equal "$output" ""
    assert_equal "$(weight_of writes_bytes) $(weight_of writes_block)" "1000 1"
    assert_equal "$(sed 's/ [0-9]*$//' folded | sort | uniq -d)" ""
    sctrace --folded folded --weight bytes "$CALLERS" works
    assert_equal "$(weight_of writes_bytes) $(weight_of writes_block)" "1000 5000"
    sctrace --folded folded --weight time -c -t write --json -o trace "$CALLERS" works
    assert_equal "$(($(weight_of writes_bytes) + $(weight_of writes_block)))" "$(summary_of trace write total_ns)"
    sctrace --folded folded --by thread -t getppid "$CALLERS" threads
    assert_match "$(<folded)" '^callers-[0-9]+;.*;in_thread;innermost;getppid;getppid 1$'
}

@test "--folded loses no file to a mistake" {
    echo kept >folded
    assert_refused 127 "no-such-program" --folded folded no-such-program
    assert_refused 125 "would overwrite" --folded folded -o folded true
    assert_refused 125 "weight" --folded folded --weight tons true
    assert_refused 125 "needs --profile" --folded folded --weight samples true
    assert_refused 125 "needs --folded" --weight time true
    assert_equal "$(<folded)" kept
    assert_refused 125 "/dev/full" --folded /dev/full true
}

is_deadlocked() {
    sctrace --stuck -p "$target" 2>&1 | grep -q '^DEADLOCK'
}

@test "--stuck -k stops no thread whose stack /proc is enough for" {
    need_attach
    start_held target "$CALLERS" waits
    wait_until is_asleep "$target"
    local before
    before=$(grep ctxt_switches "/proc/$target/status")
    sctrace --stuck -k --json -o trace -p "$target"
    assert_match "$(report stuck '.rows[0].frames | join(" ")')" ' waits far_from_main main .*_start$'
    assert_equal "$(report stuck '.notes[]')" ""
    assert_equal "$(grep ctxt_switches "/proc/$target/status")" "$before"
}

@test "--stuck -k says when it stops threads, and never stops one that would then wake" {
    need gcc
    need_attach
    # After alloca, only the frame pointer tells where a frame ends.
    gcc -O0 -w -pthread -D_GNU_SOURCE -I"$SOURCE/tests" -DGROWS_FRAMES -o hang "$SOURCE/tests/programs/hang.c"
    start target ./hang mutexes
    wait_until is_deadlocked
    wait_until is_asleep "$target"
    sctrace --stuck -k -o text -p "$target"
    assert_match "$(<text)" '^ +> .*/hang\(main\+'
    assert_match "$(<text)" '^Note: [23] threads were stopped for a moment'
    wait_until is_deadlocked

    start target ./hang full_pipe
    wait_until is_deadlocked
    sctrace --stuck -k -o text -p "$target"
    assert_match "$(<text)" '^Note: 1 stack is guessed or short'
    wait_until is_deadlocked
}
