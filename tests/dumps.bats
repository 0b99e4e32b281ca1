# Data can be dumped from the calls that move it without being reads or writes.
load helpers

SCRIPT='import ctypes, os
libc = ctypes.CDLL(None)
room = ctypes.create_string_buffer(8192)
queue = os.dup2(libc.mq_open(b"/queue", os.O_CREAT | os.O_RDWR, 0o600, None), 50)
assert libc.mq_send(queue, b"queued", 6, 0) == 0
assert libc.mq_receive(queue, room, 8192, None) == 6
out, into = os.pipe()
given = ctypes.create_string_buffer(b"spliced")
assert libc.vmsplice(os.dup2(into, 50), (ctypes.c_size_t * 2)(ctypes.addressof(given), 7), 1, 0) == 7
ctypes.memset(room, ord("x"), 64)
assert libc.vmsplice(os.dup2(out, 50), (ctypes.c_size_t * 2)(ctypes.addressof(room), 64), 1, 0) == 7'

dumped() {
    sctrace --engine="$engine" --json -o trace "$1" -- unshare -Uri python3 -c "$SCRIPT"
    jq -r 'select(.data) | "\(.name | rtrimstr("_time64")):\(.data)"' trace | xargs
}

dumps_both_ways() {
    assert_equal "$(dumped --read=50)" 'mq_timedreceive:queued vmsplice:spliced'
    assert_equal "$(dumped --write=50)" 'mq_timedsend:queued vmsplice:spliced'
}

@test "the messages of a queue and the pages from a pipe are dumped" {
    need jq python3
    need_namespaces -Uri true
    each_engine dumps_both_ways
}

@test "vmsplice from a pipe shows what it read, and a recording keeps nothing older" {
    need python3
    need_namespaces -Uri true
    sctrace --record recording -t vmsplice -- unshare -Uri python3 -c "$SCRIPT"
    assert_match "$(sctrace --from recording)" 'iov_base="spliced", iov_len=64\}'
    refute_match "$(sctrace --from recording -s 64 2>&1)" xxx
}
