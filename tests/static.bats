# The static binary, in a root that holds only itself, the programs that it traces, and /proc.
# Runs as root, where it can.

load helpers

setup() {
    harness_setup
    need jq
    ! is_sanitized || skip "the static binary has no sanitized build"
    command -v sctrace-static >/dev/null || skip "contrib/static has not been run"
    mkdir -p root/proc
    cp "$STAGE/bin/sctrace-static" root/sctrace
    cp "$PROGRAMS"/{can,traffic,poller,mover} root/
    chmod 777 root
    # shellcheck disable=SC2016 # The inner shell expands it.
    enter=(sh -c 'mount --rbind /proc root/proc && exec chroot "$@"' sh)
    if ((EUID == 0)) && unshare --mount true 2>/dev/null; then
        BARE_AS_ROOT=(unshare --mount "${enter[@]}" root)
        BARE=(unshare --mount "${enter[@]}" --userspec=65534:65534 root)
    else
        BARE=(unshare --user --map-root-user --mount "${enter[@]}" root)
    fi
    "${BARE[@]}" /traffic short || skip "such namespaces are not allowed here"
}

bare() {
    "${BARE[@]}" /sctrace "$@"
}

counts() {
    jq -c '(select(.type == "summary") | .engine, (.rows | map([.name, .calls, .errors]) | sort)),
        (select(.type == "score") | [.syscalls, .read_bytes, .written_bytes, .polling])' "$1"
}

@test "it lists, with structures, paths and dates" {
    run -0 bare -v all -yy -tt /traffic tcp
    assert_match "$output" '^[0-9:.]{15} write\([0-9]+<TCP:\[127.0.0.1:[0-9]+->.* = 700$'
    assert_match "$output" 'sin_addr=inet_addr\("127.0.0.1"\)'
}

@test "every engine counts as in the ordinary build" {
    for engine in "${ENGINES[@]}"; do
        bare --engine="$engine" -c --json -o trace /poller
        sctrace --engine="$engine" -c --json -o wanted root/poller
        assert_equal "$(counts root/trace)" "$(counts wanted)"
        assert_equal "$(jq 'select(.type == "score").polling' root/trace)" 35
    done
}

@test "the fast engine patches" {
    need_x86
    bare --engine=fast -c --json -o trace /mover descriptors
    jq -e -s '.[0].fast_calls > 1000' root/trace
}

@test "stacks have names and lines" {
    run -0 bare -kk -t write /traffic tcp
    assert_match "$output" '^ > /traffic\(main\+0x[0-9a-f]+\) .*traffic\.c:[0-9]+'
}

@test "it counts functions" {
    need_x86
    bare --funcs main --json -o trace /traffic short
    assert_equal "$(jq -c '.rows | map([.symbol, .calls])' root/trace)" '[["main",1]]'
}

@test "it reads counters and takes samples, and knows the CPU's events without loading a library" {
    run -125 bare --counters no-such-event /traffic short
    refute_match "$output" 'not installed'
    skip_unless "perf events are not allowed here" "${BARE[@]}" /can sample
    run bare --profile --counters page-faults --json -o trace /traffic short
    assert_equal "$status $(jq -r .type root/trace | sort | xargs)" "0 counters profile"
    jq -e -s 'map(select(.type == "counters"))[0].rows[0].value > 0' root/trace
}

@test "the reports work, live and from a recording" {
    reports=(-c --io --cache --latency --states --wakeups --procs --failures --findings --locks)
    bare "${reports[@]}" --json -o live --record recording /traffic copies
    bare "${reports[@]}" --json -o replayed --from recording
    assert_equal "$(jq -r .type root/live | sort | xargs)" \
        "cache failures findings io latency locks procs score states summary wakeups"
    assert_equal "$(<root/replayed)" "$(<root/live)"
    bare --html page --perfetto timeline --from recording
    jq -e '.traceEvents | length > 10' root/timeline
    has_line root/page '</html>'
    run -0 bare --compare recording recording
    assert_match "$output" 'SCORE|score'
}

@test "it attaches, and looks at what a process waits for" {
    need_attach
    ((EUID == 0)) || skip "a user namespace cannot attach to what is outside it"
    start target setpriv --reuid=65534 --regid=65534 --clear-groups sleep 1000
    wait_until is_blocked "$target" sleep
    run -0 bare --stuck -k -p "$target"
    assert_match "$output" 'clock_nanosleep'
    run -0 bare --duration 50ms -p "$target"
    assert_match "$output" '^clock_nanosleep\('
}

@test "a user's name comes from /etc/passwd, without the name service" {
    assert_match "$(bare -u daemon /traffic short 2>&1)" "no user 'daemon' in /etc/passwd; give UID:GID"
    [[ ${BARE_AS_ROOT-} ]] || skip "only root can change user"
    mkdir root/etc
    echo 'worker:x:7:8::/:/traffic' >root/etc/passwd
    printf '%s\n' 'own:x:8:worker' 'shared:x:9:other,worker' 'foreign:x:10:other' >root/etc/group
    start tracer "${BARE_AS_ROOT[@]}" /sctrace -u worker --stop-on exit_group -o trace /traffic short
    finish "$tracer"
    stopped=$(sed -n 's/^sctrace: process \([0-9]*\) .* is stopped.*/\1/p' tracer.err)
    assert_equal "$(grep -E '^(Uid|Gid|Groups):' "/proc/$stopped/status" | xargs)" \
        "Uid: 7 7 7 7 Gid: 8 8 8 8 Groups: 8 9"
}
