# What each engine costs.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(fast launched floor attached one_cpu filtered listing redis crowds memory idle)

section_fast() {
    go_writer "$(scaled 2000000)"
    default_engine_table launched
    default_engine_table attached
}

default_engine_table() {
    local peer='' engines=(auto) trees=() large_dd=("${dd[@]}" "count=$(scaled 1000000)")
    [[ ! $beside || $1 == attached ]] || engines+=(beside)
    ! can_use_bpftrace || engines+=(bpftrace)
    for _ in {1..25}; do
        trees+=(tree)
    done
    table ratios "The default engine, $1 (-c)"
    row "one-byte dd, $(scaled 2000000) calls" "time_$1" "${large_dd[@]}"
    row "four busy threads" "time_$1" "$build/tests/programs/busy_threads" 4 "$(scaled 1000000)"
    row find "time_$1" find "${trees[@]}" "${trees[@]}" -size +1
    row tar "time_$1" tar --hard-dereference -cf /dev/zero "${trees[@]:0:15}"
    row "a Go program writing in a loop" "time_$1" ./writer
    row "redis-server: time for a GET" time_redis "$1"
    row "PostgreSQL: time for a SELECT" time_postgres "$1"
    row "gcc of one line" "time_$1" "${gcc[@]}"
    # shellcheck disable=SC2016 # The inner shell expands it.
    row "a shell that runs 300 short commands" "time_$1" sh -c 'for _ in $(seq 300); do /bin/true; done'
    local sctrace_options=(-t fdatasync)
    row "that dd, with -t fdatasync in place of -c" "time_$1" "${large_dd[@]}"
    sctrace_options=()
    row "that dd, as a full listing to a file" "time_$1" "${large_dd[@]}"
}

go_writer() {
    cat >writer.go <<END
package main

import "os"

func main() {
	sink, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	for i := 0; i < $1; i++ {
		sink.Write([]byte{0})
	}
}
END
    GOCACHE=$PWD/go-cache quietly go build -o writer writer.go
}

section_floor() {
    local engines=(ptrace floor)
    table ratios "The ptrace engine beside the floor: a loop that only reads and resumes each stop"
    row "one-byte dd" time_launched "${small_dd[@]}"
    row find time_launched "${find[@]}"
    row "gcc of one line" time_launched "${gcc[@]}"
    local strace_options=() sctrace_options=()
    row "that dd, as a full listing to a file" time_launched "${small_dd[@]}"
    row "that find, likewise" time_launched "${find[@]}"
}

section_launched() {
    table ratios "Counting a launched command (-c)"
    row "one-byte dd" time_launched "${small_dd[@]}"
    row find time_launched "${find[@]}"
    row tar time_launched "${tar[@]}"
    row "python3 importing asyncio" time_launched python3 -c 'import asyncio'
    row "gcc of one line" time_launched "${gcc[@]}"
}

section_attached() {
    local engines=(ptrace auto)
    table ratios "Counting after attaching (-c -p)"
    row "one-byte dd" time_attached "${small_dd[@]}"
    row find time_attached "${find[@]}"
    row "gcc of one line" time_attached "${gcc[@]}"
}

# For the rest of the subshell.
keep_to_one_cpu() {
    taskset -cp "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" \
        "$BASHPID" >/dev/null
}

section_one_cpu() (
    keep_to_one_cpu
    table ratios "Counting with tracer and command on one CPU"
    row "one-byte dd" time_launched "${small_dd[@]}"
    row find time_launched "${find[@]}"
    row "gcc of one line" time_launched "${gcc[@]}"
)

section_filtered() {
    local strace_options=(--seccomp-bpf -e trace=accept) sctrace_options=(-t accept) engine
    local filtering=()
    # Stopping at each of two million calls would take minutes.
    for engine in "${engines[@]}"; do
        [[ $engine == ptrace ]] || filtering+=("$engine")
    done
    local engines=("${filtering[@]}")
    table ratios "Selecting a call that is never made (-t accept; strace with --seccomp-bpf)"
    row "one-byte dd" time_launched "${dd[@]}" "count=$(scaled 1000000)"
}

section_listing() {
    local strace_options=() sctrace_options=()
    table ratios "A full listing to a file"
    row "one-byte dd" time_launched "${small_dd[@]}"
    row find time_launched "${find[@]}"
}

section_redis() {
    table ratios "Counting redis-server: time for a GET, from 50 clients on a Unix socket"
    row launched time_redis launched
    row attached time_redis attached
}

# A stop costs twice as much across CPUs, and where the two land would differ from row to row.
section_crowds() (
    local calls
    keep_to_one_cpu
    calls=$(scaled 10000)
    table ratios "Counting in a crowded process on one CPU: time for a call"
    row "1 thread, 1 descriptor" time_self_reported "$build/tests/programs/crowd" 0 1 "$calls"
    row "1,000 threads" time_self_reported "$build/tests/programs/crowd" 999 1 "$calls"
    row "10,000 descriptors" time_self_reported "$build/tests/programs/crowd" 0 10000 "$calls"
)

section_memory() {
    local calls
    table figures "Peak resident memory of the largest process under -c, in MiB"
    for calls in "$(scaled 10000)" "$(scaled 100000)"; do
        row "$calls calls" peak_memory "${dd[@]}" "count=$((calls / 2))"
    done
}

section_idle() {
    table figures "The tracer's CPU time while its target sleeps, in ms a second"
    row launched idle_cpu launched
    row attached idle_cpu attached
}
