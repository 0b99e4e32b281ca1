# What differs between x86-64 and aarch64. The recording was made in contrib/aarch64's guest:
#   sctrace --record aarch64.sct -v all -k ./portable

load helpers

KEPT=$SOURCE/tests/recordings/aarch64.sct

assert_portable() {
    assert_match "$1" '^openat\(AT_FDCWD, "made", O_RDWR\|O_CREAT\|O_EXCL\|O_NOFOLLOW, 0640\) += [0-9]+$'
    assert_match "$1" '^fstat\(.*st_mode=S_IFREG\|0640, st_nlink=2, .*st_blksize=[1-9][0-9]{2,6}, .*st_size=7, '
    assert_match "$1" '"missing", O_RDONLY\|O_DIRECT\|O_DIRECTORY\) += -1 ENOENT'
    assert_match "$1" '"missing", O_WRONLY\|O_TMPFILE, 0600\) += -1 ENOENT'
    assert_match "$1" '^pipe2\(.*, O_DIRECT\) += 0'
    assert_match "$1" '^epoll_pwait\(.*EPOLLIN, data=\{u32=11, u64=11\}.*EPOLLOUT, data=\{u32=12, u64=12\}.* = 2$'
    assert_match "$1" '^semctl\(.*IPC_STAT, .*sem_nsems=3\}'
    assert_match "$1" '^rt_sigreturn\(\{mask=\[WINCH\]\}\)'
    assert_match "$1" '^clone\(.*tls=0x1110, child_tidptr=0x2220\) += -1 EINVAL'
}

lists_portably() {
    sctrace --quiet=sleeping --engine="$engine" -v all -o trace "$PROGRAMS/portable"
    assert_portable "$(<trace)"
}

@test "flags, layouts and orders of arguments are this host's" {
    each_engine lists_portably
}

@test "a recording from aarch64 gives the same lines on any host" {
    run -0 --separate-stderr sctrace --from "$KEPT" -v all
    assert_equal "$stderr" ""
    assert_portable "$output"
}

@test "it has its counts, score, selections and stacks" {
    need jq
    sctrace --from "$KEPT" -c --json >trace
    assert_calls trace openat=3 epoll_pwait=1 clone=1 write=2
    assert_equal "$(jq 'select(.type == "score").written_bytes' trace)" 8
    run -0 sctrace --from "$KEPT" -t 'epoll_wait,fstat@64,write@32' --json
    assert_equal "$(jq -r 'select(.type == "call") | .name, .abi' <<<"$output" | xargs)" \
        "fstat aarch64 epoll_pwait aarch64"
    run -0 sctrace --from "$KEPT" -t epoll_wait -k
    assert_match "$output" '^ > .*portable\(main\+0x'
}

@test "on aarch64, what patches code is refused before the command starts" {
    [[ $HOSTTYPE == aarch64 ]] || skip "this is not aarch64"
    assert_refused 125 'fast engine.*only for x86-64' --engine=fast touch ran
    assert_refused 125 'hooks in functions.*only for x86-64' --funcs main touch ran
    [[ ! -e ran ]]
}

@test "on aarch64, an injection into a call that it lacks is refused" {
    [[ $HOSTTYPE == aarch64 ]] || skip "this is not aarch64"
    assert_refused 125 "aarch64 has no call 'mkdir'" -e inject=mkdir:error=EIO mkdir made
    run -1 sctrace -e 'inject=?mkdir,mkdirat:error=EIO' mkdir made
    [[ ! -e made ]]
}

@test "on aarch64, a 32-bit program runs, and its calls are not mistaken for others" {
    [[ $HOSTTYPE == aarch64 ]] || skip "this is not aarch64"
    need python3
    # Its code is: mov r0, #7; mov r7, #1; svc 0. That is exit, whose number is io_destroy's.
    python3 -IS -c 'import struct, sys
header = b"\x7fELF\1\1\1" + struct.pack("<9xHHIIIIIHHH6x", 2, 40, 1, 0x10054, 52, 0, 0x5000000, 52, 32, 1)
segment = struct.pack("<8I", 1, 0, 0x10000, 0x10000, 96, 96, 5, 0x10000)
sys.stdout.buffer.write(header + segment + struct.pack("<3I", 0xe3a00007, 0xe3a07001, 0xef000000))' >arm
    chmod +x arm
    ./arm || (($? == 7)) || skip "this machine runs no 32-bit programs"
    for denied in bpf syscall_info; do
        run -7 "$PROGRAMS/denying" "$denied" sctrace -C ./arm
        assert_match "$output" '^syscall_0x20000001\(0x7, '
        assert_match "$output" '32-bit Arm'
    done
}
