# Yama's real refusals. A test cannot set the scope, so contrib/aarch64 does, in its guest.
# Runs as root, where it can.

load helpers

need_scope() {
    has_line /proc/sys/kernel/yama/ptrace_scope "^$1$" || skip "Yama's ptrace_scope is not $1"
    as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    start target "${as_user[@]}" sleep 1000
    wait_until is_blocked "$target" sleep
}

# refused REGEX COMMAND...: with one line, and the target is left alone.
refused() {
    run -125 --separate-stderr "${@:2}"
    assert_one_notice "$stderr" "$1"
    assert_equal "$output" ""
    is_untraced "$target"
    is_blocked "$target" sleep
}

root_attaches() {
    ((EUID != 0)) || sctrace -c --duration 10ms -p "$target"
}

@test "if ptrace_scope is 1, a user may launch but not attach" {
    need_scope 1
    refused "ptrace_scope is 1, .*launch it under sctrace" "${as_user[@]}" sctrace -p "$target"
    for engine in "${ENGINES[@]}"; do
        run -0 "${as_user[@]}" sctrace --engine="$engine" -t open sh -c 'cat /dev/null; :'
        assert_match "$output" 'open.*"/dev/null"'
    done
    root_attaches
}

@test "if ptrace_scope is 2, only root may trace" {
    need_scope 2
    refused 'ptrace_scope is 2, so only root' "${as_user[@]}" sctrace -p "$target"
    refused 'ptrace_scope is 2, so only root' "${as_user[@]}" sctrace echo ran
    root_attaches
}

@test "if ptrace_scope is 3, nobody may" {
    need_scope 3
    refused 'ptrace_scope is 3, .*reboot' "${as_user[@]}" sctrace -p "$target"
    refused 'ptrace_scope is 3, .*reboot' "${as_user[@]}" sctrace echo ran
    refused 'ptrace_scope is 3, .*reboot' sctrace -p "$target"
}
