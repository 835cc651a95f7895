"""What the command proposes after a run: a box for the robot's own parts, and a larger window."""

import re

import numpy as np
import pytest
import yaml
from PIL import Image

from scene import relief, run_map, summary, value_at

RIG = "poses: poses.txt\nsensors:\n- {name: lidar, type: lidar, frames: lidar.txt, mount: [0, 0, 1.6, 0, 0, 0, 1]}\n"
RACK = np.array([[-1.5, -0.5, 1.1], [-1.2, 0.5, 1.25]])


def scan_with_rack():
    """Level ground and a rack on the robot look the same from every pose."""
    up, around = np.radians(np.meshgrid(np.linspace(-35, -5, 31), np.arange(0.5, 360))).reshape(2, -1)
    rays = np.c_[np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
    faces = (RACK - [0, 0, 1.6])[:, None] / rays
    enters, leaves = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
    ranges = np.where((enters > 0) & (enters < leaves), enters, -1.6 / rays[:, 2])
    return np.c_[rays * ranges[:, None], 0 * ranges].astype("<f4")


@pytest.fixture
def bend(tmp_path):
    """A drive of 6 m along a circle of 10 m."""
    folder = tmp_path / "bend"
    folder.mkdir()
    (folder / "rig.yaml").write_text(RIG)
    times = np.arange(30) / 10
    yaw = times / 5
    poses = np.c_[times, 10 * np.sin(yaw), 10 - 10 * np.cos(yaw), np.zeros((30, 3)), np.sin(yaw / 2), np.cos(yaw / 2)]
    np.savetxt(folder / "poses.txt", poses, "%.6f")
    (folder / "lidar.txt").write_text("".join(f"{time:.6f} scan.bin\n" for time in times))
    scan_with_rack().tofile(folder / "scan.bin")
    return folder


def test_the_printed_box_goes_into_the_rig_as_it_is(bend, tmp_path):
    result = relief("map", bend, "-o", tmp_path / "first")
    first = summary(tmp_path / "first")
    printed = re.search(r"add this to robot.body:\n(.*)\n", result.stderr)[1]
    box = first["sensors"]["lidar"]["proposed_body"]
    assert yaml.safe_load(printed)[0].keys() == box.keys()
    for corner, value in yaml.safe_load(printed)[0].items():
        assert value == pytest.approx(box[corner], abs=0.011)
    margins = np.r_[RACK[0] - box["min"], box["max"] - RACK[1]]
    assert (margins > 0).all() and (margins < 0.35).all()
    assert first["map"]["lethal_cells"] == 0

    (bend / "rig.yaml").write_text(f"{RIG}robot:\n  body:\n{printed}\n")
    result = relief("map", bend, "-o", tmp_path / "second")
    second = summary(tmp_path / "second")["sensors"]["lidar"]
    assert "proposed_body" not in second and "robot.body" not in result.stderr
    assert second["dropped"]["body"] == 30 * (np.linalg.norm(scan_with_rack(), axis=1) < 2).sum()


def test_the_proposed_size_holds_the_returns(bend, tmp_path):
    result = relief("map", bend, "-o", tmp_path / "small", "--set", "map.size=6")
    small = summary(tmp_path / "small")["sensors"]["lidar"]
    share = 100 * small["dropped"]["outside"] / small["returns"]
    size = small["proposed_map_size"]
    assert f"{share:.0f}% of the returns of lidar fell outside the window; map.size={size:.0f} would" in result.stderr
    assert size < 30

    result = relief("map", bend, "-o", tmp_path / "large", "--set", f"map.size={size}")
    large = summary(tmp_path / "large")["sensors"]["lidar"]
    assert large["dropped"]["outside"] < 0.1 * large["returns"]
    assert "proposed_map_size" not in large and "outside the window" not in result.stderr


def test_ground_that_is_assumed_under_the_robot_is_marked_until_it_is_measured(bend, tmp_path):
    robot = "--set", "robot.footprint=[1.2, 0.8]", "--set", "robot.base_height=0"
    start = run_map(bend, tmp_path / "start", *robot, "--until", "0.05")
    assert value_at(start / "filled.tif", 0.05, 0.05) == 2
    assert (np.asarray(Image.open(start / "filled.tif")) == 2).sum() == 12 * 8
    whole = run_map(bend, tmp_path / "whole", *robot)
    assert value_at(whole / "filled.tif", 0.05, 0.05) == 0

    # A lidar that looks only ahead never sees the start, which leaves this window for the survey.
    scan = scan_with_rack()
    scan[scan[:, 0] > 0].tofile(bend / "scan.bin")
    ahead = run_map(bend, tmp_path / "ahead", *robot, "--set", "map.size=8")
    assert value_at(ahead / "filled.tif", 0.05, 0.05) == 2
