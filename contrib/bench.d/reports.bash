# What --io and --procs cost.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(io procs)

# against_counting LABEL MEASURE ARGS...: a row under -c, and one under --io.
against_counting() {
    local option sctrace_options
    for option in -c --io; do
        sctrace_options=("$option")
        row "$1, $option" "${@:2}"
    done
}

section_io() {
    local peer='' engines=(auto) sctrace_options=(--io) paths
    table ratios "Bytes by file (--io) beside counting (-c)"
    against_counting "one-byte dd" time_launched "${dd[@]}" "count=$(scaled 1000000)"
    against_counting find time_launched find tree tree tree tree tree -size +1
    against_counting tar time_launched tar --hard-dereference -cf /dev/zero tree tree tree
    against_counting "redis-server: time for a GET" time_redis launched
    engines=(ptrace)
    table ratios "The same after attaching"
    against_counting "one-byte dd" time_attached "${small_dd[@]}"
    against_counting "redis-server: time for a GET" time_redis attached
    engines=(auto)
    table figures "Peak resident memory under --io, in MiB"
    for paths in "$(scaled 200000)" "$(scaled 1000000)"; do
        row "$paths paths" peak_memory "$build/tests/programs/mover" many "$paths"
    done
}

section_procs() {
    local strace_options=(--seccomp-bpf -e trace=%process) sctrace_options=(--procs) unit
    for unit in $(seq "$(scaled 20)"); do
        echo "#include <stdio.h>
int unit$unit(void) { return puts(\"$unit\"); }" >"unit$unit.c"
    done
    table ratios "The process tree of a build (--procs; strace with --seccomp-bpf and %process)"
    row "gcc of many files" time_launched gcc -O2 -o units line.c unit*.c
}
