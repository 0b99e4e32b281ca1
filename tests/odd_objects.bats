# Objects, stacks and filters that the manuals allow, and that usual programs do not have.
# shellcheck disable=SC2154 # start sets target and tracer, and each_engine sets engine.

load helpers
load stacks

setup() {
    harness_setup
    need jq
}

# poke FILE OFFSET BYTES
poke() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# number_at FILE OFFSET SIZE
number_at() {
    od -An -j "$2" -N "$3" -t "u$3" "$1" | tr -d ' '
}

build_ends() {
    need gcc
    gcc -O0 -o ends "$SOURCE/tests/stacks/ends.c"
}

build_templates() {
    need g++
    g++ -O0 -g -pthread -o templates "$SOURCE/tests/stacks/templates.cc"
}

@test "an object without sections has its exported names, and its functions can be counted" {
    build_library library.so inner
    poke library.so $((0x28)) '\0\0\0\0\0\0\0\0'
    poke library.so $((0x3c)) '\0\0\0\0'
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "? enter"
    need_x86
    sctrace --funcs library:enter --json -o counts "$CALLERS" loads ./library.so
    assert_equal "$(jq '.rows[].calls' counts)" 1
}

@test "the number of sections and the index of their names may be in the first section's header" {
    local table count names
    build_library library.so inner
    table=$(number_at library.so $((0x28)) 8)
    count=$(number_at library.so $((0x3c)) 2) names=$(number_at library.so $((0x3e)) 2)
    poke library.so $((0x3c)) '\0\0\xff\xff'
    poke library.so $((table + 0x20)) "$(printf '\\x%x' "$count")"
    poke library.so $((table + 0x28)) "$(printf '\\x%x' "$names")"
    take -k "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "inner enter"
    assert_match "$(jq -r '.stack[]?.file' trace)" 'library\.c$'
}

@test "two segments of code that share a page of the file each have their own names" {
    local near=$((0x1000)) far=$((0x80000))
    need_x86
    need gcc
    cat >far.c <<'END'
__attribute__((noipa)) static void near(void (*function)(void)) { function(); __asm__(""); }
__attribute__((section(".far"))) void enter(void (*function)(void)) { near(function); __asm__(""); }
END
    cat >layout <<END
PHDRS { data PT_LOAD FILEHDR PHDRS FLAGS(6); near PT_LOAD FLAGS(5); far PT_LOAD FLAGS(5);
        dynamic PT_DYNAMIC; index PT_GNU_EH_FRAME; }
SECTIONS {
    . = SIZEOF_HEADERS;
    .dynamic : { *(.dynamic) } :data :dynamic
    .eh_frame_hdr : { *(.eh_frame_hdr) } :data :index
    .eh_frame : { *(.eh_frame) } :data
    .text $near : { . += 4096; *(.text*) } :near
    .far $far + 2048 : { *(.far) } :far
}
END
    gcc -O2 -shared -fPIC -nostdlib -Wl,-T,layout,-z,max-page-size=4096,--build-id=none -o library.so far.c
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "near enter"
}

@test "symbols that are compressed into a stripped object are read" {
    need xz
    build_library library.so inner
    objcopy --only-keep-debug library.so symbols
    strip --strip-debug symbols
    xz -0 symbols
    objcopy --strip-all --add-section .gnu_debugdata=symbols.xz library.so good.so
    head -c 100 symbols.xz >cut.xz
    objcopy --strip-all --add-section .gnu_debugdata=cut.xz library.so cut.so
    take "$CALLERS" loads ./good.so ./cut.so
    assert_equal "$(names_in '/(good|cut)\.so' | xargs)" "inner enter ? enter"
}

@test "an unwind rule that would take gigabytes is not followed" {
    build_library library.so inner -DVAST_REGISTER -fomit-frame-pointer
    take "$CALLERS" loads ./library.so
    assert_equal "$(jq -r '.stack[]? | select(.guessed | not).symbol' trace | xargs)" "getppid innermost inner"
}

@test "a debug file has the names that stripping took from a table that it left" {
    build_library library.so inner
    objcopy --only-keep-debug library.so library.debug
    objcopy --strip-debug --strip-symbol=inner --add-gnu-debuglink=library.debug library.so
    take "$CALLERS" loads ./library.so
    assert_equal "$(names_in /library)" "inner enter"
}

@test "DWARF that objects share is found by a relative link" {
    need dwz
    mkdir folder
    build_library folder/one.so inner -include stdio.h -fno-eliminate-unused-debug-types
    cp folder/one.so folder/two.so
    dwz -m common.debug -M ../common.debug folder/one.so folder/two.so
    take -k "$CALLERS" loads folder/one.so
    assert_match "$(jq -r '.stack[]?.file' trace)" 'library\.c$'
}

@test "a function that is inlined into a lambda has its frame" {
    build_templates
    take -k ./templates
    assert_match "$(names_in /templates)" '^folded_in main::\{lambda.* main _start$'
}

@test "a stack goes on through a call of a null pointer" {
    build_ends
    take ./ends null
    assert_equal "$(names_in /ends)" "innermost handler calls_null main _start"
}

@test "a coroutine's stack ends where it began" {
    build_ends
    take ./ends coroutine
    assert_equal "$(names_in /ends)" innermost
}

@test "a return address of 0 ends a stack, and any column may hold a return address" {
    need_x86
    build_ends
    take ./ends zero
    assert_equal "$(names_in /ends)" "innermost from_zero"
    take ./ends column
    assert_equal "$(names_in /ends)" "innermost other_column main _start"
}

@test "functions are counted, and no mask changed, though the C library has been deleted" {
    need_x86
    need gcc
    cat >masks.c <<'END'
#include "programs/release.h"
__attribute__((noipa)) void counted(void) {}
int main(void) {
    int release = release_open();
    sigset_t set;
    say("ready");
    release_await(release);
    sigemptyset(&set);
    sigaddset(&set, SIGTRAP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    counted();
    sigprocmask(SIG_BLOCK, NULL, &set);
    return !sigismember(&set, SIGTRAP);
}
END
    gcc -w -D_GNU_SOURCE -I"$SOURCE/tests" -Wl,-rpath,"$PWD" -o masks masks.c
    cp "$(gcc -print-file-name=libc.so.6)" .
    start_held target ./masks
    rm libc.so.6
    attach "$target" --funcs counted --json -o counts
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_equal "$(jq '.rows[].calls' counts)" 1
}

sleeps_under_filter() {
    for call in sleep until; do
        INHERITS=1 "$PROGRAMS/denying" restart sctrace --engine="$engine" -t write -o trace \
            "$PROGRAMS/sandboxed" "$call" || return
    done
}

@test "an ignored signal brings no restart_syscall upon an inherited filter that kills for it" {
    each_engine sleeps_under_filter
}

@test "nor does attaching to a sleep bring restart_syscall, however often" {
    start_held target "$PROGRAMS/sandboxed" asleep
    for _ in 1 2 3; do
        wait_until is_asleep "$target"
        attach "$target" -o trace
        settle "$target"
        detach
    done
    wait_until is_asleep "$target"
    kill "$target"
    finish "$target" 143
}

@test "an inherited filter that kills for seccomp does no harm" {
    "$PROGRAMS/denying" filtering sctrace -c -t getppid --json -o trace "$CALLERS" threads 2>notices
    assert_equal "$(<notices)" ""
    assert_calls trace getppid=1
}

@test "--locks keeps long names of C++ within 80 columns, and whole in JSON" {
    local holds='=hold'
    [[ $HOSTTYPE == x86_64 ]] || holds=
    build_templates
    sctrace --locks"$holds" -k --record run -o report ./templates
    assert_equal "$(grep -v '^Note' report | awk 'length > 80')" ""
    assert_match "$(<report)" 'mutex +storage::Cache<\.\.\.>::guard$'
    assert_match "$(<report)" '^    from storage::Cac\.\.\..*_its_template$'
    assert_match "$(sctrace --locks --json --from run | jq -r '.rows[].lock')" 'Cache<storage::a_map.*>::guard$'
}

@test "a note says why callers are unknown in a recording that has only some stacks" {
    sctrace --locks --record some -o report "$CALLERS" threads
    assert_match "$(sctrace -c -k --from some)" "^Note: calls by 'unknown' have no stack; record with -k"
    sctrace -k --record all "$CALLERS" threads
    refute_match "$(sctrace -c -k --from all)" "have no stack"
}
