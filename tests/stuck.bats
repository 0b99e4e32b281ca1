# --stuck explains each kind of hang, and leaves it as it was.
# shellcheck disable=SC2154 # start sets target and looker.

load helpers

setup() {
    harness_setup
    need jq
    need_attach
}

# One line for each thread: its name, its kind of wait, the names of those it waits for, and whether
# it is part of a deadlock.
explanation() {
    sctrace --stuck --json -o trace -p "$target" &&
        jq -r '(.rows | map({(.tid | tostring): .thread}) | add) as $names | .rows[]
            | [.thread, .kind, (.waits_for | map($names[tostring]) | join(",")), .deadlock]
            | join(" ")' trace
}

is_explained_as() {
    explanation >got.out && [[ $(<got.out) == "$1" ]]
}

# Any wake-up would show in the counts of context switches.
thread_states() {
    local tid
    for tid in $(jq '.rows[].tid' trace); do
        cat "/proc/$tid/syscall"
        grep ctxt_switches "/proc/$tid/status"
    done
}

# explains KIND LINE...
explains() {
    local before
    start target "$PROGRAMS/hang" "$1"
    wait_until is_explained_as "$(printf '%s\n' "${@:2}")"
    before=$(thread_states)
    sctrace --stuck -o text -p "$target"
    assert_equal "$(thread_states)" "$before"
}

@test "two mutexes taken in opposite orders are a deadlock, printed first" {
    explains mutexes "first mutex second true" "second mutex first true" "hang join first false"
    assert_match "$(head -n 1 text)" '^DEADLOCK'
    assert_match "$(<text)" '^ +futex\(0x[0-9a-f]+, FUTEX_WAIT_PRIVATE, 2, NULL\)$'
    assert_equal "$(jq -r '.rows[0].call' trace)" futex
}

@test "robust mutexes too" {
    explains robust "first mutex second true" "second mutex first true" "hang join first false"
}

@test "a mutex locked twice" { explains relock "hang mutex hang true"; }

@test "a mutex whose owner has ended" {
    explains dead_owner "hang mutex  false"
    assert_match "$(xargs <text)" 'whose owner ended'
}

@test "a lock that is not glibc's is given no owner" { explains foreign_lock "hang futex  false"; }

@test "a read-write lock and a join" {
    explains rwlock "hang join locker true" "locker rwlock hang true"
}

@test "a pipe whose only writer is its reader" { explains own_pipe "hang pipe_read hang true"; }

@test "a child that fills a pipe while its parent waits for it" {
    explains full_pipe "hang child child true" "child pipe_write hang true"
    assert_match "$(<text)" 'write\([0-9]+<pipe:\[[0-9]+\]>, ".*, 1048576\)'
}

@test "a file lock is held by whoever has it open, not by the dead process that took it" {
    explains flock "hang file_lock heir false" "heir other  false"
    refute_match "$(<text)" DEADLOCK
}

@test "a record lock's holder is the one whose range is in the way" {
    explains record_lock "hang child child true" "child file_lock hang true" "bystander other  false"
}

@test "two peers that both read" {
    explains peers "hang socket_read child true" "child socket_read hang true"
}

@test "a FIFO that anybody may open is no deadlock, until it loses its name" {
    explains fifo "hang pipe_read hang false"
    rm fifo
    is_explained_as "hang pipe_read hang true"
}

@test "peers in epoll and select, with two descriptors each, are a deadlock" {
    explains polling_peers "hang poll child true" "child poll hang true"
    assert_match "$(xargs <text)" 'descriptors, which lead to process [0-9]+ \(child\)'
}

@test "an epoll is in a deadlock only if nobody is left to add to it" {
    explains polling_sibling "hang poll child false" "idle other  false" "child poll hang,idle false"
    explains polling_shared "hang poll child false" "child poll hang false" "idle other  false"
    explains polling_stuck_sibling "hang poll child true" "locker mutex hang true" "child poll hang,locker true"
}

@test "a poll is in no deadlock if a signal handler or a stranger could end it" {
    explains polling_signal "hang poll child false" "child poll hang false"
    for twist in exception stale; do
        explains "polling_$twist" "hang poll child false" "child poll hang false"
        assert_match "$(xargs <text)" 'descriptors, some of which lead to process [0-9]+ \(child\)'
    done
}

@test "a listener that does not accept" {
    for kind in unix_listener full_backlog tcp_listener; do
        rm -f socket
        explains "$kind" "hang child child true" "child accept hang true"
    done
}

@test "processes that take turns are no deadlock" {
    start target "$PROGRAMS/hang" turns
    for _ in {1..10}; do
        refute_match "$(explanation)" true
    done
}

@test "a stopped process stays stopped, and a traced one can be looked at" {
    start target "$PROGRAMS/hang" own_pipe
    attach "$target" -c -o counts
    wait_until is_explained_as "hang pipe_read hang true"
    detach
    kill -STOP "$target"
    wait_until in_state "$target" T
    run -0 sctrace --stuck -p "$target"
    assert_match "$output" 'is stopped by a signal'
    in_state "$target" T
}

has_no_tracer() {
    ! grep -q '^TracerPid:.[1-9]' "/proc/$1"/task/*/status
}

is_writing() {
    sctrace --stuck --json -o trace -p "$1" && grep -q '"kind":"pipe_write"' trace
}

@test "-k has let go of a thread that was slow to stop before it writes its report" {
    local pipe
    start target "$PROGRAMS/hang" starved
    wait_until sh -c "grep -qx starved /proc/$target/task/*/comm"
    mkfifo report
    exec {pipe}<>report
    run ! dd if=/dev/zero of=report bs=4096 oflag=nonblock
    start looker sctrace --stuck -k -o report -p "$target"
    wait_until is_writing "$looker"
    wait_until has_no_tracer "$target"
    exec {pipe}<&-
}

@test "what --stuck cannot do is refused" {
    assert_refused 125 'give -p' --stuck true
    assert_refused 125 'no such process' --stuck -p 4194304
    assert_refused 125 'one snapshot' --stuck -c -p $$
    start_held target "$PROGRAMS/undumpable"
    assert_refused 125 'not dumpable' --stuck -p "$target"
}

@test "-k does not wake a thread whose filter kills for restart_syscall" {
    need cc
    echo 'int poll(void *, long, int); int main(void) { return poll(0, 0, 1000); }' | cc -O0 -o napper -x c -
    start target "$PROGRAMS/denying" restart ./napper
    wait_until test "/proc/$target/exe" -ef napper
    wait_until is_asleep "$target"
    need_attach
    sctrace --stuck -k -o trace -p "$target"
    finish "$target"
}

@test "poll, select and epoll lead to their descriptors and peers, with whole stacks" {
    need python3 jq
    need_attach
    for wait in 'select.select(ends, [], [])' 'watch(select.poll())' 'watch(select.epoll())'; do
        start_held target python3 -c "if 1:
            import os, select, socket
            (pipe, writer), (near, far) = os.pipe(), socket.socketpair()
            ends = [pipe, near.fileno()]
            def watch(waiter):
                for end in ends: waiter.register(end, select.POLLIN)
                waiter.poll()
            if os.fork() == 0:
                open('release').read()
                os._exit(0)
            os.close(writer), far.close(), print('ready', flush=True)
            $wait
            os.wait()"
        wait_until is_asleep "$target"
        child=$(xargs <"/proc/$target/task/$target/children")
        sctrace --stuck -k --json -o trace -p "$target"
        assert_equal "$(jq -c '.rows[0] | [.kind, .waits_for, [.descriptors[][2:6]], .frames[-1]]' trace |
            sed 's/"UNIX","pipe"/"pipe","UNIX"/')" "[\"poll\",[$child],[\"pipe\",\"UNIX\"],\"__libc_start_main\"]"
        release
        finish "$target"
    done
}

@test "-k needs no guess or stop for epoll under frame pointers, whatever an earlier call has left" {
    need gcc
    need_x86
    need_library ZYDIS
    echo '#include <stdio.h>
        #include <sys/epoll.h>
        #define APART __attribute__((noipa))
        int epoll;
        APART int await(int timeout) {
            struct epoll_event events[400];
            return epoll_wait(epoll, events, 400, timeout) + 1;
        }
        APART int earlier(void) { volatile char room[999]; return room[0] = await(0); }
        APART int serve(int (*how)(int)) { return how(-1) + 1; }
        int main(void) {
            epoll = epoll_create1(0), puts("ready"), fflush(stdout), earlier();
            return serve(await) + 1;
        }' >server.c
    for level in -O0 -O2; do
        gcc "$level" -fno-omit-frame-pointer -Wl,-z,now -o server server.c
        start_held target ./server
        wait_until is_asleep "$target"
        before=$(grep ctxt_switches "/proc/$target/status")
        sctrace --stuck -k --json -o trace -p "$target"
        assert_equal "$(jq -c '[.rows[0].frames[:4], .notes]' trace)" '[["epoll_wait","await","serve","main"],[]]'
        assert_equal "$(grep ctxt_switches "/proc/$target/status")" "$before"
        kill "$target"
        finish "$target" 143
    done
}

@test "of many descriptors, the one that leads to another process is followed and listed first" {
    need python3
    start_held target python3 -c "if 1:
        import os, select, socket
        near, far = socket.socketpair()
        if os.fork() == 0:
            open('release').read()
            os._exit(0)
        pairs = [socket.socketpair() for _ in range(30)]
        far.close(), os.dup2(near.fileno(), 99), print('ready', flush=True)
        select.select([end for end, _ in pairs] + [99], [], [])
        os.wait()"
    wait_until is_asleep "$target"
    child=$(xargs <"/proc/$target/task/$target/children")
    assert_match "$(sctrace --stuck -p "$target" 2>&1 | xargs)" \
        "which lead to its own process and process $child .*\) 99<UNIX.* and 15 more"
    release
    finish "$target"
}

@test "a title is shown there and by process, and a global lock has its name" {
    need gcc
    need_attach
    echo '#include <pthread.h>
        #include <stdio.h>
        pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
        int main(void) { puts("ready"), fflush(stdout); for (;;) pthread_mutex_lock(&ledger_lock); }' |
        gcc -x c -o locker -
    start_held target bash -c 'exec -a "locker: alice shop" ./locker'
    wait_until is_asleep "$target"
    assert_match "$(sctrace --stuck -p "$target" 2>&1 | xargs)" 'locker: alice shop, waits for the mutex ledger_lock'
    kill "$target"
    finish "$target" 143
    run -0 sctrace -c --by process bash -c 'exec -a "napper: idle" sleep 0'
    assert_match "$output" 'Process [0-9]+ \(napper: idle\)'
}
