"""The navigator, and what it shares with its map."""

import gc
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import relief
from conftest import LIDAR, run_together
from scene import lidar_scan

ROBOT = {"drive": "differential", "footprint": [0.6, 0.4]}
POINTS = lidar_scan(0)


def navigator_on_a_map(kind=relief.Map, **options):
    mapper = kind({"robot": ROBOT, "speed": {"max": 0.5}})
    mapper.add_sensor(LIDAR)
    return mapper, relief.Navigator(mapper, {"sampling": {"rollouts": 320}}, **options)


def stand(mapper, navigator, ticks):
    """The robot never moves. It gives the last command."""
    for tick in ticks:
        if mapper:
            mapper.add_cloud(0, POINTS, 0.05 * tick, np.eye(4))
        navigator.add_odometry(0.05 * tick, np.eye(4))
        command = navigator.command(0.05 * tick)
    return command


def test_the_mujoco_rover_arrives():
    example = Path(__file__).parents[2] / "examples/python/mujoco_rover.py"
    result = subprocess.run([sys.executable, example], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0 and result.stdout.startswith("arrived"), result.stdout + result.stderr


@pytest.mark.parametrize("kind", [relief.Map, relief.Mapping])
def test_it_drives_the_maps_robot(kind):
    mapper, navigator = navigator_on_a_map(kind, plan_in_line=True)
    assert stand(mapper, navigator, range(3)).state == "idle" and len(navigator.path()) == 0
    navigator.set_goals([(5, 0.4)])  # the default robot is too large to stand there
    command = stand(mapper, navigator, range(3, 10))
    path = navigator.path()
    assert command.state == "driving" and 0 < command.speed <= 0.5 and len(command.movers) == 0
    assert (path["x"][-1], path["y"][-1]) == pytest.approx((5, 0.4), abs=0.3) and path["speed"].max() <= 0.5
    assert command.remaining == pytest.approx(path["distance"][-1], abs=0.3)


@pytest.mark.parametrize("goals", [[(1, 2, 3, 4)], [(np.nan, 0)], None])
def test_refused_goals_stop_the_robot(goals):
    mapper, navigator = navigator_on_a_map(plan_in_line=True)
    navigator.set_goals([(5, 0, 0)])
    assert stand(mapper, navigator, range(10)).speed > 0
    with pytest.raises((relief.InputError, TypeError), match="goal"):
        navigator.set_goals(goals)
    assert stand(mapper, navigator, [10]).speed == 0


def test_it_halts_once_its_map_is_closed():
    mapper, navigator = navigator_on_a_map(relief.Mapping, plan_in_line=True)
    navigator.set_goals([(5, 0)])
    stand(mapper, navigator, range(10))
    mapper.close()
    del mapper
    gc.collect()
    command = stand(None, navigator, range(10, 40))
    assert (command.state, command.speed, command.yaw_rate) == ("halted", 0, 0)


def test_navigators_come_and_go_while_frames_are_added():
    class Robot(relief.Mapping):
        pass

    mapper, first = navigator_on_a_map(Robot)
    mapper.navigator = first  # a cycle, which the collector may break anywhere
    first.set_goals([(5, 0)])

    def come_and_go():
        for _ in range(10):
            relief.Navigator(mapper, {"sampling": {"rollouts": 320}}).set_goals([(1, 0)])

    run_together(lambda: stand(mapper, first, range(30)), come_and_go, come_and_go)
    assert mapper.totals()["frames"] == 30


def assert_drives_the_small_robot(mapper, *settings, **options):
    navigator = relief.Navigator(mapper, *settings, plan_in_line=True, **options)
    navigator.set_goals([(5, 0.4)])  # the default robot is too large to stand there
    command = stand(mapper, navigator, range(2030, 2040))
    assert command.state == "driving" and navigator.path()["speed"].max() <= 0.5


def test_a_recordings_rig_and_a_saved_mapping_give_their_robot(tmp_path):
    np.pad(POINTS, ((0, 0), (0, 1))).astype("<f4").tofile(tmp_path / "a.bin")
    (tmp_path / "lidar.txt").write_text("101 a.bin\n")
    rig = {"robot": ROBOT, "speed": {"max": 0.5}, "sensors": [{"name": "top", "frames": "lidar.txt", **LIDAR}]}
    (tmp_path / "rig.yaml").write_text(json.dumps(rig))
    mapping = relief.map_recording(tmp_path, still=True)
    mapping.save(tmp_path / "state")
    assert_drives_the_small_robot(mapping)
    assert_drives_the_small_robot(relief.Mapping.resume(tmp_path / "state"))


def test_a_state_without_a_robot_is_not_driven_as_the_default_one(tmp_path):
    rig = {"robot": ROBOT, "speed": {"max": 0.5}, "sensors": [{"name": "top", **LIDAR}]}
    (tmp_path / "rig.yaml").write_text(json.dumps(rig))
    relief.Map(rig).save(tmp_path / "state")
    with pytest.raises(relief.InputError, match="no robot.footprint"):
        relief.Navigator(relief.Map.resume(tmp_path / "state"))
    assert_drives_the_small_robot(relief.Map.resume(tmp_path / "state", rig))
    assert_drives_the_small_robot(relief.Map.resume(tmp_path / "state"), rig)
    assert_drives_the_small_robot(relief.Map.resume(tmp_path / "state"), config=tmp_path / "rig.yaml")
