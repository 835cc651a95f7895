"""The small and the large input that every interface is timed on."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIDAR, CAMERA = 0, 1
LIDAR_MOUNT = [0, 0, 1.5, 0, 0, 0, 1]
CAMERA_MOUNT = [0, 0, 2, 1, 0, 0, 0]
SCANS = 10  # They take turns, and each has its beams a little further on, so that together they cover the floor.
COLUMNS = 1024
NOISE = {"sigma_range": 0.1, "sigma_bearing": 0.002}

# Seconds, by the name of a feature.
Times = dict[str, float]


class Inputs:
    """A robot that stands in a room, with a step between it and its goal. `scale` is 1 for small and 3 for large."""

    def __init__(self, scale: int, rings: int, count: int, fleet_side: int) -> None:
        self.random = np.random.default_rng(1)
        self.count = count  # of places to look up, of readings in a log, and of tracks in a batch
        self.goal = (6.0 * scale, 0.0, 0.0)
        self.scans = [self.room_scan(rings, scale, shift / SCANS) for shift in range(SCANS)]
        width, height = 424 * scale, 240 * scale
        self.image = self.random.normal(2000, 3, (height, width)).astype(np.uint16)
        self.lens = (width / 2, width / 2, (width - 1) / 2, (height - 1) / 2)
        self.places = self.random.uniform(-6 * scale, 6 * scale, (count, 2))
        self.log = self.readings_from(0, count)
        across = np.arange(fleet_side) - (fleet_side - 1) / 2
        self.starts = 3.0 * np.array(list(itertools.product(across, repeat=2)))  # Each robot crosses the centre.
        camera = {"width": width, "height": height, "intrinsics": dict(zip(("fx", "fy", "cx", "cy"), self.lens))}
        self.rig: dict[str, Any] = {
            "map": {"size": 20 * scale},
            "robot": {"footprint": [0.8, 0.6], "turning_radius": 1, "wheelbase": 0.6, "base_height": 0},
            "sensors": [
                {"name": "lidar", "type": "lidar", "mount": LIDAR_MOUNT},
                {"name": "camera", "type": "depth", "mount": CAMERA_MOUNT, **camera},
            ],
        }

    def room_scan(self, rings: int, scale: int, shift: float) -> NDArray[np.float32]:
        """Half of the rings are spread over the floor, and half over the walls."""
        shares = (np.arange(rings // 2) + shift) / (rings // 2)
        downs = np.r_[np.arctan2(1.5, 0.05 + 8 * scale * shares), np.arctan2(3 * shares - 1.5, 8 * scale)]
        down, around = np.meshgrid(downs, 2 * np.pi * (np.arange(COLUMNS) + shift) / COLUMNS)
        rays = np.stack([np.cos(down) * np.cos(around), np.cos(down) * np.sin(around), -np.sin(down)], -1)
        rays = rays.reshape(-1, 3) + 1e-9
        walls = np.array([9 * scale, 7 * scale, 1.5])
        points = rays * (walls / abs(rays)).min(axis=1)[:, None]
        on_step = (abs(points[:, :2] - [3, 0]) < [0.3, 1]).all(axis=1)
        points[:, 2] += 0.3 * on_step + self.random.normal(0, 0.003, len(points))
        return points.astype(np.float32)

    def readings_from(self, start: float, count: int) -> NDArray[np.float64]:
        times = start + 0.05 * np.arange(count) / count
        ranges = self.random.normal(30, NOISE["sigma_range"], count)
        bearings = self.random.normal(0.5, NOISE["sigma_bearing"], count)
        return np.c_[times, ranges, bearings, np.zeros((count, 3))]

    def write_rig(self, folder: Path, **changes: Any) -> Path:
        path = folder / "rig.yaml"
        path.write_text(json.dumps(self.rig | changes))
        return path


SIZES = {"small": Inputs(1, 16, 1000, 4), "large": Inputs(3, 128, 100_000, 32)}
