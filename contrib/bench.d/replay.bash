# How fast recordings are read, and in how much memory.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(record replay)

# record_calls FILE CALLS OPTIONS...
record_calls() {
    "$build/sctrace" --record "$1" "${@:3}" "${dd[@]}" "count=$(($2 / 2))"
}

# replay_once OPTIONS...: prints the seconds, and then the peak memory in KiB.
replay_once() {
    local began=$EPOCHREALTIME
    command time -f %M -o kibibytes "$build/sctrace" "$@" >/dev/null
    jq -c "[$EPOCHREALTIME - $began, .]" kibibytes
}

# replay_row LABEL FILES OPTIONS...: each @ in the options is the recording, of which it reads FILES.
replay_row() {
    local options=("${@:3}") round
    for round in $(seq "$runs"); do
        replay_once "${options[@]/@/long.sct}"
    done >figures
    printf '| %s | %.1f | %.1f | %.1f |\n' "$1" "$(jq "$2 * $calls / .[0] / 1e6" figures | median)" \
        "$(replay_once "${options[@]/@/short.sct}" | jq '.[1] / 1024')" \
        "$(jq '.[1] / 1024' figures | median)"
}

bytes_for_a_call() {
    [[ $contender != untraced ]] || { echo - && return; }
    "${tracer[@]}" "$@" >/dev/null
    "$build/sctrace" --score --json --from run.sct | jq "$(stat -c %s run.sct) / .syscalls"
}

section_record() {
    local peer='' engines=(auto ${beside:+beside}) sctrace_options=(--record run.sct)
    local large_dd=("${dd[@]}" "count=$(scaled 1000000)")
    table ratios "Recording (--record)"
    row "one-byte dd" time_launched "${large_dd[@]}"
    table figures "Bytes for a call in a recording"
    row "one-byte dd" bytes_for_a_call "${large_dd[@]}"
    row find bytes_for_a_call "${find[@]}"
}

section_replay() {
    local calls peer='' engines=(auto) sctrace_options=(--record last.sct --keep-last 10M)
    calls=$(scaled 2000000)
    record_calls long.sct "$calls"
    record_calls short.sct $((calls / 10))
    printf '\n### Reading a recording of %d calls of dd\n\n' "$calls"
    echo "| View | Million events a second | MiB, for a tenth of the calls | MiB, for all |"
    echo "|---|---:|---:|---:|"
    replay_row --score 1 --from @ --score
    replay_row -c 1 --from @ -c
    replay_row --io 1 --from @ --io
    replay_row "the listing" 1 --from @
    replay_row "-c of two, merged" 2 --from @ @ -c
    replay_row --compare 2 --compare @ @
    rm long.sct short.sct
    table figures "Peak resident memory under --keep-last 10M, in MiB"
    row "$((calls / 10)) calls" peak_memory "${dd[@]}" "count=$((calls / 20))"
    row "$calls calls" peak_memory "${dd[@]}" "count=$((calls / 2))"
}
