# What the tests of --funcs share.
# shellcheck disable=SC2016,SC2154 # The dollars are jq's; start sets target.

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
