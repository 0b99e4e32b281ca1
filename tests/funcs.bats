# --funcs, and the breakpoints behind it, against programs that know what they call.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start and run set variables.
load helpers

setup() {
    harness_setup
    need jq
    need_breakpoints
}

ask() {
    jq -rc "select(.type == \"funcs\" and .final) | $1" trace
}

counts() {
    ask '[.rows[] | "\(.symbol)=\(.calls)"] | sort | join(" ")'
}

count() {
    sctrace --json -o trace --funcs "$@"
}

# Each of the twelve shapes was called that often.
assert_shapes() {
    assert_equal "$(ask '[.rows[].calls] | [length, unique]')" "[12,[$1]]"
}

has_counted() {
    jq -se 'any(.type == "funcs" and .calls > 0)' trace >/dev/null 2>&1
}

attach_counting() {
    rm -f trace
    attach "$target" --funcs "$1" --interval 10ms --json -o trace
    wait_until has_counted
}

@test "counts are exact under four threads, whatever a function begins with" {
    count 'shape_*' "$PROGRAMS/called" threads 200
    assert_shapes 800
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
    count 'shape_*' "$PROGRAMS/called" signals 300
    assert_shapes 300
}

@test "the program's own use of SIGTRAP is as it would be untraced" {
    for way in blocked handled sent ignored; do
        for listing in --json -C; do
            count visit "$listing" "$PROGRAMS/trapping" "$way" >visits
            assert_equal "$way $(counts)" "$way visit=$(<visits)"
        done
    done
}

@test "that holds through attaching and detaching too" {
    for way in attach-handled attach-ignored; do
        rm -f detached
        start_held target "$PROGRAMS/trapping" "$way"
        attach_counting visit
        detach
        touch detached
        release
        finish "$target"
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
    assert_refused 125 'libc is loaded, and has no such symbol' --funcs libc:no_such touch ran
    assert_refused 125 'names no function' --funcs libc: touch ran
    assert_refused 125 'need --engine=ptrace' --engine=seccomp --funcs malloc touch ran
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
    echo 'int main(void) { return 3; }' >main.c
    gcc -Wa,--noexecstack -o many main.c many.s
    assert_refused 125 '10001 functions match in many .* the limit is 10000' --funcs 'f[0-9]*' ./many
}

@test "a function that cannot be stepped is named" {
    count unsteppable,shape_plain "$PROGRAMS/called" plain 3
    assert_equal "$(counts) $(ask '.left_out[].symbol')" "shape_plain=3 unsteppable"
}

@test "a process that closes its memory is rid of breakpoints first, and the report says so" {
    run -0 sctrace --no-follow --funcs 'shape_*' "$PROGRAMS/called" undumpable 3
    assert_match "$output" 'could not have breakpoints'
}

@test "alone, it does not stop the program at its calls" {
    sctrace --funcs libc:getppid -o trace sh -c \
        'i=0; while [ $i -lt 2000 ]; do echo >&3; i=$((i + 1)); done 3>/dev/null; cat /proc/$$/status' >state
    (($(sed -n 's/^voluntary_ctxt_switches:\s*//p' state) < 1000))
}

@test "detaching from busy threads, again and again, does them no harm" {
    start_held target "$PROGRAMS/called" busy 0
    for signal in INT TERM HUP INT; do
        attach_counting 'shape_*'
        detach "$signal"
    done
    release
    finish "$target"
}

@test "a child that is being made just as sctrace leaves is rid of its breakpoints too" {
    start_held target "$PROGRAMS/slow_forker"
    for _ in {1..6}; do
        attach_counting twice
        detach
    done
    release
    finish "$target"
}

@test "breakpoints come out when sctrace is killed, and when its tracer crashes" {
    start_held target "$PROGRAMS/called" busy 0
    attach_counting 'shape_*'
    kill -KILL "$tracer"
    finish "$tracer" 137
    wait_until is_untraced "$target"
    ulimit -c 0
    for signal in ILL ABRT; do # A sanitizer would report SIGSEGV as a fault.
        attach_counting 'shape_*'
        kill -"$signal" "$(children_of "$tracer")"
        finish "$tracer" 125
    done
    release
    finish "$target"
}

@test "a job-control stop and a detach meet threads at breakpoints unharmed" {
    start_held target "$PROGRAMS/called" busy 0
    attach_counting 'shape_*'
    for _ in {1..20}; do
        kill -STOP "$target"
        kill -CONT "$target"
    done
    kill -STOP "$target"
    detach
    wait_until in_state "$target" T
    kill -CONT "$target"
    release
    finish "$target"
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

@test "a Go function is counted once, though its stack moves" {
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

func main() {
	done := make(chan int)
	for i := 0; i < 4; i++ {
		go func() { done <- dive(999) }()
	}
	if <-done+<-done+<-done+<-done != 4*999 {
		panic("wrong")
	}
}
END
    [[ -f $(go env GOROOT)/pkg/linux_amd64/runtime.a ]] || skip "this Go has no compiled standard library"
    go tool compile -p main -o grow.o grow.go
    go tool link -o grow grow.o
    count main.dive ./grow
    assert_equal "$(counts)" main.dive=4000
    count main.dive -C -t getppid ./grow
    assert_equal "$(counts)" main.dive=4000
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
    assert_match "$(sctrace --locks=hold --from run.sct)" 'stopped the program [0-9]+ times'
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

@test "programs that try hard to notice a tracer behave as they do untraced" {
    for case in cancel_blocked_read clone_untraced_child exec_from_thread \
        ignored_signal_epoll_wait non_dumpable own_seccomp_allowlist signal_state_unchanged \
        siglongjmp_from_read tiny_stack; do
        sctrace --funcs '*:getppid,*:read,*:syscall,*:main' -o trace "$CASES/$case" 2>err ||
            fail "$case gave $?: $(<err)"
    done
}

@test "a thread survives the unmapping of the area that it is sent to" {
    for _ in 1 2 3; do
        count getppid,read "$CASES/added_mappings_replaced" removed
    done
}

@test "counters say that they include the work of breakpoints" {
    count malloc --counters task-clock true
    assert_match "$(jq -r 'select(.type == "counters").notes[]' trace)" 'stopped at breakpoints'
}

@test "a program with a filter of its own is counted without being made to map memory" {
    count 'shape_*' "$PROGRAMS/called" filtered 10
    assert_equal "$(ask '(.rows | length) + (.left_out | length)')" 12
    assert_equal "$(ask '[.rows[].calls] | unique')" '[10]'
    assert_match "$(counts)" 'shape_push=10'
}

code_of() {
    grep -E '^\S+ ..x' "/proc/$1/maps"
}

has_more_code() {
    ! code_of "$target" | cmp -s - before
}

@test "leaving takes away the areas that were mapped for stepping" {
    start_held target python3 -c 'import os, select
print("ready", flush=True)
select.select([os.open("release", os.O_RDWR)], [], [])
print(os.getcwd(), os.uname(), os.getppid(), flush=True)
select.epoll().poll()'
    code_of "$target" >before
    attach "$target" --funcs 'libc:*' -o trace
    settle "$target"
    release
    wait_until has_line target.out release=
    wait_until is_asleep "$target"
    has_more_code
    detach
    code_of "$target" | diff before -
    wait_until in_state "$target" S
}
