"""Small OpenCL programs for the tests to run: programs.py FUNCTION [ARGUMENT...]"""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = """
    kernel void twice(global int* x) { x[get_global_id(1) * get_global_size(0) + get_global_id(0)] *= 2; }
    kernel void größer(global int* x) { x[get_global_id(0)] += 1; }
"""
ITEMS = 1024


class Session:
    def __init__(self, kind: str = "CPU", options: str = "") -> None:
        device = cl.get_platforms()[0].get_devices(getattr(cl.device_type, kind))[0]
        self.context = cl.Context([device])
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, SOURCE).build(options)
        self.twice = cl.Kernel(self.program, "twice")
        self.buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, 4 * ITEMS)

    def double(self, times: int, items: int = ITEMS) -> None:
        for _ in range(times):
            self.twice(self.queue, (items,), None, self.buffer)
        self.queue.finish()


def platforms() -> None:
    print(*(platform.name for platform in cl.get_platforms()), sep="\n")


def everyday(kind: str = "CPU", options: str = "") -> None:
    session = Session(kind, options)
    values = np.arange(ITEMS, dtype=np.int32)
    cl.enqueue_copy(session.queue, session.buffer, values)
    for _ in range(3):
        event = session.twice(session.queue, (64, 16), (8, 4), session.buffer)
    other = cl.Kernel(session.program, "größer")
    other.set_arg(0, session.buffer)
    cl.enqueue_nd_range_kernel(session.queue, other, (ITEMS,), None)
    cl.enqueue_marker(session.queue)
    cl.enqueue_copy(session.queue, values, session.buffer)
    assert np.array_equal(values, 8 * np.arange(ITEMS) + 1)
    try:
        event.get_profiling_info(cl.profiling_info.START)
    except cl.Error:
        return
    sys.exit("a queue without profiling gave times")


def killed() -> None:
    Session().double(5)
    os.kill(os.getpid(), signal.SIGKILL)


def forks() -> None:
    session = Session()
    session.double(1)
    child = os.fork()
    session.double(500)
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)


def skipped() -> None:
    session = Session()
    gate = cl.UserEvent(session.context)
    session.twice(session.queue, (ITEMS,), None, session.buffer, wait_for=[gate])
    gate.set_status(-1)
    session.queue.finish()


def overruns() -> None:
    """It hides the failure, as a careless program would."""
    try:
        Session().double(1, ITEMS + 1)
    except cl.Error:
        print("ignored")


def loads_binary(path: str) -> None:
    session = Session()
    built = cl.Program(session.context, session.context.devices, [Path(path).read_bytes()]).build()
    cl.Kernel(built, "fill")(session.queue, (ITEMS,), None, session.buffer)
    values = np.empty(ITEMS, dtype=np.int32)
    cl.enqueue_copy(session.queue, values, session.buffer)
    print(*values[:3])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
