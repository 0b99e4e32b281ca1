# The limits of docs/limits.md, and output that runs out of room.

load helpers

setup() {
    harness_setup
    need jq
    copier=(dd if=/dev/urandom of=/dev/null bs=32 count=3000 status=none) # which does not compress
}

# shows KIND SIZE OPTIONS...: leaves the line of that one call in ./line.
shows() {
    sctrace -o trace -t pwrite,chdir,ppoll,sendto "${@:3}" "$PROGRAMS/oversize" "$1" "$2"
    head -n 1 trace >line
}

# assert_count TEXT NUMBER: the line has the text that often.
assert_count() {
    assert_equal "$(grep -oF -- "$1" line | wc -l)" "$2"
}

@test "a buffer is whole up to -s, and marked after it" {
    shows buffer 32
    has_line line '"a{32}", 32,'
    shows buffer 33
    has_line line '"a{32}"\.\.\., 33,'
    shows buffer 33 --json
    jq -e '.args | .buf_cut and (.buf | length) == 32' line
    assert_refused 125 "from 0 to 2147483647" -s 2147483648 true
}

@test "a call's data is cut and marked before its event is too large to record" {
    sctrace -t pwrite -s inf --record run "$PROGRAMS/oversize" buffer $((70 << 20))
    sctrace --from run -o trace
    assert_match "$(tail -c 80 trace)" 'a"\.\.\., 73400320, 0\) = 73400320$'
    (($(stat -c %s trace) >> 20 == 62))
}

@test "any path that the kernel takes is whole, and a longer one is marked" {
    shows path 4095
    has_line line '^chdir\("a{4095}"\) '
    shows path 100000 -s inf
    has_line line '^chdir\("a{4095}"\.\.\.\) '
}

@test "an array is whole up to its limit, and marked after it" {
    shows array 33
    assert_count "{fd=-1}" 32
    assert_count "...]" 1
    shows array 262144 -v
    assert_count "{fd=-1}" 262144
    assert_count "...]" 0
    shows array 262145 -v
    assert_count "{fd=-1}" 262144
    assert_count "...]" 1
}

@test "data that nests deeply does not make the output do so" {
    local levels='[paths | length] | max' shallow
    shows nested 3 -v --json
    shallow=$(jq "$levels" line)
    shows nested 10000 -v --json
    jq -e '.ret > 40000' line
    assert_equal "$(jq "$levels" line)" "$shallow"
    shows nested 10000 -v
    has_line line 'RTM_GETLINK.*\.\.\..*= 400[0-9]+$'
}

@test "a long command line is marked" {
    sctrace --procs --json -o trace true "$(printf %40000s "")"
    jq -e '.rows[0] | .argv_cut and (.argv | join(" ") | length) == 32768' trace
}

@test "a function's name is whole up to its limit, and marked after it" {
    need gcc
    name=$(printf %4096s "" | tr ' ' f)
    echo "int $name(void) { return getppid(); } int g$name(void) { return $name(); }
        int main(void) { return !g$name(); }" | gcc -include unistd.h -O0 -x c -o long -
    sctrace -k -t getppid --json -o trace ./long
    assert_equal "$(jq -r '.stack[1,2].symbol // empty' trace | xargs)" "$name g${name:4}..."
}

@test "a recording's event that is too large is refused before it is read" {
    # A frame and a head for 64 MiB and 8 bytes, and then data without end.
    assert_refused 125 "an event has a wrong size" --from <(
        head -c 16 "$SOURCE/tests/recordings/format-1.sct"
        printf '\xf7\xff\xff\xfb\0\0\0\0\x08\0\0\x04'
        cat /dev/zero 2>/dev/null
    )
}

OUTPUTS=("-o" "--json -o" "-c -o" "--html" "--perfetto" "--folded")

# shellcheck disable=SC2086 # The options are several words.
@test "every output reports a full disk, live and from a recording" {
    sctrace -k --record run "${copier[@]}"
    for options in "${OUTPUTS[@]}" "--record" "--keep-last 1M --record"; do
        assert_refused 125 "cannot write '/dev/full': No space left" $options /dev/full true
    done
    for options in "${OUTPUTS[@]}"; do
        assert_refused 125 "cannot write '/dev/full': No space left" --from run $options /dev/full
    done
    assert_refused 125 "No space left" --compare run run -o /dev/full
    run -125 sh -c 'sctrace --from run >/dev/full'
    assert_one_notice "$output" "cannot write standard output: No space left"
}

# on_small_disk COMMAND...: ./small has room for 16 KiB, and what is left there is copied to ./left.
on_small_disk() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare -rm sh -c 'mount -t tmpfs -o size=16k none small || exit
        "$@"; status=$?; cp -R small left; exit $status' sh "$@"
}

# shellcheck disable=SC2086
@test "a file system that fills up costs the command nothing, and holds the start of the output" {
    (($(getconf PAGESIZE) <= 16384)) || skip "a page is larger than the file system"
    mkdir small
    on_small_disk true || skip "such namespaces are not allowed here"
    for options in -o --html --perfetto --record "--keep-last 9M --record"; do
        rm -rf left
        run -125 --separate-stderr on_small_disk sctrace $options small/out \
            sh -c '"$@" && echo unharmed' sh "${copier[@]}"
        assert_equal "$output" unharmed
        assert_one_notice "$stderr" "cannot write 'small/out': No space left"
        assert_equal "$(find left -type f -printf '%f %s')" "out 16384"
        [[ $options == *--record ]] || continue
        run -0 --separate-stderr sctrace --from left/out
        assert_match "$output" '^execve\('
    done
}

# with_room KIB ARGS...: sctrace, with a limit on the size of a file.
with_room() {
    prlimit "--fsize=$(($1 * 1024))" sctrace "${@:2}"
}

# shellcheck disable=SC2086
@test "what fitted is the start of what was to be written" {
    sctrace -k --record run "${copier[@]}"
    for options in "${OUTPUTS[@]}" "-ff -o"; do
        rm -f whole* part*
        sctrace --from run $options whole
        run -125 with_room 1 --from run $options part
        assert_one_notice "$output" "cannot write 'part.*': File too large"
        cmp part* <(head -c 1024 whole*)
    done
    echo earlier >log
    run -125 with_room 1 --from run -A -o log
    assert_equal "$(head -n 1 log)" earlier
}

# shellcheck disable=SC2086
@test "a recording that ran out of room opens" {
    for options in "" "--keep-last 9M"; do
        run -125 with_room 40 $options --record run "${copier[@]}"
        assert_one_notice "$output" "cannot write 'run': File too large"
        run -0 --separate-stderr sctrace --from run
        assert_one_notice "$stderr" "was cut off"
        assert_match "$output" '^execve\('
    done
}

@test "the last events of an earlier moment outlive a write that fails" {
    mkfifo go
    start tracer prlimit --fsize=60000 sctrace --keep-last 1M --record run \
        sh -c 'echo ready; read -r _ <go; exec "$@"' sh "${copier[@]}"
    wait_until has_line tracer.out ready
    kill -USR1 "$tracer"
    wait_until test -s run
    cp run earlier
    echo >go
    finish "$tracer" 125
    has_line tracer.err "cannot write 'run': File too large"
    cmp run earlier
    assert_equal "$(find . -name '.sctrace*')" ""
}
