# --wakeups on programs whose rhythm is known.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

ticker() {
    report wakeups trace "[.rows[] | select(.thread == \"ticker\")] | first | $1"
}

# A busy machine can make a thread late, but never early. So a row's period, which is a median, is at
# most what it would be if the longer half of the gaps had all the delay. It is known to a tenth.
PERIOD_FITS='def period_fits($least; $took): (.count - 1) as $gaps | ($gaps / 2 | ceil) as $longer
    | .period_ns >= $least and .period_ns <= 1.1 * ($took - ($gaps - $longer) * $least) / $longer;'

relative_periods() {
    local how
    for how in sleep:clock_nanosleep poll:poll select:select; do
        TOOK=took sctrace --engine="$engine" --wakeups --json -o trace "$PROGRAMS/waker" "${how%:*}" 30 12
        assert_match "$(ticker .call)" "${how#*:}"
        assert_equal "$(ticker '[.why, .count, .timeout_ns]')" '["timeout",12,30000000]'
        assert_equal "$(ticker "$PERIOD_FITS period_fits(30e6; $(<took))")" true
    done
}

@test "a relative timeout gives its count and period" { each_engine relative_periods; }

absolute_periods() {
    local how
    for how in deadline futex; do
        sctrace --engine="$engine" --wakeups --json -o trace "$PROGRAMS/waker" "$how" 7 60
        assert_equal "$(ticker '[.why, .count, .period_ns]')" '["timeout",60,7000000]'
    done
}

@test "deadlines become a period, exactly" { each_engine absolute_periods; }

@test "a timerfd is a timer" {
    sctrace --wakeups --json -o trace "$PROGRAMS/waker" timerfd 50 10
    assert_equal "$(ticker '[.call, .why, .count > 6, .period_ns > 40e6, .period_ns < 60e6]')" \
        '["read","timer",true,true,true]'
}

@test "a zero timeout is no wake-up" {
    sctrace --wakeups --json -o trace "$PROGRAMS/waker" poll 0 500
    assert_equal "$(report wakeups trace .zero_timeouts) $(ticker .count)" "500 null"
}

@test "--by command gathers processes, and keeps their period" {
    sctrace --wakeups --by command --rows 1 --json -o trace \
        sh -c '"$0" deadline 20 10 & "$0" deadline 20 10; wait' "$PROGRAMS/waker"
    assert_equal "$(report wakeups trace '[.rows[] | .command, .count, .period_ns]')" \
        '["waker",20,20000000]'
}

@test "an idle redis-server wakes ten times a second, from epoll_wait at 100 ms" {
    need_attach
    start_redis
    # It reads its size from /proc each time, so the kernel has a count of its own.
    before=$(reads_of "$redis") began=${EPOCHREALTIME/./}
    attach "$redis" --wakeups --json -o trace
    settle "$redis"
    wait_until has_read "$redis" $(($(reads_of "$redis") + 20))
    detach
    most=$(($(reads_of "$redis") - before + 1)) took=$((1000 * (${EPOCHREALTIME/./} - began)))
    report wakeups trace '.rows[0]' >row.out
    assert_equal "$(jq -c "$PERIOD_FITS [.thread, .call, .why, .count >= 19 and .count <= $most,
        .timeout_ns > 90e6 and .timeout_ns <= 100e6, period_fits(95e6; $took),
        .per_second >= .count * 1e9 / $took and .per_second < 11]" row.out)" \
        '["redis-server","epoll_wait","timeout",true,true,true,true]'
}

@test "an idle nginx never wakes" {
    PATH=$PATH:/usr/sbin
    need nginx
    need_attach
    echo 'daemon off; master_process off; pid nginx.pid; error_log stderr; events {}' >nginx.conf
    start nginx nginx -e stderr -p "$PWD" -c nginx.conf
    wait_until test -s nginx.pid
    wait_until is_asleep "$(<nginx.pid)"
    sctrace --wakeups -o trace --duration 1 -p "$(<nginx.pid)"
    assert_match "$(<trace)" '^No thread woke up'
}

@test "wake-ups are printed at intervals, within 80 columns" {
    sctrace --wakeups --interval 0.1 -o trace "$PROGRAMS/waker" sleep 30 10
    assert_match "$(<trace)" '^Wake-ups of waker so far'
    assert_match "$(<trace)" '^ticker +[0-9]+ +clock_nanosleep +timeout +10 '
    assert_fits trace
}

@test "wake-ups replay" { assert_replays --wakeups "$PROGRAMS/waker" futex 5 40; }

@test "a recording that lacks the waits says so" {
    sctrace --record run.sct -t open true
    run -0 --separate-stderr sctrace --wakeups --from run.sct
    # shellcheck disable=SC2154 # run sets it.
    assert_one_notice "$stderr" 'so --wakeups misses calls'
}

@test "under an inherited filter the seccomp engine says what it may miss" {
    "$PROGRAMS/denying" uname sctrace --engine=seccomp --wakeups --json -o trace "$PROGRAMS/waker" sleep 5 3
    assert_match "$(report wakeups trace '.notes[]')" 'outer seccomp filter'
}
