"""Layers of the user's own, from the fields of clouds and from pictures in bags and on live topics."""

import json
import zlib

import numpy as np
import pytest

from bags import map_rows, refusal, write_rows
from painted import (
    PAINTER_LENS,
    PAINTER_MOUNT,
    TERRAIN,
    assert_classes,
    assert_colours,
    assert_numbers,
    class_picture,
    encoded,
    packed,
    painted_scan,
    tints_of,
)
from ros import ROS2
from scene import layers, relief, summary, value_at
from test_node import run_isolated

PAINTED = "/net/out/image"


def painted_cloud(time, x, **options):
    points, classes, tints, numbers = painted_scan(x)
    layout = "label:u2 x:f4 y:f4 z:f4 rgb:f4 wet:f8"
    return ROS2.cloud(time, points, layout=layout, label=classes, rgb=packed(tints).view("f4"), wet=numbers, **options)


@pytest.mark.parametrize("options", [{}, {"rows": 120, "padding": 6, "order": ">"}])
def test_fields_of_clouds(tmp_path, options):
    rows = ROS2.drive(scan=lambda t, x: painted_cloud(t, x, **options))
    out = map_rows(tmp_path, rows, "--set", f"layers=[{TERRAIN}, colour, wet]", "--set", "compute.threads=2")
    assert_classes(out)
    assert_colours(out)
    assert_numbers(out, "wet")


def test_a_lidar_that_lacks_a_field_is_named(tmp_path):
    result = relief("map", write_rows(tmp_path, ROS2.drive()), "-o", tmp_path / "out", "--set", "layers=[intensity]")
    assert result.returncode == 2
    assert "/lidar/points" in result.stderr and 'needs the field "intensity"' in result.stderr


def test_the_reflectivity_of_a_livox(tmp_path):
    rows = ROS2.drive(scan=lambda t, x: ROS2.livox(t, painted_scan(x)[0]))
    assert value_at(map_rows(tmp_path, rows, "--set", "layers=[intensity]") / "intensity.tif", 1.05, 1.05) == 1


def drive_with_pictures(picture, topic=PAINTED, **calibration):
    """The pictures come half a second after their stamps, as from a slow segmentation."""
    info = ROS2.camera_info(1, (120, 160), PAINTER_LENS, **calibration)
    rows = [(100, "/tf_static", ROS2.tf(0, ("base_link", "painter_optical", PAINTER_MOUNT)))]
    rows += [(100.2, "/net/out/camera_info", info)]
    rows += [(100.5 + x, topic, picture(100 + x, x)) for x in (0.3, 0.7)]
    for _, _, message in rows[1:]:
        message.header.frame_id = "painter_optical"
    return sorted(ROS2.drive() + rows, key=lambda row: row[0])


def rig_for(tmp_path, layer, topic=PAINTED):
    (tmp_path / "rig.yaml").write_text(f"layers: [{layer}]\nsensors: [{{name: painter, type: image, topic: {topic}}}]")
    return "--config", tmp_path / "rig.yaml"


def colour_image(time, x, encoding):
    tints = tints_of(class_picture(x))[..., :: -1 if "bgr" in encoding else 1]
    pixels = np.dstack([tints, np.full(tints.shape[:2], 255, "u1")]) if "a" in encoding else tints
    return ROS2.image(time, np.ascontiguousarray(pixels), encoding, padding=3)


CLASS_PICTURES = {
    "16UC1": lambda t, x: ROS2.image(t, class_picture(x)),
    "big-endian": lambda t, x: ROS2.image(t, class_picture(x).astype(">i4"), "32SC1"),
    "half the size": lambda t, x: ROS2.image(t, class_picture(x, shrink=2), "mono16"),
    "png": lambda t, x: ROS2.compressed_image(t, "16UC1; png compressed", encoded(class_picture(x), "png")),
    "zlib": lambda t, x: ROS2.packed_image(ROS2.image(t, class_picture(x)), "zlib", zlib.compress),
}
COLOUR_PICTURES = {
    "rgb8": lambda t, x: colour_image(t, x, "rgb8"),
    "bgra8": lambda t, x: colour_image(t, x, "bgra8"),
    "jpeg": lambda t, x: ROS2.compressed_image(
        t, "rgb8; jpeg compressed bgr8", encoded(tints_of(class_picture(x)), "jpeg", quality=98, subsampling=0)
    ),
}


@pytest.mark.parametrize("kind", CLASS_PICTURES)
def test_pictures_of_classes(tmp_path, clean_map, kind):
    """They have the encoding of depth and a CameraInfo, and must not be taken for depth."""
    out = map_rows(tmp_path, drive_with_pictures(CLASS_PICTURES[kind]), *rig_for(tmp_path, TERRAIN))
    assert_classes(out)
    assert set(summary(out)["sensors"]) == {"camera", "lidar", "painter"}
    assert layers(out)["elevation.tif"] == layers(clean_map)["elevation.tif"]


@pytest.mark.parametrize("kind", COLOUR_PICTURES)
def test_pictures_in_colour(tmp_path, kind):
    assert_colours(map_rows(tmp_path, drive_with_pictures(COLOUR_PICTURES[kind]), *rig_for(tmp_path, "colour")), 5)


@pytest.mark.parametrize("k1, k4", [(0.6, 0.1), (0.1, 0.4)])
def test_a_rational_lens(tmp_path, k1, k4):
    def bend(u, v):
        radii = np.linspace(0, 1.5, 2000)
        seen = np.hypot(u, v)
        scale = np.interp(seen, radii * (1 + k1 * radii**2) / (1 + k4 * radii**2), radii) / seen
        return u * scale, v * scale

    lens = {"model": "rational_polynomial", "d": (k1, 0, 0, 0, 0, k4, 0, 0)}
    rows = drive_with_pictures(lambda t, x: ROS2.image(t, class_picture(x, bend=bend)), **lens)
    assert_classes(map_rows(tmp_path, rows, *rig_for(tmp_path, TERRAIN)))


def test_pictures_that_cannot_be_used_are_named(tmp_path):
    rows = drive_with_pictures(COLOUR_PICTURES["rgb8"])
    assert "it holds colours" in refusal(tmp_path, rows, 2, *rig_for(tmp_path, TERRAIN))
    assert "sensor painter on /net/lost" in refusal(tmp_path, rows, 1, *rig_for(tmp_path, "colour", "/net/lost"))
    rows = drive_with_pictures(lambda t, x: ROS2.image(t, class_picture(x), "yuv422"))
    assert "its encoding is yuv422" in refusal(tmp_path, rows, 2, *rig_for(tmp_path, "colour"))


def test_the_rig_that_inspect_proposes_keeps_the_layers(tmp_path):
    rows = drive_with_pictures(CLASS_PICTURES["png"])
    report = relief("inspect", write_rows(tmp_path, rows), "--json", *rig_for(tmp_path, TERRAIN))
    (tmp_path / "proposed.yaml").write_text(json.loads(report.stdout)["rig"])
    assert_classes(map_rows(tmp_path, rows, "--config", tmp_path / "proposed.yaml"))


def test_the_live_node():
    run_isolated("live_layer_checks.py")
