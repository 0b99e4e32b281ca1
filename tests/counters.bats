# --counters and --list-events.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling

@test "software counters agree with perf stat, children included" {
    need_perf_events
    need perf
    local faults clock
    # shellcheck disable=SC2016 # The inner shell expands it.
    local program=(sh -c '"$0" faults 2000; "$0" shares 200; true' "$SPENDER")
    # One inside the other, both see the same run; perf sees sctrace too.
    HOME=$PWD perf stat -x, -o perf.csv -e task-clock \
        sctrace --counters task-clock,page-faults --json -o trace "${program[@]}"
    clock=$(awk -F, '/task-clock/ { print $1 * 1e6 }' perf.csv)
    assert_between "$(counted task-clock)" 195e6 "$clock"
    HOME=$PWD perf stat -x, -o perf.csv -e page-faults "${program[@]}"
    faults=$(awk -F, '/page-faults/ { print $1 }' perf.csv)
    assert_between "$(counted page-faults)" "0.99 * $faults" "1.01 * $faults"
    assert_equal "$(final counters .engine)" perf
}

counts_each_thread() {
    "$@" sctrace --counters page-faults --by thread --json -o trace "$SPENDER" faults 1000
    assert_between "$(counted page-faults '.thread == "one"')" 1000 1050
    assert_between "$(counted page-faults '.thread == "three"')" 3000 3050
    assert_equal "$(final counters '.totals[0].value')" "$(counted page-faults)"
}

@test "--by thread gives each thread's count, from perf events or else from /proc" {
    need jq
    counts_each_thread env
    counts_each_thread "${WITHOUT_PERF[@]}"
    assert_equal "$(final counters '.totals[0].source')" proc
}

@test "context switches are counted without privilege, in threads that have ended too" {
    need jq
    sctrace --counters context-switches --json -o trace "$SPENDER" switches 100
    assert_between "$(counted context-switches)" 95 10000
}

@test "intervals add up to the total, and a replay gives the same" {
    need jq
    sctrace --counters task-clock,faults --interval 20ms --record run.sct -t none --json -o trace \
        "$SPENDER" shares 200
    assert_between "$(jq -s length trace)" 2 100000
    assert_equal "$(jq -s '[.[].rows[0].interval_value] | add' trace)" "$(counted task-clock)"
    local live
    live=$(counted faults)
    sctrace --counters faults,cycles --json -o trace --from run.sct
    assert_equal "$(counted faults)" "$live"
    assert_match "$(final counters '.rows[1].reason')" 'not recorded'
}

@test "-p counts from then on, in new threads too" {
    need_perf_events
    start_held target "$SPENDER" faults 1000
    watch "$target" --counters page-faults --json
    is_untraced "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_between "$(counted page-faults)" 4000 4100
}

@test "an event that cannot be counted says why, and is not 0" {
    need jq
    "${WITHOUT_PERF[@]}" sctrace --counters cycles,task-clock --json -o trace true
    assert_equal "$(final counters '.rows[0].value')" null
    assert_match "$(final counters '.rows[0].reason')" 'forbids perf_event_open'
    run -0 sctrace --counters cs:u,task-clock true
    assert_match "$output" '^cs:u +not counted'
    assert_match "$output" 'happens only in the kernel'
    assert_refused 125 "unknown event 'cycels'; did you mean 'cycles'" --counters cycels true
    assert_refused 125 'name some events' --counters , true
}

@test "hardware counters give instructions per cycle" {
    need_hardware count-cycles
    sctrace --counters cycles,instructions --json -o trace "$SPENDER" shares 100
    assert_between "$(counted instructions)" 1e6 1e12
    assert_between "$(final counters '.rows[1].ratio')" 0.01 20
}

@test "the events that --list-events shows can be counted" {
    need jq
    local events
    events=$(sctrace --list-events --json | jq -r '[.rows[] | select(.kind == "software").event] | join(",")')
    assert_match "$events" 'task-clock.*page-faults.*context-switches'
    sctrace --counters "$events" --json -o trace true
    assert_equal "$(final counters '[.rows[].value | type] | unique[]')" number
    assert_equal "$(sctrace --list-events --json 'task-c*' | jq -r '.rows[].event')" task-clock
    run -0 sctrace --list-events 'm*-faults'
    assert_match "$output" '^minor-faults +software'
    refute_match "$output" '^task-clock|.{81}'
}
