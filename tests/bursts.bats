# The ptrace sampler on work that comes in bursts. It needs a CPU for itself, so this runs alone.

load helpers
load profiling

@test "threads that each serve one request keep their time, and what they do first its share" {
    need jq
    (($(nproc) > 1)) || skip "the sampler would share the only CPU"
    sctrace --profile --sampler=ptrace --frequency 499 --json -o trace "$SPENDER" requests 700
    assert_between "$(share '.symbol == "sixty"')" 52 78
    assert_between "$(final profile .time_ns)" 1.2e9 3e9
    sctrace --profile=wall --sampler=ptrace --json -o trace "$SPENDER" requests 700
    assert_between "$(final profile '[.rows[] | select(.symbol == "sixty" or .symbol == "thirty").time_ns] | add')" 1.2e9 3e9
}
