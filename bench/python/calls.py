"""Times each Python call beside the C call, by turns on the same input."""

import ctypes
import functools
import itertools
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np

import relief
from inputs import CAMERA, LIDAR, NOISE, Inputs, Times

ROUNDS = 100
SHORT_CALLS = 500  # that are timed together
POSE = np.eye(4)

library = ctypes.CDLL(str(Path(relief.__file__).parents[1] / "libbench_python.so"))
clock = (0.05 * tick for tick in itertools.count())
Calls = tuple[Callable[[], object], Callable[[], object]]


def c(name: str, *arguments: Any) -> Callable[[], object]:
    """The arguments are converted now, so that the time of that is not C's."""
    kinds = {float: ctypes.c_double, int: ctypes.c_size_t, str: str.encode, np.ndarray: np.ctypeslib.as_ctypes}
    converted = [kinds[type(argument)](argument) for argument in arguments]  # type: ignore[operator]
    return functools.partial(getattr(library, name), *converted)


class Comparison:
    def __init__(self) -> None:
        self.in_c: Times = {}
        self.in_python: Times = {}

    def add(self, feature: str, prepare: Callable[[float], Calls], calls: int = 1) -> None:
        """`prepare` gives the call in C and that in Python, for a time. They take turns at going first."""
        seconds = np.zeros((ROUNDS, 2))
        for i in range(ROUNDS):
            sides = prepare(next(clock))
            for side in (0, 1) if i % 2 else (1, 0):
                start = time.thread_time_ns()
                sides[side]()
                seconds[i, side] = (time.thread_time_ns() - start) / 1e9 / calls
        self.in_c[feature], self.in_python[feature] = np.median(seconds, axis=0)


def time_terrain(times: Comparison, given: Inputs, rig_file: str) -> None:
    mapper = relief.Map(given.rig)
    odometry = relief.Odometry(given.rig)
    planner = relief.Planner(config=rig_file)
    finder = relief.Footholds()
    scanner = relief.HeightScan()
    image, places = given.image, given.places
    scans = itertools.cycle(given.scans)
    slope = mapper.layer("slope").values.copy()
    heights = np.ones(len(places))

    def add_cloud(t: float, dtype: str = "float32") -> Calls:
        scan = next(scans)
        points = scan.astype(dtype, copy=False)
        return c("add_cloud", t, scan, len(scan)), lambda: mapper.add_cloud(LIDAR, points, t, POSE)

    def add_depth(t: float) -> Calls:
        return c("add_depth", t, image, *image.shape[::-1]), lambda: mapper.add_depth(CAMERA, image, t, POSE)

    def add_scan(t: float) -> Calls:
        scan = next(scans)
        return c("add_scan", t, scan, len(scan)), lambda: odometry.add_scan(scan, t)

    def after_a_frame(t: float, calls: Calls) -> Calls:
        for call in add_cloud(t):
            call()
        return calls

    def scan_heights() -> None:
        for _ in range(SHORT_CALLS):
            scanner.scan(mapper, POSE)

    def command(t: float) -> Calls:
        navigator.add_odometry(t, POSE)
        return after_a_frame(t, (c("command", t), lambda: navigator.command(t)))

    times.add("scan", add_cloud)
    times.add("scan of doubles", lambda t: add_cloud(t, "float64"))
    times.add("image", add_depth)
    times.add("layer", lambda t: after_a_frame(t, (c("copy_slope", slope), lambda: mapper.layer("slope"))))
    times.add("heights", lambda t: (c("heights_at", places, len(places), heights), lambda: mapper.heights_at(places)))
    times.add("odometry", add_scan)
    times.add("plan", lambda t: (c("plan", given.goal[0]), lambda: planner.plan(mapper, (0.0, 0.0, 0.0), given.goal)))
    times.add("footholds", lambda t: (c("find_footholds"), lambda: finder.find(mapper)))
    times.add("height scan", lambda t: (c("scan_heights", SHORT_CALLS), scan_heights), SHORT_CALLS)

    c("create_navigator", rig_file, given.goal[0])()
    navigator = relief.Navigator(mapper, plan_in_line=True)
    navigator.set_goals([given.goal])
    times.add("drive", command)


def time_tracks_and_fleet(times: Comparison, given: Inputs) -> None:
    tracker = relief.Tracker(NOISE)
    batch = relief.TrackBatch(given.count, {"model": "ekf", **NOISE})
    fleet = relief.Fleet(given.starts, -given.starts)
    log = given.log
    ranges, bearings = log[:, 1].copy(), log[:, 2].copy()
    estimates = np.ones((len(log), 22))

    def add_readings(t: float) -> Calls:
        readings = given.readings_from(t, SHORT_CALLS)
        rows = readings[:, :3].tolist()

        def in_python() -> None:
            for when, distance, bearing in rows:
                tracker.add(when, distance, bearing)

        return c("add_readings", readings, SHORT_CALLS), in_python

    times.add("reading", add_readings, SHORT_CALLS)
    times.add("log", lambda t: (c("track", log, len(log), estimates), lambda: relief.track(log, NOISE)))
    times.add("batch", lambda t: (c("add_sweep", t, ranges, bearings), lambda: batch.add(t, ranges, bearings)))
    times.add("fleet", lambda t: (c("step_fleet"), fleet.step))


def time_calls(given: Inputs, folder: Path) -> Comparison:
    rig_file = str(given.write_rig(folder))
    times = Comparison()
    c("create", rig_file, given.starts, len(given.starts), given.count)()
    time_terrain(times, given, rig_file)
    time_tracks_and_fleet(times, given)
    c("destroy")()
    return times
