# The command line: help, bad input, and how words are read.

load helpers

# refuses STATUS REGEX OPTIONS...: in one line, with nothing run and nothing overwritten.
refuses() {
    echo precious >trace
    assert_refused "$1" "$2" -o trace "${@:3}" touch ran
    [[ ! -e ran ]] || fail "the command was run"
    assert_equal "$(<trace)" precious
}

@test "--help starts with examples and fits two screens" {
    run -0 --separate-stderr sctrace --help
    assert_equal "$stderr" ""
    assert_match "$(head -n 12 <<<"$output")" '^ +sctrace -c '
    refute_match "$output" '^.{81}'
    (($(wc -l <<<"$output") <= 48))
}

@test "--help=all has every letter, and fits 80 columns" {
    run -0 sctrace --help=all
    refute_match "$output" '^.{81}'
    for letter in $(sctrace --complete - | grep -oE '^-[a-zA-Z]\b'); do
        assert_match "$output" "^  $letter\b"
    done
}

@test "--version gives the name and the version" {
    run -0 sctrace --version
    assert_match "${lines[0]}" '^sctrace [0-9]+\.[0-9]+'
}

@test "help that cannot be written is a failure" {
    run -125 sh -c 'sctrace --help >/dev/full'
}

@test "nothing to trace" {
    assert_refused 125 'command|--help' -c
    run -125 sctrace
}

@test "an unknown option" {
    refuses 125 '--frobnicate' --frobnicate
    refuses 125 '-J' -J
}

@test "an option without its value" {
    assert_refused 125 '-o' -o
    assert_refused 125 '--duration' --duration
}

@test "an unknown call, with the nearest known one" {
    refuses 125 'opnat.*openat' -t opnat
    refuses 125 '%fiel.*%file' -t %fiel
    refuses 125 'opnat' -e trace=opnat
}

@test "strace's bare -t is pointed to --timestamps" {
    assert_refused 125 '--timestamps' -t ls
}

@test "a bad pid" {
    for pid in abc 12x 0 -1 1.5 99999999999999999999; do
        assert_refused 125 "$pid" -p "$pid"
    done
    assert_refused 125 '-p' -p ''
}

@test "a bad number" {
    for number in abc -1 1x 99999999999999999999; do
        refuses 125 "$number" -s "$number"
        refuses 125 "$number" -c --rows "$number"
    done
}

@test "a bad time" {
    for time in abc -1 1x nan inf 1e99; do
        refuses 125 "$time" --duration "$time"
        refuses 125 "$time" -c --interval "$time"
    done
}

@test "a unit of time may be written out, in any case" {
    for time in 100MS '0.1 seconds' 0.1sec 100000usec; do
        run -0 sctrace --slower-than "$time" -qq sleep 0.15
        assert_match "$output" '^clock_nanosleep'
        run -0 sctrace --slower-than "1000$time" -qq sleep 0.15
        refute_match "$output" 'clock_nanosleep'
    done
}

@test "an optional value may be the next word, if no program has that name" {
    run -0 sctrace --color always -t exit true
    assert_match "$output" $'\e\\[1mexit_group'
    run -0 sctrace --verbose fstat -t fstat true
    assert_match "$output" 'st_ino='
    run -127 sctrace --color nosuch
}

@test "a bad choice" {
    refuses 125 'turbo' --engine=turbo
    refuses 125 'colour' -c --by colour
    refuses 125 'weight' -c -S weight
    refuses 125 'secret' -c --formula=secret
    refuses 125 'sometimes' --color=sometimes
}

@test "two sources at once" {
    sctrace --record recording true
    refuses 125 '--from' --from recording
    start_held target "$PROGRAMS/survivor"
    assert_refused 125 '--from' --from recording -p "$target"
}

@test "an output that cannot be opened" {
    for option in -o --record; do
        assert_refused 125 'absent/trace.*No such file' "$option" absent/trace touch ran
        assert_refused 125 'Is a directory' "$option" . touch ran
    done
    [[ ! -e ran ]]
}

@test "one bad output does not cost the other its contents" {
    refuses 125 'absent' -c --record absent/recording
    assert_refused 125 'absent' -c --record trace -o absent/trace true
    assert_equal "$(<trace)" precious
}

@test "a command that is not found" {
    echo precious >trace
    assert_refused 127 'no-such-command' -o trace no-such-command
    assert_refused 127 'absent' -o trace ./absent
    assert_refused 127 '' -o trace ''
    assert_equal "$(<trace)" precious
}

@test "a command that is not executable" {
    echo precious >trace
    mkdir folder
    touch plain
    assert_refused 126 'plain' -o trace ./plain
    assert_refused 126 'folder' -o trace ./folder
    assert_equal "$(<trace)" precious
}

@test "a script whose interpreter is missing" {
    printf '#!/absent/sh\n' >script
    chmod +x script
    assert_refused 127 'script' -c ./script
}

@test "a complaint about a strange word is still one harmless line" {
    assert_refused 127 'a\\nb' $'a\nb\e[2J'
    [[ $stderr != *$'\e'* ]]
}

@test "options end at the first word that is not one, or at --" {
    run -0 sctrace -o trace echo -c --help
    assert_equal "$output" "-c --help"
    ln -s /usr/bin/echo ./-c
    PATH=$PWD:$PATH run -0 sctrace -o trace -- -c word
    assert_equal "$output" word
}

# ran ARGS...: the program that sctrace runs when given these.
ran() {
    rm -f trace
    sctrace -o trace "$@" >/dev/null
    sed -n '1s|^execve("[^"]*/\([^"]*\)".*|\1|p' trace
}

@test "-v takes the next word if it is a set" {
    for set in all fstat 'fstat,read' %file; do
        assert_equal "$(ran -v "$set" ls)" ls
        assert_match "$(<trace)" 'stat'
    done
    ran -v fstat ls -l /dev/null
    assert_match "$(<trace)" 'st_ino='
    ran -v read ls -l /dev/null
    refute_match "$(<trace)" 'st_ino='
}

@test "a bare -v expands everything" {
    assert_equal "$(ran -v ls)" ls
    assert_match "$(<trace)" 'st_ino='
}

@test "-v takes the one reading that leaves something to trace" {
    assert_equal "$(ran -v sleep 0)" sleep
    assert_equal "$(ran -v uname)" uname
    assert_equal "$(ran -v uname -a)" uname
}

@test "-v refuses to guess between two programs, and shows both spellings" {
    assert_refused 125 '-v -- stat ls' -v stat ls
    assert_match "$stderr" '--verbose=stat ls'
    touch ls
    assert_equal "$(ran -v -- stat ls)" stat
    assert_equal "$(ran --verbose=stat ls)" ls
}

@test "after -p, the word after -v is a set though it is also a program" {
    need_attach
    start_held target "$PROGRAMS/survivor"
    sctrace -o trace --duration 50ms -v all -p "$target"
    sctrace -o trace --duration 50ms -p "$target" -v stat
}
