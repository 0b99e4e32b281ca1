# --record and --from: a replay shows what the live run did.

load helpers

setup() {
    harness_setup
    need jq
}

# replays_alike OPTIONS...: on a run with children, sockets, errors, signals and timers.
replays_alike() {
    sctrace --quiet=sleeping "$@" --record run -o live sh -c \
        '"$1/traffic" copies; "$1/traffic" udp; "$1/poller"; ls -l /nonexistent .; true' \
        sh "$PROGRAMS" &>/dev/null
    sctrace "$@" --from run -o replayed
    [[ -s live ]]
    diff live replayed
}

@test "the summary and the score replay exactly" {
    replays_alike -c
    replays_alike -c --json
    replays_alike -c -S calls --rows 3 --by process
    replays_alike -c --by thread --json
    replays_alike -c -t %file --score
    replays_alike --score --formula=tuned
}

@test "the listing replays exactly" {
    replays_alike -C -f -ttt -T
    replays_alike -C -v all --json
}

@test "a plain recording serves both formulas and any selection" {
    sctrace --record run "$PROGRAMS/traffic" vectors
    assert_equal "$(sctrace --from run --score --json | jq .read_bytes)" 10030
    assert_equal "$(sctrace --from run --score --formula=tuned --json | jq .regular_file_bytes)" 20060
    assert_match "$(sctrace --from run -t open)" '^openat\(AT_FDCWD, "data", '
}

@test "a recording is private, and replaces the listing" {
    umask 0
    run -0 sctrace --record run true
    assert_equal "$output" ""
    assert_equal "$(stat -c %a run)" 600
}

@test "a recording can come through a pipe" {
    sctrace --record run true
    assert_equal "$(sctrace -c --from <(cat run))" "$(sctrace -c --from run)"
}

@test "- is standard input" {
    sctrace --record run.sct sh -c 'exit 3' || true
    run -0 sh -c 'sctrace -t exit --from - <run.sct'
    assert_match "$output" '^exit_group\(3\)'
}

@test "a cut recording opens up to its last whole event, with a warning" {
    sctrace --record run dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none
    sctrace --from run >whole
    head -c "$(($(stat -c %s run) / 2))" run >half
    run -0 --separate-stderr sctrace --from half
    assert_one_notice "$stderr" "'half' was cut off"
    ((${#lines[@]} > 5))
    assert_equal "$output" "$(head -n "${#lines[@]}" whole)"
}

@test "a damaged recording is an error, and gives no figures" {
    sctrace --record run ls -l >/dev/null
    printf 'damage' | dd of=run bs=1 seek=2000 conv=notrunc status=none
    assert_refused 125 "'run' is damaged at byte [0-9]+" -c --from run
}

@test "what is not a recording is refused, each with its reason" {
    touch empty
    assert_refused 125 "cannot open 'missing': No such file" --from missing
    assert_refused 125 "is a directory" --from .
    assert_refused 125 "'empty' is empty" --from empty
    assert_refused 125 "not an sctrace recording" --from /bin/true
    assert_refused 125 "not an sctrace recording" --from /dev/zero
}

@test "asking for what was not recorded says so" {
    sctrace -t open --record run cat /dev/null
    run --separate-stderr sctrace --from run -t close
    assert_one_notice "$stderr" "close"
    assert_refused 125 "record" --from run --score
}

@test "a recording whose tracer was killed opens up to its last moments" {
    start tracer sctrace --record run sh -c 'echo ready; exec sleep 1000'
    wait_until has_line tracer.out ready
    wait_until sh -c 'sctrace --from run 2>/dev/null | grep -q "^execve(.*sleep.* = 0"'
    read -r writer <"/proc/$tracer/task/$tracer/children" || true
    read -r sleeper <"/proc/$writer/task/$writer/children" || true
    kill -KILL "$writer" "$sleeper"
    run -0 --separate-stderr sctrace --from run
    assert_one_notice "$stderr" "'run' was cut off"
    assert_match "$output" '^write\(1, "ready'
}

@test "recordings of both formats merge and compare" {
    old=$SOURCE/tests/recordings/format-1.sct new=$SOURCE/tests/recordings/format-2.sct
    sctrace --io --json --from "$old" --from "$new" >trace
    assert_equal "$(jq '.rows[]? | select(.path == "/dev/zero").read_bytes' trace)" 120
    sctrace --compare "$old" "$new" --json >trace
    assert_equal "$(jq -c '.rows[] | select(.section == "file_bytes" and .name == "/dev/zero") | [.before, .after]' trace)" '[60,60]'
}

# Like the one below, of the same command.
@test "a recording of format 2 opens whole" {
    kept=$SOURCE/tests/recordings/format-2.sct
    assert_equal "$(sha256sum <"$kept")" "6674ccf6edd0abb3d0bb8925308d7fbc2621e36c49d08f546d3b2ad80ac6ee9c  -"
    sctrace -c --json --from "$kept" >trace
    assert_calls trace execve=3 read=63 write=64
    assert_match "$(sctrace --from "$kept")" 'openat\(AT_FDCWD, "/missing", O_RDONLY\) += -1 ENOENT'
}

# The file must never be made again: it stands for the recordings that users have kept. It is of
#   sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=60 status=none; cat /missing; exit 3'
@test "a recording of format 1 opens whole" {
    kept=$SOURCE/tests/recordings/format-1.sct
    assert_equal "$(sha256sum <"$kept")" "61e677e0b1b7931b6dea2a916d0d228b9e2c688b6f3368000e09edbff4a8428f  -"
    run -0 --separate-stderr sctrace --from "$kept"
    assert_equal "${#lines[@]} $stderr" "276 "
    assert_match "$output" 'openat\(AT_FDCWD, "/missing", O_RDONLY\) += -1 ENOENT'
    assert_match "$output" 'SIGCHLD .*si_status=1'
    sctrace -c --io --procs --states --cache --failures --json --from "$kept" >trace
    assert_equal "$(jq -c 'select(.type == "score") | [.syscalls, .score]' trace)" '[271,73610]'
    assert_equal "$(jq 'select(.type == "io").rows[] | select(.path == "/dev/zero").read_bytes' trace)" 60
    assert_equal "$(jq -c 'select(.type == "procs").rows | map(.argv[0]) | sort' trace)" '["cat","dd","sh"]'
    assert_calls trace execve=3 openat=9 read=63 write=64
    assert_equal "$(jq -c 'select(.type == "summary") | [.errors, .elapsed_ns, .engine, ([.rows[].total_ns] | add)]' trace)" \
        '[6,116119239,"fast",132471852]'
    assert_equal "$(jq -c 'select(.type == "procs") | [.rows[].status]' trace)" '[3,0,1]'
    assert_match "$(jq -c 'select(.type == "states").rows[0]' trace)" '"other sleep".*"total_ns":74171368,.*"wait4"'
    assert_equal "$(jq 'select(.type == "cache").rows[0].read_bytes' trace)" 7200
    assert_equal "$(jq -r 'select(.type == "failures").rows[0].path' trace)" /missing
    run -0 sctrace --from "$kept" -f -ttt -T -y
    assert_match "$output" '^\[pid  3041\] 1798205054.862689 read\(0</dev/zero>, "\\0", 1\) = 1 <0.002538>$'
}

@test "each format up to today's has a recording that is kept, and merges with today's" {
    sctrace --record today true
    for version in $(seq "$(od -An -tu4 -j8 -N4 today)"); do
        kept=$SOURCE/tests/recordings/format-$version.sct
        assert_equal "$(($(od -An -tu4 -j8 -N4 "$kept")))" "$version"
        run -0 sctrace --from "$kept" today -c
        run -0 sctrace --compare "$kept" today
    done
}
