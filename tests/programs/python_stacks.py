"""python_stacks.py MODE: threads, generators and coroutines that end in a fault, or run on.

Just before the fault it writes `expected`: each thread's frames, as `traceback` sees them."""

import asyncio
import json
import sys
import threading
import time
import traceback

import extension

mode = sys.argv[1]
never = threading.Lock()
never.acquire()


def write_expected():
    tops = {**sys._current_frames(), threading.get_ident(): sys._getframe(1)}
    stacks = {str(thread.native_id): [[frame.f_code.co_name, frame.f_code.co_filename, line]
                                      for frame, line in traceback.walk_stack(tops[thread.ident])]
              for thread in threading.enumerate()}
    with open("expected", "w") as file:
        json.dump(stacks, file)


def park(started):
    started.release() or never.acquire()


def wait_for_café(started):
    park(started)


def wait_for_𠮷(started):
    park(started)


def start(target):
    started = threading.Lock()
    started.acquire()
    thread = threading.Thread(target=target, args=[started], daemon=True)
    thread.start()
    started.acquire()
    return thread


def ping():
    return sum(range(50))


def pong():
    return sum(range(50))


def through_ping():
    return ping()


def through_pong():
    return pong()


def store_row():
    if mode == "run":
        print("ready", flush=True)
        while True:
            extension.call_back(through_ping)
            extension.call_back(through_pong)
    if mode == "apart":
        extension.run_apart("import ctypes\ndef apart(): ctypes.string_at(8)\napart()")
    if mode.startswith("spoil-"):
        extension.spoil(mode[len("spoil-"):])
    extension.fault(write_expected())


class Ledger:
    def __init__(self, is_last):
        if is_last:
            store_row()


def 行を読む():
    # Once it is hot, a newer Python calls __init__ through a frame of its own making.
    for number in range(100):
        yield Ledger(
            number == 99,
        )


def descend(depth):
    return descend(depth - 1) if depth else [row for row in 行を読む()]


async def apply_batch():
    await asyncio.sleep(0)
    extension.call_back(lambda: descend(6))


async def serve():
    await apply_batch()


# Python specializes code that has run before, which changes the native stack under it.
for _ in range(10):
    never.release()
    start(wait_for_café).join()
for waiter in wait_for_café, wait_for_café, wait_for_𠮷:
    start(waiter)
time.sleep(0.05)
asyncio.run(serve())
