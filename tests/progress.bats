# The progress line.

load helpers

setup() {
    harness_setup
    need script
    export TERM=xterm SHELL=/bin/sh
}

# on_terminal COMMAND: starts it as `session`, with all that reaches the screen in session.out.
on_terminal() {
    start session script -qefc "$1" /dev/null </dev/null
}

# Returns once another sctrace, started now, shows its line. An earlier one is then due to as well.
await_witness() {
    rm -f enough
    mkfifo enough
    start witness script -qefc "sctrace --score cat enough" /dev/null </dev/null
    wait_until has_line witness.out "gathering for"
    : >enough
    finish "$witness"
}

# The reader has begun once the first part, which no pipe holds, has been written.
feed_slowly() {
    [[ -e run ]] || sctrace --record run dd if=/dev/urandom of=/dev/null bs=32 count=12000 status=none
    exec 5>slow
    head -c 200000 run >&5
    await_witness
    tail -c +200001 run >&5
    exec 5>&-
}

@test "a long replay shows one, and erases it before the report" {
    mkfifo slow
    on_terminal "sctrace --score --from slow"
    feed_slowly
    finish "$session"
    assert_match "$(<session.out)" $'\r\e\\[Ksctrace: reading, [0-9.]+[KM]iB\r\e\\[KMonitored execname'
}

@test "there is none in a file, or among the lines of a listing" {
    mkfifo slow
    for command in "sctrace --score --from slow 2>errors" "sctrace --from slow -t exit"; do
        on_terminal "$command"
        feed_slowly
        finish "$session"
        refute_match "$(cat session.out errors)" "reading"
    done
}

@test "an attached report shows one while it gathers" {
    need_attach
    start_held target "$PROGRAMS/one_wait" poll
    on_terminal "sctrace --score -p $target"
    wait_until has_line session.out "gathering for [0-9]+s.*Ctrl-C"
    release
    finish "$session"
    assert_match "$(<session.out)" $'\r\e\\[KMonitored execname'
}

@test "it gives way for good once a launched command writes to the terminal" {
    mkfifo go end
    on_terminal "sctrace --score sh -c 'read -r _ <go; echo spoken; read -r _ <end'"
    wait_until has_line session.out "gathering for"
    echo >go
    wait_until has_line session.out spoken
    await_witness
    echo >end
    finish "$session"
    screen=$(<session.out)
    assert_match "$screen" $'calls\e8spoken'
    refute_match "${screen#*spoken}" "gathering"
}
