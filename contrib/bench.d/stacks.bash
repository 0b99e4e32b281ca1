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
}
