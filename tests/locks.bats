# --locks, against a program that knows who waits for what.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start and each_engine set variables.
load helpers

setup() {
    harness_setup
    need jq
}

ask() {
    jq -rc "select(.type == \"locks\" and .final) | $1" trace
}

# check_hot FILE: its last line is the program's own measure of the wait.
check_hot() {
    assert_equal "$(ask '.rows[] | select(.lock | test("_lock")) | [.lock, .kind, .waits, .caller, .releaser]')" \
        '["hot_lock","mutex",12,"look_up","rebuild_index"]
["quiet_lock","mutex",1,"look_up","rebuild_index"]'
    assert_equal "$(ask '.rows[0].lock')" hot_lock
    assert_equal "$(ask "(.rows[0].total_ns / $(tail -n 1 "$1") - 1 | fabs) < 0.2")" true
    assert_equal "$(ask '[.rows[0].buckets[].count] | add')" 12
    assert_equal "$(ask '[.idle[] | select(.kind != "join") | [.lock, .kind, .waits, .caller]] | sort')" \
        '[["pool_ready","condition",6,"await_work"],["unused_slots","semaphore",2,"await_slot"]]'
    assert_equal "$(ask '.rows[0].total_ns as $all | [.callers[] | select(.row == 0)] | group_by(.role)
        | map(map(.total_ns) | add == $all)')" "[true,true]"
}

launch_hot() {
    sctrace --engine="$engine" --locks --json -o trace "$PROGRAMS/contend" hot >waited
    check_hot waited
}

@test "the hot mutex comes first, by name, with its holder and the program's own time" {
    each_engine launch_hot
}

@test "the same holds after attaching" {
    start_held target "$PROGRAMS/contend" hot
    attach "$target" --locks --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    check_hot target.out
}

@test "each kind of lock is told apart, and named by its place in a variable" {
    need_x86 # for the offsets
    sctrace --locks --json -o trace "$PROGRAMS/contend" kinds
    assert_equal "$(ask '[.rows[] | [(.lock | sub("^0x.*"; "heap")), .kind, .waits, .timeouts, .releaser]
        | select(.[0] | test("^(heap|table|quiet)"))] | sort[]')" \
        '["heap","mutex",1,0,"rebuild_index"]
["quiet_lock","mutex",1,1,null]
["table+0x10","rwlock",2,0,"kinds_scene"]
["table+0x48","mutex",1,0,"rebuild_index"]
["table+0x70","mutex",1,0,"rebuild_index"]
["table+0x98","semaphore",1,0,"kinds_scene"]'
}

@test "a semaphore that only tells workers to end does not hide one that is a lock" {
    sctrace --locks --record run.sct --json -o trace "$PROGRAMS/contend" signals
    assert_equal "$(ask '[.rows[] | select(.kind == "semaphore").lock]')" '["shared_slot","unused_slots"]'
    run -0 sctrace --locks --from run.sct
    assert_match "$output" '^Note: semaphores that each waiter used once come last'
    refute_match "$output" 'Go and Java'
}

@test "a semaphore in shared memory, as PostgreSQL has for each process, is ranked as a lock" {
    need python3
    need_attach # for /proc/PID/syscall
    sctrace --locks --json -o trace python3 -c 'if 1:
        import ctypes, mmap, os, time
        libc, shared = ctypes.CDLL(None), mmap.mmap(-1, 4096)
        semaphore = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(shared)))
        libc.sem_init(semaphore, 1, 0)
        waiter = os.fork()
        for _ in range(3):
            if not waiter:
                libc.sem_wait(semaphore)
                continue
            while (shared[0] or f" {semaphore.value:#x} " not in open(f"/proc/{waiter}/syscall").read()
                   or open(f"/proc/{waiter}/stat").read().split()[2] != "S"):
                time.sleep(0.001)
            libc.sem_post(semaphore)
        waiter and os.wait()'
    assert_equal "$(ask '[.rows[] | [.kind, .waits]]')" '[["semaphore",3]]'
}

@test "PostgreSQL's semaphore is named by its process, and charged to the code that wants the lock" {
    need gcc
    need_attach # for /proc/PID/syscall
    gcc -x c -o postgres - <<<'#include <semaphore.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/mman.h>
        #include <sys/wait.h>
        #include <unistd.h>
        sem_t *own;
        void PGSemaphoreLock(void) { sem_wait(own); }
        void PGSemaphoreUnlock(void) { sem_post(own); }
        void LWLockAcquire(void) { PGSemaphoreLock(); }
        void LWLockRelease(void) { PGSemaphoreUnlock(); }
        void XLogFlush(void) { LWLockAcquire(); }
        void XLogWrite(void) { LWLockRelease(); }
        int main(void) {
            char command[200];
            sem_init(own = mmap(0, 4096, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, 0);
            int waiter = fork();
            if (!waiter) return XLogFlush(), 0;
            sprintf(command, "cd /proc/%d; until grep -q %p syscall && grep -q sleeping status; do :; done", waiter, own);
            system(command), XLogWrite(), printf("%d", wait(0));
        }'
    sctrace --locks --json -o trace ./postgres >waiter
    assert_equal "$(ask '[.rows[] | [.lock, .caller, .releaser]]')" \
        "[[\"one that postgres $(<waiter) waited for\",\"XLogFlush\",\"XLogWrite\"]]"
}

# trace_monitor COMMAND...: attaches to a JVM, whose pid the command gets first.
trace_monitor() {
    start_held target java -XX:-UsePerfData -XX:+PreserveFramePointer -Xcomp -XX:TieredStopAtLevel=1 \
        -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Monitor::hold' -cp . Monitor held
    "$@" "$target"
    attach "$target" --locks --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    rm -f "/tmp/perf-$target.map"
}

write_perf_map() {
    jcmd -J-XX:-UsePerfData "$1" Compiler.perfmap
}

@test "a monitor's callers are Java's methods, and without their names a note says how to get them" {
    need java javac jcmd
    javac -J-XX:-UsePerfData -d . "$SOURCE/tests/services/Monitor.java"
    trace_monitor write_perf_map
    assert_equal "$(ask '.rows[0] | [.kind, .caller, .releaser]')" \
        '["monitor","void Monitor.hold()","void Monitor.hold()"]'
    refute_match "$(ask '.notes[]')" jcmd
    trace_monitor true
    assert_match "$(ask '.notes[]')" "^run 'jcmd $target Compiler.perfmap'"
    sctrace --locks --json -o trace java -XX:-UsePerfData -cp . Monitor
    assert_match "$(ask '.notes[]')" "^while java runs, 'jcmd PID Compiler.perfmap'"
}

@test "a Go program is told that its locks are not seen, and its runtime is named as a whole" {
    need go
    echo 'package main; import "time"; func main() { time.Sleep(50 * time.Millisecond) }' >nap.go
    GOCACHE=$TMPDIR/go-cache go build -o nap nap.go
    run -0 sctrace --locks -k --wakeups ./nap
    assert_match "$output" '^ +Waits in \[nap\]'
    assert_match "$output" '^Note: the locks of Go and java.util.concurrent are among the idle waits'
}

@test "musl's idle workers are not taken for contention" {
    need musl-gcc
    musl-gcc -O2 -static -I"$STAGE/source/tests" -o contend "$STAGE/source/tests/programs/contend.c"
    sctrace --locks --json -o trace ./contend hot
    assert_equal "$(ask '.rows[0] | [.lock, .waits]')" '["hot_lock",12]'
    assert_equal "$(ask '[.idle[] | select(.kind == "condition").waits] | add')" 6
}

@test "a recording made without --locks still tells the kinds, and says what it lacks" {
    sctrace --record run.sct "$PROGRAMS/contend" hot
    sctrace --locks --json -o trace --from run.sct
    assert_equal "$(ask '.rows[0] | [.kind, .waits, .caller]')" '["mutex",12,null]'
    assert_match "$(ask '.notes[]')" 'trace with --locks'
}

check_files() {
    sctrace --engine="$engine" --locks --json -o trace "$PROGRAMS/contend" files
    assert_equal "$(ask '[.rows[] | [(.lock | sub(".*/"; "")), .kind, .waits, .refusals, .releaser]] | sort')" \
        '[["range","file",1,2,"take_file"],["whole","file",1,2,"take_file"]]'
}

@test "a file lock counts only the calls that waited or were refused" {
    each_engine check_files
}

@test "the text fits, -k adds each caller's stack, and a replay is the same" {
    sctrace --locks -k --record run.sct -o live "$PROGRAMS/contend" hot
    sctrace --locks -k --from run.sct >replayed
    diff live replayed
    assert_equal "$(awk 'length > 80' live)" ""
    assert_match "$(grep -A2 -m1 'released by' live | xargs)" 'rebuild_index from ([a-z_]+ < )*main'
    assert_match "$(grep -A1 '^idle waits' live)" '^ +6 .* condition +pool_ready +await_work$'
}

@test "--by thread gives each waiter a row, and a program without waits says so" {
    sctrace --locks --by thread --json -o trace "$PROGRAMS/contend" hot
    assert_equal "$(ask '[.rows[] | select(.lock == "hot_lock").tid] | unique | length')" 12
    sctrace --locks -o trace true
    assert_match "$(<trace)" 'No thread waited for a lock'
}
