"""Poses, boxes, and casting rays at boxes. Lengths are in metres and angles in degrees. A pose is a 4 x 4 matrix."""

import numpy as np
from scipy.spatial.transform import Rotation

from proving.common import Array, Random

Span = tuple[float, float]
FAR: Span = (-60, 60)  # It reaches past every sensor's range.
MIRROR_CLEARANCE = 0.01  # Only boxes that rise this far above a mirror show in it.


def pose(x: float = 0.0, y: float = 0.0, z: float = 0.0, *, roll: float = 0, pitch: float = 0, yaw: float = 0) -> Array:
    """A positive pitch puts the nose down."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", [roll, pitch, yaw], degrees=True).as_matrix()
    matrix[:3, 3] = (x, y, z)
    return matrix


def pose_values(matrix: Array) -> list[float]:
    """Gives x, y, z, qx, qy, qz and qw."""
    return [*map(float, matrix[:3, 3]), *map(float, Rotation.from_matrix(matrix[:3, :3]).as_quat())]


def transform(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


class Box:
    """A box that spans x, y and z in the frame `at`.

    To a `share` of rays, its `finish` may be "black", which gives no return, or a level "mirror".
    With a `free_path` it is foliage, into which a ray goes that far on average.
    """

    def __init__(
        self,
        x: Span,
        y: Span,
        z: Span,
        at: Array = np.eye(4),
        finish: str = "matt",
        share: float = 1.0,
        free_path: float = 0.0,
    ) -> None:
        self.spans = (x, y, z)
        self.top = z[1]
        self.scene_to_box = np.linalg.inv(at)
        self.finish = finish
        self.share = share
        self.free_path = free_path

    def intersect(self, origin: Array, rays: Array, rng: Random) -> Array:
        """Gives the range at which each of 3 x N rays enters the box, or infinity."""
        starts = transform(self.scene_to_box, origin)
        directions = self.scene_to_box[:3, :3].astype("f4") @ rays
        enter = np.zeros(rays.shape[1], "f4")
        leave = np.full(rays.shape[1], np.inf, "f4")
        with np.errstate(all="ignore"):
            for (low, high), start, direction in zip(self.spans, starts, directions):
                a = np.float32(low - start) / direction
                b = np.float32(high - start) / direction
                enter = np.maximum(enter, np.minimum(a, b))
                leave = np.minimum(leave, np.maximum(a, b))
        if self.free_path:
            enter = enter + rng.exponential(self.free_path, enter.size).astype("f4")
        return np.where((enter < leave) & (enter > 0), enter, np.float32(np.inf))


def floor(x: Span = FAR, y: Span = FAR, z: float = 0.0) -> Box:
    return Box(x, y, (z - 9, z))


def ramp(x: float, z: float, degrees: float, length: float) -> Box:
    """It rises from (x, z), over that length of x."""
    return Box((0, length / np.cos(np.radians(degrees))), FAR, (-1, 0), pose(x, 0, z, pitch=-degrees))


def walls(x: Span, y: Span, height: float = 2.5) -> list[Box]:
    """They enclose a room that spans x and y."""
    thickness = 0.2
    return [
        Box((x[0] - thickness, x[0]), y, (0, height)),
        Box((x[1], x[1] + thickness), y, (0, height)),
        Box(x, (y[0] - thickness, y[0]), (0, height)),
        Box(x, (y[1], y[1] + thickness), (0, height)),
    ]


def person(x: float, y: float) -> Box:
    return Box((x - 0.2, x + 0.2), (y - 0.2, y + 0.2), (0, 1.75))


def cast(boxes: list[Box], origin: Array, rays: Array, rng: Random) -> Array:
    """Gives the range of each of 3 x N rays. One that meets a mirror goes on, and gives its whole path."""
    box_ranges = [box.intersect(origin, rays, rng) for box in boxes]
    nearest = np.minimum.reduce(box_ranges)
    ranges = nearest.copy()
    for box, box_range in zip(boxes, box_ranges):
        if box.finish == "matt":
            continue
        affected = (box_range == nearest) & np.isfinite(box_range) & (rng.random(box_range.size) < box.share)
        ranges[affected] = np.inf
        if box.finish == "mirror":
            flip = np.array([1, 1, -1], "f4")
            mirrored_origin = origin * flip + (0, 0, 2 * box.top)
            above = [other for other in boxes if other.top > box.top + MIRROR_CLEARANCE]
            ranges[affected] = cast(above, mirrored_origin, rays[:, affected] * flip[:, None], rng)
    return ranges
