"""Times each Python call beside the C call, by turns on the same input, and prints the medians of CPU time.

After scripts/test: PYTHONPATH=build/python .venv/bin/python bench/python/calls.py build/python/libbench_python.so
"""

import ctypes
import functools
import itertools
import json
import sys
import tempfile
import time
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

import relief

ROUNDS = 100
SHORT_CALLS = 500  # that are timed together
LIDAR, CAMERA = 0, 1
POSE = np.eye(4)
NOISE = {"sigma_range": 0.1, "sigma_bearing": 0.002}
RIG = {
    "robot": {"footprint": [0.8, 0.6], "turning_radius": 1, "wheelbase": 0.6, "base_height": 0},
    "sensors": [
        {"name": "lidar", "type": "lidar", "mount": [0, 0, 1.5, 0, 0, 0, 1]},
        {
            "name": "camera",
            "type": "depth",
            "mount": [0, 0, 2, 1, 0, 0, 0],
            "width": 848,
            "height": 480,
            "intrinsics": {"fx": 425, "fy": 425, "cx": 423.5, "cy": 239.5},
        },
    ],
}

library = ctypes.CDLL(sys.argv[1])
clock = (0.05 * tick for tick in itertools.count())
rng = np.random.default_rng(1)
Calls = tuple[Callable[[], object], Callable[[], object]]


def c(name: str, *arguments: Any) -> Callable[[], object]:
    """The arguments are converted now, so that the time of that is not C's."""
    kinds = {float: ctypes.c_double, int: ctypes.c_size_t, str: str.encode, np.ndarray: np.ctypeslib.as_ctypes}
    converted = [kinds[type(argument)](argument) for argument in arguments]  # type: ignore[operator]
    return functools.partial(getattr(library, name), *converted)


def compare(title: str, prepare: Callable[[float], Calls], calls: int = 1) -> None:
    """`prepare` gives the call in C and that in Python, for a time. They take turns at going first."""
    microseconds = np.zeros((ROUNDS, 2))
    for i in range(ROUNDS):
        sides = prepare(next(clock))
        for side in (0, 1) if i % 2 else (1, 0):
            start = time.thread_time_ns()
            sides[side]()
            microseconds[i, side] = (time.thread_time_ns() - start) / 1e3 / calls
    in_c, in_python = np.median(microseconds, axis=0)
    print(f"{title:50}{in_c:10.2f}{in_python:10.2f}{in_python / in_c - 1:+8.0%}")


def room_scan(rings: int, columns: int) -> NDArray[np.float32]:
    """A room of 18 x 14 m, with a step of 0.3 m across the way to the goal."""
    up, around = np.meshgrid(-np.arctan2(1.5, np.linspace(0.5, 12, rings)), np.linspace(0, 2 * np.pi, columns, False))
    rays = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], -1).reshape(-1, 3) + 1e-9
    points = rays * (np.where(rays > 0, [9, 7, 1.5], [-9, -7, -1.5]) / rays).min(axis=1)[:, None]
    points[:, 2] += 0.3 * (abs(points[:, :2] - [3, 0]) < [0.3, 1]).all(axis=1) + rng.normal(0, 0.003, len(points))
    return points.astype(np.float32)


def readings_from(start: float, count: int) -> NDArray[np.float64]:
    times = start + 0.05 * np.arange(count) / count
    return np.c_[times, 30 + rng.normal(0, 0.1, count), 0.5 + rng.normal(0, 0.002, count), np.zeros((count, 3))]


def main(rig_file: str) -> None:
    starts = 3.0 * np.array(list(itertools.product(np.arange(-15.5, 16), repeat=2)))
    c("create", rig_file, starts, len(starts))()
    mapper, odometry, planner = relief.Map(RIG), relief.Odometry(RIG), relief.Planner(config=rig_file)
    finder, scanner, fleet = relief.Footholds(), relief.HeightScan(), relief.Fleet(starts, -starts)
    tracker, batch = relief.Tracker(NOISE), relief.TrackBatch(10000, {"model": "ekf", **NOISE})
    large, small = room_scan(128, 1024), room_scan(16, 1024)
    image = rng.normal(2000, 3, (480, 848)).astype(np.uint16)
    xy = rng.uniform(-6, 6, (10000, 2))
    slope, heights, estimates = np.ones(200 * 200, np.float32), np.ones(len(xy)), np.ones((10000, 22))

    def add_cloud(t: float, points: NDArray[np.float32], given: NDArray[Any]) -> Calls:
        return c("add_cloud", t, points, len(points)), lambda: mapper.add_cloud(LIDAR, given, t, POSE)

    def after_a_frame(t: float, calls: Calls) -> Calls:
        for call in add_cloud(t, small, small):
            call()
        return calls

    def scan_heights() -> None:
        for _ in range(SHORT_CALLS):
            scanner.scan(mapper, POSE)

    def add_readings(t: float) -> Calls:
        readings = readings_from(t, SHORT_CALLS)
        rows = readings[:, :3].tolist()

        def in_python() -> None:
            for when, distance, bearing in rows:
                tracker.add(when, distance, bearing)

        return c("add_readings", readings, SHORT_CALLS), in_python

    def command(t: float) -> Calls:
        navigator.add_odometry(t, POSE)
        return after_a_frame(t, (c("command", t), lambda: navigator.command(t)))

    print(f"{'':50}{'C, us':>10}{'Python':>10}")
    for points in large, small:
        for dtype in "float32", "float64":
            given = points.astype(dtype)
            compare(f"add_cloud, {len(points)} {dtype}", lambda t: add_cloud(t, points, given))
    compare(
        "add_depth, 848 x 480",
        lambda t: (c("add_depth", t, image, 848, 480), lambda: mapper.add_depth(CAMERA, image, t, POSE)),
    )
    compare("layer, after a frame", lambda t: after_a_frame(t, (c("copy_slope", slope), lambda: mapper.layer("slope"))))
    compare("heights_at, 10000", lambda t: (c("heights_at", xy, len(xy), heights), lambda: mapper.heights_at(xy)))
    compare(
        f"Odometry.add_scan, {len(small)}",
        lambda t: (c("add_scan", t, small, len(small)), lambda: odometry.add_scan(small, t)),
    )
    compare("Planner.plan, 6 m", lambda t: (c("plan"), lambda: planner.plan(mapper, (0.0, 0.0, 0.0), (6.0, 0.0, 0.0))))
    compare("Footholds.find", lambda t: (c("find_footholds"), lambda: finder.find(mapper)))
    compare("HeightScan.scan", lambda t: (c("scan_heights", SHORT_CALLS), scan_heights), SHORT_CALLS)

    c("create_navigator", rig_file)()
    navigator = relief.Navigator(mapper, plan_in_line=True)
    navigator.set_goals([(6, 0, 0)])
    compare("Navigator.command", command)

    log = readings_from(0, 10000)
    ranges, bearings = log[:, 1].copy(), log[:, 2].copy()
    compare("Tracker.add", add_readings, SHORT_CALLS)
    compare("track, 10000", lambda t: (c("track", log, len(log), estimates), lambda: relief.track(log, NOISE)))
    compare(
        "TrackBatch.add, 10000", lambda t: (c("add_sweep", t, ranges, bearings), lambda: batch.add(t, ranges, bearings))
    )
    compare(f"Fleet.step, {len(starts)}", lambda t: (c("step_fleet"), fleet.step))


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(RIG, file)
        file.flush()
        main(file.name)
