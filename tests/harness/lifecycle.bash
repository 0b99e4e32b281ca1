# What surrounds every shell test: a folder of its own, a time limit, and no process left behind.

children_of() {
    local list children
    for list in /proc/"$1"/task/*/children; do
        children=()
        read -ra children 2>/dev/null <"$list" || true
        ((${#children[@]} == 0)) || printf '%s\n' "${children[@]}"
    done
}

kill_tree() {
    local children child
    children=$(children_of "$1")
    kill -KILL "$1" 2>/dev/null || true
    for child in $children; do
        kill_tree "$child"
    done
}

# Kills what this test started: its children, and the orphans that the supervisor has adopted.
kill_test_processes() {
    local pid spared=" $BASHPID ${SPARED_PROCESSES//$'\n'/ } "
    for pid in $(children_of $$) $(children_of "$SUPERVISOR"); do
        [[ $spared == *" $pid "* ]] || kill_tree "$pid"
    done
}

# Ends whatever the test is waiting for once its time is up. It waits on a FIFO that nobody writes
# to, because a `sleep` would be one more process to end.
watchdog() {
    trap - DEBUG ERR
    while true; do
        read -rt "$TIME_LIMIT" <>"$BATS_TEST_TMPDIR/never" || true
        echo "the test hung for $TIME_LIMIT seconds" >"$BATS_TEST_TMPDIR/hung"
        kill_test_processes
    done
}

# bats notes its place before every command, which takes a third of a short test's CPU time. Once,
# at the failure, is enough.
note_place_only_on_failure() {
    declare -F bats_debug_trap bats_error_trap >/dev/null || return 0
    trap - DEBUG
    trap 'bats_error_trap; bats_debug_trap "${BASH_SOURCE[0]}"' ERR
}

harness_setup() {
    note_place_only_on_failure
    SPARED_PROCESSES=$(children_of "$SUPERVISOR")
    mkfifo "$BATS_TEST_TMPDIR/never"
    watchdog >/dev/null 2>&1 3>&- &
    disown
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

harness_teardown() {
    local file
    disown -a
    kill_test_processes
    if [[ -z ${BATS_TEST_COMPLETED-} ]]; then
        for file in ./*.{out,err}; do
            [[ ! -f $file || ! -s $file ]] || tail -v -n 25 "$file"
        done
    fi
    ! cat "$BATS_TEST_TMPDIR/hung" 2>/dev/null
}

# A file that defines its own setup or teardown calls the harness's from it.
setup() {
    harness_setup
}

teardown() {
    harness_teardown
}
