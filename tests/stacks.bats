# -k follows the stacks of every kind of code.
# shellcheck disable=SC2154 # start sets target and tracer; each_engine sets engine.

load helpers
load stacks

setup() {
    harness_setup
    need jq
}

SORTING="innermost variable_frame compare sorts far_from_main main _start"

# Both give each frame's address within its page; and its function and line, if the program has it.
agrees_with_gdb() {
    gdb -batch -nx -iex 'set debuginfod enabled off' -iex 'set debug-file-directory /nonexistent' \
        -x "$SOURCE/tests/stacks/frames.py" --args "$@" >gdb.out 2>gdb.err
    take -k "$@"
    assert_match "$(<gdb.out)" '^frame [0-9]+ (main|in_thread):'
    assert_equal "$(jq -r --arg program "$(realpath "$1")" '.stack // empty | .[]
        | (.object == $program) as $own | select($own or (.inlined | not))
        | "frame \(.offset % 4096)" + if $own and .line then " \(.symbol):\(.line)" else "" end' trace)" \
        "$(grep '^frame' gdb.out)"
}

@test "stacks and lines agree with gdb's on optimised C" {
    need gdb
    agrees_with_gdb "$CALLERS" sorts
    agrees_with_gdb "$CALLERS" signals
    agrees_with_gdb "$CALLERS" threads
}

@test "and on C++, whose names are demangled" {
    need gdb g++
    g++ -O2 -g -o shapes "$SOURCE/tests/stacks/shapes.cc"
    agrees_with_gdb ./shapes
    assert_match "$(names_in shapes)" '^shapes::Box<long>::open shapes::Circle::draw shapes::paint main'
}

follows_a_call() {
    take --engine="$engine" "$CALLERS" sorts
    assert_equal "$(names_in callers)" "$SORTING"
    take --engine="$engine" -C --score "$CALLERS" shares_site
    assert_equal "$(names_in 'callers|^$')" "shares_site far_from_main main _start"
    take --engine="$engine" "$CALLERS" deep 1 1000
    assert_equal "$(names_in callers | uniq -c | xargs)" \
        "1000 innermost descend descend deep far_from_main main _start"
}

@test "every engine gives every call its stack" { each_engine follows_a_call; }

@test "the text is in strace's form, and -kk adds lines and inlined functions" {
    sctrace -k -t getppid -o trace "$CALLERS" sorts
    assert_match "$(sed -n 3p trace)" "^ > $CALLERS\(innermost\+0x[0-9a-f]+\) \[0x[0-9a-f]+\]$"
    sctrace --stack-trace=source -t getppid -o trace "$CALLERS" sorts
    assert_match "$(<trace)" '^ > .*\(folded_in\) \[0x[0-9a-f]+\] at .*callers\.c:[0-9]+ \(inlined\)$'
}

@test "a handler on its own stack leads back to the instruction that faulted" {
    take "$CALLERS" signals
    assert_equal "$(names_in callers)" "innermost handler faults signals far_from_main main _start"
    assert_equal "$(jq '.stack // empty | map(select(.signal)) | length' trace)" 1
}

@test "a signal shows where it struck" {
    sctrace -k -t getppid --json -o trace "$CALLERS" signals
    assert_equal "$(names_in callers | head -n 1)" "faults signals far_from_main main _start"
    sctrace -k -t getppid -o trace "$CALLERS" signals
    assert_match "$(grep -A 1 '^--- SIGSEGV' trace)" '^ > .*\(faults\+0x0\)'
}

@test "a call from the vDSO, and the one that makes a thread" {
    sctrace -k -t clock_gettime --json -o trace "$CALLERS" asks_time
    assert_equal "$(names_in callers)" "asks_time far_from_main main _start"
    sctrace -k -t clone,clone3 --json -o trace "$CALLERS" threads
    assert_equal "$(names_in callers | uniq)" "threads far_from_main main _start"
}

@test "no stack of a whole run breaks off, in the loader or after an exec" {
    sctrace -k --json -o trace sh -c "$CALLERS sorts; exec $CALLERS threads"
    assert_equal "$(jq -c 'select(.stack_broken)' trace)" ""
    assert_match "$(names_in callers)" "^$SORTING$"
    assert_match "$(names_in callers)" "^innermost in_thread$"
}

@test "a static program, whose libc is not taken for the caller" {
    build_callers static -static
    take ./static sorts
    assert_match "$(names_in static)" '^getppid innermost variable_frame compare .*qsort.* sorts .* _start$'
    sctrace -k -c -t write --json -o trace ./static works
    assert_equal "$(jq -r '.callers[].caller' trace | xargs)" "writes_bytes writes_block"
}

@test "a 32-bit program" {
    need i686-linux-gnu-gcc
    COMPILER=i686-linux-gnu-gcc build_callers narrow -static
    need_i386
    take ./narrow signals
    assert_match "$(names_in narrow)" '^getppid innermost handler .*faults signals far_from_main main .*_start$'
}

@test "code whose unwind table is with its DWARF, or that has only frame pointers, or neither" {
    local bare=(-fno-asynchronous-unwind-tables -fno-unwind-tables)
    build_library dwarf.so inner "${bare[@]}"
    build_library pointers.so inner "${bare[@]}" -g0 -fno-omit-frame-pointer
    take "$CALLERS" loads ./dwarf.so ./pointers.so
    assert_equal "$(names_in 'callers|/dwarf|/pointers' | uniq -c | xargs)" \
        "2 innermost inner enter loads far_from_main main _start"
    build_library neither.so inner "${bare[@]}" -g0 -fomit-frame-pointer
    take "$CALLERS" loads ./neither.so
    assert_match "$(names_in 'callers|/neither')" "^innermost inner enter loads far_from_main main _start"
    assert_equal "$(jq -r '.stack[]? | select(.guessed | not).symbol' trace | xargs)" "getppid innermost inner"
}

@test "libunwind follows an expression that branches, and one that loops ends the stack" {
    need_x86
    build_library branches.so inner -DBRANCHING_RULE
    take "$CALLERS" loads ./branches.so
    assert_equal "$(names_in 'callers|/branches')" "innermost inner enter loads far_from_main main _start"
    assert_equal "$(jq '[.stack[]? | select(.guessed)] | length' trace | sort -u)" 0
    build_library loops.so inner -DLOOPING_RULE
    take "$CALLERS" loads ./loops.so
    assert_equal "$(names_in 'callers|/loops')" "innermost inner BROKEN"
}

@test "the callers of musl, which has no tables, are guessed and marked so" {
    need musl-gcc
    need_x86
    echo '#include <stdio.h>
        __attribute__((noinline)) void greet(void) { puts("hello"); fflush(stdout); }
        int main(void) { greet(); return 0; }' | musl-gcc -O2 -fno-optimize-sibling-calls -x c -o hello -
    sctrace -k -t writev -o trace ./hello >out
    assert_match "$(grep -oE '/hello\(\w+.* \(guessed\)$' trace | cut -d+ -f1 | xargs)" '^/hello.greet /hello.main'
    sctrace -c -k -t writev -o trace ./hello >out
    has_line trace 'greet\?'
}

# stacks_under ENGINE ARGS...: each call's name and frames, with the summary in the file `trace`.
stacks_under() {
    sctrace --engine="$1" -kk -C -t getppid,write,read,openat --json -o trace "${@:2}" >/dev/null
    jq -c 'select(.type == "call") | [.name, .stack, .stack_broken, .stack_cut]' trace | sort
}

# hooks_give_same_stacks LEAST-FAST ARGS...
hooks_give_same_stacks() {
    stacks_under ptrace "${@:2}" >stopped
    stacks_under fast "${@:2}" >copied
    diff stopped copied
    (($(jq 'select(.type == "summary").fast_calls' trace) >= $1))
}

@test "a stack that a hook has copied is the one that a stop would give" {
    need_x86
    hooks_give_same_stacks 450 "$CALLERS" deep 7 500
    build_callers pointers -O0
    hooks_give_same_stacks 450 ./pointers deep 7 500
    hooks_give_same_stacks 0 "$CALLERS" sorts
    hooks_give_same_stacks 50 sh -c 'for i in $(seq 100); do echo "$i"; done'
}

@test "one that is too deep to copy takes the stop, and is whole" {
    need_x86
    hooks_give_same_stacks 0 --stack-trace-frame-limit 4000 "$CALLERS" deep 3000 20
    assert_equal "$(jq -c 'select(.name == "getppid") | [(.stack | length > 3000), .stack_broken]' trace | sort -u)" "[true,null]"
}

@test "stacks agree with libunwind's own" {
    need gcc pkg-config
    need_x86
    # shellcheck disable=SC2046 # The flags are several words.
    gcc -O2 -o walker "$SOURCE/tests/stacks/walker.c" $(pkg-config --libs libunwind-ptrace)
    for mode in sorts signals; do
        take "$CALLERS" "$mode"
        assert_equal "$(jq '.stack[]?.offset % 4096' trace)" "$(./walker "$CALLERS" "$mode")"
    done
}

@test "Go, stripped or not, with its runtime left out of the caller" {
    need go
    local flags
    for flags in "" "-s -w"; do
        GOCACHE=$PWD/cache go build -ldflags="$flags" -o writer "$SOURCE/tests/stacks/writer.go"
        sctrace -kk -C -t write --json -o trace ./writer >writer.out
        assert_match "$(names_in writer)" 'syscall\.write .* main\.save main\.main runtime\.main runtime\.goexit[.a-z0-9]*$'
        assert_match "$(jq -r '.callers[]?.caller' trace)" '^main\.save \([a-z]+\.go:[0-9]+\)$'
        assert_equal "$(jq '.stack[]? | select(.symbol == "main.main") | .line' trace)" 12
    done
}

@test "a stack goes on through V8's builtins, whose frames hold addresses of code" {
    need_x86
    need gcc
    gcc -O0 -o builtin "$SOURCE/tests/stacks/builtin.c"
    run -0 sctrace -k -t getppid ./builtin
    assert_equal "$(sed -nE 's/^ > .*builtin\((\w+)\+.*/\1/p' <<<"$output" | xargs)" \
        "Builtins_CEntry main _start"
}

@test "generated code has the last name that the perf map gives it, escaped" {
    need_x86
    sctrace -k --record run -t getppid "$CALLERS" generates
    take --from run
    assert_equal "$(names_in '^$|callers' | cut -d ' ' -f 2- | sed 's/ generates far.*_start$//')" \
        $'?\nfirst name\nsecond;\033name\nanew\n?'
    assert_match "$(sctrace -k --from run)" '^ > \[anonymous\]\(second;\\(033|33|x1b|e)name\+0x6\)'
    sctrace --folded folded --from run
    assert_match "$(<folded)" ';generates;second:\\[^;]*name;innermost;'
}

@test "the limit of frames" {
    take --stack-trace-frame-limit=3 "$CALLERS" sorts
    assert_equal "$(jq -c 'select(.stack) | [(.stack | length), .stack_cut]' trace)" "[3,true]"
    sctrace -k -t getppid -o trace "$CALLERS" deep 1000 1
    assert_equal "$(grep -c '^ > /' trace) $(grep -c '^ > too many stack frames$' trace)" "256 1"
    take --stack-trace-frame-limit 2000 "$CALLERS" deep 1000 1
    assert_equal "$(names_in callers | grep -o descend | wc -l)" 1001
    assert_refused 125 "frame-limit" -k --stack-trace-frame-limit=0 true
}

@test "a call that is still blocked shows its stack" {
    start_held target "$CALLERS" waits
    wait_until is_asleep "$target"
    attach "$target" -k
    wait_until has_line tracer.err '^ > .*\(far_from_main\+'
    assert_match "$(grep -B 1 -m 1 '^ > ' tracer.err)" 'sleeping\.\.\.'
    detach
    release
    finish "$target"
}

@test "a smashed stack is short, and harms nobody" {
    take "$CALLERS" smashes
    assert_equal "$(names_in callers | head -n 1)" "innermost smashes BROKEN"
    assert_equal "$(names_in callers | grep -c '^innermost smashes')" 300
}

@test "a replay needs no binaries, and says what it lacks" {
    cp "$CALLERS" gone
    sctrace -kk -C -t getppid --record run -o live ./gone sorts
    rm gone
    assert_match "$(<live)" 'variable_frame.* at '
    assert_equal "$(sctrace -kk -C --from run | grep '^ >')" "$(grep '^ >' live)"
    refute_match "$(sctrace --from run)" '^ >'
    sctrace --record plain true
    assert_refused 125 "stacks were not recorded" -k --from plain
    assert_refused 125 "stacks were not recorded" --folded folded --from plain
}
