# -c on real programs.

load helpers

setup() {
    harness_setup
    need jq
}

# summary FILE FILTER
summary() {
    jq -r "select(.type == \"summary\" and .final) | $2" "$1"
}

# Addresses are not randomised, since they decide how often some programs call brk and munmap.
agrees_with_strace() {
    need strace setarch
    setarch -R true || skip "address randomisation cannot be turned off here"
    setarch -R strace -f -c -U name,calls,errors -o theirs "$@" >/dev/null 2>&1 || true
    setarch -R sctrace -c --json -o ours "$@" >/dev/null 2>&1 || true
    awk '$2 ~ /^[0-9]+$/ && $1 != "total" { print $1, $2, $3 + 0 }' theirs | sort >wanted
    summary ours '.rows[] | select(.name != "exit_group") | "\(.name) \(.calls) \(.errors)"' |
        sort >got
    [[ -s wanted ]]
    diff wanted got
    assert_calls ours exit_group=1
}

@test "calls and errors are strace's on ls" { agrees_with_strace ls -lR "$SOURCE/tests" /nonexistent; }
@test "calls and errors are strace's on tar" { agrees_with_strace tar -C "$SOURCE" -cf /dev/zero tests; }

@test "calls and errors are strace's on python3" {
    need python3
    PYTHONHASHSEED=0 agrees_with_strace python3 -Bs -c 'import json'
}

@test "the figures of a summary agree with each other" {
    sctrace -c --json -o trace sh -c 'ls -lR "$1" /nonexistent; true' sh "$SOURCE/tests" &>/dev/null
    assert_equal "$(summary trace '.rows[] | select(.min_ns > .p50_ns or .p50_ns > .p99_ns or
        .p99_ns > .max_ns or .max_ns > .total_ns or .errors != ([.errnos[]] | add // 0)).name')" ""
    calls=$(summary trace '[.rows[].calls] | add')
    assert_equal "$(summary trace .calls)" "$calls"
    assert_equal "$(jq 'select(.type == "score").syscalls' trace)" "$calls"
    assert_equal "$(summary trace '[.errnos[].count] | add')" "$(summary trace .errors)"
    assert_equal "$(summary trace '.signals[] | "\(.name) \(.count)"')" "SIGCHLD 1"
}

@test "the text fits 80 columns, names its engine, and keeps waiting below work" {
    sctrace -c --engine=ptrace -o trace sh -c 'sleep 0.1; ls /nonexistent; true' 2>/dev/null
    refute_match "$(<trace)" '.{81}'
    assert_match "$(head -1 trace)" 'wall time, ptrace engine'
    assert_match "$(sed -n '/^waiting /,/^$/p' trace)" '^clock_nanosleep +1 +- '
    refute_match "$(sed -n '/^work /,/^$/p' trace)" 'nanosleep|wait4'
    assert_match "$(<trace)" '^ENOENT +[0-9]+ +[a-z]+ [0-9]+'
    assert_match "$(tail -1 trace)" '^SCORE: [0-9]+$'
}

@test "-C keeps the listing" {
    sctrace -C -o trace true
    assert_match "$(<trace)" '^execve\('
    assert_match "$(<trace)" '^execve +1 '
}

@test "-S sorts, and --rows cuts" {
    sctrace -c -S calls --rows 2 --json -o trace dd if=/dev/zero of=/dev/null bs=1 count=200 status=none
    assert_equal "$(summary trace '[.rows[] | select(.kind == "work").name] | join(" ")')" "read write"
    assert_refused 125 "cannot sort by 'size'" -c -S size true
}

@test "--by tells threads, processes and commands apart" {
    sctrace -c --by thread --json -o trace "$PROGRAMS/burner" 0 >/dev/null
    assert_equal "$(summary trace '[([.rows[].tid], [.rows[].pid]) | unique | length] | join(" ")')" "4 3"
    sctrace -c --by process --json -o trace sh -c '/bin/true; /bin/true; exit'
    assert_equal "$(summary trace '[.rows[] | select(.name == "exit_group").command] | sort | join(" ")')" \
        "sh true true"
    sctrace -c --by command --json -o trace sh -c '/bin/true; /bin/true; exit'
    assert_equal "$(summary trace '.rows[] | select(.name == "exit_group" and .command == "true").calls')" 2
}

@test "a program's name cannot drive the terminal" {
    cp /bin/true $'a\e[2Jb'
    sctrace -c --by thread -o trace $'./a\e[2Jb'
    refute_match "$(<trace)" $'\e'
    assert_match "$(<trace)" '^Thread [0-9]+ \(a\\033\[2Jb\)'
    assert_match "$(<trace)" '^Monitored execname: a\\033\[2Jb$'
}
