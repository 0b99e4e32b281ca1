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
    assert_refused 125 'not one of descriptor, mapping' --leaks=pipes true
}

@test "--findings and --failures name the leak behind EMFILE, and do not advise keeping the file open" {
    run -1 sctrace --findings --failures --json -o trace prlimit --nofile=400 "$PROGRAMS/leaky" 1000
    assert_equal "$(report findings trace '[.rows[] | select(.path == "/etc/passwd").rule]')" '["descriptor-leak"]'
    assert_match "$(report failures trace .notes)" 'leaky seems to leak descriptors: .* 3[0-9][0-9] on /etc/passwd'
}
