# What the tests of --wakeups, --procs, --failures and --findings share.

# report TYPE FILE FILTER: applies the filter to the final report of that type.
report() {
    jq -rc "select(.type == \"$1\" and .final) | $3" "$2"
}

# assert_replays OPTION COMMAND...: the report is the same live and from a recording of that run.
assert_replays() {
    sctrace "$1" --json -o live --record run.sct "${@:2}" >/dev/null 2>&1 || true
    sctrace "$1" --json --from run.sct >replayed
    [[ $(jq '.rows | length' live) -gt 0 ]]
    diff live replayed
}

assert_fits() {
    refute_match "$(<"$1")" '^.{81}'
}
