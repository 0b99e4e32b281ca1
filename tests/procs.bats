# --procs on trees whose shape is known.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

SCRIPT='sleep 0.05; sh -c "sleep 0.6; exit 3" "two words"; sh -c "kill -9 \$\$"; true'

known_tree() {
    sctrace --engine="$engine" --procs --json -o trace sh -c "$SCRIPT" 2>/dev/null
    assert_equal "$(report procs trace '[.rows[] | [.argv[0], .status, .longest_chain]]')" \
        '[["sh",0,true],["sleep",0,true],["sh",3,true],["sleep",0,true],["sh",137,true]]'
    assert_equal "$(report procs trace '.rows[2].argv')" '["sh","-c","sleep 0.6; exit 3","two words"]'
    assert_equal "$(report procs trace '.rows | [.[3].ppid == .[2].pid, .[2].ppid == .[0].pid,
        .[3].wall_ns >= 6e8, .[3].start_ns >= 5e7, .[3].cpu_ns > 0, .[3].cpu_ns < 1e8] | all')" true
}

@test "the tree has each command line, status and time" { each_engine known_tree; }

@test "CPU time is finer than a tick, and takes in every thread" {
    need python3
    sctrace --engine=seccomp --procs --json -o trace "$(python3 -c 'import sys; print(sys.executable)')" -Ic 'import os, threading, time
def burn():
    while time.process_time() < 0.2: pass
thread = threading.Thread(target=burn)
thread.start()
thread.join()
print(time.process_time_ns(), flush=True)
os._exit(0)' >used
    assert_equal "$(report procs trace "[.rows[].cpu_ns - $(<used) | fabs < 2e7]")" '[true]'
    assert_equal "$(report procs trace '.rows[0].cpu_ns % 1e7 > 0')" true
}

@test "it wants no calls, and no filter seems to have matched nothing" {
    run -0 sctrace --procs --json -o trace true
    assert_equal "$output" ""
    assert_equal "$(report procs trace '.rows | length')" 1
}

@test "--rows keeps the longest, and --by command sums" {
    sctrace --record run.sct sh -c "$SCRIPT" 2>/dev/null
    sctrace --procs --rows 3 --by command --json --from run.sct >trace
    assert_equal "$(report procs trace '[.rows[].longest_chain]')" '[true,true,true]'
    assert_equal "$(report procs trace '[.commands[] | [.command, .processes]] | sort')" \
        '[["sh",3],["sleep",2]]'
}

@test "a process that is attached to has its command line, and no status" {
    need_attach
    start sleeper sleep 100
    # shellcheck disable=SC2154 # start sets it.
    wait_until is_blocked "$sleeper" sleep
    sctrace --procs --json -o trace --duration 0.1 -p "$sleeper"
    assert_equal "$(report procs trace '.rows[] | [.pid, .argv, .status, .ending]')" \
        "[$sleeper,[\"sleep\",\"100\"],null,\"running\"]"
}

@test "a long command line is cut and escaped" {
    sctrace --procs -o trace true $'\e[2J' "$(seq -s ' ' 100)"
    assert_match "$(<trace)" '\* +true \\033\[2J 1 2 3 .*\.\.\.$'
    assert_fits trace
}

@test "the tree replays" { assert_replays --procs sh -c "$SCRIPT"; }
