# --findings fires on faulty programs, and on no others.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

found() {
    sctrace --engine="${engine-auto}" --findings --json -o trace "$@" >/dev/null
    report findings trace '.rows[] | "\(.rule) \(.count) \(.path | sub(".*/"; "") | sub(":.*"; ""))"'
}

# Reopening counts the open that makes the file, too.
thresholds() {
    local rule count rounds path
    while read -r rule rounds count path; do
        assert_equal "$(found "$PROGRAMS/wasteful" "$rule" "$rounds")" "$rule $count $path"
        assert_equal "$(found "$PROGRAMS/wasteful" "$rule" $((rounds - 2)))" ""
    done <<<"tiny-reads 1000 1000 data
tiny-writes 1000 1000 data
missing-path 500 500 absent
repeated-stat 1000 1000 data
reopen 200 200 data
busy-retry 100 100 pipe"
}

@test "each rule fires at its threshold, and not below" { each_engine thresholds; }

@test "polling a file is one finding" {
    assert_equal "$(found "$PROGRAMS/wasteful" file-polling 40)" "file-polling 40 absent"
}

@test "a shell that polls by running sleep is caught" {
    assert_equal "$(found sh -c 'for i in $(seq 25); do [ -e flag ] || sleep 0.05; done')" "file-polling 25 flag"
}

@test "timeouts in an idle process are polling" {
    assert_equal "$(found "$PROGRAMS/wasteful" timer-polling 40)" "timer-polling 40 "
}

@test "ten timeouts are polling if they take two seconds, the first included" {
    need python3
    local python naps='import sys, time
for _ in range(int(sys.argv[1])): time.sleep(float(sys.argv[2]))'
    python=$(python3 -c 'import sys; print(sys.executable)')
    assert_equal "$(found "$python" -ISc "$naps" 10 0.201)" "timer-polling 10 "
    assert_equal "$(found "$python" -ISc "$naps" 9 0.26)" ""
}

# A disk may be too slow for twenty syncs a second.
enter_memory() {
    [[ -w /dev/shm ]] || skip "/dev/shm is not writable"
    memory=$(mktemp -d -p /dev/shm)
    cd "$memory" || return
}

@test "many small syncs are a storm" {
    enter_memory
    run found "$PROGRAMS/wasteful" sync-storm 1000
    rm -r "$memory"
    assert_equal "$output" "sync-storm 1000 data"
}

@test "sqlite3 without a transaction is one finding, and with one is none" {
    need sqlite3
    enter_memory
    seq -f 'insert into t values(%g);' 1200 >rows
    local without with
    without=$(found sqlite3 a.db 'create table t(x)' '.read rows')
    with=$(found sqlite3 b.db 'create table t(x)' begin '.read rows' commit)
    rm -r "$memory"
    [[ $without =~ ^sync-storm\ [0-9]+\ a.db$ ]] || fail "got: $without"
    assert_equal "$with" ""
}

@test "a file that changes may be looked at again" {
    assert_equal "$(found "$PROGRAMS/wasteful" stat-changing 2000)" ""
    assert_equal "$(found "$PROGRAMS/wasteful" reopen-changing 2000)" ""
}

@test "ordinary programs have no findings" {
    need gcc git python3
    local command
    mkdir tree
    for command in {1..1200}; do echo "$command" >"tree/$command"; done
    printf '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { return 0; }\n' >line.c
    git init -q
    for command in 'ls -lR tree' 'cat tree/*' 'cp -r tree copy' 'tar cf tree.tar tree' \
        'tar xf tree.tar' 'grep -r 1 tree' 'find . -size +1' 'gcc -O2 line.c' 'git add tree' \
        'git -c user.name=a -c user.email=a@b commit -qm c' 'git status' 'python3 -c pass'; do
        # shellcheck disable=SC2086 # The words are the command.
        sctrace --findings --json -o trace $command >/dev/null
        assert_equal "$command: $(report findings trace .rows)" "$command: []"
    done
    sctrace -c --json -o trace cp -r tree another
    assert_equal "$(report summary trace .findings)" null
}

@test "waste stands out among more paths than are kept" {
    assert_equal "$(found "$PROGRAMS/wasteful" many-paths 150000)" "missing-path 1500 absent"
    assert_match "$(report findings trace '.notes[]')" forgotten
}

summary_finds() {
    sctrace --engine="$engine" -c -o trace "$PROGRAMS/wasteful" tiny-writes 1500
    assert_match "$(<trace)" '^tiny-writes +1500 +wasteful +descriptor [0-9]+$'
    assert_match "$(tail -n 1 trace)" '^SCORE: '
    assert_fits trace
}

@test "-c shows what it can tell, before the score" { each_engine summary_finds; }

@test "findings replay" { assert_replays --findings "$PROGRAMS/wasteful" reopen 300; }
