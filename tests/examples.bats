# The manual is true: its examples run as shown, its links lead somewhere, and it has every option.
# docs/testing.md says how to write an example.

load helpers
load profiling

setup() {
    harness_setup
    need python3
}

# examples KIND [TOP]: the kinds are in examples/run.py.
examples() {
    python3 -B "$SOURCE/tests/examples/run.py" "${2-$SOURCE}" "$1"
}

@test "examples that launch a command or read a recording" {
    need make sqlite3
    need_x86 # aarch64 has other names for the calls that the pages show.
    examples plain
}

@test "examples that attach" {
    need_attach
    examples attach
}

@test "examples with hooks in functions" {
    need_function_hooks
    examples functions
}

@test "examples of the live view" {
    need_attach
    examples terminal
}

@test "examples that sample on a software event" {
    need_perf_events
    examples perf
}

@test "examples that sample on a hardware event" {
    need_hardware sample-cache-misses
    examples hardware
}

@test "examples for root lack nothing but privilege" {
    need_perf_events
    # They would measure the whole machine.
    ! "$PROGRAMS/can" count-all-cpus || skip "this user may measure all CPUs"
    examples root
}

@test "no command line of the manual is overlooked" {
    examples "" >found
    cd "$SOURCE"
    places=$(grep -nE '^(\.Dl| {4}[ $#]*) ?(sudo )?sctrace [^[]' README.md docs/*.md man/sctrace.1 | cut -d: -f1,2)
    places+=" $(sctrace --help | grep -n '^  sctrace ' | sed 's/:.*//; s/^/--help:/')"
    for place in $places; do
        has_line "$OLDPWD/found" "^$place " || fail "$place is not run"
    done
}

@test "an example with a wrong status or heading fails" {
    mkdir -p top/man
    touch top/man/sctrace.1
    cat >top/README.md <<'END'
    sctrace false
    sctrace false  # exits with 1

    $ sctrace --score true
    Monitored execname: true
    Number of cats: 3
END
    run -1 examples plain top
    assert_match "$output" 'the status is 1, not 0'
    assert_match "$output" 'passed README.md:2'
    assert_match "$output" 'no line has the words: Number of cats'
}

@test "every option is in the man page" {
    need mandoc
    mandoc -T ascii -O width=1000 "$SOURCE/man/sctrace.1" | sed 's/.\x08//g' >manual
    options=$(sctrace --complete -- | grep -oE '^--[a-z0-9-]+')
    assert_match "$options" '^--record$'
    for letter in {a..z} {A..Z}; do
        [[ $(sctrace "-$letter" 2>&1) == *"unknown option"* ]] || options+=" -$letter"
    done
    for option in $options $(sctrace --help=all | grep -oE -- '--[a-z][a-z-]+'); do
        has_line manual "(^|[ ,])$option([^a-z-]|$)" || lacking+=" $option"
    done
    assert_equal "${lacking-}" ""
}

@test "the page on JSON has every type that the reports give" {
    need jq
    sctrace --record run.sct --cache --states --locks true
    {
        sctrace --json -C --io --cache --latency --states --wakeups --procs --failures --findings \
            --locks --budget syscalls=1e6 --from run.sct run.sct
        sctrace --json --compare run.sct run.sct
        sctrace --json --list-events
    } >replayed
    sctrace --json --profile --counters task-clock -o measured true
    types=$(jq -r .type replayed measured | sort -u)
    assert_match "$types" '^recordings$'
    for type in $types; do
        has_line "$SOURCE/docs/json.md" "^\| [^|]*\`$type\`" || fail "docs/json.md lacks $type"
    done
}

@test "every link leads somewhere, and the README lists every page" {
    run -0 python3 -B "$SOURCE/tests/examples/links.py" "$SOURCE"
    assert_equal "$output" ""
}
