# --compare and --fail-over.

load helpers

setup() {
    harness_setup
    need jq
}

# copy RECORDING BLOCK: reads the same 600,000 bytes in blocks of that size.
copy() {
    head -c 600000 /dev/zero >data.db
    sctrace --record "$1" dd if=data.db of=/dev/null "bs=$2" status=none
}

# row SECTION NAME: "before after status" from the JSON in ./changes.
row() {
    jq -r --arg section "$1" --arg name "$2" '.rows[] |
        select(.section == $section and .name == $name) | "\(.before) \(.after) \(.status)"' changes
}

@test "the same bytes in more calls: the file is named, and the run fails" {
    copy a 100000
    copy b 100
    run -0 sctrace --compare a b
    assert_match "$output" "^Largest change by file: calls on $PWD/data.db went from 1[0-9] to 600[0-9]"
    assert_match "$output" '^ +6 +6000 +\+5994 +x1000 +write$'
    run -123 --separate-stderr sctrace --compare a b --fail-over 10% --json
    assert_one_notice "$stderr" "over 10%: calls on $PWD/data.db went from"
    echo "$output" >changes
    assert_equal "$(row file_bytes "$PWD/data.db")" "600000 600000 same"
    assert_equal "$(row score written_bytes)" "600000 600000 same"
    assert_equal "$(jq -c '[.rows[] | select(.section == "calls" and .over) | [.name, .change]] | sort' changes)" \
        '[["read",5994],["write",5994]]'
    run -0 sctrace --compare b a --fail-over 0% --json
    assert_equal "$(jq '.rows | map(select(.name == "write"))[0].change' <<<"$output")" -5994
}

@test "the score's rows are those of --score" {
    copy a 100000
    sctrace --record b "$PROGRAMS/poller"
    sctrace --compare a b --formula=tuned --json >changes
    sctrace --from b --score --formula=tuned --json >score
    jq -e --slurpfile score score '.rows | map(select(.section == "score")) |
        length == 11 and all(.after == $score[0][.name])' changes
}

@test "growth fails at the percentage and at 100, and not below either" {
    for calls in 10 109 110 2000 2199 2200; do
        sctrace -t write --record "$calls" sh -c 'exec "$0" 1 "$1"' "$PROGRAMS/busy_threads" "$calls"
    done
    run -0 sctrace --compare 10 109 --fail-over 10%
    run -123 sctrace --compare 10 110 --fail-over 10%
    run -0 sctrace --compare 2000 2199 --fail-over 10
    run -123 sctrace --compare 2000 2200 --fail-over '10 %'
    run -0 sctrace --compare 2000 2200 --fail-over 10.5%
    run -0 sctrace --compare 2000 2200 --fail-over 10% -P /nothing
}

@test "bytes fail from a growth of 100,000, so a file that is read once more passes" {
    for size in 1000 100999 101000; do
        sctrace --record "$size" dd if=/dev/zero of=out "bs=$size" count=1 status=none
    done
    run -0 sctrace --compare 1000 100999 --fail-over 10%
    run -123 sctrace --compare 1000 101000 --fail-over 10%
    assert_match "$output" "over 10%: bytes of $PWD/out went from 1000 to 101000"
    seq 1000 >numbers
    sctrace --record once sha1sum numbers
    sctrace --record twice sha1sum numbers numbers
    run -0 sctrace --compare once twice --fail-over 10%
}

@test "new and vanished rows are marked, and the largest change is first" {
    sctrace --record a sh -c 'echo 1 >old.txt; echo 123 >kept'
    sctrace --record b sh -c 'echo 123456 >new.txt; echo 1234567 >kept; sleep 0.001'
    sctrace --compare a b --json >changes
    assert_equal "$(row file_bytes "$PWD/old.txt")" "2 0 vanished"
    assert_equal "$(row file_bytes "$PWD/new.txt")" "0 7 new"
    assert_equal "$(row wakeups "sleep: clock_nanosleep, by timeout")" "0 1 new"
    jq -e '[.rows[] | select(.section == "file_bytes") | .change | fabs] | . == (sort | reverse)' changes
    run -0 sctrace --compare a b
    assert_match "$output" "^ +2B +- +-2B +vanished +$PWD/old.txt$"
    assert_match "$output" "^ +- +7B +\+7B +new +$PWD/new.txt$"
}

@test "pids, descriptors, pipes and temporary names are normalised" {
    for run in a:5 b:7; do
        sctrace --record "${run%:*}" bash -c 'folder=$(mktemp -d -p .); echo 12 >"$folder/log"
            echo 1234 >"$(mktemp -p . part.XXXXXX)"; echo 1 >"lock.$$"; cat "/proc/$$/comm" | cat
            eval "exec $0</dev/null"; test -e "/proc/$$/fd/$0"; test -e "/dev/fd/$0"' "${run#*:}"
    done >/dev/null
    sctrace --compare a b --json >changes
    assert_equal "$(jq '[.rows[] | select(.section | test("^file")) | select(.before == 0 or .after == 0)]' changes)" '[]'
    assert_equal "$(row file_bytes "$PWD/tmp.*/log")" "3 3 same"
    assert_equal "$(row file_bytes "$PWD/part.*")" "5 5 same"
    assert_equal "$(row file_bytes "$PWD/lock.*")" "2 2 same"
    assert_equal "$(row file_bytes /proc/PID/comm)" "5 5 same"
    assert_equal "$(row file_calls /proc/PID/fd/N)" "1 1 same"
}

@test "work that only moves to another name passes" {
    mkdir left right
    (cd left && copy ../a 100)
    (cd right && copy ../b 100)
    run -0 sctrace --compare a b --fail-over 10%
    assert_match "$output" "new +$PWD/right/data.db"
}

@test "a threaded program passes against itself 20 times out of 20" {
    sctrace --record 0 "$PROGRAMS/racer"
    for run in {1..20}; do
        sctrace --record "$run" "$PROGRAMS/racer"
        sctrace --compare "$((run - 1))" "$run" --fail-over 10%
        sctrace --compare "$run" 0 --fail-over 10%
    done
}

@test "more waiting is shown and not judged, but smaller reads from a pipe are" {
    sctrace --record a "$PROGRAMS/waker" sleep 1 1
    sctrace --record b "$PROGRAMS/waker" sleep 1 120
    run -0 sctrace --compare a b --fail-over 10%
    assert_match "$output" '^ +1 +120 .* ticker: clock_nanosleep, by timeout$'
    printf %2000s "" | sctrace -t read --record a dd bs=4096 of=/dev/null status=none
    printf %2000s "" | sctrace -t read --record b dd bs=1 of=/dev/null status=none
    run -123 sctrace --compare a b --fail-over 10%
}

@test "profiles are compared by share" {
    sctrace --profile -o profile --record a bash -c 'for ((i = 0; i < 50000; i++)); do :; done'
    sctrace --profile -o profile --record b jq -n 'reduce range(1000000) as $i (0; . + $i)'
    sctrace --compare a b --json | jq '.rows | map(select(.section == "profile"))' >shares
    jq -e '[(map(.before_percent) | add), (map(.after_percent) | add) | round] == [100, 100]' shares
    jq -e 'map(.status) | index("new") and index("vanished")' shares
    assert_match "$(sctrace --compare a b)" '^Shares of the profile$'
}

@test "the page has times too, keeps the verdict, and has no flame graph unless both runs have stacks" {
    sctrace -k --record a sleep 0
    sctrace --record b sh -c 'printf %200000s >big; sleep 0.5'
    run -123 sctrace --compare a b --fail-over 10% --html page.html
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' page.html >data
    assert_equal "$(jq -c '[.flames, [.outcome.roots[].name]]' data)" '[[],["sleep","sh"]]'
    marked=$(jq -r '.sheets[].items[] | select(.rows) | .sections as $all | .rows[]
        | "\($all[.[0]].title): \(.[2]) \(.[7])"' data)
    assert_match "$marked" '^Time by call: clock_nanosleep worse$'
    assert_match "$marked" "^Bytes by file: $PWD/big over$"
}

@test "names are escaped" {
    sctrace --record a true
    sctrace --record b sh -c 'printf %200000s >"$0"' $'\e[31m\xff'
    run -123 sctrace --compare a b --fail-over 10%
    refute_match "$output" $'\e'
    sctrace --compare a b --json | jq -e .rows >/dev/null
}

@test "a part of a run is not judged" {
    copy a 100
    head -c -100 a >short
    run -0 sctrace --compare a short
    run -125 --separate-stderr sctrace --compare a short --fail-over 10%
    assert_one_notice "$stderr" "'short' holds only a part of its run, so --fail-over cannot"
}

@test "what cannot be compared is refused" {
    sctrace --record a true
    sctrace -t open --record narrow true
    assert_refused 125 "two recordings, before and after, not 1" --compare a
    assert_refused 125 "not 3" --compare a a a
    assert_refused 125 "cannot open 'missing'" --compare a missing
    assert_refused 125 "hold different calls" --compare a narrow
    assert_refused 125 "cannot go with other reports" --compare a a -c
    assert_refused 125 "cannot go with other reports, --top, --perfetto" --compare a a --perfetto out
    assert_refused 125 "either --compare or --from" --compare a a --from a
    assert_refused 125 "needs --compare" --from a --fail-over 10%
    assert_refused 125 "would overwrite" --compare narrow narrow -o narrow
    for wrong in "" % -5% ten 1,5% 10x nan; do
        assert_refused 125 "is not a percentage" --compare a a --fail-over "$wrong"
    done
    assert_refused 125 "could mean 0.1% or 10%" --compare a a --fail-over 0.1
}
