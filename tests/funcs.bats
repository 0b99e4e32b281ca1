# --funcs, and the hooks behind it, against programs that know what they call.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start and run set variables.
load helpers
load funcs

setup() {
    harness_setup
    need jq
    need_function_hooks
}

@test "counts are exact under four threads, whatever a function begins with" {
    count 'shape_*' "$PROGRAMS/called" threads 200000
    assert_shapes 800000
    count 'shape_*' --by thread "$PROGRAMS/called" threads 20
    assert_equal "$(ask '[.rows[].calls] | [length, unique]')" "[48,[20]]"
}

@test "no call is lost across fork, vfork and exec" {
    count 'shape_*' "$PROGRAMS/called" children 20
    assert_shapes 100
}

@test "children that are not followed are not counted, and are not harmed" {
    count 'shape_*' --no-follow "$PROGRAMS/called" children 20
    assert_shapes 40
}

@test "signals neither double a call nor find a thread outside the program's code" {
    count 'shape_*' -k "$PROGRAMS/called" signals 1000
    assert_shapes 1000
    for options in --engine=auto -T "-T --engine=ptrace"; do
        # shellcheck disable=SC2086 # The options are several words.
        count 'shape_*' $options "$PROGRAMS/called" signals 100000
        assert_shapes 100000
    done
}

@test "a library is counted each time that it is loaded, IFUNCs included" {
    run -0 --separate-stderr sctrace -o trace --funcs libm:cos,libm:nextafter "$PROGRAMS/called" library 10
    assert_match "$stderr" "nothing matches 'libm:cos' yet"
    assert_match "$(<trace)" ' 30 .* cos  *libm.so.6'
    assert_match "$(<trace)" ' 30 .* nextafter  *libm.so.6'
}

@test "an IFUNC is counted whether it was bound before attaching or after" {
    start_held target "$PROGRAMS/called" indirect 25
    attach "$target" --funcs strrchr,strpbrk --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(counts)" "strpbrk=25 strrchr=25"
}

@test "aliases of one address are counted once" {
    count libc:strrchr "$PROGRAMS/called" indirect 25
    alone=$(ask '[.rows[].calls]')
    count libc:rindex,libc:strrchr "$PROGRAMS/called" indirect 25
    assert_equal "$(ask '[.rows[].calls]')" "$alone"
}

@test "IFUNCs that choose the same code have one name, whichever the program bound first" {
    need python3
    start target /usr/bin/python3 -c '
import time
print("ready", flush=True)
while True: bytearray(b"ab" * 999).insert(0, 1); time.sleep(0.01)'
    wait_until has_line target.out ready
    attach_counting libc:memcpy,libc:memmove
    detach
    assert_match "$(counts)" '^memcpy=(memmove=[0-9]+$|[0-9])'
    kill "$target"
    finish "$target" 143
}

@test "-C nests entries and returns among the calls, and survives longjmp" {
    sctrace -C -t getppid --funcs 'nest_*' -o trace "$PROGRAMS/called" nested 5
    assert_equal "$(sed -En '/^\+\+\+/q; s/\(0x5, .*/(5)/; s/(-> .*jumper).*/\1/; s/(getppid..).*/\1/; p' trace)" \
        '-> called:nest_outer(5)
  -> called:nest_jumper
  <- called:nest_jumper() = ? <unwound>
  -> called:nest_inner(5)
    getppid()
  <- called:nest_inner() = 0x6
<- called:nest_outer() = 0x7'
}

@test "every return is seen under threads, signals and fork" {
    for way in threads signals children; do
        count 'shape_*' -C -t getppid "$PROGRAMS/called" "$way" 20
        assert_equal "$(jq -s '[.[] | select(.type == "return" and .ret)] | length' trace)" "$(ask .calls)"
    done
}

@test "a recording gives the same report, a narrower one, and the listing" {
    count 'nest_*' -C --record run.sct "$PROGRAMS/called" nested 5
    sctrace --from run.sct -C --json --funcs '*' | cmp - trace
    sctrace --from run.sct --json --funcs '*inner' >trace
    assert_equal "$(counts)" nest_inner=1
    refute_match "$(sctrace --from run.sct)" '^ *-> '
    sctrace --record plain.sct true
    assert_refused 125 'record with --funcs' --from plain.sct --funcs main
}

@test "a glob that matches nothing is refused before the program runs" {
    assert_refused 125 "no function matches 'no_such\*' in touch" --funcs 'malloc,no_such*' touch ran
    assert_refused 125 "for the kernel's, 'kernel:ext4\*'$" --funcs 'ext4*' touch ran
    assert_refused 125 'libc is loaded, and has no such symbol' --funcs libc:no_such touch ran
    assert_refused 125 'names no function' --funcs libc: touch ran
    assert_refused 125 'leave out --engine=seccomp' --engine=seccomp --funcs malloc touch ran
    [[ ! -e ran ]]
    need_attach
    start_held target "$PROGRAMS/called" busy 0
    assert_refused 125 "no function matches 'no_such' in called" --funcs no_such -p "$target"
    release
    finish "$target"
}

@test "so is one that matches more than the limit" {
    need gcc
    seq 10001 | sed 's/.*/.globl f&; .type f&, @function; f&: ret/' >many.s
    echo '#include "programs/release.h"
int main(void) { int release = release_open(); say("ready"); release_await(release); }' >main.c
    gcc -w -D_GNU_SOURCE -I"$SOURCE/tests" -Wa,--noexecstack -o many main.c many.s
    assert_refused 125 '10001 functions match in many .* the limit is 10000' --funcs 'f[0-9]*' ./many
    need_attach
    start_held target ./many
    cat /proc/"$target"/maps >before
    assert_refused 125 'the limit is 10000' --funcs 'f[0-9]*' -p "$target"
    diff before /proc/"$target"/maps
    release
    finish "$target"
}

@test "a function that cannot take a hook is named" {
    count unhookable,shape_plain "$PROGRAMS/called" plain 3
    assert_equal "$(counts) $(ask '.left_out[].symbol')" "shape_plain=3 unhookable"
}

@test "alone, it does not stop the program at its calls" {
    sctrace --funcs libc:getppid -o trace sh -c \
        'i=0; while [ $i -lt 2000 ]; do echo >&3; i=$((i + 1)); done 3>/dev/null; cat /proc/$$/status' >state
    (($(sed -n 's/^voluntary_ctxt_switches:\s*//p' state) < 1000))
}

@test "--stop-on leaves the process before a function, from which it can go on" {
    start_held target "$PROGRAMS/called" busy 0
    need_attach
    run -0 sctrace --stop-on called:shape_call -o trace -p "$target"
    assert_match "$output" 'is stopped before shape_call'
    in_state "$target" T
    kill -CONT "$target"
    release
    finish "$target"
}

@test "C++ names match, and an exception passes through awaited functions" {
    need g++
    cat >throw.cc <<'END'
namespace deep {
__attribute__((noipa)) int dive(int n) { if (!n) throw 7; return dive(n - 1) + 1; }
}
int main() { for (int i = 0; i < 3; i++) try { deep::dive(4); return 1; } catch (int) {} }
END
    g++ -o throw throw.cc
    count '*dive*' -C ./throw
    assert_match "$(counts)" '^(deep::dive|_ZN4deep4diveEi)=15$'
}

@test "a Go function is counted once, though its stack moves and it is preempted" {
    need go
    cat >grow.go <<'END'
package main

//go:noinline
func dive(n int) int {
	if n == 0 {
		return 0
	}
	return dive(n-1) + 1
}

//go:noinline
func leaf(n int) int {
	return n*n + n>>3
}

// The scheduler preempts these with signals.
func spin() int {
	for i := 0; i < 1000000; i++ {
		leaf(dive(0))
	}
	return dive(999)
}

func main() {
	done := make(chan int)
	for i := 0; i < 4; i++ {
		go func() { done <- spin() }()
	}
	if <-done+<-done+<-done+<-done != 4*999 {
		panic("wrong")
	}
}
END
    [[ -f $(go env GOROOT)/pkg/linux_amd64/runtime.a ]] || skip "this Go has no compiled standard library"
    go tool compile -p main -o grow.o grow.go
    go tool link -o grow grow.o
    count main.dive,main.leaf ./grow
    assert_equal "$(counts)" "main.dive=4004000 main.leaf=4000000"
    count main.dive,main.leaf -T ./grow
    assert_equal "$(counts)" "main.dive=4004000 main.leaf=4000000"
}

check_holds() {
    local holds='select(.type == "locks" and .final) | .holds[] | select(.lock | test("^[a-z]+(_lock)?$"))'
    read -r least most < <(tail -n 1 "$1")
    assert_equal "$(jq -c "$holds | [.lock, .kind, .acquisitions, .uncontended, .contended, .failures, .holds]" trace |
        grep -E '"(slow|quick|nested|queue|wanted|table)_lock|tokens' | sort)" \
        '["nested_lock","mutex",100,100,0,0,50]
["queue_lock","mutex",2,1,0,0,2]
["quick_lock","mutex",50,50,0,0,50]
["slow_lock","mutex",3,3,0,0,3]
["table_lock","rwlock",50,50,0,0,50]
["tokens","semaphore",50,50,0,0,50]
["wanted_lock","mutex",2,1,1,1,2]'
    assert_equal "$(jq -c "$holds | select(.lock == \"slow_lock\")
        | [.holder, .held_ns >= $least, .held_ns <= $most]" trace)" '["rebuild",true,true]'
}

@test "--locks=hold counts every acquisition, and times holds as the program does" {
    sctrace --locks=hold --json -o trace --record run.sct "$PROGRAMS/holding" >held
    check_holds held
    sctrace --locks=hold --json --from run.sct | cmp - trace
    (($(jq .hold_stops trace) < 50))
    sctrace --locks --record plain.sct -o trace true
    assert_refused 125 'record with --locks=hold' --locks=hold --from plain.sct
    assert_refused 125 'hold' --locks=held true
}

@test "--locks=hold does so after attaching too" {
    start_held target "$PROGRAMS/holding"
    attach "$target" --locks=hold --json -o trace
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    check_holds target.out
}

@test "counters say that they include the work of hooks" {
    count malloc --counters task-clock true
    assert_match "$(jq -r 'select(.type == "counters").notes[]' trace)" 'functions had hooks'
}

@test "no call is lost while the hooks are put in anew, for more threads or after a dlclose" {
    count 'shape_*' "$PROGRAMS/called" crowd 3000
    assert_shapes 120000
    count 'shape_*,libm:cos' "$PROGRAMS/called" unloading 100000 2>notices
    assert_equal "$(ask '[.rows[] | select(.symbol != "cos").calls] | unique')" '[400000]'
    assert_equal "$(ask .notes)" '[]'
}

@test "registers and flags that a function leaves alone are kept through its hooks" {
    count keeps_all -T -k "$PROGRAMS/called" keeping 1000
    assert_equal "$(ask '.rows[0] | [.calls, .returns]')" '[1000,1000]'
}

times_of() {
    ask ".rows[] | select(.symbol == \"$1\") | $2"
}

@test "-T gives each function its time, with and without that of those within it" {
    count 'timed_*' -T "$PROGRAMS/timed" >measured
    read -r whole <measured
    # timed_nap ends by jumping to the C library's usleep.
    assert_equal "$(times_of timed_nap '[.calls, .total_ns >= 50000000, .self_ns == .total_ns]')" '[5,true,true]'
    assert_equal "$(times_of timed_outer "[.total_ns >= 50000000, .total_ns <= $whole]")" '[true,true]'
    assert_equal "$(times_of timed_dive "[.calls, .total_ns >= 30000000, .total_ns <= $whole]")" '[9,true,true]'
    assert_equal "$(ask '[.rows[].self_ns] | add')" "$(times_of timed_outer .total_ns)"
    assert_equal "$(times_of timed_exit '[.calls, .total_ns]')" '[1,null]'
    assert_match "$(ask .notes)" '1 call has no time'
}

@test "-k gives the callers, in the report, the listing, --folded and the page" {
    count timed_nap -k --folded folded --html page.html --record run.sct "$PROGRAMS/timed" >/dev/null
    assert_equal "$(ask '[.callers[] | [.symbol, .caller, .calls]]')" \
        '[["timed_nap","timed_dive",3],["timed_nap","timed_outer",2]]'
    assert_equal "$(sed 's/.*;main;//' folded)" 'timed_outer;timed_dive;timed_dive;timed_dive;timed_nap 3
timed_outer;timed_nap 2'
    grep -q '"measure": *"functions"' page.html
    sctrace --from run.sct --funcs '*' -k --json | cmp - trace
    assert_match "$(sctrace --from run.sct -C -k --funcs '*' | grep -A 2 -m 1 -e '-> timed:timed_nap')" 'timed_outer\+'
    assert_refused 125 'with -T for their times' --from run.sct --funcs '*' --folded folded --weight time
}

@test "a stack that the stub walks is the one that a stop gives" {
    sctrace -C -t getppid -k --json --funcs nest_inner,getppid -o trace "$PROGRAMS/called" walked 50
    jq -c 'select(.stack) | [.type, .symbol, .stack]' trace | sort | uniq -c >stacks
    assert_equal "$(awk '{ print $1 }' stacks | paste -s -d ' ')" '50 50 50'
}

@test "--stop-on a function leaves the code as it was, and the thread at its first instruction" {
    need gdb
    need_attach
    start_held target "$PROGRAMS/called" busy 0
    sctrace -q --stop-on called:shape_push -o trace -p "$target" 2>notices
    refute_match "$(</proc/"$target"/maps)" memfd:sctrace
    assert_match "$(gdb -nx -batch -p "$target" -ex 'thread apply all x/i $pc' 2>&1)" '<shape_push>:\s+push'
    kill -CONT "$target"
    release
    finish "$target"
}

@test "a signal between a jump and the return that it is for loses no return" {
    count long_tail -T "$PROGRAMS/called" timer 1000000
    assert_equal "$(ask '.rows[0] | [.calls, .returns]')" '[1000000,1000000]'
}
