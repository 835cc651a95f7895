"""Small cameras and lidars for staged drives. Lengths are in metres, angles in degrees, and rays are 3 x N."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from proving.common import Array, Random
from proving.staging.geometry import Span, pose

RATE = 10  # In frames a second.


class Sensor(ABC):
    suffix: str
    mount: Array
    settings: dict[str, Any]  # They go into its entry in rig.yaml.

    @abstractmethod
    def rays(self, rng: Random) -> Array:
        """Gives one frame's rays, in the sensor's frame."""

    @abstractmethod
    def write(self, path: Path, rays: Array, ranges: Array, rng: Random) -> None:
        """Adds noise, and writes the frame."""

    def delays(self, rays: Array) -> Array:
        """Gives the seconds from the frame's stamp until each ray is measured."""
        return np.zeros(rays.shape[1])


class Camera(Sensor):
    """A stereo camera of 87 x 71 degrees. It has the noise that Relief assumes, shared among 4 x 4 pixels."""

    WIDTH = 320
    HEIGHT = 240
    FOCAL_LENGTH = 168.0
    MAX_RANGE = 10
    NOISE_BLOCK = 4
    suffix = "png"

    def __init__(self, height: float = 0.8, pitch: float = 25.0, x: float = 0.3, min_range: float = 0.3) -> None:
        self.mount = pose(x, 0, height, pitch=pitch) @ pose(roll=-90, yaw=-90)
        self.min_range = min_range
        focal = self.FOCAL_LENGTH
        cx = (self.WIDTH - 1) / 2
        cy = (self.HEIGHT - 1) / 2
        v, u = np.indices((self.HEIGHT, self.WIDTH)).reshape(2, -1)
        # Each ray has a z of 1, so that a range along it is a depth.
        self.pixel_rays = np.array([(u - cx) / focal, (v - cy) / focal, np.ones(u.size)], "f4")
        self.settings = {"type": "depth", "intrinsics": {"fx": focal, "fy": focal, "cx": cx, "cy": cy}}

    def rays(self, rng: Random) -> Array:
        return self.pixel_rays

    def write(self, path: Path, rays: Array, ranges: Array, rng: Random) -> None:
        in_range = (ranges > self.min_range) & (ranges < self.MAX_RANGE)
        depth = np.where(in_range, ranges, 0).reshape(self.HEIGHT, self.WIDTH)
        block = self.NOISE_BLOCK
        noise = rng.standard_normal((self.HEIGHT // block, self.WIDTH // block), np.float32)
        noise = noise.repeat(block, 0).repeat(block, 1)
        millimetres = (depth + (depth > 0) * noise * (0.001 + 0.002 * depth**2)) * 1000 + 0.5
        Image.fromarray(millimetres.astype("u2")).save(path, compress_level=0)


class Lidar(Sensor):
    """A lidar whose beams spread evenly over a fan of elevations. Without `beams`, each scan has a random pattern."""

    POINTS = 10_000
    MAX_RANGE = 60
    RANGE_NOISE = 0.015
    suffix = "bin"

    def __init__(
        self, height: float = 0.8, beams: int | None = 32, fan: Span = (-30.0, 10.0), min_range: float = 0.3
    ) -> None:
        self.mount = pose(0, 0, height)
        self.beams = beams
        self.fan = fan
        self.min_range = min_range
        self.settings = {"type": "lidar"}

    def rays(self, rng: Random) -> Array:
        if self.beams:
            columns = self.POINTS // self.beams
            column_turns = (np.arange(columns) + rng.random()) / columns
            degrees, turns = np.meshgrid(np.linspace(*self.fan, self.beams), column_turns)
        else:
            degrees = rng.uniform(*self.fan, self.POINTS)
            turns = rng.random(self.POINTS)
        elevation = np.radians(degrees.ravel())
        azimuth = 2 * np.pi * turns.ravel()
        level = np.cos(elevation)
        return np.array([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], "f4")

    def in_range(self, ranges: Array) -> Array:
        return (ranges > self.min_range) & (ranges < self.MAX_RANGE)

    def points(self, rays: Array, ranges: Array, rng: Random) -> Array:
        kept = self.in_range(ranges)
        return (rays[:, kept] * (ranges[kept] + rng.normal(0, self.RANGE_NOISE, kept.sum()))).T

    def write(self, path: Path, rays: Array, ranges: Array, rng: Random) -> None:
        points = self.points(rays, ranges, rng)
        intensity = np.zeros(len(points))
        np.c_[points, intensity].astype("<f4").tofile(path)


class SweptLidar(Lidar):
    """It turns once a frame, as a real one does, and gives each point its time."""

    SLICES = 25  # The rays of one slice of the turn share a pose.
    suffix = "pcd"

    def __init__(self, height: float, beams: int, fan: Span, stamped: str = "start") -> None:
        """The frame is stamped at the sweep's "start" or "end"."""
        super().__init__(height, beams, fan)
        self.first_delay = {"start": 0, "end": -1 / RATE}[stamped]

    def delays(self, rays: Array) -> Array:
        turns = np.arctan2(rays[1], rays[0]) / (2 * np.pi) % 1
        return np.floor(turns * self.SLICES) / self.SLICES / RATE + self.first_delay

    def write(self, path: Path, rays: Array, ranges: Array, rng: Random) -> None:
        rows = np.c_[self.points(rays, ranges, rng), self.delays(rays)[self.in_range(ranges)]].astype("<f4")
        header = (
            "VERSION 0.7\nFIELDS x y z time\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\n"
            f"WIDTH {len(rows)}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(rows)}\nDATA binary\n"
        )
        path.write_bytes(header.encode() + rows.tobytes())


def sixteen_beams() -> Lidar:
    """It stands at 70 cm, with its beams at the odd degrees."""
    return Lidar(0.7, 16, (-15, 15))


def dome_lidar() -> Lidar:
    """It stands low, and looks mostly up."""
    return Lidar(0.4, None, (-7, 52))
