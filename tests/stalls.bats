# --stalls finds what holds an event loop up, and the locks of runtimes are named.
# shellcheck disable=SC2154 # start sets target and tracer; each_engine sets engine.

load helpers
load diagnosing
load services

setup() {
    harness_setup
    need jq python3
    need_attach
}

# A busy machine may add stalls of its own, so this looks for the one that the program makes.
has_stall() {
    # node writes its names there, whatever TMPDIR says.
    rm -f server.sock "/tmp/perf-$(report stalls trace '.rows[0].pid').map"
    assert_equal "$(report stalls trace "[.rows[] | select(.caller | test(\"$caller\")) | [.duration_ns > 199e6, .call]]")" \
        "[[true,$call]]"
}

@test "a node handler that computes for 200 ms" {
    need node
    caller=slowHandler call=null
    # With V8's helper threads, the handler may truly wait for one of them on a crowded machine.
    both_ways has_stall --stalls node --single-threaded --perf-basic-prof --interpreted-frames-native-stack \
        "$SERVICES/server.js"
}

@test "without names for its code, a note says how to get them" {
    need node
    run -0 sctrace --stalls node "$SERVICES/server.js"
    assert_match "$output" 'start node with --perf-basic-prof'
}

finds_sleep() {
    sctrace --engine="$engine" --stalls=100ms --json -o trace python3 "$SERVICES/service.py" loop
    has_stall
}

@test "an asyncio task that sleeps, with its call, under each engine and attached" {
    caller=doze call='"clock_nanosleep"'
    each_engine finds_sleep
    both_ways has_stall --stalls python3 "$SERVICES/service.py" loop
}

@test "a handler's own loop is a stall, and a worker that has run a subprocess is no loop" {
    need node
    # Spawning is part of the stall, and on a crowded machine it is slow, as starting was.
    sctrace --stalls --json -o trace node -e 'const { execSync } = child_process
        setImmediate(() => execSync("sleep " + (0.3 + process.uptime())))
        setImmediate(() => setImmediate(() => {}))'
    assert_equal "$(report stalls trace '.rows[0] | [.duration_ns > 3e8, (.call | test("^epoll"))]')" '[true,true]'
    sctrace --stalls=200ms --json -o trace python3 -c 'import subprocess, time
for _ in 1, 2: subprocess.run("true", capture_output=True), time.sleep(0.3)'
    assert_equal "$(report stalls trace '[.rows[] | select(.call == "clock_nanosleep")]')" '[]'
}

@test "the caller is the one that was seen most, though it took under half" {
    sctrace --stalls --json -o trace python3 -c 'import select, time
def most(): time.sleep(0.9)
def second(): time.sleep(0.45)
def third(): time.sleep(0.4)
def last(): time.sleep(0.35)
loop = select.epoll()
loop.poll(0.01), most(), second(), third(), last(), loop.poll(0.01)'
    assert_equal "$(report stalls trace '.rows[0].caller')" most
}

@test "a loop in select or poll goes on when its handler runs a subprocess" {
    sctrace --stalls=250ms --json -o trace python3 -c 'import select, socket, subprocess
pair, poll = socket.socketpair(), select.poll()
poll.register(pair[0], select.POLLIN), poll.register(pair[1], select.POLLIN)
for wait in lambda: select.select(pair, [], [], 0.01), lambda: poll.poll(10):
    wait(), subprocess.run(["sleep", "0.3"]), wait()'
    assert_equal "$(report stalls trace '[.rows[] | select(.call == "wait4")] | length')" 2
}

@test "the time under a stop signal is no stall" {
    start_held target python3 -c 'import os, select
loop = select.epoll()
loop.register(os.open("release", os.O_RDWR), select.EPOLLIN)
print("ready", flush=True)
while not loop.poll(0.02): pass'
    attach "$target" --stalls=400ms --json -o trace
    settle "$target"
    kill -STOP "$target"
    wait_until in_state "$target" Tt
    sleep 0.6
    kill -CONT "$target"
    wait_until in_state "$target" S
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(report stalls trace .rows)" '[]'
}

continues_to_end() {
    has_ended "$1" || ! kill -CONT "$1"
}

@test "a stall that a stop signal meets counts up to there" {
    start tracer sctrace --stalls=200ms --json -o trace python3 -c 'import os, select, signal, time
def slow(): time.sleep(0.3), print(os.getpid(), flush=True), os.kill(os.getpid(), signal.SIGSTOP)
loop = select.epoll()
loop.poll(0.01), slow(), loop.poll(0.01)'
    wait_until has_line tracer.out '[0-9]'
    sleep 1.5
    wait_until continues_to_end "$(<tracer.out)"
    finish "$tracer"
    assert_equal "$(report stalls trace '[.rows[] | [.caller, .duration_ns > 3e8, .duration_ns < 15e8]]')" '[["slow",true,true]]'
}

@test "an interval shows a stall that is going on" {
    sctrace --stalls --interval 50ms --json -o trace python3 "$SERVICES/service.py" loop
    assert_match "$(jq '.rows[] | select(.unfinished).caller' trace)" doze
}

@test "a program with no loop has no stall, and a limit under 1ms is refused" {
    run -0 sctrace --stalls python3 "$SERVICES/service.py" doze
    assert_match "$output" 'No thread was seen to wait in an event loop'
    assert_refused 125 'too short' --stalls=10us true
}

@test "--findings reports stalls and spins" {
    sctrace --findings --json -o trace python3 "$SERVICES/service.py" loop
    assert_equal "$(report findings trace '[.rows[].rule]')" '["stall"]'
    sctrace --findings -k --json -o trace python3 "$SERVICES/service.py" spin
    assert_equal "$(report findings trace '[.rows[] | [.rule, .caller]]')" '[["spin","spin"]]'
    sctrace --findings --json -o trace python3 -c 'import select
for _ in range(20000): select.poll().poll(0)'
    assert_equal "$(report findings trace '[.rows[].rule]')" '["spin"]'
}

has_monitor_on_top() {
    assert_equal "$(report locks trace '.rows[0] | [.kind, .lock]')" '["monitor","one that worker waited for"]'
}

@test "a JVM's contended monitor is the first lock" {
    need java javac
    javac -J-XX:-UsePerfData -d . "$SERVICES/Monitor.java"
    both_ways has_monitor_on_top --locks java -XX:-UsePerfData -cp . Monitor
}

@test "a wait for a monitor is one wait, though its thread wakes to look" {
    need java javac
    javac -J-XX:-UsePerfData -d . "$SERVICES/Monitor.java"
    sctrace --locks --json -o trace java -XX:-UsePerfData -Dthreads=2 -Dturns=1 -cp . Monitor
    assert_equal "$(report locks trace '.rows[0] | [.kind, .waits]')" '["monitor",1]'
}
