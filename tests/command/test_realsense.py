"""examples/realsense.c, through the SDK's playback. Relief's own reader of the same bag must give the same map."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from scene import RELIEF, relief, shared_data


def play(bag):
    program = Path(RELIEF).with_name("example_realsense")
    if not program.exists():
        pytest.skip("this build has no librealsense")
    return subprocess.run([program, bag], capture_output=True, text=True, timeout=120)


def test_playback_gives_the_map_of_the_bag(tmp_path):
    bag = shared_data("bags") / "ros1/single_depth_color_640x480.bag"
    result = play(bag)
    assert result.returncode == 0, result.stderr
    assert re.match(r"640 x 480, .*, 0.001 m a unit\n", result.stdout)
    rows = re.findall(r"(\d+) readings, (\d+) used, (\d+) lethal", result.stdout)
    readings, used, lethal = ([int(value) for value in column] for column in zip(*rows))

    summary = json.loads(relief("map", bag, "--still", "-o", tmp_path, "--json").stdout)
    assert readings[0] == 286520 and len(readings) == summary["frames"]
    assert sum(used) == summary["sensors"]["camera"]["used"] and lethal[-1] == summary["map"]["lethal_cells"]


def test_a_missing_recording_is_named(tmp_path):
    result = play(tmp_path / "absent.bag")
    assert result.returncode == 1 and "absent.bag" in result.stderr
