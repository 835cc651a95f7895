"""A seeded outdoor world with exact truth, and the route that a rover drives through it.

Lengths are in metres, and times in seconds from the first pose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from proving.common import Array, Numbers, Random

# What each scene adds to rolling ground and sensor noise. A scene's place in this table is part of its seed.
SCENES: dict[str, tuple[str, ...]] = {
    "slope": (),
    "jumps": ("jumps",),
    "yard": ("objects",),
    "tilt": ("tilt",),
    "field": ("objects", "jumps", "tilt"),
}
SPEED = 2.0
DURATION = 10.0
ROBOT = {"height": 1.5, "max_step": 0.2, "max_slope_deg": 25.0}
HAZARDS = ("rock", "pole", "wall", "beam")
MOUND_RADIUS = 1.5
MOUND_GRADE = np.tan(np.radians(38))  # It is well over the robot's limit.
WALKER_SPEED = 1.3

# The columns are those of Box, without the yaw. The beam is lower than the robot, and the canopy is higher.
OBJECTS = [
    ("slab", 4.5, 2.4, 0.7, 0.6, -0.3, 0.05),
    ("slab", 11.0, -2.2, 0.7, 0.6, -0.3, 0.10),
    ("slab", 21.5, 2.2, 0.7, 0.6, -0.3, 0.10),
    ("rock", 6.5, -2.0, 0.2, 0.2, -0.3, 0.30),
    ("rock", 10.5, 2.0, 0.3, 0.2, -0.3, 0.28),
    ("rock", 17.8, 1.8, 0.15, 0.15, -0.3, 0.35),
    ("rock", 23.5, -0.6, 0.4, 0.3, -0.3, 0.60),
    ("pole", 7.5, 2.6, 0.02, 0.02, -0.3, 1.8),
    ("pole", 17.0, -1.7, 0.02, 0.02, -0.3, 1.2),
    ("wall", 5.5, -4.8, 2.5, 0.1, -0.5, 2.0),
    ("beam", 21.5, -3.0, 0.05, 1.2, 0.9, 1.05),
    ("canopy", 14.5, 0.0, 1.2, 2.5, 1.9, 2.4),
    ("ditch", 17.5, -3.8, 0.35, 1.3, -0.5, 0.5),
    ("ditch", 24.5, 2.0, 0.35, 1.3, -0.5, 0.5),
]


@dataclass(frozen=True)
class Box:
    """Its heights are measured from the ground under it."""

    kind: str
    x: float
    y: float
    yaw: float
    half_x: float
    half_y: float
    low: float
    high: float

    def distance(self, x: Array, y: Array) -> Array:
        """Gives the distance in the plane, which is negative inside."""
        c = np.cos(self.yaw)
        s = np.sin(self.yaw)
        u = abs(c * (x - self.x) + s * (y - self.y)) - self.half_x
        v = abs(c * (y - self.y) - s * (x - self.x)) - self.half_y
        return np.hypot(np.maximum(u, 0), np.maximum(v, 0)) + np.minimum(np.maximum(u, v), 0)


class World:
    """Everything is in the scene's frame, where the route runs along x. The odometry frame is turned against it."""

    def __init__(self, scene: str, seed: int) -> None:
        rng = np.random.default_rng([seed, list(SCENES).index(scene)])
        self.features = SCENES[scene]
        self.scene_to_odometry = Rotation.from_euler("z", rng.uniform(-np.pi, np.pi))

        # The ground is a tilted plane plus four sine waves.
        bearings = rng.uniform(-np.pi, np.pi, 5)
        directions = np.c_[np.cos(bearings), np.sin(bearings)]
        self.grade = np.tan(np.radians(rng.uniform(2, 5))) * directions[0]
        wavelengths = np.array([23.0, 17.0, 11.0, 7.0]) * rng.uniform(0.9, 1.1, 4)
        self.wave_vectors = directions[1:] * (2 * np.pi / wavelengths)[:, None]
        self.amplitudes = wavelengths * np.array([0.005, 0.004, 0.002, 0.001])
        self.phases = rng.uniform(0, 2 * np.pi, 4)

        self.side = rng.choice([-1.0, 1.0])  # It mirrors the scene across the route.
        self.mound = (18.0, 5.0 * self.side) if "objects" in self.features else None
        self.boxes = self._place_objects(rng) if "objects" in self.features else []

        self.jump_times = np.array([1.3, 2.6, 3.7, 5.1, 6.6, 8.2, 9.5]) + rng.uniform(-0.1, 0.1, 7)
        self.jump_sizes = rng.uniform(0.05, 0.25, 7) * rng.choice([-1, 1], 7)
        self.drift_rate = 0.02 * rng.choice([-1, 1])

    def _place_objects(self, rng: Random) -> list[Box]:
        boxes = []
        for kind, x, y, *shape in OBJECTS:
            x = x + rng.uniform(-0.25, 0.25)
            y = y * self.side + rng.uniform(-0.15, 0.15)
            boxes.append(Box(kind, x, y, rng.uniform(-0.25, 0.25), *shape))
        return boxes

    def walkers(self, time: float) -> list[Box]:
        """One stands on the route and then leaves it. The other crosses it further on."""
        if not self.boxes:
            return []
        leaving = (8.9, WALKER_SPEED * np.clip(time - 2.0, 0, 3.6))
        crossing = (18.9, WALKER_SPEED * np.clip(time - 5.2, 0, 4.2) - 2.5)
        return [Box("walker", x, y * self.side, 0.0, 0.2, 0.2, -0.1, 1.75) for x, y in (leaving, crossing)]

    def boxes_at(self, time: float) -> list[Box]:
        return self.boxes + self.walkers(time)

    def mound_distance(self, x: Numbers, y: Numbers) -> Numbers:
        if self.mound is None:
            return np.full(np.shape(x), np.inf)
        return np.hypot(x - self.mound[0], y - self.mound[1]) - MOUND_RADIUS

    def ground(self, x: Numbers, y: Numbers) -> Numbers:
        z = self.grade[0] * x + self.grade[1] * y
        for (kx, ky), amplitude, phase in zip(self.wave_vectors, self.amplitudes, self.phases):
            z = z + amplitude * np.sin(kx * x + ky * y + phase)
        return z + MOUND_GRADE * np.maximum(-self.mound_distance(x, y), 0)

    def gradient(self, x: Numbers, y: Numbers, step: float = 0.01) -> tuple[Numbers, Numbers]:
        along_x = (self.ground(x + step, y) - self.ground(x - step, y)) / (2 * step)
        along_y = (self.ground(x, y + step) - self.ground(x, y - step)) / (2 * step)
        return along_x, along_y

    def base_pose(self, time: float) -> tuple[Array, Rotation]:
        """The rover weaves along x, lies on the ground, and rocks a little."""
        x = SPEED * time
        y = 0.4 * np.sin(0.6 * time)
        velocity = np.array([SPEED, 0.24 * np.cos(0.6 * time), 0.0])
        gx, gy = self.gradient(x, y)
        up = np.array([-gx, -gy, 1.0]) / np.sqrt(gx * gx + gy * gy + 1)
        left = np.cross(up, velocity)
        left /= np.linalg.norm(left)
        rocking = Rotation.from_euler("xy", [0.6 * np.sin(9 * time), 0.8 * np.sin(7 * time)], degrees=True)
        return np.array([x, y, self.ground(x, y)]), Rotation.from_matrix(np.c_[np.cross(left, up), left, up]) * rocking

    def height_error(self, time: float) -> float:
        """Gives what the odometry adds to the true height."""
        if "jumps" not in self.features:
            return 0.0
        return self.drift_rate * time + float(self.jump_sizes[self.jump_times <= time].sum())

    def odometry(self, time: float) -> tuple[Array, Rotation]:
        position, rotation = self.base_pose(time)
        error = Rotation.from_euler("xy", [0.05 * np.sin(2.1 * time), 0.05 * np.cos(1.7 * time)], degrees=True)
        return self.to_odometry(position) + [0, 0, self.height_error(time)], self.scene_to_odometry * rotation * error

    def to_odometry(self, points: Array) -> Array:
        return self.scene_to_odometry.apply(points)

    def to_scene(self, x: Array, y: Array) -> tuple[Array, Array]:
        points = self.scene_to_odometry.inv().apply(np.c_[x.ravel(), y.ravel(), np.zeros(x.size)])
        return points[:, 0].reshape(x.shape), points[:, 1].reshape(x.shape)
