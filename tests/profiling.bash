# What the tests of --profile and --counters share. Each reads the final report in the file `trace`.
# shellcheck disable=SC2034 # The tests read these variables.

SPENDER=$PROGRAMS/spender
WITHOUT_PERF=("$PROGRAMS/denying" perf_event_open)

need_perf_events() {
    need jq
    skip_unless "perf events are not allowed here" "$PROGRAMS/can" sample
}

# need_hardware WHAT: a question for `can`.
need_hardware() {
    need_perf_events
    skip_unless "this machine has no such hardware counter" "$PROGRAMS/can" "$1"
}

# Only there are transfers finished that a sample cut short.
need_remainders() {
    need_x86
}

# passes_when_sampled COMMAND...: as it does untraced.
passes_when_sampled() {
    need_remainders
    "$@"
    sctrace --profile --sampler=ptrace -o trace "$@"
}

# final TYPE FILTER: applies a jq filter to that report.
final() {
    jq -r "select(.type == \"$1\" and .final) | $2" trace
}

# share CONDITION [TABLE]: the percent of the profile's rows that meet a jq condition.
share() {
    final profile "[.${2-rows}[] | select($1).percent] | add // 0"
}

# counted EVENT [CONDITION]: the sum of the rows of a counter.
counted() {
    final counters "[.rows[] | select(.event == \"$1\" and (${2-true})).value] | add"
}

# assert_between VALUE LEAST MOST; the limits may be sums.
assert_between() {
    jq -en "$1 | numbers | . >= ($2) and . <= ($3)" >/dev/null ||
        fail "$1 is not between $2 and $3" "$(head -c 3000 trace)"
}

# Of user mode: where a user may sample the kernel, what it takes is up to the machine.
assert_known_shares() {
    local user
    user=$(share '.object | test("^\\[") and . != "[vdso]" | not')
    assert_between "(100 * $(share '.symbol == "sixty"') / $user)" 57 63
    assert_between "(100 * $(share '.symbol == "thirty"') / $user)" 27 33
    assert_between "(100 * $(share '.symbol == "ten"') / $user)" 7 13
}

# watch PID OPTIONS...: starts sctrace as `tracer`, and returns once it measures the process.
watch() {
    start tracer sctrace "${@:2}" -o trace -p "$1"
    wait_until has_line tracer.err '^sctrace: attached'
}
