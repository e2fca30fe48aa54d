"""Python's locks, as the first argument names them."""
import ctypes
import queue
import sys
import threading
import time

both = threading.Barrier(2)


def start(function, *arguments):
    threading.Thread(target=function, args=arguments).start()


def debit(first, second):
    with first:
        both.wait()
        with second:
            pass


def credit(first, second):
    with first:
        both.wait()
        with second:
            pass


def cross(new_lock):
    ledger, accounts = new_lock(), new_lock()
    start(debit, ledger, accounts)
    credit(accounts, ledger)


def refresh(libc, mutex):
    libc.pthread_mutex_lock(mutex)
    both.wait()
    time.sleep(0.05)


def lock_with_gil():
    """PyDLL's calls keep the GIL."""
    libc, mutex = ctypes.PyDLL(None), ctypes.create_string_buffer(64)
    start(refresh, libc, mutex)
    both.wait()
    libc.pthread_mutex_lock(mutex)


def count():
    while True:
        pass


def busy():
    start(count)
    start(count)


def idle():
    start(queue.Queue().get)
    start(queue.SimpleQueue().get)
    start(threading.Event().wait)


{"rlocks": lambda: cross(threading.RLock), "locks": lambda: cross(threading.Lock),
 "gil": lock_with_gil, "busy": busy, "idle": idle}[sys.argv[1]]()
