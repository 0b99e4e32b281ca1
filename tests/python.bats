# Python's frames, on each version, and its global lock.
# shellcheck disable=SC2154 # start sets target and tracer; each_engine sets engine.

load helpers
load diagnosing
load services

setup() {
    harness_setup
    need jq python3
    need_attach
    python=python3
}

# PYTHONS is a folder with a prefix for each version, as contrib/check makes it.
use_python() {
    python=${PYTHONS:-/nonexistent}/$1/bin/python
    [[ -x $python ]] || skip "that version of Python cannot be had"
}

line_of() {
    grep -n "# line: $1$" "$SERVICES/service.py" | cut -d: -f1
}

has_nested_stack() {
    local name wanted=()
    for name in fetch naïve compare qsort nest; do
        wanted+=("$name:$(line_of "$name")")
    done
    assert_equal "$(jq -r 'select(.name == "connect").stack[]
        | select((.object | endswith("service.py")) or .symbol == "qsort_r")
        | "\(.symbol | sub("^Client[.]|_r$"; "")):\(.line // "")"' trace | xargs)" "${wanted[*]}"
    refute_match "$(jq -r '.stack[]?.symbol' trace)" '^_?Py'
}

has_hot_function() {
    assert_equal "$(report profile trace '.rows[0].symbol')" hot
}

has_gil_on_top() {
    assert_equal "$(report locks trace '.rows[0] | [.lock, .kind, .caller]')" '["GIL","GIL","hot"]'
}

has_one_lock() {
    assert_equal "$(report locks trace '[.rows[] | select(.caller == "victim" and .kind == "semaphore")
        | [.waits, .releaser]]')" '[[4,"slow_holder"]]'
}

# Threads may really meet at the lock that writers take, or inside threading's own code.
has_idle_workers() {
    assert_equal "$(report locks trace '[.callers[] as $each | .rows[$each.row]
        | select(.kind == "semaphore" and $each.role == "waiter") | $each.stack | join(" ")
        | select(test("consume|get worker|_queue[._]"))]')" '[]'
    assert_equal "$(report locks trace '[.idle[] | select(.caller == "consume").kind] | unique')" '["condition"]'
}

finds_causes() {
    both_ways has_nested_stack '-k -t connect' "$python" "$SERVICES/service.py" nested
    both_ways has_hot_function --profile "$python" "$SERVICES/service.py" serve
    both_ways has_gil_on_top --locks "$python" "$SERVICES/service.py" fight
    both_ways has_one_lock '--locks --record run' "$python" "$SERVICES/service.py" convoy
    sctrace --locks --json -o trace --from run
    has_one_lock
    sctrace -f -k --locks --json -o trace "$python" "$SERVICES/service.py" pools
    has_idle_workers
}

@test "the system's Python: lines among native frames, the hot function, the GIL, a lock's holder and idle workers" {
    finds_causes
}

@test "Python 3.9 likewise" {
    use_python 3.9
    finds_causes
}

@test "Python 3.10 likewise" {
    use_python 3.10
    finds_causes
}

@test "Python 3.12 likewise" {
    use_python 3.12
    finds_causes
}

@test "Python 3.13 likewise" {
    use_python 3.13
    finds_causes
}

@test "Python 3.14 likewise" {
    use_python 3.14
    finds_causes
}

has_one_long_wait() {
    assert_equal "$(report locks trace '.rows[0] | [.lock, .caller, .releaser, .max_ns > 100e6]')" \
        '["GIL","starved","hog",true]'
}

@test "a wait for the GIL is one wait, though it wakes every 5 ms, and is charged to the holder" {
    both_ways has_one_long_wait --locks python3 "$SERVICES/service.py" hog
}

names_every_call() {
    sctrace --engine="$engine" -c -k -t getppid --json -o trace python3 "$SERVICES/service.py" chatter
    assert_equal "$(report summary trace '[.callers[] | [.caller, .calls]]')" '[["chatter",3000]]'
}

@test "every call has its Python caller under each engine" {
    each_engine names_every_call
}

@test "a frame is listed as FILE:LINE(FUNCTION), and replays the same" {
    sctrace --quiet=sleeping -k -t connect -o live --record run python3 "$SERVICES/service.py" nested
    sctrace -k --from run -o replayed
    assert_match "$(<replayed)" "^ > /.*/service.py:$(line_of fetch)\(Client.fetch\)$"
}

@test "leaks, wall profiles, flame graphs and snapshots have the frames too" {
    sctrace --leaks=descriptor --json -o trace python3 "$SERVICES/service.py" hoard
    assert_equal "$(report leaks trace '.rows[0] | [.caller, .count]')" '["hoard",50]'
    sctrace --profile=wall --folded folded --json -o trace python3 "$SERVICES/service.py" doze
    # On a crowded machine, waiting for a CPU may come before it.
    assert_equal "$(report profile trace '[.rows[] | select(.state != "queued")][0].symbol')" doze
    assert_match "$(<folded)" '<module> \(service.py\);doze \(service.py\);'
    start_held target python3 "$SERVICES/service.py" hot held
    wait_until is_asleep "$target"
    assert_match "$(sctrace --stuck -k -p "$target" 2>&1)" 'service.py:[0-9]+\(await_release\)'
    release
    finish "$target"
}

@test "functions of one name in files of one name are told apart, as briefly as can be" {
    local file
    mkdir -p users/api orders/api shop
    for file in users/api/views.py orders/api/views.py shop/__init__.py; do
        echo 'import time
def get():
    end = time.thread_time() + 0.15
    while time.thread_time() < end: sum(range(20000))' >"$file"
    done
    echo 'import users.api.views, orders.api.views, shop
users.api.views.get(), orders.api.views.get(), shop.get()' >main.py
    sctrace --profile -kk --rows all --folded folded -o trace python3 -B main.py
    for file in users/api/views.py orders/api/views.py shop/__init__.py; do
        assert_match "$(<folded)" ";<module> \(main.py\);get \($file\) [0-9]+$"
        assert_match "$(<trace)" "[0-9] +get +$file$"
        assert_match "$(<trace)" " $file:4 +get$"
    done
}

# nests_interpreters VERSION SETUP: the setup defines run(code), which runs it in a subinterpreter.
nests_interpreters() {
    use_python "$1"
    sctrace -k -t getppid --json -o trace "$python" -c "import os
$2
def host(): run('import os\\ndef inner(): os.getppid()\\ninner()')
os.getppid(), host(), os.getppid()"
    assert_equal "$(jq -c 'select(.name == "getppid")
        | [.stack[].symbol | select(IN("inner", "host", "<module>"))]' trace | paste -s)" \
        $'["<module>"]\t["inner","<module>","host","<module>"]\t["<module>"]'
}

@test "a subinterpreter's frames come before its host's" {
    nests_interpreters 3.14 'from concurrent import interpreters; run = interpreters.create().exec'
    nests_interpreters 3.13 'import _interpreters as i; run = lambda code: i.exec(i.create(), code)'
    nests_interpreters 3.12 'import _xxsubinterpreters as i; run = lambda code: i.run_string(i.create(), code)'
}

@test "a deep subinterpreter's frames are not given to the thread that made it" {
    use_python 3.12
    sctrace -k -t getppid --json -o trace "$python" -c 'import _xxsubinterpreters as i, os, threading
(there, arrived), (release, done) = os.pipe(), os.pipe()
code = f"""import os
def deep(n): deep(n - 1) if n else (os.write({arrived}, b"x"), os.read({release}, 1))
deep(600)"""
thread = threading.Thread(target=i.run_string, args=[made := i.create(), code])
def host(): os.getppid()
thread.start(), os.read(there, 1), host(), os.write(done, b"x"), thread.join()'
    assert_equal "$(jq -c 'select(.name == "getppid") | [.stack[].symbol | select(IN("deep", "host"))]' trace)" '["host"]'
}

@test "an unknown version gives native frames and one notice" {
    need gcc
    echo '#include <unistd.h>
        char _PyRuntime[4096];
        const unsigned long Py_Version = 0x036300f0;
        int main(void) { return !getppid() + !getppid() > 2; }' | gcc -x c -o python3.99 -
    run -0 sctrace -k -t getppid ./python3.99
    assert_one_notice "$output" 'no usual build of CPython'
    assert_match "$output" '\(main\+'
}
