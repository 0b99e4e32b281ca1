# Comparing a listing with strace's, for the tests of the options that the two share.

# Hides what differs from run to run: addresses, ids, ports and the digits of times. Also the
# arguments of rseq, which strace 6.1 leaves raw.
masked() {
    sed -E 's/0x[0-9a-f]{9,}/ADDRESS/g; s/^(getrandom\()"[^"]*"/\1/; s/\[[0-9a-f]{16}\]/[ADDRESS]/
        s/ +=/ =/; s/rseq\(.*\) =/rseq(...) =/
        s/^[0-9]+(<[^>]*>)? +/N\1 /; s/(si_pid=|kill\()[0-9]+/\1N/
        s/^((getpid|set_tid_address)\(.*\) = )[0-9a-fx]+(<.*>)?$/\1N\3/; s/[0-9]{4,}/N/g' "$1"
}

# like_strace OPTIONS... COMMAND...: both write the same lines, and there are some.
like_strace() {
    need strace
    strace -o theirs "$@" >/dev/null 2>&1 </dev/null || true
    sctrace -o ours ${engine:+--engine="$engine"} "$@" >/dev/null 2>&1 </dev/null || true
    [[ -s ours ]] || fail "no lines for: $*" || return
    diff <(masked theirs) <(masked ours) || fail "differs from strace for: $*"
}

# names FILE: the calls in a listing, in order, on one line.
names() {
    sed -nE 's/^(\[pid +[0-9]+\] )?([a-z0-9_]+)\(.*/\2/p' "$1" | xargs
}
