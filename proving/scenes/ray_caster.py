"""Casts a sensor's rays into a world, through ray_caster.c."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from proving.common import Array
from proving.scenes.world import Box, World

GROUND = -1  # This stands for the index of a box where a ray hit the ground.

# The table of heights covers all that the sensors reach from the route. Lengths are in metres.
TABLE_X = (-32, 52)
TABLE_Y = (-32, 32)
TABLE_STEP = 0.05


class HeightTable(ctypes.Structure):
    _fields_ = [
        ("z", ctypes.c_void_p),
        ("columns", ctypes.c_int64),
        ("rows", ctypes.c_int64),
        ("x0", ctypes.c_double),
        ("y0", ctypes.c_double),
        ("step", ctypes.c_double),
    ]


def build_library() -> ctypes.CDLL:
    flags = ["-O2", "-ffinite-math-only", "-fno-signed-zeros", "-shared", "-fPIC"]
    with tempfile.TemporaryDirectory() as scratch:
        library = f"{scratch}/ray_caster.so"
        subprocess.run(["cc", *flags, Path(__file__).with_suffix(".c"), "-o", library, "-lm"], check=True)
        return ctypes.CDLL(library)


class RayCaster:
    def __init__(self, world: World) -> None:
        self.library = build_library()
        self.world = world
        x, y = np.meshgrid(np.arange(*TABLE_X, TABLE_STEP), np.arange(*TABLE_Y, TABLE_STEP))
        self.heights = world.ground(x, y).astype("f4")
        rows, columns = self.heights.shape
        self.table = HeightTable(self.heights.ctypes.data, columns, rows, TABLE_X[0], TABLE_Y[0], TABLE_STEP)

    def _box_fields(self, box: Box) -> list[float]:
        """Gives the fields of the C struct, in its order."""
        shape = [box.x, box.y, box.yaw, box.half_x, box.half_y, box.low, box.high]
        return [*shape, self.world.ground(box.x, box.y), *self.world.gradient(box.x, box.y), box.kind == "ditch"]

    def cast(self, time: float, origin: Array, rays: Array, max_range: float) -> tuple[Array, Array]:
        """Gives each unit ray's range, or NaN, and the index of what it hit in `boxes_at(time)`, or GROUND."""
        boxes = np.array([self._box_fields(box) for box in self.world.boxes_at(time)], "f8")
        rays = np.ascontiguousarray(rays, "f8")
        origin = np.ascontiguousarray(origin, "f8")
        ranges = np.empty(len(rays))
        hits = np.empty(len(rays), "i4")
        scene = (ctypes.byref(self.table), boxes.ctypes, len(boxes))
        sensor = (origin.ctypes, rays.ctypes, len(rays), ctypes.c_double(max_range))
        self.library.cast(*scene, *sensor, ranges.ctypes, hits.ctypes)
        return np.where(ranges <= max_range, ranges, np.nan), hits
