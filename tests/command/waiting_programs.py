"""Programs for test_waiting.py: waiting_programs.py FUNCTION [ARGUMENT...]"""

import os
import random
import resource
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyopencl as cl
from programs import ITEMS, Session, everyday

BUILD_IN_PROGRESS = -3


def kernels(count: int) -> str:
    return "".join(f"kernel void k{i}(global int* x, int n) {{ x[get_global_id(0)] = n + {i}; }}" for i in range(count))


def check(session: Session, kernel: cl.Kernel, number: int, n: int = 0, local: int = 1) -> None:
    values = np.empty(ITEMS, dtype=np.int32)
    kernel(session.queue, (ITEMS,), (local,), session.buffer, np.int32(n))
    cl.enqueue_copy(session.queue, values, session.buffer)
    assert np.all(values == n + number)


def launches_one_of_many() -> None:
    session = Session()
    program = cl.Program(session.context, kernels(300)).build()
    assert len(program.all_kernels()) == 300
    kernel = cl.Kernel(program, "k7")
    for power in range(9):
        check(session, kernel, 7, n=power, local=1 << power)


def builds_again() -> None:
    """The first source is built three times, and eight others before the last."""
    session = Session()
    for count in [1, 1, *range(2, 10), 1]:
        check(session, cl.Kernel(cl.Program(session.context, kernels(count)).build(), "k0"), 0)


def crowd() -> None:
    """Each of many processes damages an entry and then builds, while others are killed at work."""

    def start(seed: int) -> int:
        if child := os.fork():
            return child
        entries = sorted(Path(os.environ["WEFT_CACHE"]).glob("*.weft"))
        if entries:
            entry = random.Random(seed).choice(entries)
            os.truncate(entry, entry.stat().st_size // 2)
        session = Session()
        program = cl.Program(session.context, kernels(3)).build()
        check(session, cl.Kernel(program, f"k{seed % 3}"), seed % 3)
        os._exit(0)

    survivors = []
    for seed in range(36):
        child = start(seed)
        time.sleep(0.02)
        if seed % 3 == 1:
            os.kill(child, signal.SIGKILL)
        else:
            survivors.append(child)
    assert [os.waitpid(child, 0)[1] for child in survivors] == [0] * len(survivors)


def with_no_room() -> None:
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    everyday()


def builds_beside_another() -> None:
    """A small build and its launch come and go while another thread expands millions of macros."""
    session = Session()
    macros = "#define M0\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(21))
    slow = cl._cl._Program(session.context, macros + "M21 " + kernels(1))
    device = session.context.devices[0]

    def under_way() -> bool:
        return bool(slow.get_build_info(device, cl.program_build_info.STATUS) == BUILD_IN_PROGRESS)

    with ThreadPoolExecutor() as pool:
        finished = pool.submit(slow._build, b"")
        while not under_way():
            assert not finished.done()
        check(session, cl.Program(session.context, kernels(1)).build().k0, 0)
        assert under_way()
        finished.result()


def status_of(folder: Path, field: str) -> int:
    return int((folder / "status").read_text().split(f"\n{field}:")[1].split()[0])


def wake_ups() -> dict[str, int]:
    """For each of Weft's threads, how often it has been on a core."""
    tasks = [task for task in Path("/proc/self/task").iterdir() if (task / "comm").read_text().startswith("weft")]
    fields = ("voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
    return {task.name: sum(status_of(task, field) for field in fields) for task in tasks}


def rests() -> None:
    assert cl.get_platforms()[0].get_devices(cl.device_type.CPU)
    assert not wake_ups()
    session = Session()
    large = cl.Buffer(session.context, cl.mem_flags.READ_WRITE, 128 << 20)
    cl.enqueue_fill_buffer(session.queue, large, np.ones(1, np.int32), 0, large.size)
    session.double(1)
    busy = status_of(Path("/proc/self"), "VmRSS")
    large.release()
    for _ in range(20):
        try:
            before, cpu = wake_ups(), time.process_time()
            time.sleep(1.5)
            if before and wake_ups() == before and time.process_time() - cpu < 0.1:
                assert busy - status_of(Path("/proc/self"), "VmRSS") > 100 << 10
                return
        except (FileNotFoundError, ProcessLookupError):
            continue  # A thread has just ended.
    sys.exit("the driver's threads keep running")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
