"""Fixtures: a small recording of a known, asymmetric scene, written with NumPy and Pillow, and its map."""

import numpy as np
import pytest
from PIL import Image

from scene import RIG, depth_image, lidar_scan, run_map


@pytest.fixture
def recording(tmp_path):
    folder = tmp_path / "drive"
    folder.mkdir()
    (folder / "rig.yaml").write_text(RIG)
    (folder / "poses.txt").write_text("".join(f"{100 + t} {t} 0 0 0 0 0 1\n" for t in (0, 0.25, 0.5, 0.75, 1)))
    (folder / "lidar.txt").write_text("100.1 a.bin\n100.6 b.bin\n")
    (folder / "camera.txt").write_text("100.2 a.png\n100.9 b.png\n")
    for name, x in (("a", 0.1), ("b", 0.6)):
        points = lidar_scan(x)
        np.c_[points, np.zeros(len(points))].astype("<f4").tofile(folder / f"{name}.bin")
    for name, x in (("a", 0.2), ("b", 0.9)):
        Image.fromarray(depth_image(x)).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def clean_map(recording):
    return run_map(recording, recording.parent / "clean")
