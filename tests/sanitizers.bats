# What a sanitizer reports is not lost, even if no test looks at it.

load helpers

@test "a sanitized sctrace reports to the folder beside its own, whatever its environment" {
    is_sanitized || skip "this build has no sanitizers"
    mkdir bin sanitizers
    cp "$STAGE/bin/sctrace" bin/
    mkfifo recording
    start reader env -i bin/sctrace --from recording
    exec 5>recording
    kill -SEGV "$reader"
    finish "$reader" 1
    has_line sanitizers/report."$reader" 'ERROR: AddressSanitizer'
}

@test "a report fails a file whose tests all pass" {
    mkdir -p project/tests build/tests
    cp "$SOURCE/tests/run" project/tests/
    cp -R "$STAGE/built/harness" build/tests/
    echo '@test "quiet" { echo "a.c:1:2: runtime error: overflow" >"$STAGE/sanitizers/report.1"; }' \
        >project/tests/quiet.bats
    run -1 project/tests/run --built build --tap project/tests/quiet.bats
    assert_match "$output" '^ok 1 quiet'
    assert_match "$output" '^# a.c:1:2: runtime error'
    assert_match "$output" '^Bail out!'
}
