# On an old kernel or under a strict policy the figures are the same, and a loss is said once.

load helpers
load oracle

setup() {
    harness_setup
    need jq
}

EACH=(bpf seccomp perf_event_open process_vm_readv memfd_create pidfd syscall_info statx kcmp)
ALL=$(IFS=, && echo "${EACH[*]}")
# A kernel without a call answers ENOSYS, where a policy mostly answers EPERM.
ALL_MISSING=$(IFS=, && echo "${EACH[*]/%/=ENOSYS}")

# figures FILE...: all that does not depend on time.
figures() {
    jq -c '(select(.type == "summary").rows | map([.name, .calls, .errors]) | sort), (select(.type == "score")
        | [.syscalls, .read_bytes, .written_bytes, .transmitted_bytes, .received_bytes, .polling])' "$@"
}

# views WRAPPER...: prints the counts, the score and three listings, with sctrace under the wrapper.
views() {
    "$@" sctrace -q -c --json -o bytes "$PROGRAMS/traffic" tcp
    "$@" sctrace -q -c --json -o waits "$PROGRAMS/poller"
    figures bytes waits
    "$@" sctrace -q -t write,read,sendfile -o trace "$PROGRAMS/traffic" copies
    masked trace
    "$@" sctrace -q -v all -t epoll_wait,futex,sigaction,timer_settime -o trace "$PROGRAMS/poller"
    masked trace | grep -v '^---'
    "$@" sctrace -q -yy -t fsync,bind -o trace "$PROGRAMS/sockets"
    masked trace
}

# same_under WRAPPER...
same_under() {
    [[ -s wanted ]] || views env >wanted
    echo "under $*:"
    views "$@" >got 2>got.err
    diff wanted got
    assert_equal "$(<got.err)" ""
}

@test "with each facility denied in turn, -c, -t, -v and the score are the same" {
    for denied in "${EACH[@]}"; do
        same_under "$PROGRAMS/denying" "$denied"
    done
    assert_match "$(<wanted)" '^\[[0-9]+,0,0,700,700,0\]$'
    assert_match "$(<wanted)" '^fsync\([0-9]+<TCP:\[127'
}

@test "with all denied or missing, they are the same" {
    same_under "$PROGRAMS/denying" "$ALL"
    same_under "$PROGRAMS/denying" "$ALL_MISSING"
}

@test "under a filter that kills for them, they are the same, and the rest works" {
    fatal=(bpf perf_event_open process_vm_readv memfd_create pidfd statx kcmp openat2 sched_attr)
    killing=("$PROGRAMS/denying" "$(IFS=, && echo "${fatal[*]/%/=KILL}")")
    same_under "${killing[@]}"
    "${killing[@]}" sctrace -k --profile --counters task-clock --io --failures -o trace "$PROGRAMS/traffic" tcp
    assert_match "$(<trace)" 'ptrace sampling'
    start_held target "$PROGRAMS/one_wait" poll
    wait_until is_asleep "$target"
    assert_match "$("${killing[@]}" sctrace --stuck -p "$target" 2>&1)" 'poll\('
}

@test "under an inherited filter, they are the same" {
    same_under "$PROGRAMS/denying" unknown
}

@test "in a pid and user namespace, they are the same" {
    contained=(unshare --user --map-root-user --pid --fork --mount-proc)
    "${contained[@]}" true || skip "such namespaces are not allowed here"
    same_under "${contained[@]}"
    same_under "${contained[@]}" "$PROGRAMS/denying" "$ALL"
    run -125 --separate-stderr unshare --user --pid --fork sctrace touch ran
    assert_one_notice "$stderr" 'another pid namespace'
    [[ ! -e ran ]]
}

@test "under hidepid, the threads and children of a hidden process are told apart" {
    need jq python3
    hidden=(unshare --user --map-root-user --pid --fork --mount sh -c
        'mount -t proc -o hidepid=2 proc /proc && exec setpriv --bounding-set=-all "$@"' sh)
    "${hidden[@]}" true || skip "such namespaces are not allowed here"
    "${hidden[@]}" sctrace --json -t getpgid -o trace python3 -IS -c '
import ctypes, os, threading
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE
os.getpgid(0)
thread = threading.Thread(target=os.getpgid, args=[0])
thread.start()
thread.join()
os.wait() if os.fork() else os.getpgid(0)'
    assert_equal "$(jq -sc 'map(select(.name == "getpgid")) | [map(.pid), map(.tid) | unique | length]' trace)" "[2,3]"
}

attached_figures() {
    # shellcheck disable=SC2016 # The traced shell expands it.
    start_held target sh -c 'exec 5<>release; echo ready; read -r _ <&5; exec "$0" tcp' "$PROGRAMS/traffic"
    wait_until is_asleep "$target"
    start tracer "$@" sctrace -q -c --json -o trace -p "$target"
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(<tracer.err)" ""
    figures trace
}

@test "with all denied, -p gives the same figures" {
    need_attach
    attached_figures env >wanted
    attached_figures "$PROGRAMS/denying" "$ALL" >got
    diff wanted got
    assert_match "$(<got)" ',700,700,0\]$'
}

passes_from_registers() {
    local case
    for case in clone_untraced_child exec_from_thread eintr_survives_ignored_signal; do
        "$PROGRAMS/denying" syscall_info sctrace --engine="$engine" -c -o trace "$CASES/$case"
    done
    sctrace --engine="$engine" -c --json -o wanted "$PROGRAMS/poller"
    "$PROGRAMS/denying" syscall_info sctrace --engine="$engine" -c --json -o got "$PROGRAMS/poller"
    assert_equal "$(figures got)" "$(figures wanted)"
}

@test "without PTRACE_GET_SYSCALL_INFO, every engine tells entries from exits" {
    each_engine passes_from_registers
}

@test "without it, int 0x80 is told from syscall" {
    need_x86
    need_i386
    skip_unless "this kernel has no System V IPC" "$PROGRAMS/can" use-sysv-ipc
    sctrace --json -o wanted "$PROGRAMS/multiplexed"
    "$PROGRAMS/denying" "$ALL" sctrace -q --json -o got "$PROGRAMS/multiplexed"
    calls='select(.type == "call") | [.name, .abi, .errno]'
    assert_equal "$(jq -c "$calls" got)" "$(jq -c "$calls" wanted)"
    assert_match "$(jq -c "$calls" got)" '"socketpair","i386"'
}

@test "only the seccomp engine misses seccomp" {
    run -0 --separate-stderr "$PROGRAMS/denying" seccomp sctrace -c --json -t mkdir -o trace sh -c 'mkdir a; mkdir b'
    assert_equal "$stderr" ""
    assert_equal "$(jq -c 'select(.type == "summary") | [.rows[].calls]' trace)" '[2]'
    run -0 --separate-stderr "$PROGRAMS/denying" "$ALL" sctrace -o trace true
    assert_equal "$stderr" ""
    run -125 --separate-stderr "$PROGRAMS/denying" seccomp sctrace --engine=seccomp touch ran
    assert_one_notice "$stderr" 'seccomp'
    [[ ! -e ran ]]
}

@test "where a policy takes the fast engine away, one notice says so" {
    need_x86
    for denied in memfd_create "$ALL"; do
        run -0 --separate-stderr "$PROGRAMS/denying" "$denied" sctrace --score -o trace \
            "$PROGRAMS/busy_threads" 1 9000
        assert_one_notice "$stderr" 'seccomp filter.*each of its calls stops it$'
    done
    run -0 --separate-stderr "$PROGRAMS/denying" memfd_create sctrace -c -t openat -o trace \
        "$PROGRAMS/busy_threads" 1 9000
    assert_one_notice "$stderr" 'engine=seccomp would be faster'
}

@test "without pidfd calls, a timed read goes on, and one notice says that its time begins again" {
    need_attach
    start_held target "$PROGRAMS/one_wait" read
    wait_until is_asleep "$target"
    start tracer "$PROGRAMS/denying" pidfd sctrace -c --json -o trace -p "$target"
    for _ in 1 2; do
        settle "$target"
        kill -WINCH "$target"
    done
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_one_notice "$(<tracer.err)" "socket's timeout"
    assert_calls trace read=1
}

@test "without pidfd calls, netlink messages are still decoded" {
    need python3
    "$PROGRAMS/denying" pidfd sctrace -t send -o trace python3 -IS -c 'import _socket
route = _socket.socket(_socket.AF_NETLINK, _socket.SOCK_RAW)
route.bind((0, 0))
route.send(bytes([16, 0, 0, 0, 18, 0, 1]) + bytes(9))'
    assert_match "$(<trace)" 'nlmsg_type=RTM_GETLINK'
}

@test "without process_vm_readv, --stuck still reads a process that it does not stop" {
    need_attach
    start_held target "$PROGRAMS/one_wait" poll
    wait_until is_asleep "$target"
    "$PROGRAMS/denying" "$ALL" sctrace --stuck -o trace -p "$target"
    assert_match "$(<trace)" 'events=POLLIN'
}
