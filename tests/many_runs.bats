# Names for the files of many runs, and --from with several of them.

load helpers

setup() {
    harness_setup
    need jq
}

# writes RECORDING CALLS OPTIONS...
writes() {
    sctrace --record "$1" "${@:3}" "$PROGRAMS/busy_threads" 2 "$2"
}

@test "every output's name has the pid, the host and variables" {
    RANK=7 start job sctrace -c -o 'o.%h.%p' --record 'r.%q{RANK}.%p' --html 'h.%q{RANK}' \
        --perfetto 'p.%q{RANK}' --folded 'f.%q{RANK}.100%%.5%' true
    finish "$job"
    for file in "o.$(uname -n).$job" "r.7.$job" h.7 p.7 f.7.100%.5%; do
        [[ -s $file ]] || fail "no $file among:" ./*
    done
    RANK=%p sctrace -ff -o 'each.%q{RANK}' true
    [[ -s $(echo each.%p.[0-9]*) ]]
}

@test "a name that cannot be made is refused" {
    assert_refused 125 "needs the variable RANK, which is not set" --record 'r.%q{RANK}' true
    RANK='' assert_refused 125 "which is empty" -o 'r.%q{RANK}' true
    assert_refused 125 "%q needs a variable" --record 'r.%q{RANK' true
    assert_refused 125 "would overwrite" --record 'r.%p' -o 'r.%p' true
    assert_refused 125 "would overwrite" --record 'r.%p' --folded 'r.%p' true
}

@test "merged figures are the sums, with a row for each file" {
    writes r.1 100 &
    writes r.2 300 --engine=ptrace
    wait $!
    writes r.3 200
    sctrace --from r.* -c --json >merged
    assert_equal "$(summary_of merged write)" 1200
    for file in r.*; do sctrace --from "$file" --score --json; done >each
    for key in syscalls written_bytes user_ticks kernel_ticks score; do
        assert_equal "$(jq "select(.type == \"score\").$key" merged)" "$(jq -s "map(.$key) | add" each)"
        assert_equal "$(jq -c "select(.type == \"recordings\").rows | sort_by(.file) | map(.$key)" merged)" \
            "$(jq -sc "map(.$key)" each)"
    done
    run -0 sctrace -c -t write --from r.1 --from r.2 r.3
    assert_match "$output" "of busy_threads .*mixed engine"
    assert_equal "$(awk '/r\.[123]$/ { printf "%s %s, ", $1, $NF }' <<<"$output")" "600 r.2, 400 r.3, 200 r.1, "
}

@test "the listing is in the order of real time, and keeps every time" {
    sctrace --record r.1 true
    sctrace --record r.2 false || true
    assert_equal "$(sctrace --from r.2 r.1 -f -ttt -T)" \
        "$(sctrace --from r.1 -f -ttt -T && sctrace --from r.2 -f -ttt -T)"
}

@test "runs with the same pids stay apart" {
    sctrace --record run sh -c '/bin/true; /bin/true'
    cp run twin
    run -0 sctrace --from run twin --procs
    assert_equal "$(grep -oE 'sh -c|  true$' <<<"$output" | xargs)" "sh -c true true sh -c true true"
    assert_equal "$(sctrace --from run twin -c --by process --json | jq -s '.[0].rows | map(select(.name == "execve")) | length')" 6
}

@test "each run keeps its own stacks" {
    writes r.1 5 -k
    sctrace -k --record r.2 ls >/dev/null
    sctrace --from r.1 r.2 r.1 --folded merged
    for file in r.1 r.2 r.1; do sctrace --from "$file" --folded /dev/stdout | cat; done |
        awk '{ count = $NF; sub(/ [0-9]+$/, ""); sums[$0] += count }
            END { for (stack in sums) print stack, sums[stack] }' | sort >expected
    sort merged | diff expected -
}

@test "so does each signal" {
    writes r.1 5 -k
    sctrace -k --record r.2 sh -c 'trap : USR1; kill -USR1 $$'
    sctrace --from r.2 -k -f -t none >alone
    assert_match "$(grep -A 1 SIGUSR1 alone)" '^ > '
    sctrace --from r.1 r.2 -k -f -t none | sed -n '/SIGUSR1/,$p' | diff alone -
}

@test "there may be more files than the soft limit of descriptors" {
    writes run 1
    for copy in {1..100}; do ln run "r.$copy"; done
    run -0 sh -c 'ulimit -Sn 32; sctrace --from r.* -c --json -o merged'
    assert_equal "$(summary_of merged write)" 200
}

@test "one file that is cut, damaged or different is named" {
    writes whole 100
    head -c -100 whole >short
    run -0 --separate-stderr sctrace --from short whole --score
    assert_one_notice "$stderr" "'short' was cut off"
    printf damage | dd of=short bs=1 seek=9000 conv=notrunc status=none
    assert_refused 125 "'short' is damaged" --from whole short --score
    writes narrow 1 -t write
    assert_refused 125 "'whole' and 'narrow' hold different calls" --from whole narrow -c
    assert_refused 125 "not both" --from whole ls
    for option in -o --html --perfetto; do
        assert_refused 125 "would overwrite" --from whole short "$option" short
    done
}

@test "function hits keep their names through --keep-last and merging" {
    need_function_hooks
    sctrace --funcs read --record r.1 -o trace dd if=/dev/zero of=/dev/null count=30 status=none
    sctrace --funcs write --record r.2 --keep-last 4k -k -o trace "$PROGRAMS/busy_threads" 1 100
    kept=$(sctrace --from r.2 --funcs write --json | jq '.rows[0].calls')
    ((kept > 0 && kept < 100))
    assert_equal "$(sctrace --from r.1 r.2 r.1 --funcs '*' --json |
        jq -c 'select(.type == "funcs").rows | map([.symbol, .calls])')" "[[\"read\",60],[\"write\",$kept]]"
}

# notices_uneven OPTION ONE OTHER
notices_uneven() {
    sctrace "$1" "$2" --record r.1 -o trace true
    sctrace "$1" "$2,$3" --record r.2 -o trace true
    run -0 --separate-stderr sctrace --from r.1 r.2 "$1" "$3"
    assert_one_notice "$stderr" "the recordings differ in their $1"
    run -0 --separate-stderr sctrace --from r.2 r.2 "$1" "$3"
    assert_equal "$stderr" ""
}

@test "a count that only some of the recordings have does not pass for a total" {
    notices_uneven --counters task-clock page-faults
}

@test "nor do the hits of a function that only some of them have" {
    need_function_hooks
    notices_uneven --funcs read exit
}
