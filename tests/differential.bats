# The same programs under strace and sctrace: every line must be identical, but for the differences
# in differential/known.py.
load helpers

HERE=$SOURCE/tests/differential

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

# compare WORKLOAD LISTING: with strace.listing.
compare() {
    python3 -B "$HERE/compare.py" "$1" strace.listing "$2"
}

# agree_once WORKLOAD OPTIONS... -- COMMAND...: $RUNNER may stand in for `trace`.
agree_once() {
    local figure
    "${RUNNER-trace}" strace "${@:2}"
    "${RUNNER-trace}" sctrace "${@:2}"
    figure=$(compare "$1" sctrace.listing) || fail "only $figure are identical: $*" || return
    echo "# $1: $figure" >&3
}

# agree WORKLOAD OPTIONS... -- COMMAND...
agree() {
    need strace python3 setarch
    setarch -R true || skip "address randomisation cannot be turned off here"
    [[ $(strace -V) == *'version 6.1'$'\n'* ]] || skip "the listing follows strace 6.1, and this is another"
    agree_once "$@"
    agree_once "$1" -v "${@:2}"
}

@test "the comparison notices one changed, missing or misplaced line among thousands" {
    need python3
    seq -f '70000 close(%g) = 0' 3000 >strace.listing
    sed 's/^70000/70001/' strace.listing >same
    run -0 compare any same
    assert_equal "$output" '3000 of 3000 lines'
    for change in '7s/= 0/= 1/' 7d '7{h;d};9G'; do
        sed "$change" same >changed
        run -1 compare any changed
        assert_match "$output" '^2999 of 3000 lines'
    done
    : >strace.listing
    run -1 compare any strace.listing
}

@test "a known difference must show, and only in its own workload" {
    need python3
    echo '70000 prctl(PR_SET_NAME, "exactly-fifteen"...) = 0' >strace.listing
    sed 's/\.\.\.//' strace.listing >ours
    compare python3 ours
    run -1 compare any ours
    run -1 compare python3 strace.listing
    cp ours strace.listing
    run -1 compare python3 ours
    assert_match "$output" '^a known difference does not show'
}

# cp goes through a folder in the order of its inodes, so every run copies the same tree.
@test "coreutils" {
    make_tree
    agree coreutils -- sh -ec 'ls -laR tree; cp -a ../tree copy; mv copy moved; du -s moved; df .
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

# Until the answer comes, curl goes round a loop of poll and rt_sigaction.
@test "curl" {
    need curl python3
    start server python3 "$HERE/web_server.py"
    wait_until has_line server.out '^[0-9]+$'
    agree curl -e 'trace=!poll,rt_sigaction' -- curl -sSf -o page "http://127.0.0.1:$(<server.out)/page"
    kill "$server"
}

# One client asks once every thread has started, and waits for each answer.
trace_redis() {
    rm -rf work
    trace "$@" 3>&- 4>&- &
    local tracer=$!
    wait_until test -s work/redis.pid
    wait_until has_idle_helpers "$(<work/redis.pid)"
    python3 "$HERE/redis_client.py" work/redis.sock
    finish "$tracer"
}

has_idle_helpers() {
    (($(cat /proc/"$1"/task/*/comm | grep -c '^bio_') >= 3)) && is_asleep "$1"
}

# Its threads call futex when they happen to meet, and jemalloc would give memory back by the clock.
@test "redis-server" {
    need redis-server
    MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1 RUNNER=trace_redis \
        agree redis-server -e 'trace=!futex' -- redis-server --port 0 --unixsocket redis.sock --save '' \
        --pidfile redis.pid --hz 1 --loglevel warning --enable-debug-command yes --jemalloc-bg-thread no
}

# The runtime's scheduler sleeps, wakes and polls as often as the timing has it.
@test "a Go program" {
    need go
    CGO_ENABLED=0 GOCACHE=$PWD/cache go build -o workload "$HERE/workload.go"
    GOMAXPROCS=1 GOGC=off GODEBUG=asyncpreemptoff=1 \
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
