# What --io and --procs cost, and how all reports grow with their input.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(io procs growth)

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

# seconds_for KIND COUNT OPTIONS...
seconds_for() {
    local round
    for round in $(seq "$runs"); do
        time_command "$build/sctrace" "${@:3}" -o trace "$build/tests/programs/multitude" "$1" "$2"
    done | median
}

section_growth() {
    local kind count option
    local options=(-c --io --states --wakeups --procs --findings --locks "--html page.html")
    printf '\n### Time for ten times as many, over the time for the usual number\n\n| Of |'
    printf ' %s |' "${options[@]%% *}"
    printf '\n|---|%s\n' "$(printf -- '---:|%.0s' "${options[@]}")"
    for kind in sockets pipes locks threads mappings; do
        count=$(scaled 400)
        printf '| %s %s |' "$count" "$kind"
        for option in "${options[@]}"; do
            # shellcheck disable=SC2086 # An option may be several words.
            printf ' %.1f× |' "$(jq -n "$(seconds_for $kind $((10 * count)) $option) / $(seconds_for $kind "$count" $option)")"
        done
        echo
    done
}
