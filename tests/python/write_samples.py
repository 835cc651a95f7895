"""Usage: write_samples.py FOLDER. Writes what try_installed.py reads: the test scene as a bag, and a cloud in feet."""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "command"))

from clouds import geo_keys, write_las  # noqa: E402
from ros import ROS2  # noqa: E402

folder = Path(sys.argv[1])
ROS2.write_mcap(folder / "drive.mcap", ROS2.drive())

# Only PROJ's database tells that EPSG:2264 is in feet and EPSG:5703 in metres. The ground rises 0.1 m in a metre.
east, north = (grid.ravel() for grid in np.meshgrid(np.arange(0, 30, 0.15), np.arange(0, 30, 0.15)))
points = np.c_[2000000 + east, 700000 + north, 0.1 * 1200 / 3937 * east]
write_las(folder / "feet.las", points, 1, [geo_keys((1024, 1), (3072, 2264), (4096, 5703))])
