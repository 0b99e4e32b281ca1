# A skip has a listed reason, and comes from the machine and not from sctrace.

load helpers

LIST=$SOURCE/tests/allowed-skips
UNLISTED=$SOURCE/tests/harness/unlisted-skips

make_list() {
    printf '%s\n' '# A comment' '[any]' 'no moon' '    It is day.' '' '[sanitized]' 'too slow' '    Why.' >list
}

@test "a listed reason passes, for a test and for a whole file" {
    make_list
    printf '%s\n' 'PASS: a.bats 1 one' 'SKIP: a.bats 2 two - or three # SKIP no moon' 'SKIP: b.bats - no moon' >log
    run -0 "$UNLISTED" list plain log
    assert_equal "$output" ""
}

@test "any other skip is named, and fails" {
    make_list
    printf 'SKIP: a.bats%s\n' ' 1 longer # SKIP no moon yet' ' 2 shorter # SKIP no' ' 3 no moon # SKIP' \
        ' 4 explanation # SKIP It is day.' ' - bats is not installed' '' >log
    run -1 "$UNLISTED" list plain log
    assert_equal "$output" "$(<log)"
}

@test "a reason holds only in its run" {
    make_list
    echo 'SKIP: a.bats 1 one # SKIP too slow' >log
    "$UNLISTED" list sanitized log
    run -1 "$UNLISTED" list plain log
}

@test "a list that is missing, or does not say why, is refused" {
    run -2 "$UNLISTED" list plain /dev/null
    printf '%s\n' '[any]' 'no moon' 'no sun' '    It is night.' >list
    run -2 "$UNLISTED" list plain /dev/null
    assert_match "$output" 'does not say why.*: no moon$'
}

@test "a unit test's skip is no failure, and has its reason" {
    run -0 "$SOURCE/tests/harness/unit" printf '%s\n' '# skipping: no moon' 'not ok 1 # SKIP one' \
        'not ok 2 # SKIP two' 'not ok 3 - three'
    assert_equal "$output" $'ok 1 - one # SKIP no moon\nok 2 - two # SKIP \nnot ok 3 - three'
    run -3 "$SOURCE/tests/harness/unit" sh -c 'exit 3'
}

@test "a probe says no with 77, and one that breaks fails the test" {
    run -77 "$PROGRAMS/denying" perf_event_open "$PROGRAMS/can" sample
    run -1 skip_unless "no moon" "$PROGRAMS/can" no-such-thing
    assert_match "$output" '^the probe ended with'
}

# So a skip that only another machine takes is found here too. The rest are of what is not installed.
@test "every reason that a test can give is listed" {
    cd "$SOURCE/tests"
    reasons=$(grep -ohE --exclude=skips.bats '\bskip(_unless)? "[^"$]*"' ./*.bats ./*.bash | cut -d'"' -f2)
    [[ $reasons == *'perf events are not allowed here'* ]]
    run -1 grep -vxFf "$LIST" < <(grep -v ' is not installed$' <<<"$reasons")
    "$UNLISTED" "$LIST" plain /dev/null
}

@test "no skip follows from a failure of sctrace" {
    cd "$SOURCE/tests"
    run -1 grep -nE --exclude=skips.bats '\bsctrace[ )].*(\|\||&&) *skip|\bskip_unless .*\bsctrace\b' ./*.bats ./*.bash
}
