# What --profile and --counters cost, beside perf.
# shellcheck shell=bash disable=SC2034,SC2154 # Settings are shared with contrib/bench.

sections+=(profile chatter)

profilers=(untraced "perf record" "--profile --sampler=perf --frequency 1000"
    "--profile --sampler=perf --frequency 1000 -k"
    "--profile --sampler=ptrace" "--profile --sampler=ptrace -k" --profile=wall "--counters default")

time_profiled() {
    local words
    read -ra words <<<"$contender"
    case $contender in
    untraced) time_command "${as_user[@]}" "$@" ;;
    perf*)
        HOME=$PWD/open time_command "${as_user[@]}" perf record -q -N -e task-clock -F 1000 \
            -o open/perf.data "$@"
        ;;
    *) time_command "${as_user[@]}" open/sctrace "${words[@]}" -o open/trace "$@" ;;
    esac
}

# The differences are small, and noise only adds time, so the best of the runs stands for each.
profile_row() {
    local contender round index
    rm -f figures.*
    for round in $(seq "$runs"); do
        for index in "${!profilers[@]}"; do
            contender=${profilers[index]}
            time_profiled "${@:2}" >>"figures.$index"
        done
    done
    for index in "${!profilers[@]}"; do
        jq -s min "figures.$index"
    done | awk -v label="$1" '
        NR == 1 { base = $1; printf "| %s | %.0f ms |", label, 1000 * $1; next }
        { printf " %+.1f%% |", 100 * ($1 / base - 1) }
        END { print "" }'
}

# A look that is late finds the thread stopped at its next call, and not in its own code.
section_chatter() {
    local round
    printf '\n### %s\n\n%s\n%s\n' "The ptrace sampler with -c, on 300 ms of work with a call every 0.1 ms" \
        "| Run | Samples | In the code between the calls |" "|---|---:|---:|"
    for round in $(seq "$runs"); do
        "$build/sctrace" -c --profile --sampler=ptrace --json -o chatter "$build/tests/programs/spender" chatter 300
        jq -r --arg round "$round" 'select(.type == "profile")
            | "| \($round) | \(.samples) | \([.rows[] | select(.symbol == "chat").samples] | add // 0) |"' chatter
    done
}

# As an ordinary user. Root also samples the kernel, and reads its symbols once.
section_profile() {
    local as_user=()
    mkdir -p open && cp "$build/sctrace" open/
    if ((EUID == 0)); then
        as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
        chmod a+x . && chown -R 65534 open
    fi
    if ! "${as_user[@]}" open/sctrace --profile --sampler=perf -o open/trace true; then
        say "the profile section needs perf events"
        return
    fi
    printf '\n### %s\n\n%s\n%s\n' "Profiling without root: added time, from start to report (best of the runs)" \
        "| Workload | Untraced | perf record, 1 kHz | perf events, 1 kHz | with -k | ptrace | with -k | wall | counters |" \
        "|---|---:|---:|---:|---:|---:|---:|---:|---:|"
    profile_row "python3 computing" /usr/bin/python3 -c "sum(i * i for i in range($(scaled 40000000)))"
    profile_row "one-byte dd" "${dd[@]}" "count=$(scaled 2000000)"
}
