"""The package is found on PYTHONPATH, or where it is installed. The scene and the bags are the command's tests'."""

import ctypes
import mmap
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[1] / "command"))

import relief  # noqa: E402
from scene import lidar_scan  # noqa: E402

LIDAR = {"type": "lidar", "mount": [0, 0, 1.5, 0, 0, 0, 1]}


def map_of(points, kind=relief.Map, settings=None, **options):
    mapper = kind(settings)
    lidar = mapper.add_sensor(LIDAR)
    for time in 0.0, 0.1, 0.2:
        mapper.add_cloud(lidar, points, time, np.eye(4), **options)
    return mapper


def all_bytes(mapper):
    return {name: mapper.layer(name).values.tobytes() for name in relief.layers()}


@pytest.fixture
def mapper():
    with map_of(lidar_scan(0)) as created:
        yield created


def run_together(*functions):
    failures = []

    def guarded(function):
        try:
            function()
        except BaseException as failure:
            failures.append(failure)

    threads = [threading.Thread(target=guarded, args=[function]) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures


def at_the_end_of_memory(array):
    """A copy whose last byte is followed by a page that cannot be read."""
    size = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = mmap.mmap(-1, size + mmap.PAGESIZE)
    placed = np.frombuffer(memory, array.dtype, array.size, size - array.nbytes).reshape(array.shape)
    placed[...] = array
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(placed.ctypes.data + array.nbytes), mmap.PAGESIZE, 0) == 0
    return placed


def cell_of(layer, x, y):
    column, row = np.floor((np.array([x, y]) - layer.origin) / layer.resolution).astype(int)
    return layer.values[row, column]
