"""Tries an installed package, with nothing but NumPy beside it, on what write_samples.py put in this file's folder."""

import tempfile
from pathlib import Path

import numpy as np

import relief

HERE = Path(__file__).parent

x, y = (grid.ravel() for grid in np.meshgrid(np.arange(-3, 3, 0.04), np.arange(-3, 3, 0.04)))
points = np.c_[x, y, 0.2 * x - 1]
xy = np.array([[1.0, 2.0], [-2.0, 0.5]])

mapper = relief.Map({"robot": {"max_step": 0.15}})
lidar = mapper.add_sensor({"type": "lidar", "mount": [0, 0, 1, 0, 0, 0, 1]})
mapper.add_cloud(lidar, points, time=0.0, pose=np.eye(4))
slopes, heights = mapper.layer("slope").values, mapper.heights_at(xy)

assert abs(np.nanmedian(slopes) - np.degrees(np.arctan(0.2))) < 0.2
assert np.allclose(heights, 0.2 * xy[:, 0], atol=0.005)
assert mapper.layer("slope").png().startswith(b"\x89PNG")

mapping = relief.map_recording(HERE / "drive.mcap")
assert np.allclose(mapping.heights_at(xy), 0.1 * xy[:, 1], atol=0.005)
with tempfile.TemporaryDirectory() as folder:
    mapping.write(folder)
    assert len(relief.plan(folder, (-1, -1, 0), (4, -1, 0))) > 50

slopes = relief.map_recording(HERE / "feet.las").layer("slope").values
assert abs(np.nanmedian(slopes) - np.degrees(np.arctan(0.1))) < 0.2

assert all(Path(relief.__file__).with_name(name).exists() for name in ("py.typed", "_relief.pyi"))
print(f"Relief {relief.__version__} with NumPy {np.__version__} mapped a scan, a bag and a cloud in feet")
