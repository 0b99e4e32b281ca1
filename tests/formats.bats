# The options that change what a line of the listing looks like, and where it goes.

load helpers
load oracle

@test "-x, -xx and --strings-in-hex are strace's" {
    printf 'a\tb\n\001\303\251' >binary
    echo plain >text
    for option in -x -xx --strings-in-hex --strings-in-hex=non-ascii-chars; do
        like_strace "$option" -y -P binary -P text cat binary text
    done
}

@test "-X is strace's" {
    for style in raw verbose abbrev; do
        like_strace -X "$style" -e trace=openat,mmap,access,kill,rt_sigaction,newfstatat \
            sh -c 'trap : USR1; kill -USR1 $$'
    done
}

@test "raw=, verbose= and abbrev= are strace's" {
    like_strace -e raw=all cat /dev/null absent
    like_strace --raw=read,openat cat /dev/null
    like_strace -e verbose=none uname
    like_strace -e 'verbose=!execve' uname
    like_strace -e 'abbrev=!uname' uname
    like_strace --no-abbrev -e trace=uname uname
}

@test "-y and -yy are strace's" {
    for option in -y -yy --decode-fds=socket --decode-fds=dev,path; do
        like_strace "$option" -e trace=fsync,openat,accept "$PROGRAMS/sockets"
    done
}

@test "-yy names the peer of a Unix socket, and escapes its name" {
    sctrace -o trace -yy -t fsync "$PROGRAMS/sockets"
    [[ $(head -n 1 trace) =~ UNIX:\[([0-9]+)-\>([0-9]+)\] ]]
    assert_match "$(sed -n 2p trace)" "UNIX:\[${BASH_REMATCH[2]}->${BASH_REMATCH[1]}\]"
    assert_match "$(<trace)" ',@"a\\"b\\33-'
}

@test "read= and write= dump what they do in strace" {
    like_strace -e read=3 -e write=1 -e trace=read,write head -c 100 /etc/passwd
    like_strace -e read=51 -e write=all -e trace=readv,writev,sendmmsg,recvmsg,recvfrom \
        "$PROGRAMS/sockets"
}

@test "a dump is whole in JSON, and says what a recording lacks" {
    need jq
    seq 1000 >numbers
    sctrace -o trace --json --read=0 -t read dd bs=1M of=/dev/null status=none <numbers
    jq -j '.data // empty' trace | cmp - numbers
    sctrace --record run.sct -t read dd bs=1M of=/dev/null status=none <numbers
    assert_match "$(sctrace --from run.sct --read=0)" '^ \| <3861 more bytes were not captured>$'
}

@test "-n, -i, -a and -Y are strace's" {
    like_strace -qq -n -i -e trace=close,exit_group true
    like_strace -Y -e trace=kill,getpid sh -c 'kill $$'
    like_strace -qq -a 60 -e trace=close true
    cmp theirs ours
    like_strace -f -Y -e trace=close true
}

@test "-i shows where a signal struck" {
    run sctrace -o trace -i -t kill sh -c 'kill $$'
    assert_equal "$(sed -n 2p trace | cut -c 1-26)" "$(head -c 18 trace) --- SIG"
}

@test "times have strace's forms" {
    need strace
    for options in -r '-r -tt' --relative-timestamps=ns '--relative-timestamps=s --syscall-times=ms' \
        --absolute-timestamps --absolute-timestamps=format:unix,precision:ns --timestamps=ms,time \
        --timestamps=none '-ttt -T'; do
        read -ra words <<<"$options"
        strace -o theirs "${words[@]}" -e trace=close true
        sctrace -o ours "${words[@]}" -e trace=close true
        diff <(tr 0-9 0 <theirs) <(tr 0-9 0 <ours)
    done
}

# are_differences FILE KEY: on each line, the relative time leads back to the last with that key.
are_differences() {
    tr -d '.()+' <"$1" | awk "{ key = $2 }"'
        (key in last ? $2 - last[key] : 0) != $3 + 0 { print "wrong:", $0; bad = 1 }
        { last[key] = $2 } END { exit bad || NR < 10 }'
}

@test "-r counts from the line above, never backwards, and --thread-deltas from the thread's own" {
    sctrace --record run.sct sh -c '/bin/true; /bin/true'
    sctrace -f -o trace --from run.sct --timestamps=elapsed,ns --relative-timestamps=ns --syscall-times=ns
    # A call that began before the line above counts at its end.
    sed -E 's/^[0-9]+ +([0-9.]+) \(\+ *([-0-9.]+)\).* <([0-9.]+)>$/\1 \2 \3/; t
        s/^[0-9]+ +([0-9.]+) \(\+ *([-0-9.]+)\).*/\1 \2 0/' trace | tr -d . | awk '
        NR == 1 { last = $1 + 0 }
        { now = $1 + 0; if (now < last) { now = $1 + $3 > last ? $1 + $3 : last; late++ } }
        now - last != $2 + 0 { print "wrong:", $0; bad = 1 }
        { last = now } END { exit bad || !late }'
    sctrace -f -o trace --from run.sct --timestamps=elapsed,ns --thread-deltas=ns
    are_differences trace '$1'
}

@test "-N names the arguments" {
    sctrace -o trace -N -t open cat /dev/null
    assert_match "$(<trace)" '^openat\(dirfd=AT_FDCWD, path="/dev/null", flags=O_RDONLY\)'
}

@test "JSON has what the options add" {
    need jq
    sctrace -o trace --json -n -i -Y -yy -t fsync,getpid "$PROGRAMS/sockets"
    jq -se 'map(select(.name == "fsync")) | all(.number == 74 and .instruction > 0
        and .comm == "sockets") and any(.args.fd_device == {major: 1, minor: 3})
        and any(.args.fd_endpoints // "" | startswith("TCP:[127.0.0.1:"))' trace
}

@test "-s inf, --exec-args and --exec-env leave nothing out" {
    long=$(seq -s - 5000)
    sctrace -o trace -s inf -t write printf %s "${long:0:4000}" >/dev/null
    grep -qF "\"${long:0:4000}\", 4000" trace
    sctrace -o trace --exec-args -t exec true {1..100} "$long"
    grep -qF "\"100\", \"$long\"], 0x" trace
    sctrace -o trace --exec-env -E "LONG=$long" -t exec true
    grep -qF "\"LONG=$long\"" trace
}

@test "a recording says which details it lacks, and shows those that it has" {
    sctrace --record plain.sct "$PROGRAMS/sockets"
    run -0 --separate-stderr sctrace --from plain.sct -yy --exec-env
    assert_one_notice "$stderr" 'record with -yy'
    assert_one_notice "$stderr" 'record with --exec-env'
    sctrace --record full.sct -yy --exec-env -e raw=all "$PROGRAMS/sockets"
    run -0 --separate-stderr sctrace --from full.sct -yy --exec-env
    assert_equal "$stderr" ""
    assert_match "$output" '^fsync\([0-9]+<TCP:\[127'
}

@test "-qq hides exits but not deaths, and -q the notice on attaching" {
    like_strace -qq -e trace=close true
    like_strace -qqq -e trace=none sh -c 'kill $$'
    like_strace -e quiet=exit -e trace=close true
    need_attach
    start_held target "$PROGRAMS/survivor"
    run -0 --separate-stderr sctrace -q -o trace --duration 10ms -p "$target"
    assert_equal "$stderr" ""
}

@test "-A appends" {
    echo earlier >trace
    sctrace -A -o trace -t exit true
    assert_equal "$(head -n 2 trace | cut -c 1-10 | xargs)" "earlier exit_group"
}

@test "-ff writes a file for each task, though there are more tasks than descriptors" {
    ulimit -n 64
    sctrace -ff -o trace -t exit,getppid sh -c 'echo $$ >first; for i in $(seq 80); do (:); done'
    files=(trace.*)
    assert_equal "${#files[@]}" 82
    [[ ! -e trace ]]
    assert_equal "$(cat trace.* | grep -c '^exit_group(0)')" 82
    assert_match "$(names "trace.$(<first)")" '^getppid exit_group$'
    assert_refused 125 'absent' -ff -o absent/trace true
    assert_refused 125 '-ff' -ff -o '|cat' true
}

@test "-o '|command' feeds a command, and waits for it" {
    run -3 sctrace -o '|tac | head -n 1' sh -c 'exit 3'
    assert_equal "$output" "+++ exited with 3 +++"
    sctrace -o '!sort >sorted' -t exec,exit true
    assert_equal "$(names sorted)" "execve exit_group"
    run -125 sctrace -o '|no-such-command' true
    assert_refused 127 'absent' -o '|touch ran' ./absent
    [[ ! -e ran ]]
}

@test "the command of -o gets the report after a Ctrl-C" {
    need_attach
    start_held target "$PROGRAMS/survivor"
    start tracer setsid sctrace -c -o '|touch started; cat >report' -p "$target"
    wait_until test -e started
    kill -INT -- "-$tracer"
    finish "$tracer"
    assert_match "$(<report)" '^SCORE: '
}

@test "-U chooses the summary's columns, and -w is accepted" {
    sctrace -c -w -o trace -U max-time,calls,min,name -t close true
    assert_match "$(<trace)" '^work +max +calls +min$'
    assert_match "$(<trace)" '^close +[0-9.]+[a-z]+ +2 +[0-9.]+[a-z]+$'
    assert_refused 125 'weight' -c -U calls,weight true
}

@test "every option of strace is either taken or refused by name" {
    need strace
    options=$(strace -h | grep -oE -- '(^  |, | )--?[a-zA-Z][a-z-]*' | tr -d ' ,' | sort -u)
    (($(wc -l <<<"$options") > 60))
    for option in $options; do
        [[ $option == --* || ${#option} == 2 ]] || continue
        run sctrace "$option"
        refute_match "$output" '^sctrace: unknown option'
    done
    for option in -I -O -d -F --tips; do
        assert_refused 125 "strace's ${option%=*} is not supported" "$option" true
    done
    assert_refused 125 'kvm= is not supported' -e kvm=vcpu true
    assert_refused 125 'colour=' -e colour=red true
}

@test "bad formats are refused" {
    for options in '-X hex' '-a wide' --timestamps=weeks --timestamps=format:us --syscall-times=h \
        --strings-in-hex=some --decode-fds=colour '-e quiet=please' '-e read=stdin' '-e raw=opne'; do
        read -ra words <<<"$options"
        assert_refused 125 "'${options##*[ =:]}'" "${words[@]}" true
    done
}
