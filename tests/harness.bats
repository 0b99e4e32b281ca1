# The promises that the harness makes to the other tests.

load helpers

setup() {
    # shellcheck disable=SC2034 # The harness reads it.
    [[ $BATS_TEST_DESCRIPTION != *hang* ]] || TIME_LIMIT=$PATIENCE
    harness_setup
}

@test "tests do not run as root" {
    ((EUID != 0))
}

@test "a background process can be interrupted" {
    start sleeper sleep 1000
    wait_until is_blocked "$sleeper" sleep
    kill -INT "$sleeper"
    finish "$sleeper" 130
}

@test "a daemon is ended with its test" {
    setsid -f sh -c 'echo $$ >daemon; exec sleep 1000' 3>&-
    wait_until test -s daemon
    kill_test_processes
    wait_until has_ended "$(<daemon)"
}

@test "a hang is cut short" {
    run -137 sleep 1000
    rm "$BATS_TEST_TMPDIR/hung"
}
