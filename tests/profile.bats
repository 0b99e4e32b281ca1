# --profile, with both samplers. The program under test spends its time by the clock and in long
# stretches, so a share is off by a few samples at most, and not by chance. It writes what it
# measured to the file `spent`.
# shellcheck disable=SC2154 # run and start set variables.

load helpers
load profiling

export SPENT=spent

@test "perf events find 60, 30 and 10 percent, and trace nothing" {
    need_perf_events
    sctrace --profile --json -o trace "$SPENDER" shares 1000
    assert_known_shares
    assert_equal "$(final profile '[.sampler, .engine, .rows[0].object] | join(" ")')" "perf perf spender"
    run -0 sctrace --profile -o trace grep TracerPid /proc/self/status
    assert_match "$output" '\s0$'
}

@test "without perf events ptrace finds the same shares, and the report says why it was used" {
    need jq
    "${WITHOUT_PERF[@]}" sctrace --profile --json -o trace "$SPENDER" shares 2000
    assert_known_shares
    assert_equal "$(final profile .sampler)" ptrace
    assert_match "$(final profile '.notes[]')" 'not perf events: .*forbids perf_event_open'
    run -125 "${WITHOUT_PERF[@]}" sctrace --profile --sampler=perf true
    assert_one_notice "$output" 'cannot sample on task-clock: .*forbids'
}

@test "the top function of a real program is perf's, or with stops the script's" {
    need_perf_events
    need perf python3
    local top program=(/usr/bin/python3 -c '
def work(n):
    while n: n -= 1
work(15_000_000)')
    HOME=$PWD perf record -q -N -e task-clock:u -F 999 -o perf.data "${program[@]}"
    top=$(HOME=$PWD perf report -i perf.data --stdio -q --sort symbol | awk 'NR == 1 { print $3 }')
    [[ $top == *[a-z]* && $top != 0x* ]] || skip "perf cannot name python3's functions"
    sctrace --profile --sampler=perf --json -o trace "${program[@]}"
    assert_equal "$(final profile '.rows[0].symbol')" "$top"
    sctrace --profile --sampler=ptrace --json -o trace "${program[@]}"
    assert_equal "$(final profile '.rows[0].symbol')" work
}

sampler_for() {
    PATH=$PWD:$PATH sctrace --profile --json -o trace "$@" >/dev/null
    final profile .sampler
}

@test "Python is expected behind launchers and wrappers, and not where it is only data" {
    need_perf_events
    need python3
    printf '#!/usr/bin/env python3\n' >served
    printf '#!/bin/sh\n# not python\n  exec env MODE=live "served" "$@"\n' >wrapper
    printf '#!/bin/sh\n# not python\ntrue || \\\nexec ./itself\n' >itself
    chmod +x served wrapper itself
    assert_equal "$(sampler_for ./wrapper) $(sampler_for timeout 60 served) $(sampler_for sh -c wrapper)" "ptrace ptrace ptrace"
    assert_equal "$(sampler_for cat served) $(sampler_for env ./itself)" "perf perf"
}

@test "a pause of the sampler is not charged to the function that it finds next" {
    need jq python3
    start tracer sctrace --profile --sampler=ptrace --json -o trace python3 -c 'import os, time
def spin(until):
    while time.process_time() < until: sum(range(9999))
spin(0.2), print(os.getpid(), flush=True), spin(0.4), time.sleep(2), spin(1.2)'
    wait_until has_line tracer.out '[0-9]'
    sampler=$(status_field "$(<tracer.out)" TracerPid)
    ((sampler > 0))
    kill -STOP "$sampler"
    sleep 2.5
    kill -CONT "$sampler"
    finish "$tracer"
    assert_between "$(final profile .time_ns)" 1e8 1.6e9
}

shows_graph_and_lines() {
    local line
    line=$(grep -n 'the hot line' "$SOURCE/tests/programs/spender.c" | cut -d: -f1)
    sctrace --profile --sampler="$1" -kk --folded folded --json -o trace "$SPENDER" shares 400
    assert_between "$(share '.symbol == "work"' graph)" 80 100.1
    assert_between "$(final profile '.graph[] | select(.symbol == "work").self_percent')" 0 10
    assert_equal "$(final profile '.callers[] | select(.symbol == "thirty").caller')" middle
    assert_between "$(share ".line == $line or .line == $line - 1" lines)" 70 100.1
    assert_match "$(<folded)" '^spender;_start;.*;main;work;middle;thirty(;spend)? [0-9]+$'
}

@test "-kk and --folded give callers and lines, with perf events" {
    need_perf_events
    shows_graph_and_lines perf
}

@test "-kk and --folded give callers and lines, with ptrace" {
    need jq
    shows_graph_and_lines ptrace
}

@test "threads are merged, unless --by thread sets them apart" {
    need_perf_events
    sctrace --profile --record run.sct -t none -o live "$SPENDER" threads 300
    assert_equal "$(sctrace --profile --from run.sct)" "$(<live)"
    refute_match "$(<live)" '^Thread|.{81}'
    assert_match "$(<live)" '^share +time +samples +function +object$'
    sctrace --profile --by thread --json -o trace --from run.sct
    assert_equal "$(final profile '[.rows[] | select(.symbol == "sixty").command] | join(" ")')" sixty
    assert_equal "$(final profile '[.rows[] | select(.symbol == "thirty").command] | join(" ")')" thirty
    assert_refused 125 'record with --profile=wall' --profile=wall --from run.sct
}

@test "--object and --symbol narrow the rows, whose shares stay those of the whole" {
    need jq
    sctrace --profile --record run.sct -t none -o live "$SPENDER" shares 300
    sctrace --profile --symbol 't*' --object 'spend*' --json -o trace --from run.sct
    assert_equal "$(final profile '[.rows[].symbol] | sort | join(" ")')" "ten thirty"
    assert_between "$(final profile .matching_percent)" 20 60
    run -0 sctrace --profile --object nothing --from run.sct
    assert_match "$output" '^No sample fell in a function that matches'
}

@test "short-lived children and a thread's exec keep their symbols" {
    need_perf_events
    # shellcheck disable=SC2016 # The inner shell expands it.
    sctrace --profile --by process --json -o trace \
        sh -c 'for i in 1 2 3 4 5; do "$0" shares 30; done; "$0" exec 30' "$SPENDER"
    assert_equal "$(final profile '[.rows[] | select(.symbol == "sixty").pid] | unique | length')" 6
    # shellcheck disable=SC2016
    sctrace --profile --no-follow --json -o trace sh -c '"$0" shares 30; true' "$SPENDER"
    assert_equal "$(share '.symbol == "sixty"')" 0
}

@test "the time of threads that end before their first sample is not passed off as none" {
    need_perf_events
    sctrace --profile --frequency 99 --json -o trace "$SPENDER" relay 200
    assert_between "$(final profile .time_ns)" 0 100e6
    assert_between "$(final profile .used_ns)" 100e6 1e12
    assert_match "$(final profile '.notes[]')" 'samples cover [0-9]+% .* --frequency'
}

@test "functions without symbols are told apart by their unwind tables" {
    need_perf_events
    need strip
    strip -o bare "$SPENDER"
    sctrace --profile --json -o trace ./bare shares 300
    assert_match "$(final profile '.rows[0].symbol')" '^bare\+0x[0-9a-f]+$'
    assert_between "$(final profile '.rows[0].percent')" 45 75
    mv bare bare.whose-name-is-too-long-for-two-columns
    sctrace --profile -o trace ./bare.* shares 50
    assert_match "$(<trace)" ' bare.whos\.\.\.\+0x[0-9a-f]+ '
}

@test "-p with perf events does not attach, and sees new threads" {
    need_perf_events
    start_held target "$SPENDER" threads 300
    watch "$target" --profile --json
    is_untraced "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_share sixty 10
}

@test "-p with ptrace sees new threads" {
    need jq
    need_attach
    start_held target "$SPENDER" threads 500
    watch "$target" --profile --sampler=ptrace --by thread --json
    release
    finish "$target"
    finish "$tracer"
    assert_share sixty 13
    assert_equal "$(final profile '[.rows[] | select(.symbol == "sixty").command] | join(" ")')" sixty
}

@test "each of many running threads is sampled, or counted as left out" {
    need_perf_events
    need prlimit
    (($(</proc/sys/kernel/perf_event_max_sample_rate) >= 4000)) || skip "the kernel has lowered the sampling rate"
    start_held target "$SPENDER" crowd 60
    watch "$target" --profile --frequency 4000 --by thread --json
    start few prlimit --nofile=$((40 + 3 * $(getconf _NPROCESSORS_ONLN))) sctrace --profile -p "$target"
    wait_until has_line few.err '^sctrace: attached'
    release
    finish "$target"
    finish "$tracer"
    finish "$few"
    assert_between "$(final profile '[.rows[] | select(.symbol == "ten").tid] | unique | length')" 55 60
    assert_match "$(<few.err)" '^Note: [0-9]+ threads are left out'
}

shows_waits() {
    sctrace --profile=wall --sampler="$1" --folded folded --json -o trace "$SPENDER" naps 400
    assert_between "$(final profile '[.rows[] | select(.symbol == "nap" or .symbol == "await").time_ns] | add')" \
        400e6 "$(final profile .elapsed_ns)"
    assert_match "$(final profile '.rows[] | select(.symbol == "nap" and .state == "asleep").call')" nanosleep
    assert_match "$(final profile '.rows[] | select(.symbol == "await" and .state == "asleep").call')" poll
    assert_between "$(final profile '[.rows[] | select(.state == "running").time_ns] | add')" \
        300e6 "1000 * $(jq .charged.ten spent) + 200e6"
    assert_between "$(final profile '.time_ns / .elapsed_ns')" 0.5 1.1
    # It has frame pointers, which /proc does not give.
    assert_match "$(<folded)" ';main;nap;usleep;.*nanosleep [0-9]+$'
}

@test "wall time is shown by function and blocking call, with perf events" {
    need_perf_events
    shows_waits perf
}

@test "wall time is shown by function and blocking call, with ptrace" {
    need jq
    shows_waits ptrace
}

@test "--event and --period sample page faults" {
    need_perf_events
    sctrace --profile --event page-faults --period 10 --json -o trace "$SPENDER" faults 1000
    # Each thread may leave part of a period on each CPU.
    assert_between "$(final profile '.rows[] | select(.symbol == "touch").events')" \
        "4000 - 20 * $(nproc)" "4000 + 20 * $(nproc)"
    assert_equal "$(final profile '.events / .samples')" 10
}

@test "samples that a full ring drops are counted" {
    need_perf_events
    start_held target "$SPENDER" faults 10000
    watch "$target" --profile -k --event page-faults --json
    kill -STOP "$tracer"
    wait_until in_state "$tracer" T
    release
    finish "$target"
    kill -CONT "$tracer"
    finish "$tracer"
    assert_match "$(final profile '.notes[]')" 'samples were lost'
    assert_between "$(final profile '.lost + .samples')" 40000 41000
}

@test "the kernel's share is given without privilege" {
    need jq
    sctrace --profile --json -o trace sh -c 'ulimit -t 1; exec dd if=/dev/urandom of=/dev/null bs=1M' || true
    assert_between "$(final profile .kernel_percent)" 70 100
}

@test "it goes with -c, whose counts stay exact" {
    need jq
    local sampler
    for sampler in auto ptrace; do
        sctrace -c --profile --sampler=$sampler --json -o trace "$SPENDER" naps 250
        assert_equal "$(($(summary_of trace poll) + $(summary_of trace ppoll)))" 1
        assert_between "$(share '.symbol == "ten"')" 50 100.1
        assert_match "$(final profile '.notes[]')" 'calls were traced too'
    done
}

need_slices() {
    printf '%s\n' 6.12 "$(uname -r)" | sort -CV || skip "before Linux 6.12 a task cannot choose its slice"
}

slice_of() {
    sed -n 's/^se\.slice *: *//p' "/proc/$1/sched"
}

has_short_slice() {
    [[ $(slice_of "$1") == 100000 ]]
}

@test "the ptrace sampler takes a short slice, so as to be on time on the program's own CPU" {
    need_slices
    [[ $(slice_of $$) ]] || skip "this kernel does not show slices"
    start_held tracer sctrace --profile --sampler=ptrace -o trace "$PROGRAMS/survivor"
    wait_until has_short_slice "$(status_field "$(<survivor)" TracerPid)"
    assert_equal "$(slice_of "$(<survivor)")" "$(slice_of $$)"
    release
    finish "$tracer"
}

has_sampled_chat() {
    jq -es 'any(.[] | select(.type == "profile").rows[]; .symbol == "chat" and .samples >= 30)' trace &>/dev/null
}

# How many it takes in a given time is up to the scheduler, and is in the benchmark.
@test "ptrace samples the code between calls that come thick and fast" {
    need jq
    need_slices
    start tracer sctrace -c --profile --sampler=ptrace --interval 100ms --json -o trace "$SPENDER" chatter 1000000
    wait_until has_sampled_chat
    kill -TERM "$tracer"
    finish "$tracer" 143
}

@test "samples never find a thread in our code, since a profiled process gets no hooks" {
    need_perf_events
    sctrace -c --profile --json -o trace dd if=/dev/zero of=/dev/null bs=1 count=10000
    assert_equal "$(jq -r 'select(.type == "summary").engine' trace)" ptrace
}

@test "options that do not go together are refused before the program runs" {
    assert_refused 125 '--frequency needs --profile' --frequency 99 touch ran
    assert_refused 125 'either --frequency or --period' --profile --frequency 9 --period 9 touch ran
    assert_refused 125 "unknown event 'page-fault'; did you mean 'page-faults'" \
        --profile --event page-fault touch ran
    assert_refused 125 'only CPU time' --profile --sampler=ptrace --event page-faults touch ran
    assert_refused 125 'wall samples time' --profile=wall --event page-faults touch ran
    assert_refused 125 'too many' --profile --frequency 1000000 touch ran
    assert_refused 125 'needs --engine=ptrace' --profile=wall --engine=seccomp touch ran
    assert_refused 125 'cannot go with hooks|Zydis|x86-64' --profile=wall --funcs main touch ran
    assert_refused 125 'needs a report' --all-cpus touch ran
    assert_refused 125 'traces nothing' --all-cpus --profile --io touch ran
    assert_refused 125 'either --all-cpus or -p' --all-cpus --profile -p $$
    [[ ! -e ran ]]
}

@test "a time namespace loses no samples" {
    need_perf_events
    local offset
    need_namespaces --map-root-user --time true
    for offset in 100000 -5; do
        unshare --map-root-user --time --monotonic=$offset \
            sctrace --profile --sampler=perf --json -o trace "$SPENDER" shares 300
        # As time, since the kernel may have lowered the sampling rate.
        assert_between "$(final profile .time_ns)" 150e6 3000e6
    done
}

@test "a recording with only a profile shows it, with the call graph as a folded tree" {
    need jq
    sctrace --profile -k -t none --record run.sct -o trace "$PROGRAMS/spender" shares 300 >/dev/null
    sctrace --from run.sct >text
    assert_match "$(head -n 1 text)" '^Profile of spender'
    sed -n '/^total .*what it calls/,/^$/p' text >tree
    (($(wc -l <tree) <= 42))
    total=$(sctrace --from run.sct --json | jq '.graph[] | select(.symbol == "sixty").total_percent')
    assert_between "$(sed -nE 's/^ *([0-9.]+)% .*[|`]-sixty .*/\1/p' tree)" \
        "$(jq -n "$total - 0.06")" "$(jq -n "$total + 0.06")"
    sctrace --from run.sct --profile -k --rows all >unfolded
    assert_match "$(grep -A 1 -E -e '-middle ' unfolded | tail -n 1)" '[-| ]thirty '
    refute_match "$(<unfolded)" 'folded|frames\)'
}
