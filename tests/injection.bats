# -e inject= and -e fault=.

load helpers
load oracle

injects_as_strace_does() {
    echo text >file
    like_strace -e trace=openat -e inject=openat:error=EACCES:when=3+ cat file
    like_strace -e trace=getpid -e inject=getpid:retval=7 sh -c 'echo $$'
    like_strace -e trace=getpid -e inject=getpid:retval=0x10:syscall=gettid sh -c 'echo $$'
    like_strace -e trace=close -e inject=close:signal=USR1:when=2 true
    like_strace -e trace=close -e inject=close:error=5:delay_enter=10:delay_exit=1ms true
    like_strace -e trace=exit,exit_group -e fault=exit_group true
    like_strace -e trace=openat,read -P file -e fault=read cat /dev/null file
    like_strace -e trace=uname --fault=uname:error=EIO --fault=uname:error=EPERM uname
}
@test "errors, results, signals and delays are injected as in strace" {
    each_engine injects_as_strace_does
}

@test "when= counts as it does in strace" {
    for when in 3 3+ 2+3 2..4 2..4+ 2..8+3; do
        like_strace -e trace=write -e "inject=write:retval=1:when=$when" \
            dd if=/dev/zero bs=1 count=12 status=none
    done
}

prevents_the_call() {
    run -1 sctrace --engine="$engine" -o trace -t mkdir -e inject="$MKDIR":error=ENOSPC mkdir folder
    assert_match "$output" 'No space left'
    run -0 sctrace --engine="$engine" -o trace -t mkdir -e inject="$MKDIR":retval=0 mkdir folder
    [[ ! -e folder ]]
}
@test "the program gets the result, and the kernel does nothing" { each_engine prevents_the_call; }

@test "each process counts its own calls" {
    run -0 sctrace -o trace -e inject="$MKDIR":retval=0:when=1 sh -c 'mkdir a b; mkdir c d'
    assert_equal "$(echo ?)" "b d"
}

@test "an injected EINTR is not taken for an interruption and restarted" {
    run ! sctrace -o trace -e inject="$EPOLL_WAIT":error=EINTR "$PROGRAMS/one_wait" epoll_wait 1
    assert_match "$(<trace)" '^epoll_p?wait\(.* = -1 EINTR .*\(INJECTED\)$'
}

@test "an injected write moves no bytes in the score, and is marked in JSON" {
    need jq
    sctrace -C --json -o trace -e inject=write:retval=100:when=2+ \
        dd if=/dev/zero of=file bs=100 count=5 status=none
    assert_equal "$(jq 'select(.type == "score") | .written_bytes' trace)" "$(stat -c %s file)"
    assert_equal "$(jq -s 'map(select(.injected)) | length' trace)" 4
}

delays_for_that_long() {
    sctrace --quiet=sleeping --engine="$engine" --json -o trace -t mkdir,exit \
        -e inject="$MKDIR":delay_enter=30000:delay_exit=0.04s mkdir folder
    [[ -d folder ]]
    jq -se '.[0].delayed and .[0].duration_ns >= 30e6
        and .[1].time_ns - .[0].time_ns - .[0].duration_ns >= 40e6' trace
}
@test "a delay lasts at least as long as was asked" {
    need jq
    each_engine delays_for_that_long
}

delays_one_alone() {
    start_held tracer sctrace --engine="$engine" -o trace -t mkdir,rmdir \
        -e inject="$MKDIR":delay_enter=1h sh -c 'mkdir late & echo $! >delayed; "$0"' \
        "$PROGRAMS/survivor"
    wait_until has_line "/proc/$(<delayed)/comm" mkdir
    wait_until has_line "/proc/$(<delayed)/syscall" "^${NUMBER_OF[mkdir]} "
    release
    wait_until has_line tracer.out unharmed
    [[ ! -e late ]]
    kill -KILL "$(<delayed)"
    finish "$tracer"
}
@test "a delayed process holds up no other, and can be killed" {
    need_attach
    each_engine delays_one_alone
}

@test "detaching during a delay lets the call go ahead untouched" {
    start_held target "$PROGRAMS/haltee"
    attach "$target" -o trace -e inject="$MKDIR":error=EIO:delay_enter=1h
    settle "$target"
    release
    wait_until has_line "/proc/$target/syscall" "^${NUMBER_OF[mkdir]} "
    detach
    finish "$target"
    [[ -d made ]]
}

@test "detaching during a delay does not cut a wait short" {
    need_attach
    start_held target sh -c 'echo ready; read -r _ <release; rm release; exec "$@"' - \
        "$PROGRAMS/one_wait" epoll_wait 50
    attach "$target" -o trace -e inject="$EPOLL_WAIT":delay_enter=1h
    settle "$target"
    release
    wait_until has_line "/proc/$target/syscall" "^${NUMBER_OF[epoll_wait]} "
    detach
    finish "$target"
}

@test "a call that is not traced gets no injection, and a notice says so" {
    run -0 --separate-stderr sctrace -o trace -t open -e "fault=$MKDIR" mkdir folder
    assert_one_notice "$stderr" "$MKDIR is not among"
}

@test "a bad injection is refused" {
    while read -r setting complaint; do
        assert_refused 125 "$complaint" -e "inject=$setting" touch ran
    done <<'END'
read nothing to inject
raed:error=EIO raed
read:error=EIEIO EIEIO
read:error=0 '0'
read:error=EIO:retval=1 only one
read:retval=-2 would be an error
read:retval=x 'x'
read:signal=65 '65'
read:error=EIO:when=0 when=
read:error=EIO:when=3..2 when=
read:error=EIO:when=1+0 when=
read:delay_exit=-1 '-1'
read:error=EIO:syscall=unlink pure
read:poke_exit=@arg7=00 @argN=HEX
read:poke_exit=@arg1=0 hexadecimal
read:poke_enter=@arg1=zz hexadecimal
read:poke_enter=@arg1=00,@arg1=00 once
read:colour=red colour
END
    [[ ! -e ran ]]
    sctrace --record run.sct true
    assert_refused 125 'recording' --from run.sct -e fault=read
}

pokes() {
    echo first >a
    echo second >b
    run -0 sctrace --engine="$engine" -o trace -P a -e inject=openat:poke_enter=@arg2=62 cat a
    assert_equal "$output" second
    assert_match "$(<trace)" '^openat\(AT_FDCWD, "b", O_RDONLY\) += [0-9]+ \(INJECTED: args\)$'
    run -0 sctrace --engine="$engine" -o trace -P a -e inject=read:poke_exit=@arg2=4649:when=1 head a
    assert_equal "$output" FIrst
    run -0 sctrace --engine="$engine" -o trace -P a -e inject=read:retval=2:poke_exit=@arg2=6f6b:when=1 head a
    assert_equal "$output" okfirst
    assert_match "$(<trace)" '^read\([0-9]+, "ok", [0-9]+\) += 2 \(INJECTED: args, retval\)$'
}

@test "poke_enter= and poke_exit= write where an argument points" { each_engine pokes; }

@test "a poke writes nothing unless the program could write all of it" {
    need python3
    run -0 --separate-stderr sctrace -o trace -t chroot -e inject=chroot:poke_enter=@arg1=58585858,@arg2=58 python3 -Ic '
import ctypes, mmap
pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
edge = ctypes.addressof(ctypes.c_char.from_buffer(pages)) + mmap.PAGESIZE
libc = ctypes.CDLL(None)
libc.mprotect(ctypes.c_void_p(edge), 1, mmap.PROT_READ)
for address in edge - 2, edge, 0:
    libc.chroot(ctypes.c_void_p(address), ctypes.c_void_p(edge - 8))
print(pages.find(b"X"))'
    assert_equal "$output" -1
    assert_one_notice "$stderr" 'cannot poke @arg1 of chroot'
    refute_match "$(<trace)" INJECTED
}

@test "poke_exit= on an exec writes nothing into the new program" {
    run -0 --separate-stderr sctrace -o trace -t exec -e inject=execve:poke_exit=@arg1=58 env /bin/true
    assert_equal "$stderr" ""
    refute_match "$(<trace)" INJECTED
}

@test "a call that is delayed before its poke is listed with the new bytes" {
    touch a b
    sctrace -o trace -P a -e inject=openat:delay_enter=300ms:poke_enter=@arg2=62 cat a
    assert_match "$(<trace)" '^openat\(AT_FDCWD, "b", '
}
