"""Footholds and the height scan, on the plane z = 0.1 y with a block."""

import numpy as np
import pytest

import relief
from conftest import map_of
from scene import lidar_scan


def test_a_low_blocks_top_is_a_foothold_and_a_hole_in_the_ground():
    points = lidar_scan(0)
    points[:, 2] = np.minimum(points[:, 2], 0.1 * points[:, 1] + 0.15 - 1.5)
    mapper = map_of(points)
    with relief.Footholds({"footholds": {"margin": 0.1}}) as finder:
        regions = sorted(finder.find(mapper), key=lambda region: -region.area)
        finder.find(relief.Map())
    ground, top = regions[:2]
    assert ground.area == pytest.approx(9 * 6, rel=0.05) and len(ground.outline) == 2
    assert top.centre == pytest.approx([3.3, 1.5, 0.3], abs=0.03) and top.normal[1] == pytest.approx(-0.1, abs=0.01)
    [[inset]] = top.insets
    assert (abs(inset[:, :2] - [3.3, 1.5]) <= [0.2 + 1e-6, 0.4 + 1e-6]).all()
    np.testing.assert_allclose(inset[:, 2], 0.15 + 0.1 * inset[:, 1], atol=0.02)


def test_a_height_scan_of_a_map_and_of_a_layer(mapper):
    scanner = relief.HeightScan("isaac_lab", {"points": [2, 3], "spacing": [1, 2]})
    for elevation in mapper, mapper.layer("elevation"):
        values, known = scanner.scan(elevation, (0.05, 1.55, 1, 0, 0, 0, 1))
        assert known.tolist() == [True] * 4 + [False] * 2
        np.testing.assert_allclose(values, np.repeat([0.5 + 0.045, 0.5 - 0.155, -1], 2), atol=1e-3)
    with pytest.raises(TypeError, match="Layer of heights"):
        scanner.scan(mapper.layer("cost"), np.eye(4))
