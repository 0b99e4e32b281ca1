"""upstreams.py serve KIND: a fast server and one that takes 200 ms, with their names in ./peers.
upstreams.py STYLE KIND [held]: asks each four times, on connections that are made at the start,
and writes the slow one's median time to ./median."""
import json
import os
import select
import socket
import sys
import threading
import time

KINDS = {"tcp": (socket.AF_INET, socket.SOCK_STREAM), "udp": (socket.AF_INET, socket.SOCK_DGRAM),
         "datagram": (socket.AF_INET, socket.SOCK_DGRAM), "unix": (socket.AF_UNIX, socket.SOCK_STREAM)}


def answer(connection, delay):
    while True:
        request, sender = connection.recvfrom(100)
        if not request:
            return
        time.sleep(delay)
        connection.sendto(b"answer", sender) if sender else connection.send(b"answer")


def accept(listener, delay):
    while True:
        threading.Thread(target=answer, args=[listener.accept()[0], delay]).start()


def serve(kind):
    addresses = []
    for name, delay in (("fast", 0), ("slow", 0.2)):
        listener = socket.socket(*KINDS[kind])
        listener.bind(os.path.abspath(name) if kind == "unix" else ("127.0.0.1", 0))
        is_stream = listener.type == socket.SOCK_STREAM
        if is_stream:
            listener.listen()
        threading.Thread(target=accept if is_stream else answer, args=[listener, delay]).start()
        addresses.append(listener.getsockname())
    with open("peers", "w") as file:
        json.dump(addresses, file)
    print("ready", flush=True)


def connect(style, kind, address):
    connection = socket.socket(*KINDS[kind])
    connection.settimeout({"blocking": None, "timed": 60, "epoll": 0}[style])
    if kind != "datagram" and connection.connect_ex(address):
        select.select([], [connection], [])
        connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
    return connection


def ask(style, kind):
    with open("peers") as file:
        addresses = [each if kind == "unix" else tuple(each) for each in json.load(file)]
    connections = [connect(style, kind, address) for address in addresses]
    waiter = select.epoll()
    for connection in connections:
        waiter.register(connection, select.EPOLLIN)
    if sys.argv[-1] == "held":
        print("ready", flush=True)
        with open("release") as fifo:
            fifo.read()
    turns = []
    for _ in range(4):
        for connection, address in zip(connections, addresses):
            began = time.monotonic_ns()
            connection.sendto(b"ask", address) if kind == "datagram" else connection.send(b"ask")
            if style == "epoll":
                waiter.poll()
            connection.recvfrom(100)
        turns.append(time.monotonic_ns() - began)
    with open("median", "w") as file:
        print(sorted(turns)[2], file=file)


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    ask(sys.argv[1], sys.argv[2])
