"""Layers of the user's own, from the fields of files and from pictures, and what is done with them."""

import ctypes
import json
import struct
import subprocess

import laspy
import numpy as np
import pytest
from PIL import Image
from rosbags.highlevel import AnyReader

from clouds import lzf
from painted import (
    MUD,
    PAINTER_MOUNT,
    PLACES,
    TERRAIN,
    WATER,
    assert_classes,
    assert_colours,
    assert_grid_map,
    assert_numbers,
    class_picture,
    encoded,
    packed,
    painted_scan,
    tints_of,
)
from planning import ground_at, needs_gdal, plan, refusal
from scene import edit, layers, relief, run_map, shared_data, value_at

SCANS = {"a": 0.1, "b": 0.6}


def with_layers(*entries):
    return "--set", f"layers=[{', '.join(entries)}]"


def refused(recording, *flags):
    result = relief("map", recording, "-o", recording.parent / "refused", *flags)
    assert result.returncode == 2 and not (recording.parent / "refused").exists()
    return result.stderr


@pytest.fixture
def labelled(recording):
    """The upper half of each label is an instance's number."""
    for name, x in SCANS.items():
        points, classes, _, numbers = painted_scan(x)
        np.c_[points, numbers].astype("<f4").tofile(recording / f"{name}.bin")
        (classes | 77 << 16).astype("<u4").tofile(recording / f"{name}.label")
    return recording


def test_kitti_labels_and_intensity(labelled, tmp_path):
    plain = layers(run_map(labelled, tmp_path / "plain"))
    out = run_map(labelled, tmp_path / "out", *with_layers(TERRAIN, "intensity"))
    assert_classes(out)
    assert_numbers(out, "intensity")
    changed = {name for name, data in layers(out).items() if plain.get(name) != data}
    assert changed == {
        f"{name}.tif" for name in "terrain terrain_confidence intensity cost inflated_cost reason".split()
    }


def test_labels_in_a_folder_of_their_own(labelled, tmp_path):
    for folder, suffix in ("velodyne", "bin"), ("labels", "label"):
        (labelled / folder).mkdir()
        for name in SCANS:
            (labelled / f"{name}.{suffix}").rename(labelled / folder / f"{name}.{suffix}")
    (labelled / "lidar.txt").write_text("100.1 velodyne/a.bin\n100.6 velodyne/b.bin\n")
    assert_classes(run_map(labelled, tmp_path / "out", *with_layers(TERRAIN)))
    (labelled / "labels/a.label").write_bytes(bytes(40))
    assert "a.label has 40 bytes" in refused(labelled, *with_layers(TERRAIN))
    (labelled / "labels/a.label").unlink()
    assert "no a.label beside it" in refused(labelled, *with_layers(TERRAIN))


def pcd(encoding, points, classes, tints, numbers):
    table = np.rec.fromarrays([*points.T, packed(tints), numbers, classes], formats="<f4,<f4,<f4,<u4,<f8,<u2")
    header = f"FIELDS x y z rgb wet label\nSIZE 4 4 4 4 8 2\nTYPE F F F F F U\nWIDTH {len(table)}\nDATA {encoding}\n"
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for row in table.tolist())).encode()
    if encoding == "binary":
        return header.encode() + table.tobytes()
    columns = lzf(b"".join(table[name].tobytes() for name in table.dtype.names))
    return header.encode() + struct.pack("<II", len(columns), table.nbytes) + columns


def ply(colour_type, points, classes, tints, numbers):
    code, scale = {"uchar": ("u1", 1), "float": (">f4", 1 / 255)}[colour_type]
    columns = [*points.T, *(tints.T * scale), numbers, classes]
    table = np.rec.fromarrays(columns, formats=[">f4"] * 3 + [code] * 3 + [">f4", ">i4"])
    names = [f"float {axis}" for axis in "xyz"] + [f"{colour_type} {channel}" for channel in ("red", "green", "blue")]
    properties = "".join(f"property {name}\n" for name in names + ["float wet", "int class"])
    return (
        f"ply\nformat binary_big_endian 1.0\nelement vertex {len(table)}\n{properties}end_header\n".encode()
        + table.tobytes()
    )


@pytest.mark.parametrize(
    "write, kind", [(pcd, "ascii"), (pcd, "binary"), (pcd, "binary_compressed"), (ply, "uchar"), (ply, "float")]
)
def test_fields_of_scans(recording, tmp_path, write, kind):
    for name, x in SCANS.items():
        (recording / f"{name}.{write.__name__}").write_bytes(write(kind, *painted_scan(x)))
    edit(recording / "lidar.txt", ".bin", f".{write.__name__}")
    out = run_map(recording, tmp_path / "out", *with_layers(TERRAIN, "colour", "{name: wetness, field: WET}"))
    assert_classes(out)
    assert_colours(out)
    assert_numbers(out, "wetness")
    message = refused(recording, *with_layers("wetness"))
    assert 'needs the field "wetness", but the points have only x, y, z, r' in message and "lidar.txt:1" in message


@pytest.mark.parametrize("point_format, colour_scale", [(2, 1), (3, 257), (7, 256), (8, 257)])
def test_a_whole_las_cloud(tmp_path, point_format, colour_scale):
    points, classes, tints, numbers = painted_scan(0)
    las = laspy.create(point_format=point_format, file_version="1.4")
    las.header.scales = [2**-12] * 3
    las.add_extra_dim(laspy.ExtraBytesParams("spare", "3u1"))
    las.add_extra_dim(laspy.ExtraBytesParams("wet", "i2", scales=[0.001], offsets=[10.0]))
    las.x, las.y, las.z = points.T.astype(float)
    las.red, las.green, las.blue = tints.T.astype("u2") * np.uint16(colour_scale)
    las.classification = np.where(classes == WATER, 9, 2)
    las.synthetic = np.ones(len(points), bool)
    las.wet = numbers
    las.write(tmp_path / "cloud.las")
    terrain = "{name: terrain, classes: [{id: 9, cost: lethal}, {id: 2, cost: 60}]}"
    out = run_map(tmp_path / "cloud.las", tmp_path / "out", *with_layers(terrain, "colour", "wet"))
    assert_colours(out, tolerance=1)
    assert_numbers(out, "wet")
    assert [value_at(out / "terrain.tif", *PLACES[name]) for name in (WATER, MUD)] == [9, 2]
    assert [value_at(out / "cost.tif", *PLACES[name]) for name in (WATER, MUD)] == [254, 60]


def test_the_holes_of_a_whole_cloud_take_their_neighbours_layers(tmp_path):
    points, *fields = painted_scan(0)
    kept = np.floor(10 * points[:, 0]) % 4 != 3  # this leaves out the last column of some tiles
    (tmp_path / "cloud.pcd").write_bytes(pcd("binary", *(values[kept] for values in (points, *fields))))
    out = run_map(
        tmp_path / "cloud.pcd", tmp_path / "out", *with_layers(TERRAIN, "colour", "wet"), "--set", "map.resolution=0.1"
    )
    assert [value_at(out / f"{name}.tif", *PLACES[WATER]) for name in ("filled", "cost", "terrain_confidence")] == [
        1,
        254,
        0,
    ]
    assert_colours(out)
    assert_numbers(out, "wet", tolerance=0.31)


def test_laz_gives_the_layers_of_its_las(tmp_path):
    try:
        ctypes.CDLL("liblaszip.so.8")
    except OSError:
        pytest.skip("LASzip is not installed")
    flags = with_layers("colour", "intensity", "classification", "user_data")
    maps = [run_map(shared_data(f"clouds/simple.{kind}"), tmp_path / kind, *flags) for kind in ("las", "laz")]
    assert layers(maps[0]) == layers(maps[1])
    assert np.asarray(Image.open(maps[0] / "colour.tif"))[..., :3].max() > 200


def add_painter(recording, name, layer, files):
    """It is listed first, and has the scans' own stamps."""
    for file, data in files.items():
        (recording / file).write_bytes(data)
    (recording / f"{name}.txt").write_text("".join(f"{100 + x} {file}\n" for x, file in zip(SCANS.values(), files)))
    lens = "{fx: 120, fy: 120, cx: 79.5, cy: 59.5}"
    entry = (
        f"name: {name}, type: image, layers: {layer}, frames: {name}.txt, mount: {PAINTER_MOUNT}, intrinsics: {lens}"
    )
    edit(recording / "rig.yaml", "sensors:\n", f"sensors:\n- {{{entry}}}\n")


@pytest.fixture
def pictured(recording):
    add_painter(recording, "net", "terrain", {f"c{x}.png": encoded(class_picture(x), "png") for x in SCANS.values()})
    colours = {f"t{x}.png": encoded(tints_of(class_picture(x)), "png") for x in SCANS.values()}
    add_painter(recording, "eye", "colour", colours)
    edit(recording / "rig.yaml", "sensors:", f"layers: [{TERRAIN}, colour]\nsensors:")
    return recording


def test_pictures_in_a_folder_reach_the_tiffs_and_the_grid_map(pictured, tmp_path):
    result = relief("map", pictured, "-o", tmp_path / "out", "--mcap", tmp_path / "maps.mcap")
    assert (result.returncode, result.stderr) == (0, "")
    assert_classes(tmp_path / "out")
    assert_colours(tmp_path / "out")
    assert len((tmp_path / "out/trajectory.txt").read_text().strip().split("\n")) <= 5
    with AnyReader([tmp_path / "maps.mcap"]) as reader:
        last = {source.topic: reader.deserialize(data, source.msgtype) for source, _, data in reader.messages()}
    assert_grid_map(last["/relief/grid_map"])
    assert_classes(run_map(pictured, tmp_path / "first", "--until", 0.15, "--set", "compute.threads=2"))


@needs_gdal
def test_gdal_reads_the_orthophoto(pictured, tmp_path):
    out = run_map(pictured, tmp_path / "out")
    info = subprocess.run(["gdalinfo", "-json", out / "colour.tif"], capture_output=True, text=True, check=True)
    assert [band["colorInterpretation"] for band in json.loads(info.stdout)["bands"]] == [
        "Red",
        "Green",
        "Blue",
        "Alpha",
    ]
    assert "TIFF" not in info.stderr


def test_jpeg_colours_and_palette_classes(recording, tmp_path):
    jpegs = {f"{x}.JPG": encoded(tints_of(class_picture(x)), "jpeg", quality=98, subsampling=0) for x in SCANS.values()}
    add_painter(recording, "eye", "colour", jpegs)
    images = {x: Image.fromarray((class_picture(x) == WATER).astype("u1") * 3).convert("P") for x in SCANS.values()}
    for image in images.values():
        image.putpalette([7] * 12)
    add_painter(recording, "net", "label", {f"{x}.png": encoded(image, "png", bits=2) for x, image in images.items()})
    out = run_map(recording, tmp_path / "out", *with_layers("colour", "label"))
    assert_colours(out, tolerance=5)
    assert [value_at(out / "label.tif", *PLACES[name]) for name in (WATER, MUD)] == [3, 0]

    assert "use PNG" in refused(recording, *with_layers("{name: colour, type: class}", "label"))
    (recording / "0.1.JPG").write_bytes(jpegs["0.1.JPG"][:-400])
    assert "0.1.JPG: Premature end" in refused(recording, *with_layers("colour", "label"))


def test_a_camera_that_sees_no_ground_is_named(pictured, tmp_path):
    result = relief("map", pictured, "-o", tmp_path / "out", "--set", "sensors.eye.mount=[0,0,6,0,0,0,1]")
    assert result.returncode == 0 and "layer colour is empty" in result.stderr and "terrain" not in result.stderr


@pytest.mark.parametrize(
    "setting, words",
    [
        ("layers=[colour]", "the layer terrain, which is not among"),
        ("layers=[terrain, {name: colour, type: class}]", "it holds colours"),
        ("layers=[{name: terrain, clases: []}]", 'the nearest is "classes"'),
        ("layers=[{name: terrain, classes: [{name: water, cost: lethal}]}]", "needs an id"),
        ("layers=[{name: terrain, classes: [{id: 1, cost: 255}]}]", "0 to 252, or lethal"),
        ("layers=[{name: terrain, classes: [{id: 1.5}]}]", "id"),
        ("layers=[slope]", "every map has a layer named slope"),
        ("layers=[a/b]", "must be a letter"),
        ("layers=[a, b, c, d, e, f, g, h, i]", "at most 8"),
        ("layers={name: terrain}", "must be a list"),
        ("sensors.eye.layers=[colour, terrain]", "paints one layer"),
        ("sensors.camera.layers=colour", "a depth image holds no layers"),
    ],
)
def test_mistakes_are_named(pictured, setting, words):
    assert words in refused(pictured, "--set", setting)


def test_class_costs_hold_in_plan(labelled, tmp_path):
    """With a slope limit under the plane's own, all ground is lethal by its shape until the limit is loosened."""
    steep = run_map(labelled, tmp_path / "steep", *with_layers(TERRAIN), "--set", "robot.max_slope_deg=3")
    loosened = "--set", "robot.max_slope_deg=30"
    assert [ground_at(steep, *place, *loosened) for place in PLACES.values()] == ["free", "lethal", "free"]

    out = run_map(labelled, tmp_path / "out", *with_layers(TERRAIN))
    assert [ground_at(out, *place) for place in PLACES.values()] == ["free", "lethal", "free"]
    (tmp_path / "fussy.yaml").write_text(f"layers: [{{name: terrain, classes: [{{id: {MUD}, cost: lethal}}]}}]")
    fussy = "--config", tmp_path / "fussy.yaml"
    assert [ground_at(out, *place, *fussy) for place in PLACES.values()] == ["free", "lethal", "lethal"]
    assert "name its folder" in refusal(plan(out / "terrain.tif", (0, 0, 0), (1, 0, 0)))
    (steep / "terrain.tif").unlink()
    assert "without terrain.tif" in refusal(plan(steep, (0, 0, 0), (1, 0, 0), *loosened))
    run_map(labelled, out)
    assert "mapped without that layer" in refusal(plan(out, (0, 0, 0), (1, 0, 0), *fussy))


def test_resuming_gives_the_same_layers_and_keeps_those_that_the_rig_lacks(pictured, tmp_path):
    whole = run_map(pictured, tmp_path / "whole")
    run_map(pictured, tmp_path / "half", "--until", 0.3, "--save", tmp_path / "half.relief")
    assert layers(run_map(pictured, tmp_path / "rest", "--resume", tmp_path / "half.relief")) == layers(whole)
    rig = (pictured / "rig.yaml").read_text().split("\n")
    (pictured / "rig.yaml").write_text("\n".join(line for line in rig if "layers" not in line))
    assert_classes(run_map(pictured, tmp_path / "bare", "--resume", tmp_path / "half.relief"))
