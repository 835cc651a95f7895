"""A lidar without poses drives among sheds. Its scans and an IMU's samples are written as folders or as bags."""

from functools import lru_cache

import numpy as np

from staged import FLOOR, numbers, pose, scan

EPOCH = 1_700_000_000
RADIUS = 6
SPEED = 3
MOUNT = pose(0.2, 0, 0.8)
SHEDS = [(0, 6, 1.5), (11, 1, 1.5), (12, 10, 2), (3, 17, 1), (-10, 12, 2), (-11, 2, 1), (-2, -5, 1.5), (6, -4, 1)]
YARD = [FLOOR, *(((x - half, y - half, 0), (x + half, y + half, 3)) for x, y, half in SHEDS)]


def turned(time):
    """Radians round the circle, from rest."""
    time = max(time, 0)
    return SPEED * (time - 1 + np.exp(-time)) / RADIUS


def circle(time):
    angle = turned(time)
    return pose(RADIUS * np.sin(angle), RADIUS * (1 - np.cos(angle)), yaw=np.degrees(angle))


@lru_cache
def scans(count):
    """Pairs of a time from 0 and the points, at 10 Hz."""
    random = np.random.default_rng(1)
    return [(k / 10, scan(YARD, circle(k / 10) @ MOUNT, random)) for k in range(count)]


def imu_rows(seconds, mount=MOUNT, slope=0):
    """Rows of time, turn rate and acceleration at 100 Hz. The yard rises along x by `slope` degrees."""
    step = 1e-3
    gravity = pose(pitch=slope)[:3, :3] @ [0, 0, 9.80665]
    rows = []
    for time in np.arange(-0.2, seconds + 0.2, 0.01):
        before, now, after = (circle(time + k * step) @ mount for k in (-1, 0, 1))
        turn_rate = [0, 0, (turned(time + step) - turned(time - step)) / (2 * step)]
        acceleration = (before + after - 2 * now)[:3, 3] / step**2 + gravity
        rows.append([EPOCH + time, *(turn_rate @ now[:3, :3]), *(acceleration @ now[:3, :3])])
    return np.array(rows)


def write_scans(folder, count, name=lambda k, time: f"scan{k}.bin"):
    folder.mkdir(exist_ok=True)
    for k, (time, points) in enumerate(scans(count)):
        np.pad(points, ((0, 0), (0, 1))).astype("<f4").tofile(folder / name(k, EPOCH + time))
    return folder


def write_recording(folder, count, more=""):
    """`more` goes into the rig."""
    write_scans(folder, count)
    (folder / "lidar.txt").write_text("".join(f"{EPOCH + k / 10:.1f} scan{k}.bin\n" for k in range(count)))
    sensor = f"{{name: lidar, type: lidar, frames: lidar.txt, mount: {numbers(MOUNT)}}}"
    (folder / "rig.yaml").write_text(f"sensors:\n- {sensor}\n{more}\n")
    return folder


def position_errors(out, mount=np.eye(4), start=np.eye(4), epoch=EPOCH):
    """Metres for each row of the trajectory, which is of a base at `mount` that began at `start`."""
    rows = np.loadtxt(out / "trajectory.txt")
    truth = [(start @ np.linalg.inv(mount) @ circle(time - epoch) @ mount)[:3, 3] for time in rows[:, 0]]
    return np.linalg.norm(rows[:, 1:4] - truth, axis=1)


def imu(ros, row, frame):
    """A sensor_msgs/Imu without an orientation."""
    turn_rate, acceleration = (ros.new("geometry_msgs/Vector3", *values) for values in (row[1:4], row[4:]))
    orientation = ros.new("geometry_msgs/Quaternion", 0, 0, 0, 0), np.r_[-1.0, np.zeros(8)]
    header = ros.header(row[0], frame)
    return ros.new("sensor_msgs/Imu", header, *orientation, turn_rate, np.zeros(9), acceleration, np.zeros(9))
