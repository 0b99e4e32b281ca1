# --net finds the slow peer, however the client waits for it.
# shellcheck disable=SC2154 # start sets servers, server, client and tracer; each_engine sets engine.

load helpers
load diagnosing
load services

setup() {
    harness_setup
    need jq python3
    need_attach
}

start_servers() {
    start servers python3 "$SERVICES/upstreams.py" serve "$1"
    wait_until has_line servers.out '^ready$'
    slow=$(jq -r '.[1] | if type == "array" then join(":") else . end' peers)
    protocol=${1/datagram/udp}
}

stop_servers() {
    kill "$servers"
    finish "$servers" 143
}

# The server sleeps for 200 ms, and a busy machine can only add to that: the client's own clock says how much.
has_slow_peer_first() {
    assert_equal "$(report net trace '.rows[0] | [.peer, .role, .exchanges, .transmitted_bytes, .received_bytes, .failed]')" \
        "[\"$protocol $slow\",\"client\",4,12,24,0]"
    assert_equal "$(report net trace '.rows | [length, .[0].p50_ns > 196e6, .[1].p50_ns < .[0].p50_ns / 2,
        .[0].wait_ns >= 8e8, .[0].wait_ns < 4.2 * .[0].p99_ns + (.[0].connect_ns // 0)]')" '[2,true,true,true,true]'
    assert_equal "$(report net trace ".rows[0].p50_ns < 1.05 * $(<median)")" true
}

finds_slow_peer() {
    start_servers "$2"
    both_ways has_slow_peer_first --net python3 "$SERVICES/upstreams.py" "$1" "$2"
    stop_servers
}

@test "a blocking client over TCP" {
    finds_slow_peer blocking tcp
}

@test "a client with timeouts" {
    finds_slow_peer timed tcp
}

@test "a client with epoll" {
    finds_slow_peer epoll tcp
}

@test "a client on Unix sockets" {
    finds_slow_peer timed unix
}

@test "a request that is sent before the server accepts is a turn" {
    sctrace --net --json -o trace python3 -c 'if 1:
        import socket
        for name, kind in ("stream", socket.SOCK_STREAM), ("packets", socket.SOCK_SEQPACKET):
            server, client = (socket.socket(socket.AF_UNIX, kind) for _ in "12")
            server.bind(name), server.listen(), client.connect(name), client.send(b"ask")
            served = server.accept()[0]
            served.recv(9), served.send(b"answer"), client.recvfrom(9)'
    assert_equal "$(report net trace '[.rows[].exchanges]')" '[1,1,1,1]'
}

@test "a client over UDP, connected or not" {
    finds_slow_peer epoll udp
    finds_slow_peer blocking datagram
}

@test "a server has a row for each address, with its own time to answer, and replays the same" {
    start_servers tcp
    attach "$servers" --net --json -o trace --record run
    settle "$servers"
    python3 "$SERVICES/upstreams.py" blocking tcp
    detach
    stop_servers
    assert_equal "$(report net trace '[(.rows | length), (.rows[0] | .peer, .role, .connections, .exchanges, .p50_ns > 196e6)]')" \
        "[2,\"tcp $slow\",\"server\",1,4,true]"
    sctrace --from run --net --json -o replayed
    assert_equal "$(report net replayed .rows)" "$(report net trace .rows)"
}

counts_connections() {
    sctrace --engine="$engine" --net --json -o trace python3 -c 'if 1:
        import socket
        server = socket.create_server(("127.0.0.1", 0))
        address = server.getsockname()
        for _ in range(300):
            with socket.create_connection(address) as client, server.accept()[0] as served:
                client.send(b"ab"), served.recv(9), served.send(b"c"), client.recv(9)
        server.close()
        for timeout in None, 5:
            with socket.socket() as client:
                client.settimeout(timeout)
                client.connect_ex(address)'
    assert_equal "$(report net trace '[.rows[] | [.role, .connections, .failed, .exchanges, .transmitted_bytes]]')" \
        '[["client",302,2,300,600],["server",300,0,300,300]]'
}

@test "short connections share a row, and refusals are counted, under each engine" {
    each_engine counts_connections
}

@test "an event loop's waits cause no stops, however many events they have room for" {
    need_function_hooks
    sctrace --engine=fast --net --json -o trace python3 -c 'import select
loop = select.epoll()
for _ in range(5000): loop.poll(0, 10000)'
    assert_equal "$(report net trace '[.fast_calls >= 4900, .stopped_calls > 0]')" '[true,true]'
}

@test "--io gives the connections to one service one line, and each its own row in JSON" {
    start_redis
    sctrace --io --record run -o text -p "$redis" &>/dev/null 3>&- 4>&- &
    tracer=$!
    settle "$redis"
    redis-cli -s redis.sock ping && redis-cli -s redis.sock ping
    kill "$tracer"
    finish "$tracer"
    redis-cli -s redis.sock shutdown
    assert_equal "$(grep -c 'UNIX-STREAM:\[\*,"redis.sock"\]' text)" 2
    sctrace --from run --io --json -o trace
    assert_equal "$(report io trace '[.rows[] | select(.kind == "socket" and .writes > 0)] | length')" 2
}

@test "a TLS handshake and its tickets are no answer, and a peer that never answers is waited for" {
    need openssl
    openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out certificate 2>/dev/null
    sctrace --net --json -o trace python3 -c 'if 1:
        import select, socket, ssl, threading, time
        server, silent = (socket.create_server(("127.0.0.1", 0)) for _ in "12")
        def serve():
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain("certificate", "key")
            for _ in "123":
                with context.wrap_socket(server.accept()[0], server_side=True) as served:
                    served.recv(999), time.sleep(0.2), served.send(b"x" * 99)
        threading.Thread(target=serve).start()
        for _ in "123":
            plain = socket.create_connection(server.getsockname())
            with ssl._create_unverified_context().wrap_socket(plain) as client:
                client.send(b"x" * 99), client.recv(999)
        with socket.create_connection(silent.getsockname()) as client, select.epoll() as waiter:
            client.send(b"x"), waiter.register(client, select.EPOLLIN), waiter.poll(0.1)'
    assert_equal "$(report net trace '[.rows[] | [.role, .exchanges, .p50_ns > 196e6, .wait_ns >= 1e8]] | sort')" \
        '[["client",0,false,true],["client",3,true,true],["server",3,true,true]]'
}

# The client's rows, as [peer, turns, failed, waited 0.1 s], from a program that has `listen(NAME)`,
# `connect(NAME)` and `answer(SERVER, FUNCTION)`, which gives one connection to a thread.
clients_of() {
    sctrace --net --json -o trace python3 -c "import contextlib, os, select, socket, struct, threading, time
def listen(name):
    server = socket.socket(socket.AF_UNIX)
    server.bind(name), server.listen()
    return server
def connect(name):
    client = socket.socket(socket.AF_UNIX)
    client.connect(name)
    return client
def answer(server, serve):
    threading.Thread(target=lambda: serve(server.accept()[0])).start()
if 1:$1"
    report net trace '[.rows[] | select(.role == "client") | [.peer, .exchanges, .failed, .wait_ns >= 1e8]] | sort'
}

@test "a log and a self-pipe are not waited for" {
    assert_equal "$(clients_of '
        sink, pair, datagrams = listen("sink"), socket.socketpair(), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        datagrams.bind("log")
        log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        log.connect("log"), log.send(b"line"), pair[0].send(b"wake"), select.epoll().poll(0.2)
        stream = connect("sink")
        stream.send(b"line"), time.sleep(0.2)')" \
        '[["unix (no name)",0,0,false],["unix log",0,0,false],["unix sink",0,0,false]]'
}

@test "a greeting is waited for, and is no turn, and an idle connection is not waited for" {
    assert_equal "$(clients_of '
        answer(listen("greeter"), lambda served: (time.sleep(0.3), served.send(b"hello")))
        connect("greeter").recv(9)
        servers = listen("early"), listen("unused")
        early, unused = connect("early"), connect("unused")
        servers[0].accept()[0].send(b"hello"), unused.settimeout(0.2)
        def watch():
            with contextlib.suppress(OSError):
                unused.recv(9)
        watcher = threading.Thread(target=watch)
        watcher.start(), watcher.join(), early.recv(9)')" \
        '[["unix early",0,0,false],["unix greeter",0,0,true],["unix unused",0,0,false]]'
}

@test "a greeting that never comes is waited for, and giving it up is a failure" {
    assert_equal "$(clients_of '
        servers = listen("mute"), listen("hangs")
        with connect("mute") as client, contextlib.suppress(OSError):
            client.settimeout(0.2), client.recv(9)
        threading.Thread(target=lambda: connect("hangs").recv(9), daemon=True).start()
        served = servers[1].accept()
        time.sleep(0.5), os._exit(0)')" '[["unix hangs",0,0,true],["unix mute",0,1,true]]'
}

@test "a loop's wait for a greeting counts, though another thread connects or reads" {
    assert_equal "$(clients_of '
        def greeted(name):
            answer(listen(name), lambda served: (time.sleep(0.3), served.send(b"hello")))
            return connect(name)
        def loop(client):
            with select.epoll() as waiter:
                waiter.register(client, select.EPOLLIN), waiter.poll()
        def aside(function, argument):
            thread = threading.Thread(target=function, args=[argument])
            thread.start(), thread.join()
        client = greeted("worker")
        loop(client), aside(client.recv, 9)
        client = greeted("poller")
        with contextlib.suppress(BlockingIOError):
            client.recv(9, socket.MSG_DONTWAIT | socket.MSG_PEEK)
        aside(loop, client), client.recv(9)')" '[["unix poller",0,0,true],["unix worker",0,0,true]]'
}

@test "an event loop that has the last word has not failed" {
    assert_match "$(clients_of '
        server = listen("acked")
        with connect("acked") as client, server.accept()[0] as served:
            client.send(b"ask"), served.recv(9), served.send(b"x"), client.recv(9)
            client.send(b"ack"), select.epoll().poll(0.05)')" '^\[\["unix acked",1,0,'
}

@test "a request that is reset or given up has failed, and one that a child's close meets has not" {
    assert_equal "$(clients_of '
        answer(listen("resets"), lambda served: (served.recv(1), time.sleep(0.2), served.close()))
        answer(listen("slow"), lambda served: (served.recv(9), time.sleep(0.2), served.send(b"x")))
        silent = listen("silent")
        with connect("resets") as client, contextlib.suppress(ConnectionResetError):
            client.send(b"ask"), client.recv(9)
        with connect("silent") as client, contextlib.suppress(OSError):
            client.settimeout(0.2), client.send(b"ask"), client.recv(9)
        with connect("slow") as client:
            client.send(b"ask")
            if not os.fork():
                client.close(), os._exit(0)
            os.wait(), client.recv(9)')" \
        '[["unix resets",0,1,true],["unix silent",0,1,true],["unix slow",1,0,true]]'
}

@test "a TLS server's closing notices are no turn" {
    need openssl
    openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out certificate 2>/dev/null
    sctrace --net --json -o trace python3 -c 'if 1:
        import socket, ssl, threading
        server = socket.create_server(("127.0.0.1", 0))
        def serve():
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain("certificate", "key")
            served = context.wrap_socket(server.accept()[0], server_side=True)
            served.recv(999), served.send(b"x" * 99), served.recv(999), served.unwrap()
        threading.Thread(target=serve).start()
        client = ssl._create_unverified_context().wrap_socket(socket.create_connection(server.getsockname()))
        client.send(b"x" * 99), client.recv(999), client.unwrap()'
    assert_equal "$(report net trace '[.rows[].exchanges]')" '[1,1]'
}

@test "with --by, traffic belongs to whoever moved it, not to whoever accepted" {
    sctrace --net --by process --json -o trace python3 -c 'if 1:
        import os, socket
        server = socket.create_server(("127.0.0.1", 0))
        client, served = socket.create_connection(server.getsockname()), server.accept()[0]
        if not os.fork():
            served.recv(9), served.send(b"answer"), os._exit(0)
        client.send(b"ask"), client.recv(9), print(os.wait()[0])' >child
    assert_equal "$(report net trace '[.rows[] | select(.role == "server" and .exchanges > 0) | [.pid, .transmitted_bytes]]')" \
        "[[$(<child),6]]"
}

# HOST PORTS: the server takes the first free port of that Python list, and holds its first answer back.
keeps_roles_in_mid_turn() {
    start_held server python3 -c 'import socket, sys
server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
for port in eval(sys.argv[2]):
    try: server.bind((sys.argv[1], port)); break
    except OSError: pass
open("port", "w").write(str(server.getsockname()[1])), print("ready", flush=True)
client = server.recvfrom(9)[1]
print("asked", flush=True), open("release").read(), server.sendto(b"answer", client)
server.recvfrom(9), server.sendto(b"answer", client)' "$@"
    start client python3 -c 'import socket
client = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
for _ in "12": client.sendto(b"ask", ("127.0.0.1", int(open("port").read()))), client.recvfrom(9)'
    wait_until has_line server.out '^asked$'
    attach "$server" -p "$client" --net --by process --json -o trace
    settle "$server"
    settle "$client"
    release
    finish "$client"
    finish "$server"
    finish "$tracer"
    assert_equal "$(report net trace '[.rows[] | [.role, .pid, .peer, .exchanges]] | sort')" \
        "[[\"client\",$client,\"udp 127.0.0.1:$(<port)\",1],[\"server\",$server,\"udp $1:$(<port)\",1]]"
}

@test "an attach between a UDP request and its answer keeps the roles, by a low port" {
    keeps_roles_in_mid_turn 0.0.0.0 'range(20000, 21000)'
}

@test "likewise by which end is bound to an address" {
    keeps_roles_in_mid_turn 127.0.0.1 '[0]'
}

@test "a Unix datagram client has a name to be answered at, and is still a client" {
    assert_equal "$(clients_of '
        server, client = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in "12")
        server.bind("server"), client.bind("client"), client.sendto(b"ask", "server")
        time.sleep(0.2), server.sendto(*server.recvfrom(9)), client.recvfrom(9)')" '[["unix server",1,0,true]]'
}
