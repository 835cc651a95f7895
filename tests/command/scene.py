"""The scene is the plane z = 0.1 y, with a block 0.5 m high at x from 3 to 3.6 and y from 1 to 2."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

RELIEF = os.environ["RELIEF"]
# The cells of the block from y = 1.5 to 1.6 have the height of their highest returns, which lie at y = 1.575.
BLOCK_TOP = 0.6575
RIG = """poses: poses.txt
robot: {height: 1.5, max_step: 0.2}
sensors:
- {name: lidar, type: lidar, frames: lidar.txt, mount: [0, 0, 1.5, 0, 0, 0, 1]}
- name: camera
  type: depth
  frames: camera.txt
  mount: [0, -5, 2, 1, 0, 0, 0]
  intrinsics: {fx: 100, fy: 100, cx: 39.5, cy: 29.5}
"""


def lidar_scan(robot_x):
    x, y = (grid.ravel() for grid in np.meshgrid(np.arange(-2.975, 6, 0.05), np.arange(-2.975, 3, 0.05)))
    z = 0.1 * y + 0.5 * ((x > 3) & (x < 3.6) & (y > 1) & (y < 2))
    return np.c_[x - robot_x, y, z - 1.5].astype("f4")


def depth_image(robot_x):
    """The camera looks straight down, beside the ground that the lidar covers. Its rows run towards -y."""
    down = (np.arange(60)[:, None] - 29.5) / 100 + np.zeros(80)
    return np.round(1000 * 2.5 / (1 - 0.1 * down)).astype("u2")


def relief(*arguments, **options):
    return subprocess.run([RELIEF, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def run_map(recording, out, *flags):
    result = relief("map", recording, "-o", out, *flags)
    assert result.returncode == 0, result.stderr
    return out


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def contents(folder):
    """The page is left out, since it holds frame times."""
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "index.html"}


def layers(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".tif")}


def shared_data(name):
    path = Path(__file__).parents[3] / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"../shared/data/{name} is absent")
    return path


def value_at(path, x, y):
    with Image.open(path) as image:
        step, west, north = image.tag_v2[33550][0], *image.tag_v2[33922][3:5]
        return np.asarray(image)[int((north - y) // step), int((x - west) // step)]


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
