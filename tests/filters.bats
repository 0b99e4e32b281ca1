# Filters by outcome, time, file and signal, in the listing, in reports and on recordings.

load helpers
load oracle

make_tree() {
    mkdir -p tree/deep other
    for file in tree/a.conf tree/b.txt tree/deep/c.conf other/d.conf treetop; do
        echo text >"$file"
    done
}

# opened OPTIONS...: which of the tree's files are listed as opened.
opened() {
    sctrace -o trace -t open "$@" cat tree/a.conf tree/b.txt ./other/../tree/deep/c.conf \
        "$PWD/other/d.conf" treetop >/dev/null 2>&1
    sed -nE 's|^openat\(AT_FDCWD, "([^"]*/)?([^"/]*)".*|\2|p' trace | xargs
}

@test "-z, -Z and -e status= choose what they do in strace" {
    for options in -z -Z '-z -Z' '-e status=unfinished' '-e status=!failed' \
        --status=failed,unfinished; do
        # shellcheck disable=SC2086 # Some are two words.
        like_strace $options cat /dev/null absent
    done
}

@test "a repeated -e trace= starts afresh, as in strace, and a repeated -t adds" {
    like_strace -e trace=close -e trace=openat cat /dev/null
    like_strace -e trace=close -e 'trace=!openat,getrandom' cat /dev/null
    sctrace -o trace -t exit -t exec true
    assert_equal "$(names trace)" "execve exit_group"
}

@test "-e signal= chooses what it does in strace" {
    for set in USR1 sigusr2,15 '!SIGUSR1'; do
        like_strace -e trace=none -e "signal=$set" \
            sh -c 'trap : USR1 USR2; kill -USR1 $$; kill -USR2 $$; kill $$'
    done
}

@test "a hidden signal is still delivered, and is left out of the summary" {
    run -0 sctrace -C -o trace -e signal=none sh -c 'trap "echo got" USR1; kill -USR1 $$'
    assert_equal "$output" got
    refute_match "$(<trace)" '^(--- )?SIGUSR1'
}

lists_errors() {
    touch plain
    run -1 sctrace --engine="$engine" -o trace -t open --errno enotdir,EACCES cat absent plain/x
    assert_equal "$(grep -c '^openat' trace)" 1
    assert_match "$(<trace)" '"plain/x".* ENOTDIR'
    run -1 sctrace --engine="$engine" -o trace -t open --errno '!ENOENT' cat absent plain/x
    assert_equal "$(grep -c '^openat' trace)" 1
}
@test "--errno lists only those errors" { each_engine lists_errors; }

@test "--slower-than keeps a call that took that long, and no quicker one" {
    need jq
    sctrace -o trace --json --slower-than 50ms sleep 0.05
    assert_match "$(jq -r 'select(.type == "call") | .name' trace)" '^clock_nanosleep$'
    jq -se 'map(select(.type == "call")) | all(.duration_ns >= 50000000)' trace
    run -0 --separate-stderr sctrace -o trace --slower-than 1h true
    assert_one_notice "$stderr" 'no call matched'
}

@test "-P of one file chooses what it does in strace" {
    echo text >file
    like_strace -P file cat file /dev/null
    like_strace -P "$PWD/file" -P /dev/null cat "$PWD/file" /dev/null
}

@test "-P takes a tree, a glob or one exact path, and resolves relative paths" {
    make_tree
    assert_equal "$(opened -P "$PWD/tree/a.conf")" a.conf
    assert_equal "$(opened -P other/d.conf)" d.conf
    assert_equal "$(opened -P tree)" "a.conf b.txt c.conf"
    assert_equal "$(opened -P tree/deep/ -P treetop)" "c.conf treetop"
    assert_equal "$(opened -P =tree)" ""
    assert_equal "$(opened -P '*.conf')" "a.conf c.conf d.conf"
    assert_equal "$(opened -P 'tree/*.conf')" a.conf
    assert_equal "$(opened -P "$PWD/tree/**/*.conf")" "a.conf c.conf"
    assert_equal "$(opened -P './*/[bd].*')" "b.txt d.conf"
}

@test "-P follows the program's working directory, and links in the given path" {
    make_tree
    ln -s tree link
    sctrace -o trace -P "$PWD/link/new" sh -c 'cd tree/deep; echo >../new; rm ../new'
    assert_match "$(names trace)" '^openat .*write .*unlinkat$'
}

@test "-P sees a socket's path, and -e trace-fds= the descriptors of poll" {
    sctrace -o trace -P named "$PROGRAMS/sockets"
    assert_equal "$(names trace)" "unlink bind connect"
    sctrace -o trace -e trace-fds=51 "$PROGRAMS/sockets"
    assert_equal "$(names trace)" "dup2 poll readv recvmsg recvfrom"
}

@test "filters apply to the summary, which then has no score, and never to the score" {
    need jq
    head -c 3000 /dev/zero >file
    sctrace -c --json -o trace -P file dd if=file of=/dev/null bs=1000 status=none
    assert_calls trace read=4 write=0 mmap=0
    assert_equal "$(jq -r .type trace)" summary
    sctrace -c --score --json -o trace -Z -P file dd if=file of=/dev/null bs=1000 status=none
    assert_calls trace read=0
    assert_equal "$(jq 'select(.type == "score") | .written_bytes' trace)" 3000
}

@test "any filter gives on a recording what it gives live" {
    make_tree
    for options in -Z '--errno ENOENT' '-P tree' '-P *.conf -z' '-e trace-fds=1' '-e signal=none'; do
        read -ra words <<<"$options"
        script='cd tree; cat a.conf absent; mkdir deep; "$0"'
        sctrace --quiet=sleeping -o live --record run.sct -C --json "${words[@]}" sh -c "$script" "$PROGRAMS/sockets" \
            >/dev/null 2>&1
        sctrace -o replayed --from run.sct -C --json "${words[@]}"
        assert_match "$(<live)" '"type":"call"'
        cmp live replayed
    done
}

@test "a recording that was made with no filter can be filtered by a relative path" {
    make_tree
    sctrace --record run.sct sh -c 'cd tree; mkdir new; mkdir ../other/new'
    sctrace -o trace --from run.sct -P tree/new
    assert_equal "$(names trace)" mkdir
    run -0 --separate-stderr sctrace --record run.sct -Z true
    assert_one_notice "$stderr" 'with --from'
}

@test "--list-calls shows what a set selects" {
    assert_equal "$(sctrace --list-calls open | xargs)" "creat open openat openat2"
    assert_match "$(sctrace --list-calls=fstat)" '^newfstatat:fd$'
    assert_match "$(sctrace --list-calls %net)" '^recv@32$'
    assert_equal "$(sctrace -t 9999 --list-calls)" syscall_0x270f
    all=$(sctrace --list-calls)
    (($(wc -l <<<"$all") > 400))
    assert_equal "$(sctrace --trace="$(paste -sd, <<<"$all")" --list-calls)" "$all"
}

@test "bad filters are refused" {
    assert_refused 125 'ENOEN.*ENOENT' --errno ENOEN true
    assert_refused 125 'SIGUSR3' -e signal=SIGUSR3 true
    assert_refused 125 'happy' -e status=happy true
    assert_refused 125 "'-1' is not a descriptor" -e trace-fds=-1 true
    assert_refused 125 'empty' -P '' true
    assert_refused 125 'empty' --errno , true
    assert_refused 125 'soon' --slower-than soon true
    assert_refused 125 'opne' --list-calls opne
}
