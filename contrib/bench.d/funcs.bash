# What --funcs and --locks=hold cost.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(funcs)

# time_counted CALLS COMMAND...: fails unless sctrace counts that many.
time_counted() {
    time_launched "${@:2}"
    [[ $contender != ptrace ]] || [[ $(jq .calls trace) == "$1" ]] || { say "not $1 calls" && return 1; }
}

calls_counted() {
    [[ $contender != untraced ]] || { echo - && return; }
    "${tracer[@]}" "$@" 2>/dev/null || true
    if [[ $contender == ltrace ]]; then awk '$NF == "total" { print $3 }' trace; else jq .calls trace; fi
}

section_funcs() {
    local peer=ltrace engines=(ptrace) sctrace_options=(--json --funcs shape_plain) ltrace_options
    local calls called=$build/tests/programs/called
    calls=$(scaled 10000)
    ltrace_options=(-L -x shape_plain)
    table ratios "Counting the calls of functions (--funcs; ltrace -f -c, whose gain this is)"
    row "$calls calls" time_counted "$calls" "$called" one "$calls"
    row "$calls calls in four threads" \
        time_counted $((calls / 4 * 4)) "$called" one-in-threads $((calls / 4))
    sctrace_options=(--funcs 'libc:malloc,libc:free') ltrace_options=(-L -x malloc@libc.so.6+free@libc.so.6)
    row "malloc and free in find" time_launched find tree/1 tree/2 tree/3 -size +1
    sctrace_options=(--json --funcs shape_plain) ltrace_options=(-L -x shape_plain)
    table figures "How many of those calls are counted"
    row "$calls calls in four threads" calls_counted "$called" one-in-threads $((calls / 4))
    peer='' sctrace_options=(--locks=hold)
    table ratios "Hold times (--locks=hold)"
    row "250 acquisitions, and 65 ms asleep" time_launched "$build/tests/programs/holding"
}
