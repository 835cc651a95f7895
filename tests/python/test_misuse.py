"""A wrong use raises an exception that names the cause, and never ends the process."""

import contextlib
import copy
import inspect
import itertools
import os
import random
import sys
import threading
import time

import numpy as np
import pytest

import relief
from conftest import LIDAR, all_bytes, at_the_end_of_memory, map_of, run_together
from scene import lidar_scan

POINTS = lidar_scan(0)
SEEDS = int(os.environ.get("RELIEF_SEEDS", 3))
EYE = np.eye(4)
NOISE = {"sigma_range": 0.1, "sigma_bearing": 0.002}
ENDLESS = {}
ENDLESS["robot"] = ENDLESS


def huge(*shape):
    return np.broadcast_to(np.float32(1), shape)


REFUSALS = [
    (lambda m: relief.Map({"robot": {"max_stp": 1}}), r'"robot.max_stp"; the nearest is "robot.max_step"'),
    (lambda m: relief.Map({"robot": {"max_step": 9}}), r"robot.max_step is 9, but must be from 0.02 to 2 m"),
    (lambda m: relief.Map({"robot": {"max_step": None}}), r"robot.max_step is .null."),
    (lambda m: relief.Map({"robot": {"max_step": float("nan")}}), r"robot.max_step is"),
    (lambda m: relief.Map({"robot": {"max_step": print}}), r"robot.max_step has a wrong value"),
    (lambda m: relief.Map({"robot": {"footprint": huge(10**12)}}), r"robot.footprint has a wrong value"),
    (lambda m: relief.Map({"robot.max_step=0.1 #": 1}), r"no setting"),
    (lambda m: relief.Map({"robot.max_step\0": 1}), r"NUL"),
    (lambda m: relief.Map({"robbot": {}}), r'no setting "robbot"'),
    (lambda m: relief.Map(ENDLESS), r"no setting"),
    (lambda m: relief.Map("rig.yaml"), r"a file goes in config="),
    (lambda m: relief.Map(config="absent.yaml"), r"absent.yaml"),
    (lambda m: relief.Planner({"planer": "lattice"}), r'nearest is "planner"'),
    (lambda m: relief.Tracker(), r"sigma_range and sigma_bearing"),
    (lambda m: relief.settings("maps"), r"one of: map, "),
    (lambda m: m.add_sensor({"type": "radar"}), r"type is .radar., but must be one of: depth, lidar"),
    (lambda m: m.add_sensor({"type": "lidar", "mount": [0, 0, 1]}), r"mount must be a list of 7"),
    (lambda m: m.add_sensor({"name": "sensor0", "type": "lidar"}), r"two sensors are named sensor0"),
    (lambda m: m.add_cloud(0, POINTS.T, 1, EYE), r"points must have the shape \(N, 3\), but has \(3, 21600\)"),
    (lambda m: m.add_cloud(0, POINTS + 0j, 1, EYE), r"points must hold real numbers, but holds complex"),
    (lambda m: m.add_cloud(0, [[1, 2, 3], [4]], 1, EYE), r"points must"),
    (lambda m: m.add_cloud(0, np.ma.masked_less(POINTS, 0), 1, EYE), r"points is a masked array"),
    (lambda m: m.add_cloud(0, huge(10**12, 3), 1, EYE), r"points has 1000000000000 rows"),
    (lambda m: m.add_cloud(1, POINTS, 1, EYE), r"sensor 1 is not a lidar"),
    (lambda m: m.add_cloud(0, POINTS, np.nan, EYE), r"time"),
    (lambda m: m.add_cloud(0, POINTS, 1, np.eye(3)), r"pose must have the shape \(4, 4\), or \(7,\)"),
    (lambda m: m.add_cloud(0, POINTS, 1, EYE + np.eye(4, k=-3)), r"pose: .* is it transposed"),
    (lambda m: m.add_cloud(0, POINTS, 1, np.diag([1, 1, -1, 1])), r"pose: .* not a rotation"),
    (lambda m: m.add_cloud(0, POINTS, 1, EYE, times=POINTS[:, 0]), r"times needs a trajectory"),
    (lambda m: m.add_cloud(0, POINTS, 1, EYE, times=[0], trajectory=[]), r"times must have the shape \(21600,\)"),
    (lambda m: m.add_cloud(0, POINTS, 1, EYE, trajectory=np.ones((33, 8))), r"trajectory has 33 poses"),
    (lambda m: m.add_depth(0, np.ones((4, 4)), 1, EYE), r"sensor 0 is not a camera"),
    (lambda m: m.add_depth(0, np.ones((4, 4), int), 1, EYE), r"image must hold floats in metres or uint16"),
    (lambda m: m.add_depth(0, huge(10**6, 10**6), 1, EYE), r"image must have the shape"),
    (lambda m: m.heights_at([1, 2]), r"xy must have the shape \(N, 2\), but has \(2,\)"),
    (lambda m: m.layer("slop"), r"no layer 'slop'; there are: elevation"),
    (lambda m: m.save("a\0b"), r"path holds a NUL"),
    (lambda m: m.layer("slope").path_cost([], (1, 1)), r"holds float32, but costs are uint8"),
    (lambda m: relief.Layer(np.ones((2, 2), int), (0, 0), 1), r"values must be uint8 or floats"),
    (lambda m: relief.Layer(np.ones((2, 2)), (0, 0), 0), r"resolution is 0"),
    (lambda m: relief.Terrain(m.layer("cost"), EYE, EYE), r"normal_x must have the shape \(200, 200\)"),
    (lambda m: relief.Planner().plan(m, (0, 0), (1, 1, 0)), r"start must have the shape \(3,\)"),
    (lambda m: relief.track(np.ones((5, 4)), NOISE), r"readings must have the shape \(N, 3\) or \(N, 6\)"),
    (lambda m: relief.Fleet([[0, 0]], [[5, 0], [6, 0]]), r"goal must have the shape \(1, 2\)"),
    (lambda m: relief.Fleet([[0, 0]], [[5, 0]], radius=-1), r"robot 0: radius is -1"),
    (lambda m: relief.Fleet([[0, 0]], [[5, 0]]).send(-1, (0, 0)), r"no robot -1 among 1"),
    (lambda m: copy.copy(m), r"a Map cannot be copied"),
    (lambda m: m.__init__(), r"initialised before"),
]


@pytest.mark.parametrize("call, message", REFUSALS, ids=[message[:40] for _, message in REFUSALS])
def test_a_refusal_names_its_cause_and_changes_nothing(mapper, call, message):
    before = all_bytes(mapper)
    with pytest.raises((relief.InputError, TypeError), match=message):
        call(mapper)
    assert all_bytes(mapper) == before


def test_a_closed_map_says_so(mapper):
    mapper.close()
    mapper.close()
    with pytest.raises(relief.ClosedError, match="this Map is closed"):
        mapper.layer("cost")


@pytest.mark.parametrize("kind", [relief.Map, relief.Mapping])
def test_nothing_is_read_past_a_views_end(kind):
    expected = all_bytes(map_of(POINTS, kind))
    last_columns = at_the_end_of_memory(np.c_[POINTS[:, 0], POINTS])[:, 1:]
    every_other = at_the_end_of_memory(np.repeat(POINTS, 2, axis=0)[:-1])[::2]
    for points in last_columns, every_other, np.lib.stride_tricks.as_strided(last_columns):
        assert all_bytes(map_of(points, kind)) == expected


@pytest.mark.parametrize("kind", [relief.Map, relief.Mapping])
def test_threads_share_a_map_until_one_closes_it(kind):
    mapper = map_of(POINTS, kind)
    planner = relief.Planner({"robot": {"footprint": [0.6, 0.4]}})
    rounds = [threading.Semaphore(0) for _ in range(4)]

    def until_closed(call, done):
        def loop():
            try:
                with pytest.raises(relief.ClosedError):
                    while True:
                        assert call()
                        done.release()
            finally:
                done.release(100)

        return loop

    def close():
        for done in rounds * 5:
            done.acquire()
        planner.close()
        mapper.close()

    calls = [
        lambda: mapper.add_cloud(0, POINTS, 1, EYE) is None,
        lambda: abs(mapper.heights_at([[1, 2]])[0] - 0.2) < 0.002,
        *[lambda: planner.plan(mapper, (0, 0, 0), (2, 0, 0))["distance"][-1] == pytest.approx(2)] * 2,
    ]
    run_together(*map(until_closed, calls, rounds), close)


def test_a_call_lets_other_threads_run(mapper):
    """With a long switch interval, the other thread gets the interpreter's lock only where a call gives it up."""
    ticks = []
    stop = threading.Event()

    def tick():
        while not stop.wait(0.0005):
            ticks.append(1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=tick)
    thread.start()
    try:
        ticks.clear()
        deadline = time.monotonic() + 60
        while not ticks and time.monotonic() < deadline:
            mapper.add_cloud(0, POINTS, 1, EYE)
        assert ticks
    finally:
        stop.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_refused_its_parents_map():
    mapper = map_of(POINTS, relief.Mapping, {"compute": {"threads": 2}})
    child = os.fork()
    if child == 0:
        try:
            with pytest.raises(relief.ClosedError, match="parent process"):
                mapper.layer("cost")
            mapper.close()
            del mapper
            os._exit(0 if map_of(POINTS).report()["used"] else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0 and mapper.report()["used"]


def live_objects():
    mapper = map_of(POINTS[::7], relief.Map, {"map": {"size": 8}})
    mapping = map_of(POINTS[::7], relief.Mapping, {"map": {"size": 8}})
    tracker = relief.Tracker(NOISE)
    navigator = relief.Navigator(mapping, {"sampling": {"rollouts": 320}})
    return [
        navigator,
        navigator.command(0),
        mapper,
        mapping,
        mapper.layer("cost"),
        mapper.layer("slope"),
        mapper.terrain(),
        relief.Planner({"robot": {"footprint": [0.6, 0.4]}, "search": {"max_expansions": 100}}),
        relief.Odometry(),
        relief.Odometry().add_scan(POINTS, 0),
        relief.Footholds(),
        relief.HeightScan(),
        tracker,
        tracker.add(0, 5, 0),
        relief.TrackBatch(3, {"model": "ekf", **NOISE}),
        relief.Fleet([[0, 0], [3, 0], [0, 3]], [[3, 3], [0, 2], [2, 0]]),
    ]


def arguments_for(name, rng, objects):
    """Mostly a value that passes the binding's own checks, so that odd numbers reach the library."""
    odd = [0.0, -1.0, 1.0, 1e-320, 1e9, -1e18, 1e38, 1e308, np.inf, -np.inf, np.nan]

    def numbers(*shape):
        array = np.random.default_rng(rng.getrandbits(32)).uniform(-2, 2, shape)
        for _ in range(rng.choice([0, 1, 1, 4]) if array.size else 0):
            array.flat[rng.randrange(array.size)] = rng.choice(odd)
        return array

    shapes = dict(points=(50, 3), times=(50,), image=(4, 4), xy=(9, 2), placements=(4, 3), footprint=(2,), origin=(2,))
    shapes |= dict(bounds=(4,), start=(3,), state=(4,), position=(2,), ranges=(3,), bearings=(3,), readings=(5, 6))
    shapes |= dict(values=(3, 3), goals=(2, 3), samples=(1, 7))
    usual = {
        "pose": lambda: [*numbers(3), 0, 0, 0, 1],
        "trajectory": lambda: np.c_[[-1e3, 1e3], numbers(2, 3), [[0, 0, 0, 1]] * 2],
        "covariance": lambda: np.diag(abs(numbers(4))),
        "goal": lambda: numbers(rng.choice([2, 3])),
        "sensor": lambda: rng.choice([0, 0, 0, 1, -1, numbers(3)]),
        "robot": lambda: rng.choice([0, 1, 2, 3, -1]),
        "name": lambda: rng.choice(list(relief.layers())),
        "terrain": lambda: rng.choice(objects),
        "map": lambda: rng.choice(objects[2:4]),
        "elevation": lambda: rng.choice(objects[2:6]),
        "settings": lambda: rng.choice([LIDAR, NOISE]),
        "others": lambda: np.frombuffer(numbers(14).tobytes(), relief.Fleet([[0, 0]], [[1, 0]]).bodies().dtype),
    }
    if rng.random() < 0.1:
        return rng.choice([None, "", b"x", 2**70, [], {}, object(), huge(10**13, 3), *objects])
    if name in usual:
        return usual[name]()
    return numbers(*shapes[name]) if name in shapes else rng.choice([rng.random()] * len(odd) + odd)


def call_with_odd_arguments(target, rng, objects):
    """Gives the number of calls that returned."""
    returned = 0
    for name in dir(type(target)):
        if name.startswith("__") and name != "__repr__" or name in ("close", "save", "write"):
            continue
        try:
            member = getattr(target, name)
            if callable(member):
                parameters = inspect.signature(member).parameters.values()
                chosen = [p.name for p in parameters if p.default is p.empty or rng.random() < 0.5]
                member(**{parameter: arguments_for(parameter, rng, objects) for parameter in chosen})
            returned += 1
        except (relief.Error, TypeError, ValueError, OverflowError, AttributeError):
            pass
    return returned


@pytest.mark.parametrize("seed", range(SEEDS))
def test_odd_arguments_never_crash(seed):
    rng = random.Random(seed)
    objects = live_objects()
    for target in objects:
        assert sum(call_with_odd_arguments(target, rng, objects) for _ in range(12))


def test_odd_numbers_in_what_objects_are_made_of():
    rng = random.Random(0)
    objects = live_objects()

    def odd(name):
        return arguments_for(name, rng, objects)

    def odd_terrain():
        cost = relief.Layer(np.zeros((3, 3), np.uint8), odd("origin"), odd("resolution"))
        return relief.Terrain(cost, odd("values"), odd("values"))

    calls = [
        lambda: relief.Layer(odd("values"), odd("origin"), odd("resolution"), "elevation").png(),
        lambda: relief.Planner({"unknown": "allowed"}).plan(odd_terrain(), odd("start"), odd("start")),
        lambda: relief.Fleet([odd("position")], [odd("position")], obstacles=odd("placements") + 9).step(),
        lambda: relief.track(np.sort(abs(odd("readings")), axis=0), NOISE, smooth=True),
    ]
    for call in calls:
        returned = 0
        for _ in range(30 + 10 * SEEDS):
            with contextlib.suppress(relief.Error, TypeError, ValueError, OverflowError, MemoryError):
                call()
                returned += 1
        assert returned


def test_closed_and_bare_objects_never_crash():
    rng = random.Random(0)
    objects = live_objects()
    bare = [type(target).__new__(type(target)) for target in objects]
    for target in objects:
        getattr(target, "close", list)()
    for target in objects + bare:
        assert sum(call_with_odd_arguments(target, rng, objects + bare) for _ in range(2))


def calls_on_shared_arrays():
    """Each call, with the arrays that it reads."""
    camera = {"type": "depth", "width": 160, "height": 120, "intrinsics": {"fx": 99, "fy": 99, "cx": 80, "cy": 60}}
    mapping, odometry, clock = map_of(POINTS, relief.Mapping), relief.Odometry(), itertools.count(1)
    mapping.add_sensor({**camera, "mount": [0, 0, 2, 1, 0, 0, 0]})
    terrain = mapping.terrain()
    cost, normals = terrain.cost, terrain.normal_y
    planner = relief.Planner({"robot": {"footprint": [0.6, 0.4], "turning_radius": 0.8}})
    points, image, xy = POINTS.copy(), np.full((120, 160), 2, "f4"), np.ones((5000, 2))
    readings = np.c_[np.arange(2000), np.ones((2000, 5))]
    return {
        "add_cloud": (lambda: mapping.add_cloud(0, points, next(clock), EYE), [points]),
        "add_depth": (lambda: mapping.add_depth(1, image, next(clock), EYE), [image]),
        "add_scan": (lambda: odometry.add_scan(points, 0.1 * next(clock)), [points]),
        "heights_at": (lambda: mapping.heights_at(xy), [xy]),
        "plan": (lambda: planner.plan(terrain, (1, 1.5, 0), (5, 1.5, 0)), [cost.values, normals]),
        "png": (relief.Layer(normals, (0, 0), 1, "normal_y").png, [normals]),
        "track": (lambda: relief.track(readings, NOISE, smooth=True), [readings]),
        "fleet": (lambda: relief.Fleet([[1, 1.5]], [[5, 1.5]], cost=cost, radius=0.2).step(), [cost.values]),
    }


@pytest.mark.parametrize("name", ["add_cloud", "add_depth", "add_scan", "heights_at", "plan", "png", "track", "fleet"])
def test_arrays_that_another_thread_changes_never_crash(name):
    call, arrays = calls_on_shared_arrays()[name]
    rng = np.random.default_rng(1)
    originals = [array.copy() for array in arrays]
    noise = [np.frombuffer(rng.bytes(a.nbytes), a.dtype).reshape(a.shape) for a in arrays]
    done = threading.Event()

    def scribble():
        while not done.is_set():
            for array, values in zip(arrays * 2, noise + originals):
                np.copyto(array, values)

    def keep_calling():
        try:
            for _ in range(3 * SEEDS):
                with contextlib.suppress(relief.InputError, relief.NoResultError):
                    call()
        finally:
            done.set()

    run_together(scribble, keep_calling)
    call()
