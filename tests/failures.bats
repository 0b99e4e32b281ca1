# --failures on paths that are broken in known ways.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

# assert_cause PATH ERRNO REGEX
assert_cause() {
    assert_match "$(report failures trace ".rows[] | select(.path == \"$PWD/$1\" and .errno == \"$2\").cause")" "$3"
}

causes() {
    mkdir conf locked
    touch conf/app.conf plain
    install -m 0 /dev/null secret
    chmod 0 locked
    ln -s nowhere dangling
    ln -s loop loop
    printf '#!/no/shell\n' >script
    chmod +x script
    sctrace --engine="$engine" --failures --json -o trace sh -c 'cat conf/app.cnof cnof/a/b \
        dangling/x loop locked/key secret plain/x; ./script; ./plain; mv plain gone/new; true' 2>/dev/null
    chmod 700 locked
    assert_cause conf/app.cnof ENOENT 'did you mean app.conf\?'
    assert_cause cnof/a/b ENOENT "directory $PWD/cnof is missing; did you mean conf"
    assert_cause dangling/x ENOENT "$PWD/dangling is a dangling link to nowhere"
    assert_cause loop ELOOP 'loop of links'
    assert_cause locked/key EACCES "may not enter $PWD/locked \(mode 0000"
    assert_cause secret EACCES 'may not read it'
    assert_cause plain/x ENOTDIR "$PWD/plain is not a directory"
    assert_cause script ENOENT 'interpreter /no/shell'
    assert_cause plain EACCES 'may not execute it'
    assert_cause plain ENOENT "directory $PWD/gone is missing"
}

@test "each cause is named" { each_engine causes; }

counts() {
    sctrace --engine="$engine" --failures -c --json -o trace "$PROGRAMS/wasteful" missing-path 700
    assert_equal "$(report failures trace '.rows[0] | [.path, .errno, .calls]')" "[\"$PWD/absent\",\"ENOENT\",700]"
    assert_equal "$(report failures trace '[.rows[], .routine[] | .calls] | add')" \
        "$(report summary trace .errors)"
}

@test "every error of the summary is in some row" { each_engine counts; }

@test "probing and searches that end well are folded" {
    LANG=xx_YY.UTF-8 LD_LIBRARY_PATH=/no/such:$PWD sctrace --failures --json -o trace \
        env -u LC_ALL PATH=/no/a:/no/b:/usr/bin:/bin cat /dev/null
    assert_equal "$(report failures trace '[.rows[].path]')" \
        '["(searches that found the file elsewhere)","(loader and locale probing)"]'
}

@test "a library that is never found is not folded" {
    need python3
    sctrace --failures --json -o trace python3 -Ic 'import ctypes; ctypes.CDLL("libnone.so.1")' 2>/dev/null || true
    assert_match "$(report failures trace '.rows[] | select(.path == "libnone.so.1").cause')" 'not found'
}

@test "a FIFO on the way is not opened, and an injected error gets no cause" {
    mkfifo fifo
    sctrace --failures --json -o trace cat fifo/x 2>/dev/null || true
    assert_cause fifo/x ENOTDIR 'fifo is not a directory'
    sctrace --failures --json -o trace -P gone/x -e inject=openat:error=ENOENT cat gone/x 2>/dev/null || true
    assert_cause gone/x ENOENT '^No such file'
}

@test "past the limit, paths merge and no call is lost" {
    sctrace --failures --json -o trace "$PROGRAMS/wasteful" many-paths 110000
    assert_equal "$(report failures trace '[.rows[], .routine[] | .calls] | add')" "$(report failures trace .errors)"
    assert_match "$(report failures trace '.notes[]')" 'merged into "other"'
}

@test "names are escaped, and causes wrap" {
    ln -s "$(seq -s ' ' 50)"$'\e' link
    sctrace --failures -o trace cat link 2>/dev/null || true
    assert_match "$(<trace)" '^    .* 50\\033$'
    refute_match "$(grep '^    ' trace | grep -v /)" '^.{81}'
}

@test "a plain recording has the causes" {
    sctrace --record run.sct cat gone/x 2>/dev/null || true
    sctrace --failures --by command --json --from run.sct >trace
    assert_cause gone/x ENOENT 'gone is missing'
    assert_equal "$(report failures trace '.rows[0].command')" cat
}

@test "failures replay" { assert_replays --failures sh -c 'cat a/b; ls -l c /proc/1/fd'; }

@test "a process that is attached to is followed from its own directory" {
    need_attach
    mkdir inner
    start_held prober sh -c 'cd inner; echo ready; read -r _ <../release
        for _ in $0; do [ -e gone/flag ]; sleep 0.04; done' "$(seq 30)"
    attach "$prober" --failures --findings --json -o trace
    settle "$prober"
    release
    finish "$prober"
    finish "$tracer"
    assert_cause inner/gone/flag ENOENT "directory $PWD/inner/gone is missing"
    assert_equal "$(report findings trace '.rows[] | "\(.rule) \(.path)"')" \
        "file-polling $PWD/inner/gone/flag"
}

@test "a call that an inherited filter refuses is a failure" {
    run -1 "$PROGRAMS/denying" uname sctrace --failures --json -o trace uname
    assert_equal "$(report failures trace '.rows[] | select(.call == "uname").errno')" EPERM
}

@test "text folds searches, names the directories of one that failed, and opens with it" {
    mkdir one two three
    touch two/gadgets three/libpart.a
    local script='for d in one two three; do [ -e $d/tool ] || [ -e $d/gadget ]; done; : >three/tool
        [ -e three/libpart.so ] || [ -e three/libpart.a ]; [ -e three/tool ]; [ -e often ]; [ -e often ]
        for d in one two; do [ -e $d/wanted ]; done'
    run -1 sctrace --failures -o text --record run.sct sh -c "$script"
    assert_match "$(grep -m 1 ENOENT text)" '^ENOENT +2 +[a-z0-9]+ +wanted$'
    assert_match "$(xargs <text)" "gadget not found in $PWD/one, $PWD/two, $PWD/three "
    assert_match "$(<text)" '^ +4 +\(searches that ended well\)$'
    refute_match "$(<text)" 'tool|libpart|did you mean'
    sctrace --failures --rows all --from run.sct >unfolded
    sctrace --failures --json --from run.sct >trace
    for path in one/tool three/tool two/gadget three/libpart.so; do
        assert_match "$(<unfolded)" "$PWD/$path$"
        assert_match "$(report failures trace '.rows[], .tried[] | .path')" "^$PWD/$path$"
    done
    refute_match "$(<trace)" 'did you mean'
}

@test "--failures and --findings report each process that a signal killed, crashes first" {
    need python3
    sctrace --record run.sct sh -c 'sh -c "kill \$\$"; python3 -Ic "import ctypes; ctypes.string_at(8)"; :' 2>/dev/null
    for type in failures findings; do
        sctrace "--$type" --json --from run.sct >trace
        assert_equal "$(report $type trace '[.deaths[] | .signal, .command, .count]')" \
            '["SIGSEGV","python3",1,"SIGTERM","sh",1]'
        sctrace "--$type" --from run.sct >text
        assert_match "$(sed -n 4,5p text | xargs)" '^SIGSEGV 1 .* python3 It crashed on the address 0x8\.'
    done
}

@test "a fatal signal is traced to the fault behind a handler, and to --duration" {
    need python3
    run sctrace --findings -o text python3 -IX faulthandler -c 'import ctypes; ctypes.string_at(8)'
    assert_match "$(<text)" 'crashed on the address 0x8\.'
    sctrace --findings -o text --duration 1ms sleep 1000
    assert_match "$(<text)" 'sctrace ended it after --duration'
}

@test "a sender's id in a pid namespace is not taken for one of ours" {
    need_namespaces -Urpf true
    sctrace --findings -o text unshare -Urpf sh -c 'sh -c "kill \$\$"; sleep 1000 & kill -USR1 $!; wait' 2>/dev/null
    assert_match "$(<text)" 'It sent the signal to itself'
    assert_match "$(<text)" 'Process 1 of its pid namespace sent'
}

@test "--failures opens with the failure of a child, or says that all ended well" {
    run -1 sctrace --failures -o text sh -c '[ -e optional ]; cat needed; exit 1'
    assert_match "$(grep -m 1 ENOENT text)" '/needed$'
    refute_match "$(<text)" harmless
    sctrace --failures -o text sh -c '[ -e optional ]; /bin/true; :'
    assert_match "$(head -n 3 text)" 'Every process exited with 0'
    run -1 sctrace --failures -t read -o text cat needed
    assert_match "$(<text)" 'No selected call failed'
}

@test "a note on mapped bytes is under the report that counts bytes" {
    sctrace --failures --io --json -o trace "$PROGRAMS/multitude" mappings 20
    assert_match "$(report io trace '.notes[]')" 'maps files'
    refute_match "$(report failures trace '.notes[]')" 'maps'
}
