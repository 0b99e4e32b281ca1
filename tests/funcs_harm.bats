# Hooks in functions do the program no harm, however sctrace ends.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start and run set variables.
load helpers
load funcs

setup() {
    harness_setup
    need jq
    need_function_hooks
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

@test "a process that closes its memory is rid of its hooks first, and the report says so" {
    run -0 sctrace --no-follow --funcs 'shape_*' "$PROGRAMS/called" undumpable 3
    assert_match "$output" 'could not have hooks'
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

@test "a child that is being made just as sctrace leaves is rid of its hooks too" {
    start_held target "$PROGRAMS/slow_forker"
    for _ in {1..6}; do
        attach_counting twice
        detach
    done
    release
    finish "$target"
}

@test "a job-control stop and a detach meet threads in hooks unharmed" {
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

@test "programs that try hard to notice a tracer behave as they do untraced" {
    for case in cancel_blocked_read clone_untraced_child exec_from_thread \
        ignored_signal_epoll_wait non_dumpable own_seccomp_allowlist signal_state_unchanged \
        siglongjmp_from_read tiny_stack; do
        sctrace --funcs '*:getppid,*:read,*:syscall,*:main' -o trace "$CASES/$case" 2>err ||
            fail "$case gave $?: $(<err)"
    done
}

@test "a thread survives the unmapping of its trampolines" {
    for _ in 1 2 3; do
        count getppid,read "$CASES/added_mappings_replaced" removed
    done
}

@test "a program that takes a filter of its own loses its hooks first, and the report says so" {
    run -0 count 'shape_*' "$PROGRAMS/called" filtered 10
    assert_match "$(ask .notes)" 'could not have hooks'
}

code_of() {
    grep -E '^\S+ ..x' "/proc/$1/maps"
}

has_more_code() {
    ! code_of "$target" | cmp -s - before
}

@test "leaving takes away the trampolines" {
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

# A checksum of each piece of code that is in a file.
code_sums() {
    python3 - "$1" <<'END'
import os, sys, zlib
memory = os.open(f"/proc/{sys.argv[1]}/mem", os.O_RDONLY)
for line in open(f"/proc/{sys.argv[1]}/maps"):
    start, end = (int(address, 16) for address in line.split()[0].split("-"))
    if line.split()[1] == "r-xp":
        print(line.strip(), zlib.crc32(os.pread(memory, end - start, start)))
END
}

@test "what a killed sctrace has left is taken out by the next, whatever that is asked for" {
    need python3
    start_held target "$PROGRAMS/called" busy 0
    code_sums "$target" >before
    for globs in 'shape_*' 'shape_p*,libc:*' 'shape_*' 'shape_*' shape_jump; do
        attach_counting "$globs"
        kill -KILL "$tracer"
        finish "$tracer" 137
        wait_until is_untraced "$target"
    done
    attach_counting shape_call
    detach
    assert_match "$(counts)" '^shape_call=[0-9]+$'
    code_sums "$target" | diff before -
    release
    finish "$target"
}

same_with_all_of_libc() {
    "$@" >expected
    for options in --rows=0 "-T -k"; do
        # shellcheck disable=SC2086 # The options are several words.
        count 'libc:*' $options "$@" >got
        diff expected got
        assert_equal "$(ask '[.calls > 1000, (.left_out | length) * 50 < .watched]')" '[true,true]'
    done
}

@test "with hooks in all of the C library, real programs give the same results" {
    need git sqlite3
    git init -q repository && seq 5000 >repository/numbers && git -C repository add numbers
    same_with_all_of_libc git -C repository diff --cached
    same_with_all_of_libc sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1
        from n where i < 5000) select sum(i), max(printf("%x", i)) from n'
}

@test "so does python3, with a thread and a child" {
    need python3
    ! is_sanitized || skip "its 180,000 stacks take minutes with sanitizers"
    same_with_all_of_libc python3 -c '
import hashlib, subprocess, threading
thread = threading.Thread(target=lambda: print(hashlib.sha1(subprocess.check_output(["seq", "999"])).hexdigest()))
thread.start()
thread.join()'
}

@test "so does one that throws, cancels a thread and takes backtraces" {
    need g++
    g++ -O2 -pthread -o busy "$SOURCE/tests/soak/functions.cc"
    same_with_all_of_libc ./busy 300
    count 'busy:*' -T ./busy 300 | diff expected -
}

@test "an operand at the very start of an object is relocated too" {
    count own_header "$PROGRAMS/called" header 0
    assert_equal "$(counts)" own_header=1
    count '*:*' -T "$PROGRAMS/called" plain 1
}

@test "no jump lies over a place that a table leads to, in a function's cold part" {
    count cold_cases -T "$PROGRAMS/called" cold 0
    assert_equal "$(counts)" cold_cases=3
}
