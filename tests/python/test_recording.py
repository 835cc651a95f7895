"""Bags and clouds in one call, against the command. The manual's code and its example run too."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import relief
from clouds import pcd
from lap import MOUNT, imu_rows, write_recording
from ros import ROS2
from scene import BLOCK_TOP, contents, lidar_scan, run_map
from staged import numbers, pose

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bag(tmp_path):
    return ROS2.write_mcap(tmp_path / "drive.mcap", ROS2.drive())


def assert_writes_the_commands_folder(mapping, source, *flags):
    mapping.write(source.parent / "ours")
    assert contents(source.parent / "ours") == contents(run_map(source, source.parent / "theirs", *flags))


def test_a_bag_gives_the_commands_folder(bag):
    told = []
    mapping = relief.map_recording(bag, {"robot": {"max_step": 0.1}}, progress=lambda *news: told.append(news))
    assert mapping.heights_at([[3.35, 1.55]])[0] == pytest.approx(BLOCK_TOP, abs=0.002)
    assert told[0][:2] == ("mapping", 1) and len(mapping.sensors) == 2
    assert_writes_the_commands_folder(mapping, bag, "--set", "robot.max_step=0.1")
    assert relief.map_recording(bag, until=0.5).totals()["frames"] == 2


def test_a_cloud_gives_the_commands_folder(tmp_path):
    (tmp_path / "cloud.pcd").write_bytes(pcd(lidar_scan(0), "binary"))
    mapping = relief.map_recording(tmp_path / "cloud.pcd")
    assert mapping.heights_at([[1, 2]])[0] == pytest.approx(0.2 - 1.5, abs=0.005)
    assert_writes_the_commands_folder(mapping, tmp_path / "cloud.pcd")
    with pytest.raises(relief.InputError, match="takes no frames"):
        mapping.add_cloud(0, lidar_scan(0), 0, np.eye(4))
    with pytest.raises(relief.InputError):
        mapping.save(tmp_path / "state.relief")


def test_the_commands_warnings_are_warnings(bag):
    with pytest.warns(relief.MappingWarning, match="fell outside the window"):
        relief.map_recording(bag, {"map": {"size": 4}})


def test_a_cut_bag_raises_and_keeps_what_was_whole(bag):
    whole = bag.read_bytes()
    bag.write_bytes(whole[: whole.rindex(b"zstd", 0, len(whole) - 2000)])
    with pytest.raises(relief.InputError, match="drive.mcap") as raised:
        relief.map_recording(bag)
    assert raised.value.mapping.totals()["frames"] >= 1
    with pytest.raises(relief.InputError, match="absent.mcap") as raised:
        relief.map_recording(bag.with_name("absent.mcap"))
    assert raised.value.mapping is None


def test_ctrl_c_stops_it(bag):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            relief.map_recording(bag, progress=lambda *news: os.kill(os.getpid(), signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, handler)


def test_the_example_plots_a_bag(bag):
    plot = bag.with_name("plot.png")
    subprocess.run([sys.executable, ROOT / "examples/python/bag_to_plot.py", bag, plot], check=True, timeout=600)
    pixels = np.asarray(Image.open(plot).convert("RGB"))
    assert (pixels == (255, 0, 0)).all(axis=2).sum() > 100 and len(np.unique(pixels[..., 1])) > 100


def test_the_manuals_code_runs():
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/python.md").read_text(), re.M | re.S):
        exec(block, names)
    assert (names["path"]["x"][-1], names["path"]["y"][-1]) == pytest.approx((3, 1))


def test_a_recordings_rejected_imu_is_a_warning(tmp_path):
    folder = write_recording(tmp_path, 50, f"imu: {{rows: imu.txt, mount: {numbers(MOUNT)}}}")
    np.savetxt(folder / "imu.txt", imu_rows(5, MOUNT @ pose(roll=180)), "%.6f")
    with pytest.warns(relief.MappingWarning, match="the IMU disagrees"):
        relief.map_recording(folder)
