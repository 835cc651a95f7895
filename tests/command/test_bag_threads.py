"""Reading a bag on a second thread changes nothing in the result."""

import numpy as np
import pytest

from ros import ROS2
from scene import contents, lidar_scan, relief


@pytest.mark.parametrize("kept, flags, status", [(1, (), 0), (0.6, (), 2), (1, ("--until", 5), 0)])
def test_the_same_files_and_messages(tmp_path, kept, flags, status):
    rows = ROS2.drive()
    for t in range(102, 122):
        rows += [(t, "/tf", ROS2.tf(t, ("odom", "base_link", [1, 0, 0, 0, 0, 0, 1])))]
        rows += [(t, "/lidar/points", ROS2.cloud(t, lidar_scan(1)[:: t - 100] if t % 5 else np.zeros((0, 3))))]
    rows += [(130, "/lidar/points", ROS2.cloud(130, lidar_scan(1)))]
    bag = ROS2.write_mcap(tmp_path / "a.mcap", rows, "none")
    bag.write_bytes(bag.read_bytes()[: int(kept * bag.stat().st_size)])
    one, two = (relief("map", bag, "-o", tmp_path / str(n), "--threads", n, *flags) for n in (1, 2))
    assert (one.returncode, one.stderr) == (two.returncode, two.stderr) and one.returncode == status
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
