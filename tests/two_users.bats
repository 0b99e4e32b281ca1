# What takes a second user to test. The tracer is unprivileged, but for -u.
# Runs as root, where it can.

load helpers

AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
OTHER_USER=65533

setup() {
    harness_setup
    ((EUID == 0)) || skip "only root can be two users"
    chmod a+x "$BATS_RUN_TMPDIR"
}

@test "another user's process is refused, and the line says so" {
    start target setpriv --reuid=$OTHER_USER --regid=$OTHER_USER --clear-groups sleep 1000
    wait_until is_blocked "$target" sleep
    run -125 --separate-stderr "${AS_USER[@]}" sctrace -p "$target"
    assert_one_notice "$stderr" 'user'
    is_blocked "$target" sleep
}

notices_lost_privilege() {
    run -0 --separate-stderr "${AS_USER[@]}" sctrace --engine="$engine" -t accept ../id -u
    assert_one_notice "$stderr" 'set-?uid|set-user-ID'
    run -0 --separate-stderr "${AS_USER[@]}" sctrace --engine="$engine" -c sh -c '../id; ../id'
    assert_one_notice "$stderr" 'set-?uid|set-user-ID'
}
@test "a setuid program that loses its privilege gets one notice" {
    install -o $OTHER_USER -m 4755 /usr/bin/id id
    [[ $("${AS_USER[@]}" ./id -u) == "$OTHER_USER" ]] || skip "setuid has no effect here"
    each_engine notices_lost_privilege
}

runs_as_that_user() {
    run -0 sctrace --engine="$engine" -o trace -t exit -u nobody id
    assert_equal "$output" "$(id nobody)"
    run -0 sctrace --engine="$engine" -o trace -t exit -u 65534:65533 sh -c 'id -u; id -G; ../id -u'
    assert_equal "$(xargs <<<"$output")" "65534 65533 $OTHER_USER"
}
@test "-u runs the command as that user, and a setuid program keeps its privilege" {
    install -o $OTHER_USER -m 4755 /usr/bin/id id
    [[ $("${AS_USER[@]}" ./id -u) == "$OTHER_USER" ]] || skip "setuid has no effect here"
    each_engine runs_as_that_user
}

need_userfaultfd() {
    skip_unless "userfaultfd is not allowed here" "$PROGRAMS/self_paging"
}

pages_itself() {
    run -0 sctrace --engine="$engine" -t write -o trace "$PROGRAMS/self_paging"
    assert_match "$output" '^paged$'
    assert_match "$(<trace)" 'write\(1, "ready\\n", 6\) += 6$'
}
@test "a buffer that the program itself pages in, as only root may, hangs neither it nor us" {
    need_userfaultfd
    each_engine pages_itself
    start_held target "$PROGRAMS/self_paging"
    attach "$target" -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    has_line target.out '^paged$'
}

@test "a user whom a root process has once been gets no way into its ring" {
    start_held tracer sctrace -c -o trace "$PROGRAMS/changes_user"
    target=$(head -n 1 tracer.out)
    has_hooks "$target"
    refute_match "$(cat "/proc/$target/maps")" SYSV
    refute_match "$(ls -l "/proc/$target/fd")" memfd
    release
    finish "$tracer"
}

@test "an output file that another user owns is refused, and keeps its contents" {
    echo theirs >file
    chown 65534 file
    assert_refused 125 "'file'.* another user" --record file true
    assert_refused 125 "'file'.* another user" -o file true
    assert_equal "$(<file)" theirs
}
