# The data of netlink sockets, and only that, is shown as messages.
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
    assert_match "$1" '^recvmsg\(.*nlmsg_type=NLMSG_ERROR, .*\{error=0, msg=\{nlmsg_len=16, '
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

# in_own_network SCRIPT OPTIONS...: traces it into ./listing, in a new network namespace.
in_own_network() {
    sctrace -o listing -t %net "${@:2}" -- unshare -Urn sh -ec "$1" >/dev/null
}

# Debian keeps tc and nft where only root's path looks.
need_network_tools() {
    PATH=$PATH:/usr/sbin:/sbin
    need "$@"
    need_namespaces -Urn true
}

ADDRESSES='ip link set lo up
ip addr add 10.1.2.3/24 dev lo
ip addr
ip route add 10.9.0.0/16 via 11.0.0.1 2>/dev/null || true
getent ahosts localhost
python3 -c "import os, socket; s = socket.create_server((\"10.1.2.3\", 80)); os.system(\"ss -tanp src 10.1.2.3:80\")"'

shows_addresses() {
    in_own_network "$ADDRESSES" --engine="$engine"
    local listing
    listing=$(<listing)
    assert_match "$listing" 'IFLA_IFNAME\}, "lo"\].*IFLA_STATS64\}, \{rx_packets=.*\[IPV4_DEVCONF_FORWARDING-1\]='
    assert_match "$listing" 'IFA_LOCAL\}, inet_addr\("10.1.2.3"\)\].*IFA_CACHEINFO\}, \{ifa_prefered='
    assert_match "$listing" 'error=-ENETUNREACH, msg=.*NLMSGERR_ATTR_MSG\}, "Nexthop has invalid gateway"'
    assert_match "$listing" 'idiag_states=1<<TCP_ESTABLISHED\|'
    assert_match "$listing" 'idiag_state=TCP_LISTEN, .*idiag_sport=htons\(80\), .*idiag_src=inet_addr\("10.1.2.3"\)'
    assert_match "$listing" 'INET_DIAG_BC_S_COND, [^]]*port=80, addr=inet_addr\("10.1.2.3"\)'
    # Only an attribute that is newer than our tables may be left as bytes.
    refute_match "$listing" 'nla_type=[A-Z0-9_|]+\}, "\\x'
}

@test "the messages of ip, ss and getaddrinfo are whole under the default limit" {
    need_network_tools ip ss getent python3
    each_engine shows_addresses
}

@test "a recording shows the same messages, and dumps no byte that it dropped" {
    need_network_tools ip
    in_own_network 'ip addr' --record recording -C
    grep nlmsg_len listing >live
    sctrace --from recording --read=all -t recvmsg,sendto -o replayed
    diff live <(grep nlmsg_len replayed)
    assert_match "$(grep -A2 -m1 'recvmsg.*RTM_NEWLINK' replayed)" '^ \| <[0-9]+ more bytes were not captured>$'
    in_own_network 'ip addr' --record dumped -C --read=all
    diff <(grep '^ |' listing) <(sctrace --from dumped --read=all | grep '^ |')
}

TABLES='ip link set lo up
ip ntable
ip addrlabel
ip stats show group link
ss -f netlink'

@test "the tables and statistics of ip are decoded" {
    need_network_tools ip ss
    unshare -Urn sh -ec "$TABLES" >/dev/null || skip "this kernel lacks that part of networking"
    in_own_network "$TABLES"
    assert_match "$(<listing)" 'NDTA_NAME\}, "arp_cache".*NDTA_CONFIG\}, \{ndtc_key_len=4, .*NDTPA_LOCKTIME\}, 1000\]'
    assert_match "$(<listing)" 'ifal_prefixlen=128, .*IFAL_ADDRESS\}, inet_pton\(AF_INET6, "::1"\)'
    assert_match "$(<listing)" 'filter_mask=1<<\(IFLA_STATS_LINK_64-1\).*IFLA_STATS_LINK_64\}, \{rx_packets=0, '
    assert_match "$(<listing)" 'sdiag_protocol=NDIAG_PROTO_ALL, '
}

BRIDGES='ip link add br0 up type bridge
ip link add tunnel up master br0 type vxlan id 7 dstport 4789
bridge mdb add dev br0 port tunnel grp 239.1.2.3 permanent
bridge mdb'

@test "tunnels and the groups of a bridge are decoded" {
    need_network_tools ip bridge
    unshare -Urn sh -ec "$BRIDGES" >/dev/null || skip "this kernel lacks that part of networking"
    in_own_network "$BRIDGES"
    assert_match "$(<listing)" 'IFLA_VXLAN_ID\}, 7\].*IFLA_VXLAN_PORT\}, htons\(4789\)'
    assert_match "$(<listing)" 'MDBA_SET_ENTRY\}, \{ifindex=[0-9]+, state=MDB_PERMANENT, '
    assert_match "$(<listing)" 'MDBA_MDB_ENTRY_INFO\}, [^]]*u=inet_addr\("239.1.2.3"\), proto=htons\(ETH_P_IP\)'
}

QUEUES='tc qdisc add dev lo root handle 1: htb default 10
tc class add dev lo parent 1: classid 1:10 htb rate 8mbit
tc filter add dev lo parent 1: protocol ip u32 match ip dport 80 0xffff flowid 1:10
tc -s qdisc'

@test "the options of tc are those of their kind" {
    need_network_tools tc
    unshare -Urn sh -ec "$QUEUES" || skip "this kernel lacks that part of networking"
    in_own_network "$QUEUES"
    assert_match "$(<listing)" 'tcm_parent=TC_H_ROOT, .*"htb".*TCA_HTB_INIT\}, \{version=3, rate2quantum=10, defcls=0x10,'
    assert_match "$(<listing)" 'TCA_HTB_PARMS\}, \{rate=\{[^}]*rate=1000000\}'
    assert_match "$(<listing)" 'TCA_U32_SEL\}, .*\[\{mask=htonl\(0xffff\), val=htonl\(0x50\), off=20,'
    assert_match "$(<listing)" 'TCA_STATS_QUEUE\}, \{qlen=0,'
}

RULES='nft "add table inet t; add chain inet t c; add rule inet t c tcp dport 22 drop"'

@test "the rules of nft show their expressions" {
    need_network_tools nft
    unshare -Urn sh -ec "$RULES" || skip "this kernel lacks that part of networking"
    in_own_network "$RULES"
    assert_match "$(<listing)" 'NFT_MSG_NEWRULE, .*NFPROTO_INET, version=NFNETLINK_V0, .*"payload".*NFTA_PAYLOAD_OFFSET\}, htonl\(2\)'
    assert_match "$(<listing)" 'NFTA_DATA_VALUE\}, "\\x00\\x16".*NFTA_VERDICT_CODE\}, htonl\(NF_DROP\)'
}
