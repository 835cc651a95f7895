"""The rover's camera and lidar: their rays, their noise and their files. Lengths are in metres."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from proving.common import Array, Random

OPTICAL_TO_BASE = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
GOLDEN_RATIO = 0.6180339887  # Its multiples spread evenly between 0 and 1.


class Camera:
    """An 848 x 480 stereo camera of 90 x 58 degrees. Its noise is 0.002 z^2, mostly in smooth waves."""

    name = "camera"
    suffix = "png"
    rate = 15
    max_range = 12.0
    trusted_range = 5.0  # The map must know what was seen from this near.
    width = 848
    height = 480
    intrinsics = {"fx": 424.0, "fy": 433.0, "cx": 421.3, "cy": 242.1}
    position = np.array([0.6, 0.0, 1.0])
    rotation = Rotation.from_euler("y", 18, degrees=True) * OPTICAL_TO_BASE
    settings = {"type": "depth", "depth_scale": 0.001, "intrinsics": intrinsics}

    def __init__(self) -> None:
        u, v = np.meshgrid(np.arange(self.width), np.arange(self.height))
        x = (u - self.intrinsics["cx"]) / self.intrinsics["fx"]
        y = (v - self.intrinsics["cy"]) / self.intrinsics["fy"]
        rays = np.c_[x.ravel(), y.ravel(), np.ones(u.size)]
        self.unit_rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def rays(self, rng: Random) -> Array:
        return self.unit_rays

    def _smooth_noise(self, rng: Random, pixels: int) -> Array:
        """Gives an image of unit variance that changes over that many pixels."""
        coarse = rng.standard_normal((self.height // pixels, self.width // pixels), np.float32)
        noise = np.asarray(Image.fromarray(coarse).resize((self.width, self.height), Image.BICUBIC))
        return noise / noise.std()

    def write(self, path: Path, rng: Random, rays: Array, ranges: Array) -> None:
        depth = (ranges * rays[:, 2]).reshape(self.height, self.width).astype("f4")

        # Flying pixels lie between the two sides of an edge.
        neighbour = np.roll(depth, 1, axis=1)
        edge = abs(depth - neighbour) > 0.1 * depth
        edge[:, 0] = False
        depth[edge] += rng.random(edge.sum()) * (neighbour - depth)[edge]

        noise = 0.9 * self._smooth_noise(rng, 24) + 0.436 * rng.standard_normal(depth.shape, np.float32)
        depth += 0.002 * depth * depth * noise
        outliers = rng.integers(depth.size, size=40)
        depth.flat[outliers] *= rng.uniform(0.4, 1.4, len(outliers))
        dropouts = self._smooth_noise(rng, 12) > 2.0
        depth[dropouts | np.isnan(depth)] = 0
        Image.fromarray(np.round(depth * 1000).astype("u2")).save(path, compress_level=1)


class Lidar:
    """20,000 beams over 360 x 57 degrees, new in every scan. Range noise is 1.5 cm, and a few returns are dust."""

    name = "lidar"
    suffix = "bin"
    rate = 10
    max_range = 30.0
    trusted_range = 9.0
    beams = 20_000
    position = np.array([0.0, 0.0, 1.3])
    rotation = Rotation.identity()
    settings = {"type": "lidar"}

    def rays(self, rng: Random) -> Array:
        azimuth = np.linspace(0, 2 * np.pi, self.beams, endpoint=False) + rng.uniform(0, 2 * np.pi)
        elevation = np.radians(-40 + 57 * ((np.arange(self.beams) * GOLDEN_RATIO + rng.random()) % 1))
        return np.c_[np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]

    def write(self, path: Path, rng: Random, rays: Array, ranges: Array) -> None:
        ranges = ranges + 0.015 * rng.standard_normal(len(ranges))
        dust = rng.integers(len(ranges), size=4)
        ranges[dust] *= rng.uniform(0.3, 0.9, len(dust))
        intensity = np.full(len(ranges), 0.5)
        np.c_[rays * ranges[:, None], intensity][np.isfinite(ranges)].astype("<f4").tofile(path)


Sensor = Camera | Lidar
