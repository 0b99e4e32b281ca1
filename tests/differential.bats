# The same programs under strace and sctrace: at least 99% of the lines must be identical.
load helpers

HERE=$SOURCE/tests/differential
# A difference in decoding shows in every pair of runs. One that comes from scheduling does not.
ATTEMPTS=5

make_tree() {
    mkdir -p tree/{a,b/c}
    seq 1000 >tree/numbers
    printf 'quotes " and \\ and \033[1m and \377\n' >tree/a/$'odd "name"\n'
    echo text | tee tree/b/{one,two,c/three} >/dev/null
    ln -s numbers tree/link
    find tree -exec touch -h -d 2020-01-02 {} +
}

# trace TRACER OPTIONS... -- COMMAND...: in a new ./work, with the same addresses each time.
trace() {
    rm -rf work
    mkdir work
    (
        cd work || exit
        make_tree
        exec setarch -R "$1" -f -o "../$1.listing" "${@:2}" >/dev/null
    )
}

# agree_once OPTIONS... -- COMMAND...: $RUNNER may stand in for `trace`.
agree_once() {
    local attempt figure
    for ((attempt = 1; attempt <= ATTEMPTS; attempt++)); do
        "${RUNNER-trace}" strace "$@"
        "${RUNNER-trace}" sctrace "$@"
        if figure=$(python3 "$HERE/compare.py" strace.listing sctrace.listing 2>differences.out); then
            echo "# $label: $figure, attempt $attempt" >&3
            return
        fi
    done
    fail "$label: only $figure"
}

# agree LABEL OPTIONS... -- COMMAND...
agree() {
    need strace python3 setarch
    setarch -R true || skip "address randomisation cannot be turned off here"
    [[ $(strace -V) == *'version 6.1'$'\n'* ]] || skip "the listing follows strace 6.1, and this is another"
    label=$1 agree_once "${@:2}"
    label="$1 -v" agree_once -v "${@:2}"
}

@test "the comparison notices a changed, a missing and a misplaced line" {
    need python3
    seq -f '70000 close(%g) = 0' 50 >strace.listing
    sed 's/^70000/70001/' strace.listing >same
    run -0 python3 "$HERE/compare.py" strace.listing same
    assert_equal "$output" '100.00% (50 of 50 lines)'
    for change in '7s/= 0/= 1/' 7d '7{h;d};9G'; do
        sed "$change" same >changed
        run -1 python3 "$HERE/compare.py" strace.listing changed
        assert_match "$output" '^98.00%'
    done
}

@test "coreutils" {
    agree coreutils -- sh -ec 'ls -laR tree; cp -a tree copy; mv copy moved; du -s moved; df .
        cat tree/numbers; sort -o sorted tree/numbers; wc sorted; stat sorted; chmod 600 sorted
        ln -s sorted link; readlink link; dd if=sorted of=part count=2 status=none; truncate -s 9 part
        touch part; mkfifo fifo; sha256sum sorted; id; uname -a; sleep 0.01; rm -r moved'
}

@test "tar" {
    need tar
    agree tar -- sh -ec 'tar -cf all.tar tree; mkdir out; tar -xf all.tar -C out; tar -tvf all.tar'
}

@test "sh" {
    agree sh -- sh -c 'for name in tree/* tree/*/*; do [ -f "$name" ] && read -r line <"$name"; done
        trap "echo caught" USR1; kill -USR1 $$; cd tree; umask 077; exec 7>../log; echo "$(pwd)" >&7
        (exit 3); cat <<END
$line
END
        ulimit -n; command -v missing; exec true'
}

@test "git" {
    need git
    export GIT_{AUTHOR,COMMITTER}_{NAME=Name,EMAIL=name@example.org,DATE=2020-01-02T00:00:00Z}
    agree git -- sh -ec 'cd tree; git init -q -b main; git add .; git -c maintenance.auto=false commit -qm first
        echo more >>numbers; git status; git diff; git log --stat; git checkout -q -b other'
}

@test "python3" {
    PYTHONHASHSEED=0 agree python3 -- python3 -B "$HERE/workload.py"
}

@test "curl" {
    need curl python3
    start server python3 "$HERE/web_server.py"
    wait_until has_line server.out '^[0-9]+$'
    agree curl -- curl -sSf -o page "http://127.0.0.1:$(<server.out)/page"
    kill "$server"
}

# The server's periodic work is paused, since how often it runs depends on the time.
trace_redis() {
    rm -rf work
    trace "$@" 3>&- 4>&- &
    local tracer=$! request
    wait_until test -S work/redis.sock
    wait_until redis-cli -s work/redis.sock debug pause-cron 1 >/dev/null
    for request in 'set key value' 'get key' 'lpush list item' 'lrange list 0 -1'; do
        # shellcheck disable=SC2086 # A request is several words.
        redis-cli -s work/redis.sock -r 50 $request >/dev/null
    done
    redis-cli -s work/redis.sock shutdown nosave
    finish "$tracer"
}

@test "redis-server" {
    need redis-server redis-cli
    RUNNER=trace_redis agree redis-server -- redis-server --port 0 --unixsocket redis.sock --save '' \
        --hz 1 --loglevel warning --enable-debug-command yes
}

# The runtime's scheduler sleeps, wakes and polls as often as the timing has it.
@test "a Go program" {
    need go
    CGO_ENABLED=0 GOCACHE=$PWD/cache go build -o workload "$HERE/workload.go"
    GOMAXPROCS=1 GODEBUG=asyncpreemptoff=1 \
        agree Go -e 'trace=!futex,nanosleep,sched_yield,epoll_pwait' -- "$PWD/workload"
}

@test "a 64-bit program with many kinds of call" {
    agree 64-bit -- "$PROGRAMS/variety"
}

@test "a 32-bit program" {
    need i686-linux-gnu-gcc
    i686-linux-gnu-gcc -static -O1 -D_GNU_SOURCE -o variety "$SOURCE/tests/programs/variety.c"
    need_i386
    agree 32-bit -- "$PWD/variety"
}
