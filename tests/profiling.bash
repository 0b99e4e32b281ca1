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

# assert_share FUNCTION POINTS: its share is within so many points of what spender wrote to `spent`.
# Its two measures are the same unless the machine stalled, and a sampler may count a stall or not.
# The share is of user mode: where a user may sample the kernel, what it takes is up to the machine.
assert_share() {
    local user least most
    user=$(share '.object | test("^\\[") and . != "[vdso]" | not')
    read -r least most < <(jq -r --arg name "$1" '
        def percent(own; others): 100 * own[$name] / (own[$name] + (others | del(.[$name]) | add));
        "\(percent(.ran; .charged)) \(percent(.charged; .ran))"' spent)
    assert_between "(100 * $(share ".symbol == \"$1\"") / $user)" "$least - $2" "$most + $2"
}

assert_known_shares() {
    assert_share sixty 3
    assert_share thirty 3
    assert_share ten 3
}

# watch PID OPTIONS...: starts sctrace as `tracer`, and returns once it measures the process.
watch() {
    start tracer sctrace "${@:2}" -o trace -p "$1"
    wait_until has_line tracer.err '^sctrace: attached'
}
