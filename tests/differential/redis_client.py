"""Sends requests to the redis-server at a Unix socket, each after the last answer, and then ends it."""

import socket
import sys

# Each with the number of lines in its answer.
REQUESTS = [("set key value", 1), ("get key", 2), ("lpush list item", 1), ("lrange list 0 0", 3)]

with socket.socket(socket.AF_UNIX) as server:
    server.connect(sys.argv[1])
    answers = server.makefile("rb")
    for request, lines in [("debug pause-cron 1", 1), *REQUESTS * 50]:
        server.sendall(f"{request}\r\n".encode())
        for _ in range(lines):
            assert not answers.readline().startswith(b"-"), request
    server.sendall(b"shutdown nosave\r\n")
    answers.read()
