"""A small Python service for the tests. With `held` last, it says "ready" and awaits the FIFO."""
import asyncio
import ctypes
import multiprocessing
import os
import queue
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor


class Client:
    def fetch(self):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect_ex("absent")  # line: fetch


def naïve():
    yield Client().fetch()  # line: naïve


def compare(first, second):
    list(naïve())  # line: compare
    return 0


def nest():
    kind = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, 4, kind(compare))  # line: nest


def nested():
    thread = threading.Thread(target=nest)
    thread.start()
    thread.join()


def hot(count=50000):
    total = 0
    for number in range(count):
        total += number * number


def serve():
    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        hot()


def burn():
    while True:
        hot()


def fight():
    began = time.monotonic()
    idle = ThreadPoolExecutor(8)
    for _ in range(2):
        list(idle.map(time.sleep, [0.01] * 8))
    for _ in range(3):
        threading.Thread(target=burn).start()
    # So far up to eight threads have queued for the GIL at once, and long on a crowded machine.
    # From now on two do. Ending the pool would make it queue again.
    time.sleep(0.2 + 5 * (time.monotonic() - began))
    os._exit(0)


def starved(pipe):
    os.read(pipe, 1)


def hog():
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    threading.Thread(target=starved, args=[reader]).start()
    # A call through PyDLL keeps the GIL.
    ctypes.PyDLL(None).system(b"echo >&%d; sleep 0.4" % writer)
    time.sleep(0.01)


def is_asleep_on_lock(thread):
    """In a futex call with no timeout, which a wait for the GIL has."""
    with open(f"/proc/self/task/{thread.native_id}/syscall") as call:
        words = call.read().split()
    return len(words) > 4 and words[2] == "0x189" and words[4] == "0x0"


def victim(lock):
    with lock:
        pass


def slow_holder(lock, victims):
    began = time.monotonic()
    with lock:
        for thread in victims:
            thread.start()
        while not all(map(is_asleep_on_lock, victims)):
            time.sleep(0.01)
        # Passing the lock along takes longer on a crowded machine, as starting did.
        time.sleep(0.3 + 3 * (time.monotonic() - began))


def convoy():
    lock = threading.Lock()
    victims = [threading.Thread(target=victim, args=[lock]) for _ in range(4)]
    slow_holder(lock, victims)
    for thread in victims:
        thread.join()


def consume(work):
    while work.get():
        pass


def feed(work, worker_type):
    workers = [worker_type(target=consume, args=[work]) for _ in range(3)]
    for worker in workers:
        worker.start()
    for item in [1] * 6 + [0] * 3:
        time.sleep(0.02)
        work.put(item)
    for worker in workers:
        worker.join()


def pools():
    feed(queue.SimpleQueue(), threading.Thread)
    forking = multiprocessing.get_context("fork")
    feed(forking.Queue(), forking.Process)
    with forking.Pool(3) as pool:
        for _ in range(6):
            time.sleep(0.02)
            pool.apply(int)


def doze():
    time.sleep(0.3)


async def turns():
    for work in (None, doze, None):
        await asyncio.sleep(0.02)
        if work:
            work()


def loop():
    asyncio.run(turns())


def chatter():
    for _ in range(3000):
        os.getppid()


def hoard(kept=[]):
    for _ in range(50):
        kept.append(os.open("/dev/null", os.O_RDONLY))


def spin():
    for _ in range(20000):
        os.sched_yield()


def await_release():
    print("ready", flush=True)
    with open("release") as fifo:
        fifo.read()


if sys.argv[-1] == "held":
    await_release()
globals()[sys.argv[1]]()
