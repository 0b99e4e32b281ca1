# stress-ng's harmless stressors, which make unusual calls with bad arguments on purpose. Each runs
# alone, for a few operations. One stress-ng runs a whole group, since starting it is the larger cost.

load helpers

setup() {
    harness_setup
    need stress-ng jq
    # Some stressors open as many files as they may.
    ulimit -n 256
}

# stressor NAME OPERATIONS CALL [SETTING]: adds it to the job. The call is one that an operation
# cannot be counted without. The run may end before the other end of a pipe or socket has made any.
stressor() {
    printf '%s\n' "$1 1" "$1-ops $2" "${*:4}" >>job
    stressors+=("$1")
    calls+=("$3")
}

# stress OPTIONS...
stress() {
    sctrace --engine="$engine" "$@" -- stress-ng --temp-path . --verify --metrics-brief \
        --timeout "$WAIT_LIMIT" --job job >run.out 2>&1 || fail "$(<run.out)"
    grep -q ' successful run completed' run.out || fail "$(<run.out)"
    refute_match "$(<run.out)" 'sctrace:|stress-ng: (fail|error)'
    assert_equal "$(awk '/^stress-ng: / && $5 ~ /^[1-9][0-9]*$/ && $6 ~ /^[0-9.]+$/ { print $4 }' run.out | xargs)" \
        "${stressors[*]}"
}

# assert_made_calls NAMES: the call of each stressor is among these lines.
assert_made_calls() {
    assert_equal "$(printf '%s\n' "${calls[@]}" | grep -vxF "$1")" ""
}

# survives GROUP: in a full listing, as JSON and under -c.
survives() {
    local stressors=() calls=()
    echo 'run sequential' >job
    "$1"

    stress -f -v --quiet=sleeping -o listing
    assert_made_calls "$(sed -nE 's/^[0-9]+ +([a-z_0-9]+)\(.*/\1/p' listing | sort -u)"
    assert_equal "$(grep -Em3 '^[0-9]+ +(bind|connect)\(.*AF_INET' listing)" ""
    assert_equal "$(grep -Evm3 '^[0-9]+ +([a-z_0-9]+\(.*\) += .+|--- .* ---|\+\+\+ .* \+\+\+)$' listing)" ""

    stress -C --json -o trace
    assert_equal "$(jq -n '[inputs | select(.type == "call")] | length' trace)" \
        "$(jq 'select(.type == "score") | .syscalls' trace)"

    stress -c --json -o trace
    assert_made_calls "$(jq -r 'select(.type == "summary").rows[].name' trace)"
}

files() {
    stressor access 5 faccessat2
    stressor chmod 5 fchmod
    stressor dir 20 mkdir dir-dirs 64
    stressor fcntl 5 fcntl
    stressor flock 20 flock
    stressor hdd 20 write hdd-bytes 1M
    stressor rename 20 rename
    stressor seek 20 lseek seek-size 1M
    stressor splice 20 splice
    stressor utime 20 utimensat
    stressor pipe 50 read
}

# Unix sockets only: the stressor for TCP listens on every address, even with --sock-if lo.
sockets() {
    stressor sockpair 50 socketpair
    stressor sockfd 20 sendmsg
    stressor epoll 5 connect epoll-domain unix
}

signals() {
    stressor signal 20 rt_sigaction
    stressor sigabrt 5 wait4
    stressor sigchld 5 rt_sigreturn
    stressor sigfd 50 signalfd4
    stressor sigfpe 20 rt_sigprocmask
    stressor sigpending 20 rt_sigpending
    stressor sigpipe 20 write
    stressor sigq 50 rt_sigqueueinfo
    stressor sigsuspend 20 rt_sigsuspend
    stressor sigtrap 20 rt_sigreturn
}

memory() {
    stressor brk 50 brk
    stressor mincore 5 mincore
    stressor mmap 1 munmap mmap-bytes 256K
    stressor mprotect 20 mprotect
    stressor mremap 1 mremap mremap-bytes 256K
    stressor msync 5 msync msync-bytes 1M
    stressor vm 5 mmap vm-bytes 1M
    stressor vm-rw 5 process_vm_readv vm-rw-bytes 256K
}

@test "file stressors run cleanly" { each_engine survives files; }
@test "socket stressors run cleanly" { each_engine survives sockets; }
@test "signal stressors run cleanly" { each_engine survives signals; }
@test "memory stressors run cleanly" { each_engine survives memory; }
