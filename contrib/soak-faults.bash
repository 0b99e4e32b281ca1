# The sections of contrib/soak on load, and on faults of sctrace itself.
# shellcheck disable=SC2154 # The settings are contrib/soak's.

sections+=(threads processes storm cycles killed)

# One for each way of touching a target.
attach_modes=("-c" "-v -y" "-k -t write" "--io --states" "--locks" "--locks=hold" "--funcs step_sum"
    "--profile --sampler=ptrace" "--profile=wall" "--record run.sct")

compile() {
    cc -O2 -pthread -I"$stage/source/tests" -o "$1" "$stage/source/tests/soak/$1.c"
}

# await COMMAND...: until it succeeds, for at most 20 seconds.
await() {
    local deadline=$((SECONDS + 20))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never became true: $*" && return 1; }
        sleep 0.002
    done
}

# floods KIND COUNT CALLS: under each engine, getppid is counted exactly.
floods() {
    local engine
    compile flood || return
    for engine in ptrace seccomp fast; do
        echo -n "$engine: "
        timeout -k 5 900 "$stage/sctrace" --engine="$engine" -c --json -o trace ./flood "$1" "$2" &&
            jq -ers --argjson want "$3" '.[].rows[]? | select(.name == "getppid")
                | "\(.calls) of \($want) calls counted", .calls == $want' trace >counted
        local status=$?
        head -n 1 counted
        ((status == 0)) || return
    done
}

section_threads() {
    floods threads 2000 20000
}

section_processes() {
    floods processes 20000 20000
}

section_storm() {
    floods signals 100000 100000
}

is_free() {
    [[ -e /proc/$1 ]] && ! grep -sqE '^(TracerPid:\s[1-9]|State:\s[Tt])' /proc/"$1"/task/*/status
}

# What attaching must leave as it was.
describe_server() {
    grep -E '^(Threads|Sig(Blk|Ign|Cgt)|Seccomp|Cpus_allowed):' "/proc/$1/status"
    grep -E '^\S+ ..x' "/proc/$1/maps"
    find "/proc/$1/fd" -mindepth 1 | wc -l
}

has_served_more_than() {
    (($(redis-cli -s redis.sock get counter 2>/dev/null || echo 0) + 0 > $1)) 2>/dev/null
}

section_cycles() (
    trap 'kill $(jobs -p); wait' EXIT
    redis-server --port 0 --unixsocket redis.sock --save '' --appendonly no >server.log &
    server=$!
    await test -S redis.sock || exit
    redis-benchmark -s redis.sock -c 8 -n 2000000000 -q incr counter &>load.log &
    load=$!
    await has_served_more_than 1000 && sleep 0.1 && describe_server "$server" >before || exit
    for ((cycle = 0; cycle < 20 * runs; cycle++)); do
        mode=${attach_modes[cycle % ${#attach_modes[@]}]/step_sum/processCommand}
        # shellcheck disable=SC2086 # The mode is several words.
        "$stage/sctrace" $mode -o trace --duration "$((1 + RANDOM % 20))ms" -p "$server" 2>said &&
            is_free "$server" && continue
        echo "cycle $cycle, with $mode: $(<said)"
        exit 1
    done
    describe_server "$server" | diff before - || exit
    await has_served_more_than "$(redis-cli -s redis.sock get counter)" && kill -0 "$load" &&
        echo "$cycle cycles, during which it served $(redis-cli -s redis.sock get counter) requests"
)

has_made_more_rounds_than() {
    local made
    read -r made 2>/dev/null <rounds && ((made > $1))
}

# survives SIGNAL MODE: sctrace gets the signal at a random moment of its start or its work.
survives() {
    local tracer made
    # shellcheck disable=SC2086 # The mode is several words.
    env --default-signal "$stage/sctrace" $2 -o trace -p "$target" 2>said &
    tracer=$!
    # Until env has run, a job in the background ignores SIGINT.
    await test "/proc/$tracer/exe" -ef "$stage/sctrace"
    sleep "$(printf '0.%04d' $((RANDOM % (RANDOM % 2 ? 100 : 800))))"
    kill "-$1" "$tracer"
    # SIGPIPE that no write has caused is no reason to leave.
    [[ $1 != PIPE ]] || kill -TERM "$tracer"
    wait "$tracer"
    await is_free "$target" && read -r made <rounds && await has_made_more_rounds_than $((made + 2))
} 2>/dev/null

# The reader of the listing goes away.
survives_closed_pipe() {
    local made
    "$stage/sctrace" -p "$target" 2>&1 | head -c $((1 + RANDOM)) >/dev/null
    await is_free "$target" && read -r made <rounds && await has_made_more_rounds_than $((made + 2))
}

# may_interrupt SIGNAL MODE: the limits that docs/engines.md states.
may_interrupt() {
    [[ $1 == KILL || $2 == --profile* ]]
}

section_killed() {
    local signal mode run target status seen failures=0 kills=0 interrupted=0
    compile steady || return
    for signal in INT TERM HUP PIPE KILL; do
        for mode in "${attach_modes[@]}"; do
            ./steady >interruptions &
            target=$!
            await has_made_more_rounds_than 0 || return
            for ((run = 0; run < runs / 2; run++, kills++)); do
                survives "$signal" "$mode" || break
                [[ $signal != PIPE || $mode != -c ]] || survives_closed_pipe || break
            done
            # Hooks outlast SIGKILL, and the next sctrace must take them out.
            # shellcheck disable=SC2086 # The mode is several words.
            [[ $signal != KILL ]] || "$stage/sctrace" $mode -o trace --duration 50ms -p "$target" 2>said
            rm -f rounds
            ((run == runs / 2)) || kill -KILL "$target"
            wait "$target"
            status=$? seen=$(wc -l <interruptions)
            interrupted=$((interrupted + seen))
            ((status == 0)) && { ((seen == 0)) || may_interrupt "$signal" "$mode"; } && continue
            echo "after SIG$signal with $mode, the target had $seen EINTR and status $status: $(<said)"
            failures=$((failures + 1))
        done
    done
    echo "$kills signals, $failures failures; epoll_wait got EINTR $interrupted times"
    ((failures == 0))
}
