"""The planners, the tracker and fleets, against geometry, closed forms and the command."""

import numpy as np
import pytest

import relief
import scene
from conftest import map_of
from scene import lidar_scan

SMALL_ROBOT = {"robot": {"footprint": [0.6, 0.4], "turning_radius": 0.8}}
NOISE = {"sigma_range": 0.1, "sigma_bearing": 0.002}


def walled_field():
    """A wall at x = 110 m, from y = -10 to 4 m."""
    values = np.zeros((200, 200), np.uint8)
    values[:140, 100] = relief.Cost.LETHAL
    return relief.Layer(values, (100, -10), 0.1)


@pytest.mark.parametrize("kind", ["hybrid", "lattice"])
def test_a_path_goes_round_a_wall(kind):
    planner = relief.Planner({"planner": kind, **SMALL_ROBOT})
    path = planner.plan(walled_field(), (105, 0, 0), (115, 0, 0))
    kept = path.copy()
    planner.plan(walled_field(), (102, 5, 1), (103, 8, 1))
    planner.close()
    np.testing.assert_array_equal(path, kept)

    assert (path["x"][0], path["x"][-1], path["y"][-1]) == pytest.approx((105, 115, 0), abs=1e-6)
    assert path["y"][np.argmin(abs(path["x"] - 110))] > 4.2
    assert path["distance"][-1] == pytest.approx(np.hypot(np.diff(path["x"]), np.diff(path["y"])).sum(), rel=0.01)
    assert abs(path["curvature"]).max() <= 1 / 0.8 + 1e-6 and set(path["direction"]) <= {-1, 1}
    assert (np.diff(path["time"]) > 0).all() and path["speed"][-1] == 0 and not path["cost"].any()


def test_no_path_says_why():
    with pytest.raises(relief.NoPathError, match="goal") as raised:
        relief.Planner(SMALL_ROBOT).plan(walled_field(), (105, 0, 0), (110, 0, 0))
    assert raised.value.outcome == "goal_blocked"


def test_a_map_brings_its_side_slopes(mapper):
    strict = relief.Planner({"robot": {**SMALL_ROBOT["robot"], "max_side_slope_deg": 3}})
    assert len(strict.plan(mapper.layer("cost"), (0, 0, 0), (2, 0, 0))) > 2
    for terrain in mapper, mapper.terrain():
        with pytest.raises(relief.NoPathError, match="roll by 5.7 degrees"):
            strict.plan(terrain, (0, 0, 0), (2, 0, 0))


def test_a_saved_map_gives_the_commands_path(tmp_path):
    folder = tmp_path / "map"
    map_of(lidar_scan(0), relief.Mapping, SMALL_ROBOT).write(folder)
    scene.relief("plan", folder, "--start=1,1.5,0", "--goal=5,1.5,0", "-o", tmp_path / "path.csv", check=True)
    expected = np.genfromtxt(tmp_path / "path.csv", delimiter=",", names=True)
    loaded = relief.Planner(SMALL_ROBOT).plan(relief.Terrain.load(folder), (1, 1.5, 0), (5, 1.5, 0))
    for path in relief.plan(folder, (1, 1.5, 0), (5, 1.5, 0)), loaded:
        for name in expected.dtype.names:
            np.testing.assert_allclose(path[name], expected[name], atol=2e-3)


def test_primitives_of_a_file(tmp_path):
    scene.relief("plan", "--turning-radius=2", "--write-primitives", tmp_path / "lattice.json", check=True)
    path = relief.Planner(primitives=tmp_path / "lattice.json").plan(walled_field(), (103, 0, 0), (117, 0, 0))
    assert 1 / 3.9 < abs(path["curvature"]).max() <= 1 / 2 + 1e-3


def readings_of_a_straight_drive(count=200):
    rng = np.random.default_rng(2)
    time = 0.1 * np.arange(count)
    x, y = 30 + 2 * time, 10 - time
    return np.c_[time, np.hypot(x, y) + rng.normal(0, 0.1, count), np.arctan2(y, x) + rng.normal(0, 0.002, count)], x


def test_a_tracker_and_a_log_agree_and_follow_the_vehicle():
    readings, true_x = readings_of_a_straight_drive()
    tracker = relief.Tracker(NOISE)
    assert tracker.predict(0) is None
    estimates = [tracker.add(*reading) for reading in readings]
    log = relief.track(readings, NOISE)
    for name in log.dtype.names:
        np.testing.assert_array_equal([getattr(estimate, name) for estimate in estimates], log[name])
    assert (estimates[0].use, estimates[1].use) == (relief.ReadingUse.STARTED, relief.ReadingUse.USED)
    ahead = tracker.predict(21)
    assert (ahead.x, ahead.y, ahead.vx, ahead.vy) == pytest.approx((72, -11, 2, -1), abs=0.3)
    assert np.std(relief.track(readings, NOISE, smooth=True)["x"] - true_x) < np.std(log["x"] - true_x)


def test_a_sensor_that_stands_elsewhere():
    single = relief.Tracker(NOISE).add(0, 10, 0, sensor=(1.0, 2.0, np.pi / 2))
    log = relief.track([[0, 10, 0, 1, 2, np.pi / 2]], NOISE)
    assert (single.x, single.y) == (log["x"][0], log["y"][0]) == pytest.approx((1, 12), abs=1e-3)


def test_a_known_start_moves_on():
    tracker = relief.Tracker({"model": "ekf", "process_noise": 3, **NOISE})
    tracker.start(1, (5, 6, 1, -1), np.diag([1, 2, 3, 4]))
    ahead = tracker.predict(3)
    assert (ahead.x, ahead.y) == (7, 4) and ahead.covariance[0, 0] == pytest.approx(1 + 3 * 2**2 + 3 * 2**3 / 3)


def test_a_batch_gives_what_trackers_would():
    readings, _ = readings_of_a_straight_drive(20)
    settings = {"model": "ekf", **NOISE}
    batch = relief.TrackBatch(3, settings)
    for time, distance, bearing in readings:
        batch.add(time, [distance, np.nan, distance + 5], np.full(3, bearing))
    estimates = batch.estimates()
    assert estimates[0] == relief.track(readings, settings)[-1]
    assert estimates[2] == relief.track(readings + [0, 5, 0], settings)[-1]
    assert np.isnan(estimates[1]["x"]) and estimates[1]["use"] == relief.ReadingUse.ABSENT


def test_a_fleet_swaps_places_round_a_disc():
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False)
    start = 6 * np.c_[np.cos(angles), np.sin(angles)]
    radius = np.linspace(0.3, 0.6, 6)
    fleet = relief.Fleet(start, -start, {"dt": 0.05}, obstacles=[[0, 0, 1]], radius=radius, max_speed=1.5)
    for _ in range(2000):
        under_way = fleet.step()
        bodies = fleet.bodies()
        apart = np.linalg.norm(bodies["position"][:, None] - bodies["position"], axis=2) + 9 * np.eye(6)
        assert (apart >= radius[:, None] + radius).all() and (fleet.gaps() >= 0).all()
        assert (np.linalg.norm(bodies["position"], axis=1) >= 1 + radius).all()
        assert (np.linalg.norm(bodies["velocity"], axis=1) <= 1.5 + 1e-9).all()
        if not under_way:
            break
    np.testing.assert_allclose(bodies["position"], -start, atol=0.2)
    assert (bodies["state"] == relief.FleetState.ARRIVED).all() and fleet.report()["steps"] > 100


def test_a_robot_on_a_map_takes_a_new_place_and_goal():
    fleet = relief.Fleet([[105, 0]], [[106, 0]], cost=walled_field())
    with pytest.raises(relief.InputError, match="lethal"):
        fleet.send(0, (110, 0))
    fleet.locate(0, (104, 1), margin=0.1)
    fleet.send(0, (115, 0))
    assert tuple(fleet.bodies()["position"][0]) == (104, 1)
    route = np.array([fleet.step_one(0, fleet.bodies()[:0])["position"] for _ in range(200)])
    assert route[:, 1].max() > 4.5 and route[-1] == pytest.approx((115, 0), abs=0.2)


def test_a_planner_starts_from_the_robot_of_each_map():
    random = np.random.default_rng(1)
    floor, wall = random.uniform([-5, -5, -1.5], [5, 5, -1.5], (60000, 3)), random.uniform(-5, 5, (40000, 3))
    wall = (wall * [0.01, 1, 0.1] + [2, 0, -1])[abs(wall[:, 1]) > 0.9]  # its gate is 1.8 m wide
    narrow, wide = (
        map_of(np.r_[floor, wall], settings={"robot": {"drive": "differential", "footprint": [side, side]}})
        for side in (0.6, 2.2)  # square, since a short robot can shuffle through sideways
    )
    ends = (-1, 0, 0), (3.6, 0, 0)
    with relief.Planner() as planner:
        assert planner.plan(narrow, *ends)["x"][-1] == pytest.approx(3.6)
        with pytest.raises(relief.NoPathError) as failure:
            planner.plan(wide, *ends)
        assert failure.value.outcome == "no_path"
    with pytest.raises(relief.ClosedError):
        planner.plan(wide, *ends)
    assert len(relief.Planner({"robot": {"footprint": [1, 0.6]}}).plan(wide, *ends))
