"""The test scene with classes, colours and a number, each a function of the place."""

import io

import numpy as np
import pytest
from PIL import Image

from ros import grid_map_value
from scene import lidar_scan, value_at

ROAD, WATER, MUD = 40, 9, 300
TINTS = {ROAD: (90, 90, 96), WATER: (200, 80, 255), MUD: (120, 70, 20)}
PLACES = {ROAD: (-1.05, 0.55), WATER: (1.55, -0.45), MUD: (-0.05, -1.55)}
CLASSES = f"[{{id: {WATER}, name: water, cost: lethal}}, {{id: {MUD}, name: mud, cost: 180}}]"
TERRAIN = f"{{name: terrain, classes: {CLASSES}}}"

# It looks straight down from 6 m, with its rows running towards -y.
PAINTER_MOUNT = [0, 0, 6, 1, 0, 0, 0]
PAINTER_LENS = 120, 120, 79.5, 59.5


def class_at(x, y):
    is_water = (x > 1) & (x < 2) & (y > -2) & (y < 0.4)
    return np.where(is_water, WATER, np.where((abs(x) < 0.6) & (y < -1), MUD, ROAD))


def tints_of(classes):
    table = np.zeros((max(TINTS) + 1, 3), "u1")
    table[list(TINTS)] = list(TINTS.values())
    return table[classes]


def painted_scan(robot_x):
    """The points, and for each its class, its colour and a number."""
    points = lidar_scan(robot_x)
    x, y = points[:, 0] + robot_x, points[:, 1]
    return points, class_at(x, y), tints_of(class_at(x, y)), 10 + x + 2 * y


def packed(tints):
    """As PCL stores a colour. With full opacity, some of these are NaN as floats."""
    return 0xFF000000 | tints.astype("u4") @ np.array([1 << 16, 1 << 8, 1], "u4")


def class_picture(robot_x, shrink=1, bend=lambda u, v: (u, v)):
    """`bend` turns a place in the picture into a ray."""
    row, column = (np.mgrid[: 120 // shrink, : 160 // shrink] + 0.5) * shrink - 0.5
    u, v = bend((column - PAINTER_LENS[2]) / PAINTER_LENS[0], (row - PAINTER_LENS[3]) / PAINTER_LENS[1])
    depth = 6 / (1 - 0.1 * v)
    return class_at(robot_x + u * depth, -v * depth).astype("u2")


def encoded(image, file_format, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, file_format, **options)
    return file.getvalue()


def assert_classes(out):
    for name, place in PLACES.items():
        assert value_at(out / "terrain.tif", *place) == name
        assert value_at(out / "terrain_confidence.tif", *place) == 1
    assert [value_at(out / "cost.tif", *PLACES[name]) for name in (WATER, MUD)] == [254, 180]
    assert value_at(out / "cost.tif", *PLACES[ROAD]) < 50
    # The pond's edges are where they belong, to a cell.
    along = [value_at(out / "terrain.tif", x, -0.45) for x in (0.85, 1.15, 1.85, 2.15)]
    across = [value_at(out / "terrain.tif", 1.55, y) for y in (-2.15, -1.85, 0.25, 0.55)]
    assert along == across == [ROAD, WATER, WATER, ROAD]


def assert_colours(out, tolerance=0):
    for name, place in PLACES.items():
        assert value_at(out / "colour.tif", *place).tolist() == pytest.approx([*TINTS[name], 255], abs=tolerance)


def assert_numbers(out, name, tolerance=0.01):
    for x, y in PLACES.values():
        assert value_at(out / f"{name}.tif", x, y) == pytest.approx(10 + x + 2 * y, abs=tolerance)


def assert_grid_map(grid):
    for name, place in PLACES.items():
        assert grid_map_value(grid, "terrain", *place) == name
        bits = np.float32(grid_map_value(grid, "colour", *place)).view("u4")
        assert (bits >> 16, bits >> 8 & 255, bits & 255) == TINTS[name]
    assert grid_map_value(grid, "cost", *PLACES[WATER]) == 254
    assert np.isnan(grid_map_value(grid, "colour", -8, 8))
