"""Files, sockets, waits, signals and a child, as a Python program uses them."""

import asyncio
import ctypes
import fcntl
import mmap
import os
import select
import shutil
import signal
import socket
import subprocess
from pathlib import Path

PR_SET_NAME = 15


async def echo() -> None:
    near, far = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=near)
    far.sendall(b"a line\n")
    writer.write(await reader.readline())
    far.recv(100)
    writer.close()


def pass_descriptor(descriptor: int) -> None:
    near, far = socket.socketpair(type=socket.SOCK_DGRAM)
    socket.send_fds(near, [b"with a descriptor"], [descriptor])
    select.select([far], [], [])
    socket.recv_fds(far, 100, 1)


shutil.copytree("tree", "copy", symlinks=True)
with Path("copy/numbers").open("r+b") as numbers:
    fcntl.lockf(numbers, fcntl.LOCK_EX)
    mmap.mmap(numbers.fileno(), 0).close()
    pass_descriptor(numbers.fileno())
shutil.rmtree("copy")
signal.signal(signal.SIGUSR1, lambda number, frame: None)
os.kill(os.getpid(), signal.SIGUSR1)
ctypes.CDLL(None).prctl(PR_SET_NAME, b"exactly-fifteen")
asyncio.run(echo())
subprocess.run(["true"], check=True)
