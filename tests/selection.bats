# Choosing calls, on real programs.

load helpers

setup() {
    harness_setup
    need jq
}

# listed ARGS...: the names in the listing, in order of first use.
listed() {
    sctrace --json -o trace "$@" >/dev/null
    jq -r 'select(.type == "call").name' trace | awk '!seen[$0]++' | paste -sd' '
}

splits_the_stat_calls() {
    sctrace --engine="$engine" -t fstat -o by_descriptor ls -l "$SOURCE" >/dev/null
    sctrace --engine="$engine" -t stat -o by_path ls -l "$SOURCE" >/dev/null
    sctrace --engine="$engine" -t %%stat -o both ls -l "$SOURCE" >/dev/null
    assert_match "$(<by_descriptor)" 'stat[a-z]*\([0-9]'
    refute_match "$(<by_descriptor)" '"[^"]+", '
    assert_match "$(<by_path)" '/source/tests"'
    refute_match "$(<by_path)" '"", |^fstat\('
    assert_equal "$(cat by_descriptor by_path | grep -c '^[a-z]')" "$(grep -c '^[a-z]' both)"
}

splits_the_clones() {
    for pair in fork=2 pthread_create=1; do
        sctrace --engine="$engine" -c --json -o trace -t "${pair%=*}" "$PROGRAMS/burner" 0 >/dev/null
        assert_equal "${pair%=*}=$(jq .calls trace)" "$pair"
    done
}

@test "fstat and stat share the calls of ls between them" { each_engine splits_the_stat_calls; }
@test "fork makes processes, and pthread_create threads" { each_engine splits_the_clones; }

@test "a name selects the calls behind the C function" {
    assert_equal "$(listed -t 'Open()' cat /dev/null)" openat
    assert_equal "$(listed -t sleep sleep 0.001)" clock_nanosleep
    assert_equal "$(listed -t exec,exit true)" "execve exit_group"
}

@test "= and -e trace= mean the one call, and a notice says that nothing matched" {
    for option in -t=open -etrace=open; do
        run -0 --separate-stderr sctrace -o trace "$option" cat /dev/null
        refute_match "$(<trace)" open
        assert_one_notice "$stderr" match
    done
}

@test "numbers, exclusions and repeats" {
    assert_equal "$(listed -t "${NUMBER_OF[execve]}" -t "${NUMBER_OF[exit_group]}" true)" "execve exit_group"
    assert_equal "$(listed -t '%process,!exec' true)" exit_group
    assert_equal "$(listed -t '!all' -t exit true)" exit_group
    names=$(listed -t '!%memory,close' true)
    assert_match "$names" execve
    refute_match "$names" 'mmap|brk|close'
}

@test "-e trace= selects what it does in strace" {
    need strace
    for set in file %desc '!%memory,close' '/^(open|exec)' '?nosuch,%%stat' 'close@64,read@32'; do
        strace -o theirs -e "trace=$set" cat /dev/null
        assert_equal "$set: $(listed -e "trace=$set" cat /dev/null)" \
            "$set: $(sed -n 's/(.*//p' theirs | awk '!seen[$0]++' | paste -sd' ')"
    done
}
