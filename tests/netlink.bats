# Only the data of netlink sockets is shown as messages.
load helpers

# The same empty message goes to the kernel, which acknowledges it, and through a Unix socket.
SCRIPT='import os, socket, struct
message = struct.pack("IHHII", 16, 1, 5, 77, 0)
route = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
route.send(message)
route.recvmsg(100)
number = route.fileno()
near, far = socket.socketpair()
os.dup2(near.fileno(), number)
route.send(message, socket.MSG_DONTWAIT)'

assert_messages() {
    assert_match "$1" '^sendto\(.*\{nlmsg_len=16, nlmsg_type=NLMSG_NOOP, nlmsg_flags=NLM_F_REQUEST\|NLM_F_ACK, nlmsg_seq=77,'
    assert_match "$1" '^recvmsg\(.*nlmsg_type=NLMSG_ERROR, .*\{error=0\}'
    assert_match "$1" '^sendto\([0-9]+, "\\20\\0.*MSG_DONTWAIT'
}

shows_messages() {
    sctrace --engine="$engine" -t %net -o listing -- python3 -c "$SCRIPT"
    assert_messages "$(<listing)"
}

@test "netlink data is decoded, until its descriptor becomes another socket" {
    need python3
    each_engine shows_messages
}

@test "a recording knows which sockets were netlink" {
    need python3
    sctrace --record recording -- python3 -c "$SCRIPT"
    assert_messages "$(sctrace --from recording)"
}
