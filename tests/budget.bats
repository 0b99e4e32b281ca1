# --budget.

load helpers

setup() {
    harness_setup
    need jq
    writer=(dd if=/dev/zero of=data bs=10 count=300 conv=fsync status=none)
}

judges_counts() {
    run -0 sctrace --engine="$engine" --budget write=300 --budget fsync=1 "${writer[@]}"
    assert_equal "$output" ""
    run -123 sctrace --engine="$engine" --budget write=200 --budget fsync=0 --budget kill=0 \
        --budget written_bytes=2999 --budget score=5e6 "${writer[@]}"
    assert_equal "$output" "\
sctrace: budget exceeded: write is 300, over its limit of 200 by 100 (50.0%)
sctrace: budget exceeded: fsync is 1, over its limit of 0 by 1
sctrace: budget exceeded: written_bytes is 3000, over its limit of 2999 by 1"
}

@test "each budget that is exceeded is named, with the excess" { each_engine judges_counts; }

@test "every key of the score has the score's figure" {
    sctrace --score --formula=tuned --json -o score --record run "$PROGRAMS/traffic" udp
    mapfile -t keys < <(jq -r 'to_entries[] | select((.value | type == "number") and (.key | test("^raw_|^mapped_|_calls$") | not)) | "--budget=\(.key)=1e15"' score)
    assert_equal "${#keys[@]}" 11
    sctrace --from run --formula=tuned --json "${keys[@]}" |
        jq -e --slurpfile score score '.rows | all(.value == $score[0][.key] and (.exceeded | not))'
}

@test "a call's name means what it does after -t" {
    for name in fstat stat open %file =openat; do
        sctrace -c -t "$name" --json -o summary ls -l / >/dev/null
        sctrace --budget "$name=1e6" --json -o budget ls -l / >/dev/null
        assert_equal "$name $(jq '.rows[0].value' budget)" "$name $(jq .calls summary)"
    done
}

@test "the command's own failure comes first" {
    run -3 sctrace --budget syscalls=1 sh -c 'exit 3'
    assert_one_notice "$output" "budget exceeded: syscalls"
    run -127 sctrace --budget syscalls=1 ./missing
}

@test "JSON stays JSON, and the score block stays as it is" {
    run -123 sctrace --json --budget fsync=0 "${writer[@]}"
    assert_equal "$(jq -c .rows <<<"$output")" '[{"key":"fsync","limit":0,"value":1,"exceeded":true,"excess":1}]'
    sctrace --record run "${writer[@]}"
    assert_equal "$(sctrace --from run --score --interval 1ms --budget fsync=1)" \
        "$(sctrace --from run --score --interval 1ms)"
}

@test "it judges an attached process" {
    start_held target "$PROGRAMS/family"
    attach "$target" --budget getppid=399
    settle "$target"
    release
    finish "$target"
    finish "$tracer" 123
    has_line tracer.err "getppid is 400, over its limit of 399"
}

@test "it judges a recording, if that holds enough" {
    sctrace --record run "${writer[@]}"
    run -0 sctrace --from run --budget write=300
    run -123 sctrace --from run run --budget write=599
    run -0 sctrace --from run --budget write=0 -P /elsewhere
    head -c -100 run >short
    run -123 sctrace --from short --budget write=1
    run -125 sctrace --from short --budget write=300
    assert_one_notice "$output" "--budget cannot judge"
    sctrace -t write --record narrow "${writer[@]}"
    run -123 sctrace --from narrow --budget write=299
    assert_refused 125 "lacks calls that --budget counts" --from narrow --budget fsync=0
    assert_refused 125 "lacks calls that --budget counts" --from narrow --budget score=1
}

@test "limits are read as people write them" {
    sctrace --record run true
    while IFS='|' read -r budget limit; do
        run sctrace --from run --json --budget "$budget" -o budget
        assert_equal "$budget $(jq '.rows[0].limit' budget)" "$budget $limit"
    done <<'END'
score=5e6|5000000
SCORE=2.5E+3|2500
syscalls=2,000|2000
syscalls=1_000_000|1000000
 syscalls = 2k |2000
syscalls<=7|7
read-bytes=10M|10485760
read_bytes=1.5 KiB|1536
read_bytes=2MB|2000000
read_bytes=512B|512
read,write=3|3
END
}

@test "a wrong budget is refused before anything runs" {
    assert_refused 125 "is not KEY=MAX" --budget fsync touch ran
    assert_refused 125 "is not KEY=MAX" --budget =5 touch ran
    assert_refused 125 "did you mean 'syscalls'" --budget syscals=5 touch ran
    assert_refused 125 "did you mean 'fsync'" --budget fsnc=5 touch ran
    assert_refused 125 "its own --budget" --budget fsync=0,read=5 touch ran
    assert_refused 125 "which -t leaves out" -t open --budget fsync=0 touch ran
    assert_refused 125 "too large" --budget fsync=1e30 touch ran
    assert_refused 125 "not a whole number" --budget fsync=1.5 touch ran
    for wrong in "" -1 many 0x10 inf 1,5 1,500k 5KiB; do
        assert_refused 125 "is not a number" --budget "fsync=$wrong" touch ran
    done
    [[ ! -e ran ]]
}

@test "a command that ran on untraced does not pass" {
    run -125 --separate-stderr sctrace --budget write=0 --syscall-limit 3 echo late
    assert_equal "$output" late
    assert_one_notice "$stderr" "only a part of the run was traced"
    run -123 sctrace --budget execve=0 --syscall-limit 1 echo late
    run -1 sctrace --budget write=0 --syscall-limit 3 false
    run -0 sctrace --budget write=1 --syscall-limit 10000 echo early
}
