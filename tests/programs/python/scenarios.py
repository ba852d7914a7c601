"""Timers in Python, on the driver through ctypes, which releases the GIL around each call."""

import ctypes
import datetime
import logging
import sys
import threading
import time

cuda = (ctypes.PyDLL if sys.argv[2:] == ["holding"] else ctypes.CDLL)("libcuda.so.1")
cuda.cuInit(0)


def spin(ms):
    length = ctypes.c_double(ms)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(length))
    cuda.cuLaunchKernel(None, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)


def print_previous_line():
    print("line", sys._getframe(1).f_lineno - 1)


def without_wait_测试():
    start = time.perf_counter()
    spin(200)
    stop = time.perf_counter()
    print_previous_line()
    print(f"{stop - start:.7f} s")


def unprinted():
    start = time.time()
    spin(200)
    stop = time.time()
    print_previous_line()
    return stop - start


def by_datetime():
    start = datetime.datetime.now()
    spin(200)
    time.sleep(0.011)
    stop = datetime.datetime.now()
    print_previous_line()
    print((stop - start).total_seconds(), "seconds")


def visit_leaf(path, depth):
    if depth == 0:
        start = time.perf_counter()
        spin(0.01)
        cuda.cuCtxSynchronize()
        return time.perf_counter() - start
    if path % 2:
        return visit_leaf(path // 2, depth - 1)
    return -visit_leaf(path // 2, depth - 1)


def times_leaves_of_a_tree():
    for path in range(1000):
        visit_leaf(path, 20)


def by_getrusage():
    import resource

    start = resource.getrusage(resource.RUSAGE_SELF)
    spin(200)
    sum(range(1_000_000))
    time.sleep(0.2)
    cuda.cuCtxSynchronize()
    stop = resource.getrusage(resource.RUSAGE_SELF)
    print_previous_line()
    print(f"kernel: {stop.ru_utime + stop.ru_stime - start.ru_utime - start.ru_stime:.6f} s")


def by_os_times():
    import os

    start = os.times()
    spin(400)
    time.sleep(0.11)
    stop = os.times()
    print_previous_line()
    print(f"kernel: {stop.elapsed - start.elapsed:.4f} s")


def in_hot_code_on_a_thread():
    class Timed:
        def __init__(self, is_last):
            if is_last:
                without_wait_测试()

    def make_many():
        for i in range(200):
            Timed(i == 199)

    thread = threading.Thread(target=make_many)
    thread.start()
    thread.join()


def sleeps_logs_and_contends():
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    threading.Thread(target=lambda: sum(range(3_000_000))).start()
    time.sleep(0.001)
    logging.info("before")
    spin(200)
    time.sleep(0.001)
    logging.info("after")


def framework_gives_up():
    from torch import Event

    start, stop = Event(cuda), Event(cuda)
    start.record()
    spin(200)
    stop.record()
    start.elapsed_time(stop)
    print_previous_line()
    time.sleep(0.3)
    start.record()
    spin(1)
    stop.record()
    time.sleep(0.1)
    start.elapsed_time(stop)


def after_many_launches():
    for _ in range(25_030):
        spin(0.0001)
    cuda.cuCtxSynchronize()
    without_wait_测试()


def after_many_deep_launches():
    def nested(depth, ms):
        return nested(depth - 1, ms) if depth else spin(ms)

    for _ in range(25_030):
        nested(5, 0.0001)
    cuda.cuCtxSynchronize()
    start = time.perf_counter()
    nested(5, 200)
    print_previous_line()
    print(f"{time.perf_counter() - start:.7f} s")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
