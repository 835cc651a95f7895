"""Short drives among boxes, recorded as folders, whose poses and rig can then be spoiled."""

import json

import numpy as np
from PIL import Image

FLOOR = ((-60, -60, -1), (60, 60, 0))
YARD = [FLOOR, ((9, -6, 0), (9.3, 6, 2)), ((5, 2, 0), (5.6, 2.6, 0.5)), ((2, -4, 0), (3, -3, 1.5))]
INTRINSICS = {"fx": 84, "fy": 84, "cx": 79.5, "cy": 59.5}


def pose(x=0, y=0, z=0, roll=0, pitch=0, yaw=0):
    """Angles are in degrees, and a positive pitch looks down."""
    matrix = np.eye(4)
    for angle, (a, b) in ((roll, (1, 2)), (pitch, (2, 0)), (yaw, (0, 1))):
        turn = np.eye(4)
        turn[a, a] = turn[b, b] = np.cos(np.radians(angle))
        turn[b, a] = np.sin(np.radians(angle))
        turn[a, b] = -turn[b, a]
        matrix = turn @ matrix
    matrix[:3, 3] = x, y, z
    return matrix


OPTICAL = pose(roll=-90, yaw=-90)
LIDAR_MOUNT = pose(z=0.8)
CAMERA_MOUNT = pose(0.3, 0, 0.8, pitch=25) @ OPTICAL


def numbers(matrix):
    """x, y, z, qx, qy, qz, qw. The quaternion is the main eigenvector of a matrix that is made from the rotation."""
    turn = matrix[:3, :3]
    skew = (turn - turn.T)[[2, 0, 1], [1, 2, 0]]
    outer = np.block([[turn + turn.T - np.trace(turn) * np.eye(3), skew[:, None]], [skew, np.trace(turn)]])
    return [*matrix[:3, 3].tolist(), *np.linalg.eigh(outer)[1][:, -1].tolist()]


def bend(time):
    return pose(10 * np.sin(0.15 * time), 10 - 10 * np.cos(0.15 * time), yaw=np.degrees(0.15 * time))


def straight(time):
    return pose(1.5 * time)


def cast(boxes, eye, rays):
    """How many times its own length each ray goes, before it meets a box."""
    reach = np.full(len(rays), np.inf)
    with np.errstate(all="ignore"):
        for box in boxes:
            crossings = (np.array(box)[:, None] - eye[:3, 3]) / (rays @ eye[:3, :3].T)
            enter, leave = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
            reach = np.where((enter > 0) & (enter < leave), np.minimum(reach, enter), reach)
    return reach


def scan(boxes, eye, random, grass=0.0):
    """`grass` is how far a ray may stop above what it would hit, in metres."""
    around, up = (grid.ravel() for grid in np.meshgrid(np.arange(0, 6.28, 0.04), np.linspace(-0.5, 0.2, 24)))
    rays = np.c_[np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
    reach = cast(boxes, eye, rays) + random.normal(0, 0.01, len(rays))
    reach *= 1 - random.uniform(0, grass / LIDAR_MOUNT[2, 3], len(rays))
    return rays[reach < 50] * reach[reach < 50, None]


def depth(boxes, eye, random):
    row, column = np.mgrid[:120, :160].reshape(2, -1)
    rays = np.c_[(column - 79.5) / 84, (row - 59.5) / 84, np.ones(row.size)]
    reach = cast(boxes, eye, rays) * random.normal(1, 0.003, row.size)
    return np.where(reach < 10, 1000 * reach, 0).reshape(120, 160).astype("u2")


class Drive:
    """Four seconds at 10 Hz. `scene` is a list of boxes, or gives one for a time."""

    def __init__(self, folder, kind="lidar", scene=YARD, path=bend, mount=None, **effects):
        self.folder = folder
        self.path = path
        if mount is None:
            mount = LIDAR_MOUNT if kind == "lidar" else CAMERA_MOUNT
        self.sensor = {"name": "front", "type": kind, "frames": "frames.txt", "mount": numbers(mount)}
        if kind == "depth":
            self.sensor["intrinsics"] = INTRINSICS
        random = np.random.default_rng(1)
        self.frames = [(k / 10, f"{k}.bin" if kind == "lidar" else f"{k}.png") for k in range(41)]
        for time, name in self.frames:
            view = scene(time) if callable(scene) else scene, path(time) @ mount, random
            if kind == "lidar":
                np.pad(scan(*view, **effects), ((0, 0), (0, 1))).astype("<f4").tofile(folder / name)
            else:
                Image.fromarray(depth(*view)).save(folder / name, compress_level=0)

    def describe(self, row=numbers, odometry=None, stamp=lambda time: time, robot=None, **sensor):
        """Writes the lists and the rig. `row` turns a pose into its row, and `sensor` goes over the true settings."""
        times = np.arange(-0.2, 4.3, 0.02)
        np.savetxt(self.folder / "poses.txt", [[100 + t, *row((odometry or self.path)(t))] for t in times], "%.7f")
        (self.folder / "frames.txt").write_text("".join(f"{100 + stamp(t):.3f} {name}\n" for t, name in self.frames))
        rig = {"poses": "poses.txt", "sensors": [{**self.sensor, **sensor}], **({"robot": robot} if robot else {})}
        (self.folder / "rig.yaml").write_text(json.dumps(rig))
        return self.folder
