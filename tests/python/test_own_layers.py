"""Layers of the user's own, from the fields of points and from a camera that looks straight down."""

import io

import numpy as np
import pytest
from PIL import Image

import relief
from conftest import at_the_end_of_memory, cell_of, map_of
from scene import lidar_scan

POINTS = lidar_scan(0)
IS_LEFT = POINTS[:, 1] > 0
RED, BLUE = (200, 10, 20), (0, 30, 250)
SETTINGS = {
    "layers": [
        "heat",
        {"name": "colour", "type": "colour"},
        {"name": "terrain", "type": "class", "classes": [{"id": 9, "name": "water", "cost": "lethal"}]},
    ]
}
CAMERA = {
    "type": "image",
    "mount": [0, 0, 3, 1, 0, 0, 0],
    "width": 80,
    "height": 60,
    "intrinsics": {"fx": 60, "fy": 60, "cx": 39.5, "cy": 29.5},
}
LAYOUTS = [
    at_the_end_of_memory,
    np.asfortranarray,
    lambda a: a[::-1].copy()[::-1],
    lambda a: a[..., ::-1].copy()[..., ::-1],
    lambda a: at_the_end_of_memory(np.repeat(a, 2, axis=0)[:-1])[::2],
]


@pytest.mark.parametrize("kind", [relief.Map, relief.Mapping])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_fields_of_points(kind, layout):
    fields = {
        "heat": layout(20 + POINTS[:, 0]),
        "colour": layout(np.where(IS_LEFT[:, None], RED, BLUE).astype("u1")),
        "terrain": layout(np.where(IS_LEFT, 9, 300)),
    }
    mapper = map_of(POINTS, kind, SETTINGS, fields=fields)
    assert mapper.layers[-4:] == ["heat", "colour", "terrain", "terrain_confidence"]
    assert cell_of(mapper.layer("heat"), 1.55, -2.05) == pytest.approx(21.55, abs=0.03)
    assert [tuple(cell_of(mapper.layer("colour"), 1, y)) for y in (1, -1)] == [(*RED, 255), (*BLUE, 255)]
    assert [cell_of(mapper.layer("terrain"), 1, y) for y in (1, -1)] == [9, 300]
    assert cell_of(mapper.layer("reason"), 1, 1) == relief.Reason.CLASS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pictures_paint_the_ground(layout):
    mapper = map_of(POINTS, relief.Mapping, SETTINGS)
    camera = mapper.add_sensor(CAMERA)
    colours = np.where((np.arange(60) < 30)[:, None, None], RED, BLUE) + np.zeros((60, 80, 3))
    mapper.add_picture(camera, layout(colours.astype("u1")), 1, np.eye(4), layer="colour")
    mapper.add_picture(camera, layout(np.tile(np.arange(80.0), (60, 1))), 1, np.eye(4), layer="heat")
    assert [tuple(cell_of(mapper.layer("colour"), 1, y))[:3] for y in (1, -1)] == [RED, BLUE]
    assert cell_of(mapper.layer("heat"), 1.05, 0.05) == pytest.approx(39.5 + 60 * 1.05 / 3, abs=1)


def test_a_layer_of_colours_is_drawn_in_them():
    colours = np.tile(np.array(RED, "u1"), (len(POINTS), 1))
    picture = map_of(POINTS, relief.Mapping, SETTINGS, fields={"colour": colours}).layer("colour").png()
    assert Image.open(io.BytesIO(picture)).getpixel((500, 300)) == RED


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"haet": IS_LEFT * 1}, r"'haet' is not among the map's own `layers`: \['heat'"),
        ({"heat": [1, 2]}, r"heat must have the shape \(21600,\)"),
        ({"colour": POINTS}, r"colour must hold colours as uint8"),
        ({"heat": POINTS.astype("u1")}, r"layer heat takes one number"),
    ],
)
def test_wrong_fields_are_named(fields, message):
    with pytest.raises((relief.InputError, TypeError), match=message):
        map_of(POINTS, relief.Map, SETTINGS, fields=fields)
