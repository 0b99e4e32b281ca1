"""Prints a loopback port, and gives the same answer to every request on it."""

import socket

BODY = b"a line of the page\n" * 20
ANSWER = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)

with socket.create_server(("127.0.0.1", 0)) as server:
    print(server.getsockname()[1], flush=True)
    while True:
        with server.accept()[0] as client, client.makefile("rb") as request:
            for line in request:
                if line == b"\r\n":
                    client.sendall(ANSWER)
