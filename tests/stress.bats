# stress-ng's harmless stressors, which make unusual calls with bad arguments on purpose. Each runs
# alone, for a few operations.

load helpers

setup() {
    harness_setup
    need stress-ng jq
    # Some stressors open as many files as they may.
    ulimit -n 256
}

# survives CALL ARGUMENT...: in a full listing, as JSON and under -c. CALL must be among the calls.
survives() {
    local call=$1
    local command=(stress-ng --temp-path . --verify --timeout 30 "${@:2}")
    echo "${command[*]}"

    sctrace --engine="$engine" -f -v -o listing -- "${command[@]}" >run.out 2>&1 || fail "$(<run.out)"
    assert_clean
    grep -Eq "^[0-9]+ +$call\(" listing || fail "the listing has no $call"
    assert_equal "$(grep -Em3 '^[0-9]+ +(bind|connect)\(.*AF_INET' listing)" ""
    assert_equal "$(grep -Evm3 '^[0-9]+ +([a-z_0-9]+\(.*\) += .+|--- .* ---|\+\+\+ .* \+\+\+)$' listing)" ""

    sctrace --engine="$engine" -C --json -o trace "${command[@]}" >run.out 2>&1 || fail "$(<run.out)"
    assert_clean
    assert_equal "$(jq -n '[inputs | select(.type == "call")] | length' trace)" \
        "$(jq 'select(.type == "score") | .syscalls' trace)"

    sctrace --engine="$engine" -c --json -o trace "${command[@]}" >run.out 2>&1 || fail "$(<run.out)"
    assert_clean
    (($(summary_of trace "$call") > 0)) || fail "the summary has no $call"
}

assert_clean() {
    grep -q ' successful run completed' run.out || fail "$(<run.out)"
    refute_match "$(<run.out)" 'sctrace:|stress-ng: (fail|error)'
}

# stressor NAME OPERATIONS CALL [OPTION...]: the call is one that an operation cannot be counted
# without. The run may end before the other end of a pipe or socket has made any.
stressor() {
    survives "$3" "--$1" 1 "--$1-ops" "$2" "${@:4}"
}

files() {
    stressor access 5 faccessat2
    stressor chmod 5 fchmod
    stressor dir 20 mkdir --dir-dirs 64
    stressor fcntl 5 fcntl
    stressor flock 20 flock
    stressor hdd 20 write --hdd-bytes 1M
    stressor rename 20 rename
    stressor seek 20 lseek --seek-size 1M
    stressor splice 20 splice
    stressor utime 20 utimensat
    stressor pipe 50 read
}

# Unix sockets only: the stressor for TCP listens on every address, even with --sock-if lo.
sockets() {
    stressor sockpair 50 socketpair
    stressor sockfd 20 sendmsg
    stressor epoll 5 connect --epoll-domain unix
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
    stressor mmap 1 munmap --mmap-bytes 256K
    stressor mprotect 20 mprotect
    stressor mremap 1 mremap --mremap-bytes 256K
    stressor msync 5 msync --msync-bytes 1M
    stressor vm 5 mmap --vm-bytes 1M
    stressor vm-rw 5 process_vm_readv --vm-rw-bytes 256K
}

@test "file stressors run cleanly" { each_engine files; }
@test "socket stressors run cleanly" { each_engine sockets; }
@test "signal stressors run cleanly" { each_engine signals; }
@test "memory stressors run cleanly" { each_engine memory; }
