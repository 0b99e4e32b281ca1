# The sections of contrib/soak on what hooks leave behind, when sctrace is killed and when it leaves.
# shellcheck disable=SC2154 # The settings are contrib/soak's.

sections+=(survivors function_kills unchanged)

# A program has prepare_NAME, which sets `program`. A server also has the functions is_up_NAME,
# load_NAME, which fails on any error, and end_NAME. The others check themselves until "stop" exists.

prepare_cxx() {
    g++ -O2 -pthread -o survivor "$stage/source/tests/soak/survivor.cc" && program=(./survivor)
}

prepare_go() {
    go build -o survivor "$stage/source/tests/soak/survivor.go" && program=(./survivor)
}

prepare_node() {
    program=(node "$stage/source/tests/soak/survivor.js")
}

prepare_java() {
    javac -d . "$stage/source/tests/soak/Survivor.java" && program=(java Survivor)
}

prepare_redis() {
    program=(redis-server --port 0 --unixsocket redis.sock --save '' --appendonly no)
}

is_up_redis() {
    redis-cli -s redis.sock ping
}

load_redis() {
    redis-cli -s redis.sock set counter 0 && redis-benchmark -s redis.sock -c 8 -n 8000 -q incr counter &&
        [[ $(redis-cli -s redis.sock get counter) == 8000 ]]
}

end_redis() {
    redis-cli -s redis.sock shutdown
}

prepare_postgres() {
    PATH=$PATH:$(echo /usr/lib/postgresql/*/bin)
    export PGHOST=$PWD PGDATABASE=postgres PGUSER=soak
    program=(postgres -D data -k "$PWD" -c listen_addresses= -c fsync=off)
    quietly initdb -U soak data && quietly pg_ctl -D data -l log -o "${program[*]:3}" start &&
        quietly pgbench -i && quietly pg_ctl -D data stop
}

is_up_postgres() {
    pg_isready
}

load_postgres() {
    pgbench -n -c 3 -t 100 && [[ $(psql -Atc 'select (select sum(tbalance) from pgbench_tellers)
        = (select sum(bbalance) from pgbench_branches)') == t ]]
}

end_postgres() {
    pg_ctl -D data stop && ! grep 'terminated by signal' output
}

prepare_nginx() {
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    sed "s/PORT/$port/; s/access[.]log/off/" "$stage/source/tests/soak/nginx.conf" >nginx.conf
    seq 2000 >page
    program=(nginx -p "$PWD" -e errors -c nginx.conf)
}

is_up_nginx() {
    curl -s --noproxy '*' "http://127.0.0.1:$port/page" | cmp - page
}

load_nginx() {
    wrk -t 1 -c 8 -d 1s "http://127.0.0.1:$port/page" >load && ! grep -E 'errors|Non-2xx' load && is_up_nginx
}

end_nginx() {
    kill -QUIT "$target" && [[ ! -s errors ]]
}

is_server() {
    declare -F "load_$name" >/dev/null
}

keep_loading() {
    await "is_up_$name" &>/dev/null || return
    until [[ -e stop ]]; do
        "load_$name" &>load.log || return
    done
}

# start_program [TRACER...]: its status goes to a file, since it may outlive its parent.
start_program() {
    rm -f stop status target
    # shellcheck disable=SC2016 # The inner shells expand these.
    "$@" sh -c 'sh -c '\''echo $$ >target; exec "$@"'\'' sh "$@"; echo $? >status' sh "${program[@]}" &>output &
    launcher=$!
    await test -s target || return
    target=$(<target)
    loader=
    ! is_server || { keep_loading & loader=$!; }
}

finish_program() {
    local is_well=true
    touch stop
    if [[ $loader ]]; then
        wait "$loader" || is_well=false
        "end_$name" >/dev/null || is_well=false
    fi
    await test -s status && [[ $(<status) == 0 ]] && $is_well && return
    kill -KILL "$target" 2>/dev/null
    echo "$name ended with status $(cat status): $(tail -n 5 output load.log 2>/dev/null)"
    return 1
}

# kill_soon PID LONGEST: a launching sctrace is two processes.
kill_soon() {
    local tracer
    sleep "$((RANDOM % (RANDOM % 2 ? $2 : $2 / 5)))e-3"
    tracer=$(<"/proc/$1/task/$1/children")
    # shellcheck disable=SC2086 # There may be none.
    kill -KILL $tracer "$1"
    wait "$1"
    kills=$((kills + 1))
} 2>/dev/null

is_mostly_fast() {
    jq -ers '.[] | select(.type == "summary") | "\(.fast_calls) of \(.calls) calls were fast",
        2 * .fast_calls > .calls' trace >share && head -n 1 share
}

attach_to_survivor() {
    local tracer
    "$stage/sctrace" -c --json -o trace --descendants --duration 3s -p "$target" 2>notices &
    tracer=$!
    [[ $name != cxx ]] || { await grep -qs attached notices && touch count; }
    wait "$tracer" && is_mostly_fast || return
    [[ $name != cxx ]] || diff <(echo 100000) <(jq '.rows[]? | select(.name == "getppid").calls' trace) || return
    ! grep '^7e8000000000' "/proc/$target/maps"
}

survive_kills() {
    local run modes=(-c "-t fdatasync" "-y") is_well=true
    for ((run = 0; run < runs * 9 / 10; run++)); do
        # shellcheck disable=SC2086 # The mode is several words.
        start_program "$stage/sctrace" ${modes[run % 3]} -o /dev/null || return
        kill_soon "$launcher" 1000
        finish_program || return
    done
    start_program || return
    for ((run = 0; run < 2 * runs; run++)); do
        # shellcheck disable=SC2086
        "$stage/sctrace" -q ${modes[run % 3]} -o /dev/null --descendants -p "$target" 2>said &
        kill_soon $! 400
        await is_free "$target" || break
    done
    echo -n "$name: "
    attach_to_survivor || is_well=false
    finish_program && $is_well
}

section_survivors() {
    local name program target launcher loader port kills=0 failures=0
    for name in ${SURVIVORS:-cxx go node java redis postgres nginx}; do
        mkdir "$name" && cd "$name" || return
        "prepare_$name" && survive_kills || echo "$name failed, as number $((++failures))"
        cd ..
    done
    echo "$kills kills, $failures programs failed"
    ((failures == 0))
}

# Each option gets ten kills for each run: two when it has launched the program, and eight attached.
section_function_kills() {
    local name=functions program=(./functions) target launcher loader kills=0 words mode run
    g++ -O2 -pthread -o functions "$stage/source/tests/soak/functions.cc" || return
    for words in "--funcs libc:*,functions:*" "-C --funcs malloc,free,functions:*dive*" \
        "-T -k --funcs functions:*" --locks=hold --leaks "-c -k" "--stop-on libc:mkdir"; do
        read -ra mode <<<"$words"
        for ((run = 0; run < 2 * runs; run++)); do
            start_program "$stage/sctrace" "${mode[@]}" -o /dev/null || return
            kill_soon "$launcher" 300
            finish_program || { echo "that was under ${mode[*]}" && return 1; }
        done
        start_program || return
        for ((run = 0; run < 8 * runs; run++)); do
            "$stage/sctrace" -q "${mode[@]}" -o /dev/null -p "$target" 2>said &
            kill_soon $! 300
            await is_free "$target" || break
        done
        finish_program || { echo "that was under ${mode[*]}" && return 1; }
    done
    echo "$kills kills"
}

# Its mappings and descriptors, and a checksum of each piece of code.
describe_process() {
    python3 - "$1" <<'END'
import os, sys, zlib
proc = f"/proc/{sys.argv[1]}"
print(sorted(os.listdir(f"{proc}/fd")))
with open(f"{proc}/mem", "rb", buffering=0) as memory:
    for line in open(f"{proc}/maps"):
        span, permissions = line.split()[:2]
        start, end = (int(address, 16) for address in span.split("-"))
        is_code = permissions == "r-xp"
        print(line.strip(), zlib.crc32(os.pread(memory.fileno(), end - start, start)) if is_code else "")
END
}

section_unchanged() {
    local name=cxx program target launcher loader cycle tracer is_well=true
    prepare_cxx && start_program && sleep 0.2 && describe_process "$target" >before || return
    for ((cycle = 0; cycle < 20 * runs; cycle++)); do
        env --default-signal "$stage/sctrace" -qc -o trace -p "$target" &
        tracer=$!
        await grep -q memfd:sctrace "/proc/$target/maps" || is_well=false
        kill -INT "$tracer"
        wait "$tracer"
        $is_well || break
    done
    describe_process "$target" | diff before - || is_well=false
    finish_program && $is_well && echo "$cycle cycles, each with hooks"
}
