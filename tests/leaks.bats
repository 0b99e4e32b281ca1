# --leaks finds what is still held, and nothing that was given back.
# shellcheck disable=SC2154 # start sets target and tracer; each_engine sets engine.

load helpers
load diagnosing

setup() {
    harness_setup
    need jq
}

# The thread's stack is the only other thing that is held.
assert_leaks() {
    assert_equal "$(report leaks trace '.rows[0] | [.kind, .count, .caller, .path]')" \
        "[\"descriptor\",$1,\"leaks\",\"/etc/passwd\"]"
    assert_equal "$(report leaks trace '[.rows[] | select(.kind == "mapping" and .caller == "leaks") | .count, .bytes]')" \
        "[$1,$(($1 * 3 * 4096))]"
    assert_equal "$(report leaks trace '[.rows[] | select(.stack | index("tidy"))] | length')" 0
}

finds_leaks() {
    sctrace --engine="$engine" --leaks --json -o trace "$PROGRAMS/leaky" 200
    assert_leaks 200
}

@test "the leaking function is on top with exact figures, and the tidy one is absent" {
    [[ $(getconf PAGESIZE) == 4096 ]] || need_x86
    each_engine finds_leaks
}

@test "so it is after attaching, and in a replay" {
    need_attach
    need_x86
    start_held target "$PROGRAMS/leaky" 200 held
    attach "$target" --leaks --json -o trace --record run
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_leaks 200
    sctrace --from run --leaks --json -o trace
    assert_leaks 200
}

@test "each interval has the growth since the last, and the sum is what is held" {
    sctrace --leaks=descriptor --interval 10ms --json -o trace "$PROGRAMS/leaky" 500
    assert_equal "$(jq -s '[.[].rows[] | select(.caller == "leaks").count_growth] | add' trace)" 500
    assert_equal "$(jq -sc '[.[].rows[].kind] | unique' trace)" '["descriptor"]'
}

@test "what was held before an exec is forgotten" {
    sctrace --leaks=descriptor -o trace sh -c 'exec 7</etc/passwd; exec true'
    has_line trace 'Nothing that was opened'
}

@test "a run that may lack a close is refused" {
    assert_refused 125 'does not apply' --leaks -t open true
    assert_refused 125 'must see every call' --leaks -C -t open true
    sctrace --record run -k -t open true
    assert_refused 125 'must see every call' --leaks --from run
    assert_refused 125 'not one of descriptor, heap, mapping' --leaks=pipes true
}

@test "--findings and --failures name the leak behind EMFILE, and do not advise keeping the file open" {
    run -1 sctrace --findings --failures --json -o trace prlimit --nofile=400 "$PROGRAMS/leaky" 1000
    assert_equal "$(report findings trace '[.rows[] | select(.path == "/etc/passwd").rule]')" '["descriptor-leak"]'
    assert_match "$(report failures trace .notes)" 'leaky seems to leak descriptors: .* 3[0-9][0-9] on /etc/passwd'
}

# build_heap [LINKER-OPTION...]
build_heap() {
    need g++
    need_function_hooks
    g++ -std=c++17 -O1 -w -pthread -o heap "$SOURCE/tests/leaks/heap.cc" -Wl,--no-as-needed "$@"
}

assert_heap() {
    assert_equal "$(report leaks trace '[.rows[] | select(.caller | test("^(leak_|tidy)")) |
        "\(.kind) \(.caller) \(.count) \(.bytes / 100)"] | join(", ")')" \
        "$(printf 'heap leak_%s 100 %s, ' 300000{,} 5000{,} 1024{,} 900{,} 800{,} 704{,} 600{,} | sed 's/, $//')"
    assert_equal "$(report leaks trace '[.rows[0].caller, (.notes | length)]')" '["leak_300000",1]'
}

finds_heap_leaks() {
    build_heap "$@"
    sctrace --leaks --json -o trace ./heap 100 &>/dev/null
    assert_heap
}

@test "blocks of every allocating function are held by their callers, and counted once" { finds_heap_leaks; }
@test "so they are in a static program" { finds_heap_leaks -static; }
@test "so they are with jemalloc" { finds_heap_leaks -l:libjemalloc.so.2; }
@test "so they are with tcmalloc" { finds_heap_leaks -l:libtcmalloc_minimal.so.4; }

@test "so they are after attaching, and in a replay" {
    build_heap
    start_held target ./heap 100
    attach "$target" --leaks --json -o trace --record run
    settle "$target"
    release
    finish "$target"
    finish "$tracer"
    assert_heap
    sctrace --from run --leaks --json -o trace
    assert_heap
    sctrace --record plain -k true
    assert_refused 125 'heap was not recorded' --from plain --leaks=heap
}

@test "--engine=ptrace changes no code for the heap unless that is asked for, and says so" {
    build_heap
    sctrace --engine=ptrace --leaks --json -o trace ./heap 1 >/dev/null
    assert_match "$(report leaks trace .notes)" 'the heap needs hooks'
    sctrace --engine=ptrace --leaks=heap --json -o trace ./heap 100 >/dev/null
    assert_heap
}
