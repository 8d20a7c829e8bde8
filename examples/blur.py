#!/usr/bin/env python3
"""Blurs a picture with PyOpenCL, through an image and a sampler, and checks the result against NumPy."""

import sys

import numpy as np
import numpy.typing as npt
import pyopencl as cl

Picture = npt.NDArray[np.float32]

RADIUS = 3
SOURCE = """
    kernel void blur(write_only image2d_t blurred, read_only image2d_t sharp, int radius) {
        const sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        int2 here = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = -radius; y <= radius; ++y)
            for (int x = -radius; x <= radius; ++x)
                sum += read_imagef(sharp, clamped, here + (int2)(x, y));
        write_imagef(blurred, here, sum / ((2 * radius + 1) * (2 * radius + 1)));
    }
"""


def blur_on_device(queue: cl.CommandQueue, picture: Picture) -> tuple[Picture, float]:
    """Returns the blurred picture and the kernel's time in milliseconds."""
    height, width, _ = picture.shape
    sharp = cl.image_from_array(queue.context, picture, num_channels=4)
    blurred = cl.image_from_array(queue.context, np.zeros_like(picture), num_channels=4, mode="w")
    kernel = cl.Kernel(cl.Program(queue.context, SOURCE).build(), "blur")
    launch = kernel(queue, (width, height), None, blurred, sharp, np.int32(RADIUS))
    result = np.empty_like(picture)
    cl.enqueue_copy(queue, result, blurred, origin=(0, 0), region=(width, height))
    return result, (launch.profile.end - launch.profile.start) / 1e6


def blur_on_host(picture: Picture) -> Picture:
    height, width, _ = picture.shape
    side = 2 * RADIUS + 1
    padded = np.pad(picture, ((RADIUS, RADIUS), (RADIUS, RADIUS), (0, 0)), mode="edge")
    total = np.zeros_like(picture)
    for y, x in np.ndindex(side, side):
        total += padded[y : y + height, x : x + width]
    return total / np.float32(side * side)


def main() -> None:
    picture = np.random.default_rng(1).random((480, 640, 4), dtype=np.float32)
    expected = blur_on_host(picture)
    for device in cl.get_platforms()[0].get_devices():
        queue = cl.CommandQueue(cl.Context([device]), properties=cl.command_queue_properties.PROFILING_ENABLE)
        blurred, milliseconds = blur_on_device(queue, picture)
        if not np.allclose(blurred, expected, atol=1e-6):
            sys.exit(f"{device.name}: the blurred picture is WRONG")
        print(f"{device.name}: the blurred picture is correct, and took {milliseconds:.2f} ms")


if __name__ == "__main__":
    main()
