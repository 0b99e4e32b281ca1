# How contrib/bench takes its measurements and prints them.
# shellcheck disable=SC2154 # The settings are contrib/bench's.

peer=strace # empty for a workload that would take it minutes
strace_options=(-c)
sctrace_options=(-c)

scaled() {
    awk -v size="$1" -v scale="$scale" 'BEGIN { printf "%d", (size * scale < 2 ? 2 : size * scale) }'
}

median() {
    jq -s 'sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2'
}

enter_scratch_folder() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
}

describe_machine() {
    echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | sed -n 1p), $(nproc) CPUs, Linux $(uname -r | cut -d- -f1)," \
        "strace $(strace -V | sed -n '1s/.* //p'). Medians of $runs runs, at scale $scale."
    echo "A tracer's column is its time over the untraced time; a gain is strace's time over its own."
}

# Tables

# table ratios|figures TITLE
table() {
    local engine header="| Workload | Untraced |${peer:+ $peer |}"
    table_kind=$1
    for engine in "${engines[@]}"; do
        header+=" $engine |"
        [[ $table_kind == figures || -z $peer ]] || header+=" Gain |"
    done
    printf '\n### %s\n\n%s\n' "$2" "$header"
    sed -E 's/[^|]+/---:/g; s/:\|/|/' <<<"$header"
}

# row LABEL MEASURE ARGS...: the measure runs once a round for each `contender`, whose command is in
# `tracer`. It prints a figure (seconds, in a table of ratios), or "-" where it does not apply.
row() {
    local contender tracer round figures=()
    rm -f figures.*
    # The contenders take turns, so that a machine whose speed drifts treats them alike.
    for round in $(seq "$runs"); do
        for contender in untraced $peer "${engines[@]}"; do
            case $contender in
            untraced) tracer=() ;;
            strace) tracer=(strace -f -qq "${strace_options[@]}" -o trace) ;;
            uftrace) tracer=(uftrace record -d uftrace.data "${uftrace_options[@]}") ;;
            beside) tracer=("$beside" "${sctrace_options[@]}" -o trace) ;;
            bpftrace) tracer=() && count_with_bpftrace ;;
            floor) tracer=("$build/tests/programs/bare_tracer") ;;
            *) tracer=("$build/sctrace" --engine="$contender" "${sctrace_options[@]}" -o trace) ;;
            esac
            (trap end_background EXIT && "${@:2}") >>"figures.$contender"
            [[ $contender != bpftrace ]] || end_background
        done
    done
    for contender in untraced $peer "${engines[@]}"; do
        figures+=("$(grep -m 1 -x -- - "figures.$contender" || median <"figures.$contender")")
    done
    awk -v label="$1" -v kind="$table_kind" -v peer="$peer" '
        function rounded(x) { return sprintf(x >= 100 ? "%.0f" : x >= 10 ? "%.1f" : "%.2f", x) }
        function ratio(a, b) { return a == "-" || b == "-" ? "-" : rounded(a / b) "×" }
        function time(s) {
            return s == "-" ? s : s >= 1e-3 ? rounded(s * 1e3) " ms" : rounded(s * 1e6) " µs"
        }
        kind == "figures" { for (i = 1; i <= NF; i++) cells = cells " | " ($i == "-" ? $i : rounded($i)) }
        kind == "ratios" {
            cells = " | " time($1) " | " ratio($2, $1)
            for (i = 3; i <= NF; i++)
                cells = cells " | " ratio($i, $1) (peer ? " | " ratio($2, $i) : "")
        }
        { print "| " label cells " |" }' <<<"${figures[*]}"
}

# Targets in the background

end_background() {
    local pid
    for pid in $(jobs -p) ${target-}; do
        kill "$pid" 2>/dev/null || true
    done
    wait
}

await() {
    local deadline=$((SECONDS + 20))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || { say "gave up waiting for: $*" && return 1; }
        sleep 0.01
    done
}

# It counts and times the calls of the whole machine, until end_background.
count_with_bpftrace() {
    # shellcheck disable=SC2016 # These are bpftrace's variables.
    bpftrace -e 'BEGIN { printf("ready\n"); }
        tracepoint:raw_syscalls:sys_enter { @began[tid] = nsecs; }
        tracepoint:raw_syscalls:sys_exit /@began[tid]/ {
            @calls[args->id] = count(); @time[args->id] = sum(nsecs - @began[tid]); }' \
        >bpftrace.log 2>&1 &
    await grep -q ready bpftrace.log
}

can_use_bpftrace() {
    ((EUID == 0)) && bpftrace -e 'tracepoint:raw_syscalls:sys_enter { exit(); }' &>/dev/null
}

# applies launched|attached: whether this contender can trace that way here.
applies() {
    [[ $1 == attached && ${#tracer[@]} != 0 ]] || return 0
    [[ $contender == strace || $attaching_engines == *" $contender "* ]] || return
    ((EUID == 0)) || ! grep -sq '[1-3]' /proc/sys/kernel/yama/ptrace_scope
}

# start_target launched|attached|later COMMAND...: runs it under the contender, with its id in `target`.
start_target() {
    local launcher=()
    [[ $1 != launched ]] || launcher=("${tracer[@]}")
    rm -f target
    # shellcheck disable=SC2016 # The inner shell expands these.
    "${launcher[@]}" sh -c 'echo $$ >target; exec "$@"' sh "${@:2}" >/dev/null &
    await test -s target
    target=$(<target)
    [[ $1 != attached ]] || attach_to_target
}

attach_to_target() {
    ((${#tracer[@]})) || return 0
    "${tracer[@]}" "$@" -p "$target" >/dev/null 2>attach.log &
    await grep -q '^TracerPid:\s[1-9]' "/proc/$target/status"
}

# Measures

time_command() {
    # The untraced run comes first, and warms the caches for all.
    local warmup=0
    [[ $contender != untraced || $round != 1 ]] || warmup=1
    quietly hyperfine -N --warmup "$warmup" --runs 1 --export-json times.json -- "${*@Q}"
    jq '.results[0].median' times.json
}

time_launched() {
    time_command "${tracer[@]}" "$@"
}

# The tracer attaches to a shell that runs the command on request, so attaching is not in the time.
time_attached() {
    applies attached || { echo - && return; }
    rm -f requests replies
    mkfifo requests replies
    # shellcheck disable=SC2016 # The inner shell expands these.
    start_target attached sh -c 'exec 3<>requests 4<>replies
        while read -r _ <&3; do "$@"; echo $? >&4; done' sh "$@"
    # shellcheck disable=SC2016
    time_command sh -c 'echo >requests; read -r status <replies; exit "$status"'
}

# For a command whose last line is its own measure, in nanoseconds. In a pipeline, the start
# of jq would take a CPU from it for 30 ms.
time_self_reported() {
    "${tracer[@]}" "$@" >reported
    tail -n 1 reported | jq '. / 1e9'
}

time_redis() {
    applies "$1" || { echo - && return; }
    local requests
    # At full speed, a few thousand requests would be over before the rate had settled.
    requests=$(scaled "$([[ " strace ptrace seccomp " == *" $contender "* ]] && echo 8000 || echo 100000)")
    start_target "$1" redis-server --port 0 --unixsocket redis.sock --save '' --appendonly no
    await redis-cli -s redis.sock ping
    redis-benchmark -s redis.sock -t get -n "$requests" --csv >reported
    awk -F '"' '$2 == "GET" { print $4 }' reported | jq '1 / .'
}

# PostgreSQL refuses to run as root.
as_database_user() {
    database_user=()
    ((EUID != 0)) || database_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    PATH=$PATH:$(echo /usr/lib/postgresql/*/bin)
}

time_postgres() {
    applies "$1" || { echo - && return; }
    local database_user database=(-h "$PWD/database" postgres) is_new=
    as_database_user
    if [[ ! -d database ]]; then
        chmod a+x . && mkdir -m 777 database && is_new=1
        quietly "${database_user[@]}" initdb -U bench database/data
    fi
    start_target "${1/attached/later}" "${database_user[@]}" \
        postgres -D database/data -k "$PWD/database" -c listen_addresses= 2>database.log
    await pg_isready -U bench -h "$PWD/database" -d postgres
    [[ ! $is_new ]] || quietly pgbench -i -U bench "${database[@]}"
    [[ $1 == launched ]] || attach_to_target --descendants
    pgbench -S -c 4 -T 3 -U bench "${database[@]}" 2>/dev/null | awk '$1 == "tps" { print 1 / $3 }'
}

peak_memory() {
    command time -f %M -o kibibytes "${tracer[@]}" "$@"
    jq '. / 1024' kibibytes
}

cpu_nanoseconds() {
    awk '{ sum += $1 } END { printf "%.0f", sum }' /proc/"$1"/task/*/schedstat
}

idle_cpu() {
    [[ $contender != untraced ]] || { echo - && return; }
    applies "$1" || { echo - && return; }
    local pid before seconds=1
    start_target "$1" sleep 1000
    pid=$(sed -n 's/^TracerPid:\s//p' "/proc/$target/status")
    sleep 0.3 # Starting up is not idling.
    before=$(cpu_nanoseconds "$pid")
    sleep "$seconds"
    jq -n "($(cpu_nanoseconds "$pid") - $before) / $seconds / 1e6"
}
