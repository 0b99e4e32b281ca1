# When attaching is refused, one line gives the cause, and nothing is disturbed.

load helpers

@test "no such process" {
    assert_refused 125 '[Nn]o such process' -p "$(</proc/sys/kernel/pid_max)"
}

@test "a process that is already traced, and by whom" {
    start_held target "$PROGRAMS/survivor"
    attach "$target" -c
    assert_refused 125 "already.* traced.*\b$(status_field "$target" TracerPid)\b" -p "$target"
    assert_match "$stderr" '^sctrace: .*sctrace'
    release
    finish "$target"
    finish "$tracer"
}

@test "a process that is not dumpable" {
    need_attach
    start_held target "$PROGRAMS/undumpable"
    assert_refused 125 'dumpable' -p "$target"
    release
    finish "$target"
}

@test "a zombie" {
    start parent sh -c 'sleep 1000 & exec sleep 1000'
    wait_until is_blocked "$parent" sleep
    zombie=$(children_of "$parent")
    kill -KILL "$zombie"
    wait_until in_state "$zombie" Z
    assert_refused 125 'zombie' -p "$zombie"
}

@test "sctrace itself" {
    run -125 --separate-stderr sh -c 'exec sctrace -p $$'
    assert_one_notice "$stderr" 'itself|own'
}

@test "a policy that denies ptrace" {
    start_held target "$PROGRAMS/survivor"
    need_attach
    run -125 --separate-stderr "$PROGRAMS/denying" ptrace sctrace -p "$target"
    assert_one_notice "$stderr" 'container|seccomp|policy'
    run -125 --separate-stderr "$PROGRAMS/denying" ptrace sctrace touch ran
    assert_one_notice "$stderr" 'container|seccomp|policy'
    [[ ! -e ran ]]
}

@test "Yama's ptrace_scope" {
    has_line /proc/sys/kernel/yama/ptrace_scope '[1-3]' || skip "Yama does not restrict attaching here"
    start_held target "$PROGRAMS/survivor"
    assert_refused 125 'ptrace_scope' -p "$target"
}

@test "if one of several processes is refused, the others are left as they were" {
    need_attach
    start_held target "$PROGRAMS/one_wait" epoll_wait
    wait_until is_asleep "$target"
    run -125 sctrace -p "$target,$(</proc/sys/kernel/pid_max)"
    is_untraced "$target"
    release
    finish "$target"
}

@test "a refusal does not overwrite the output file" {
    echo precious >trace
    run -125 sctrace -o trace -p "$(</proc/sys/kernel/pid_max)"
    assert_equal "$(<trace)" precious
}
