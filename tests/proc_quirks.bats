# Corners of /proc, of perf events, and of the transfers that the ptrace sampler finishes.
# shellcheck disable=SC2154 # start sets variables.

load helpers
load profiling

# cut_short MODE...
cut_short() {
    local mode
    for mode; do
        passes_when_sampled "$PROGRAMS/cut_short" "$mode"
    done
}

@test "pwritev2 is finished, and so is a write that SIGCONT cuts short" {
    cut_short pwritev2 continued
}

@test "a transfer is not finished by a call that the program's filter forbids" {
    cut_short filtered
}

@test "finishing a write to a socket that fails raises no SIGPIPE" {
    cut_short reset shut
}

@test "finishing a copy that met the limit on file size raises no SIGXFSZ" {
    passes_when_sampled "$PROGRAMS/copy_to_limit"
}

has_row() {
    jq -se "any(.[] | select(.type == \"profile\").rows[]; $1)" trace &>/dev/null
}

@test "code and names are found again when a full ring has dropped their records" {
    need taskset
    need_perf_events
    cp "$BASH" second
    mkfifo go
    # The faults fill the ring of its one CPU, so that nothing tells of the exec.
    # shellcheck disable=SC2016 # The inner shell expands it.
    start target taskset -c "$(first_allowed_cpu)" sh -c 'read -r _ <go; "$0" faults 3000
        exec ./second -c "echo ready; while sleep 0.01; do :; done"' "$SPENDER"
    wait_until is_blocked "$target" sh
    watch "$target" --profile --event page-faults --by process --interval 0.1 --json
    kill -STOP "$tracer"
    wait_until in_state "$tracer" T
    echo >go
    wait_until has_line target.out '^ready$'
    kill -CONT "$tracer"
    wait_until has_row ".pid == $target and .object == \"second\" and .command == \"second\""
    detach
    assert_match "$(final profile '.notes[]')" 'samples were lost'
}
