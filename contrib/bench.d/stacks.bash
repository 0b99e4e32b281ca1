# What -k costs, beside strace's.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(stacks)

section_stacks() {
    local strace_options=(-k) sctrace_options=(-k) engines=(ptrace)
    local callers=$build/tests/programs/callers
    table ratios "A listing with stacks (-k)"
    row "one stack of 8 frames, repeated" time_launched "$callers" deep 0 "$(scaled 2000)"
    row "one stack of 28 frames, repeated" time_launched "$callers" deep 20 "$(scaled 600)"
    row "python3 starting" time_launched /usr/bin/python3 -c pass
    local peer=''
    sctrace_options=(-c) engines=(auto)
    table ratios "Counting with callers (-c -k), on a loop with a stack of 15 frames"
    row "-c alone" time_launched "$callers" deep 6 "$(scaled 2000000)"
    sctrace_options=(-c -k)
    row launched time_launched "$callers" deep 6 "$(scaled 2000000)"
    row attached time_attached "$callers" deep 6 "$(scaled 2000000)"
    engines=(ptrace)
    row "launched, with --engine=ptrace" time_launched "$callers" deep 6 "$(scaled 40000)"
}
