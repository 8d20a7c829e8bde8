"""Times everyday PyOpenCL calls on the first CPU device that the loader finds, in microseconds."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl
from pyopencl import array

SOURCE = "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }"
SIZES = {"small": 256, "large": 4 << 20}

Calls = dict[str, Callable[[], object]]


def median_time(queue: cl.CommandQueue, call: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        call()
        queue.finish()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def calls_on_objects(queue: cl.CommandQueue, program: cl.Program) -> Calls:
    context = queue.context
    return {
        "list-devices": lambda: cl.get_platforms()[0].get_devices(),
        "create-context": lambda: cl.CommandQueue(cl.Context([queue.device])),
        "device-extensions": lambda: queue.device.extensions,
        "image-formats": lambda: cl.get_supported_image_formats(
            context, cl.mem_flags.READ_ONLY, cl.mem_object_type.IMAGE2D
        ),
        "build-again": lambda: cl.Program(context, SOURCE).build(),
        "create-kernel": lambda: cl.Kernel(program, "scale"),
        "marker": lambda: cl.enqueue_marker(queue).wait(),
    }


def calls_on_data(queue: cl.CommandQueue, program: cl.Program, items: int) -> Calls:
    values = np.ones(items, dtype=np.float32)
    x = array.to_device(queue, values)
    buffer = x.data
    assert isinstance(buffer, cl.Buffer)
    scale = cl.Kernel(program, "scale")
    return {
        "launch": lambda: scale(queue, (items,), None, buffer, np.float32(1)),
        "zeros": lambda: array.zeros(queue, items, np.float32),
        "to-device": lambda: array.to_device(queue, values),
        "get": lambda: x.get(ary=values),
        "copy": x.copy,
        "map": x.map_to_host,
        "expression": lambda: 2 * x + x,
        "sum": lambda: array.sum(x).get(),
    }


def main() -> None:
    context = cl.Context(dev_type=cl.device_type.CPU)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    calls = calls_on_objects(queue, program)
    for size, items in SIZES.items():
        calls |= {f"{name}-{size}": call for name, call in calls_on_data(queue, program, items).items()}
    for name, call in calls.items():
        median_time(queue, call, 0.1)
        print(f"{name:20} {median_time(queue, call, 0.05):10.1f}")


if __name__ == "__main__":
    main()
