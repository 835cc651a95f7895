"""relief drive: whole drives, checked against their own trajectory files, and its arguments."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

PERIOD = 0.05  # seconds between the rows of a trajectory
TURNING_RADIUS = 3.9  # metres
GOAL_X = 56  # metres


def drive(*arguments):
    return subprocess.run([os.environ["RELIEF"], "drive", *map(str, arguments)], capture_output=True, text=True)


def trajectory_of(folder):
    return np.genfromtxt(folder / "trajectory.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_the_course_is_driven_within_the_rovers_limits(tmp_path):
    result = drive("--seed", 12, "-o", tmp_path, "--json")
    assert result.returncode == 0, result.stderr
    run = json.loads((tmp_path / "summary.json").read_text())
    assert json.loads(result.stdout) == {"arrived": 1, "contacts": 0, "rollovers": 0, "runs": [run]}
    assert run["outcome"] == "arrived" and run["plans"] > 1
    assert run["least_gap"] > 0.05 and run["least_walker_gap"] > 0.5 and run["most_roll_deg"] < 18

    rows = trajectory_of(tmp_path)
    steps = np.hypot(np.diff(rows["x"]), np.diff(rows["y"]))
    assert steps.sum() == pytest.approx(run["metres"], rel=0.01)
    assert steps.max() < 2.01 * PERIOD  # The top speed is 2 m/s.
    assert np.all(np.abs(np.diff(np.unwrap(rows["yaw"]))) <= 1.02 * steps / TURNING_RADIUS + 1e-4)
    assert abs(rows["x"][-1] - GOAL_X) < 0.5 and abs(rows["speed"][-1]) < 0.02 and rows["mode"][-1] == "arrived"
    assert Image.open(tmp_path / "drive.png").width > 600
    assert (tmp_path / "index.html").read_text().startswith("<!doctype html>")


def test_noisy_asphalt_is_driven_straight(tmp_path):
    assert drive("--course", "asphalt", "-o", tmp_path).returncode == 0
    rows = trajectory_of(tmp_path)
    assert np.hypot(np.diff(rows["x"]), np.diff(rows["y"])).sum() == pytest.approx(GOAL_X, rel=0.01)
    assert np.abs(rows["y"]).max() < 0.05
    assert np.median(rows["speed"]) > 1.95


def test_a_failed_drive_is_still_written_and_repeats(tmp_path):
    """This rover is so top-heavy that it falls over at the start."""
    tall = ("--set", "robot.mass_height=10", "--set", "robot.track_width=0.05")
    result = drive(*tall, "-o", tmp_path)
    assert result.returncode == 1 and "rollover" in result.stdout and "did not reach the goal" in result.stderr
    both = json.loads(drive(*tall, "--seed", 0, "--runs", 2, "--json").stdout)
    assert both["rollovers"] == 2 and both["runs"][1] == json.loads((tmp_path / "summary.json").read_text())


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--seed", "1.5"], "whole number"),
        (["--runs", "0"], "from 1 to"),
        (["--runs", "2"], "one drive"),
        (["--course", "moon"], "hazards or asphalt"),
        (["--set", "speed.max=30"], "a stop from 30 m/s takes"),
        (["--set", "robot.mass=3"], "robot.mass"),
    ],
)
def test_bad_arguments_are_refused_and_write_nothing(tmp_path, arguments, message):
    result = drive(*arguments, "-o", tmp_path / "out")
    assert result.returncode == 2 and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_differential_rover_takes_its_settings_from_a_rig(tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("robot: {drive: differential, max_step: 0.15}\nspeed: {max: 3}\nclear_start: 2\nmap: {size: 20}\n")
    result = drive("--course", "asphalt", "--config", rig, "--set", "sampling.rollouts=320", "--json")
    assert result.returncode == 0, result.stderr
    (run,) = json.loads(result.stdout)["runs"]
    assert run["reason"] == "it is at the goal" and 2 < run["metres"] / run["seconds"] < 3
