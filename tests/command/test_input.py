"""Files must give the same map however they were saved. A bad file must give an error with its place and cause."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from scene import contents, edit, lidar_scan, relief, run_map, value_at

WAYS_TO_SAVE = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "commas": lambda text: text.replace(" ", ", "),
    "tabs and empty rows": lambda text: "\n" + text.replace(" ", "\t").replace("\n", "\n\t\t\n"),
    "semicolons and decimal commas": lambda text: text.replace(" ", ";").replace("100.", "100,").replace(";0.", ";0,"),
    "quotes": lambda text: "".join('"' + line.replace(" ", '","') + '"\n' for line in text.splitlines()),
    "title and header": lambda text: "Field trial, day 2\n\nTime and the rest\n# a comment\n" + text.rstrip(),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_lists_as_people_save_them(recording, clean_map, way):
    for name in ("poses.txt", "lidar.txt", "camera.txt"):
        (recording / name).write_bytes(WAYS_TO_SAVE[way]((recording / name).read_text()).encode())
    assert contents(run_map(recording, recording / "out")) == contents(clean_map)


def test_a_header_with_w_first_and_a_repeated_pose(recording, clean_map):
    rows = np.loadtxt(recording / "poses.txt")[[0, 1, 1, 2, 3, 4]][:, [0, 1, 2, 3, 7, 4, 5, 6]]
    np.savetxt(recording / "poses.txt", rows, header="Stamp X Y Z QW QX QY QZ")
    assert contents(run_map(recording, recording / "out")) == contents(clean_map)


def test_other_columns_beside_those_that_are_needed(recording, clean_map):
    rows = (recording / "poses.txt").read_text().replace(" ", ",").splitlines()
    (recording / "poses.txt").write_text("seq,time,x,y,z,qx,qy,qz,qw,note\n" + "".join(f"7,{row},ok\n" for row in rows))
    (recording / "lidar.txt").write_text("time,file,note\n100.1,a.bin,ok\n100.6,b.bin,\n")
    (recording / "camera.txt").write_text("file;time\na.png;100,2\nb.png;100,9\n")
    assert contents(run_map(recording, recording / "out")) == contents(clean_map)


def test_a_rig_with_a_bom_capitals_and_spaces_in_names(recording, clean_map):
    (recording / "a.bin").rename(recording / "first scan.BIN")
    (recording / "lidar.txt").write_text("100.6 b.bin\n100.1 first scan.BIN\n")
    rig = (recording / "rig.yaml").read_text().replace("type: depth", "Type: Depth").replace("\n", "\r\n")
    (recording / "rig.yaml").write_bytes(("\ufeff" + rig).encode())
    assert contents(run_map(recording, recording / "out")) == contents(clean_map)


def test_flags_override_the_config_and_the_config_overrides_the_rig(recording):
    (recording / "mine.yaml").write_text("robot:\n  max_slope_deg: 4\nsensors:\n- {name: camera, max_range: 1}\n")
    out = run_map(recording, recording / "out", "--config", recording / "mine.yaml")
    assert value_at(out / "cost.tif", -1, 0) == 254 and Image.open(out / "cost.tif").height == 60
    flags = "--set robot.max_slope_deg=9 --set sensors.camera.max_range=4".split()
    flags += ["--set", "robot.body=[{min: [-3, -1, -1], max: [-2, 1, 1]}]"]
    out = run_map(recording, recording / "out", "--config", recording / "mine.yaml", *flags)
    assert value_at(out / "cost.tif", -1, 0) < 254 and value_at(out / "cost.tif", 0.5, -5) < 254
    assert value_at(out / "cost.tif", -2.15, 0) == 255


def pcd(points, encoding, extra=""):
    """The fields are out of order, one is a double, and one is padding."""
    table = np.zeros(len(points), [("z", "<f4"), ("_", "u1", 3), ("x", "<f8"), ("y", "<f4")])
    table["x"], table["y"], table["z"] = points.T
    header = (
        f"# .PCD v0.7\nVERSION 0.7\nFIELDS z _ x y\nSIZE 4 1 8 4\nTYPE F U F F\nCOUNT 1 3 1 1\nWIDTH {len(table)}\n"
    )
    header += f"HEIGHT 1\n{extra}POINTS {len(table)}\nDATA {encoding}\n"
    if encoding == "ascii":
        return (header + "".join(f"{z:.9g} 0 0 0 {x:.9g} {y:.9g}\n" for x, y, z in points)).encode()
    if encoding == "binary":
        return header.encode() + table.tobytes() + bytes(100)
    plain = b"".join(table[name].tobytes() for name in table.dtype.names)
    runs = (plain[at : at + 32] for at in range(0, len(plain), 32))
    packed = b"".join(bytes([len(run) - 1]) + run for run in runs)
    return header.encode() + struct.pack("<II", len(packed), len(plain)) + packed


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_pcd_gives_the_same_map_and_a_cut_one_is_named(recording, clean_map, encoding):
    data = pcd(lidar_scan(0.1), encoding)
    (recording / "a.pcd").write_bytes(data)
    edit(recording / "lidar.txt", "a.bin", "a.pcd")
    assert contents(run_map(recording, recording / "out")) == contents(clean_map)
    for length in (0, 30, 150, len(data) // 2):
        (recording / "a.pcd").write_bytes(data[:length])
        assert_refused(recording, "lidar.txt:1: a.pcd: ")


def test_a_pcd_viewpoint_is_the_sensor(recording):
    turned = lidar_scan(0.1) * [-1, -1, 1] + [7, 8, 9]
    (recording / "a.pcd").write_bytes(pcd(turned, "binary", "VIEWPOINT 7 8 9 0 0 0 1\n"))
    (recording / "lidar.txt").write_text("100.1 a.pcd\n")
    assert value_at(run_map(recording, recording / "out") / "elevation.tif", 3.35, 1.55) == pytest.approx(
        0.655, abs=0.005
    )


@pytest.mark.parametrize(
    "name, kind, stamp",
    [
        ("time", "<f4", lambda t: t),
        ("t", "<u4", lambda t: 1e9 * t),
        ("timestamp", "<f8", lambda t: 100.1 + t),
        ("timestamp", "<f8", lambda t: 1e9 * (100.1 + t)),
    ],
)
def test_pcd_point_times_are_used_to_deskew(recording, name, kind, stamp):
    table = np.zeros(len(lidar_scan(0)), [("xyz", "<f4", 3), (name, kind)])
    table["xyz"], table[name] = lidar_scan(0.1 + 0.3), stamp(0.3)
    header = (
        f"FIELDS x y z {name}\nSIZE 4 4 4 {kind[2]}\nTYPE F F F {kind[1].upper()}\nPOINTS {len(table)}\nDATA binary\n"
    )
    (recording / "a.pcd").write_bytes(header.encode() + table.tobytes())
    (recording / "lidar.txt").write_text("100.1 a.pcd\n")
    elevation = run_map(recording, recording / "out") / "elevation.tif"
    assert [round(float(value_at(elevation, x, 1.55)), 1) for x in (2.85, 3.45)] == [0.2, 0.7]


def assert_left_out(recording, words, *flags):
    """One of the four frames is named, and the rest are mapped."""
    result = relief("map", recording, "-o", recording / "rest", *flags)
    assert result.returncode == 2 and words in result.stderr and "Mapped 3 frames" in result.stdout, result.stderr


def assert_refused(recording, words, *flags, status=2):
    result = relief("map", recording, "-o", recording / "refused", *flags)
    assert result.returncode == status and words in result.stderr, result.stderr
    assert not (recording / "refused").exists()


@pytest.mark.parametrize(
    "name, old, new, words",
    [
        (
            "rig.yaml",
            "max_step",
            "max_stpe",
            'rig.yaml:2: there is no setting "robot.max_stpe"; the nearest is "robot.max_step"',
        ),
        ("rig.yaml", "robot:", "robto:", 'the nearest is "robot"'),
        ("rig.yaml", "height: 1.5", "resolution: 1", 'the nearest is "map.resolution"'),
        ("rig.yaml", "0.2}", "5cm}", 'rig.yaml:2: robot.max_step is "5cm", but must be a plain number, in m'),
        ("rig.yaml", "0.2}", "20}", "rig.yaml:2: robot.max_step is 20, but must be from 0.02 to 2 m"),
        ("rig.yaml", "height: 1.5", "max_step: 1", "rig.yaml:2: robot.max_step is given twice"),
        ("rig.yaml", "  type: depth", "\ttype: depth", "rig.yaml:6: this is not valid YAML"),
        ("rig.yaml", "type: depth", "type: sonar", 'rig.yaml:6: type is "sonar", but must be one of: depth, lidar'),
        ("rig.yaml", "name: camera", "name: lidar", "rig.yaml:5: two sensors are named lidar"),
        ("rig.yaml", "2, 1, 0, 0, 0]", "2, 0, 0, 0]", "rig.yaml:8: mount must be a list of 7"),
        ("rig.yaml", "2, 1, 0, 0, 0]", "2, 0, 0, 0, 0]", "rig.yaml:5: sensor camera: the last four numbers of mount"),
        ("rig.yaml", "fx: 100, ", "", "rig.yaml:5: sensor camera: a camera needs intrinsics"),
        ("rig.yaml", ", cx: 39.5, cy: 29.5", "", "rig.yaml:5: sensor camera: a camera needs intrinsics"),
        ("rig.yaml", "poses.txt", "gone.txt", "gone.txt: No such file"),
        ("poses.txt", "100.5 0.5 0", "100.5 0.5", "poses.txt:3: found 7 fields"),
        ("poses.txt", "100 0 0", "100 O 0", 'poses.txt:1: field 2, "O", is not a finite number'),
        ("poses.txt", "100.5 0.5", "100.5 nan", "poses.txt:3: field 2"),
        ("poses.txt", "100.5 ", "99 ", "poses.txt:3: time runs backwards"),
        ("poses.txt", "100.5 ", "100.25 ", "poses.txt:3: two different poses"),
        ("poses.txt", "100.5 ", "#DIV/0! ", 'poses.txt:3: field 1, "#DIV/0!"'),
        ("lidar.txt", " b.bin", "", "lidar.txt:2: the time has no file"),
        ("lidar.txt", "100.1", "soon", "lidar.txt:1: a row must be a time and then a file"),
        ("lidar.txt", "a.bin", "c.bin", "lidar.txt:1: c.bin: No such file"),
        ("lidar.txt", "b.bin", "b.png", 'lidar.txt:2: "b.png" is not a .bin, .pcd, .ply or .las file'),
    ],
)
def test_bad_text_is_refused_with_its_place_and_cause(recording, name, old, new, words):
    edit(recording / name, old, new)
    assert_refused(recording, words)


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_frames_are_named(recording, threads):
    Image.fromarray(np.ones((60, 80), "u1")).save(recording / "b.png")
    assert_left_out(recording, "camera.txt:2: b.png: a depth image must have one 16-bit channel", "--threads", threads)
    Image.fromarray(np.ones((30, 80), "u2")).save(recording / "b.png")
    assert_left_out(recording, "b.png: it is 80 x 30 pixels", "--threads", threads)
    (recording / "b.png").write_bytes((recording / "a.png").read_bytes()[:-20])
    assert_left_out(recording, "b.png: the file is cut short", "--threads", threads)
    (recording / "a.bin").write_bytes(bytes(100))
    assert_refused(recording, "a.bin: its 100 bytes are not a whole number", "--threads", threads)


def test_utf16_is_named(recording):
    (recording / "poses.txt").write_text((recording / "poses.txt").read_text(), "utf-16")
    assert_refused(recording, "poses.txt: it is not UTF-8")


@pytest.mark.parametrize(
    "flags, words",
    [
        ("--set robot.hieght=1", 'the nearest is "robot.height"'),
        ("--set sensors.radar.max_range=1", "no sensor of that name"),
        ("--set nonsense", "key=value"),
        ("--threads 0", "from 1 to 64"),
        ("--backend gpu", "cpu, cuda"),
        ("--until soon", "--until"),
        ("--frobnicate", "does not take --frobnicate"),
        ("--smooth", "does not take --smooth"),
        ("--until", "needs a value"),
        ("extra", "usage"),
    ],
)
def test_bad_flags_are_refused(recording, flags, words):
    assert_refused(recording, words, *flags.split())


def test_an_empty_map_names_its_leading_cause(recording):
    flags = "--set sensors.lidar.min_range=50 --set sensors.camera.max_range=1".split()
    assert_refused(recording, "100% of the returns of lidar were nearer than the sensor's min_range", *flags, status=1)
    flags += "--set robot.footprint=[1,1] --set robot.base_height=0".split()
    assert_refused(recording, "100% of the returns of lidar were nearer than the sensor's min_range", *flags, status=1)
    (recording / "poses.txt").write_text("5 0 0 0 0 0 0 1\n6 0 0 0 0 0 0 1\n")
    assert_refused(recording, "no frame has a pose", status=1)


def test_frames_in_a_long_gap_between_poses_are_left_out_and_counted(recording):
    edit(recording / "poses.txt", "101 1", "110 1")
    result = relief("map", recording, "-o", recording / "out")
    assert "Mapped 3 frames" in result.stdout and "lack of a pose at their time: 1" in result.stderr


def test_cuda_maps_the_same_or_says_that_it_is_unavailable(recording, clean_map):
    result = relief("map", recording, "-o", recording / "out", "--backend", "cuda")
    if result.returncode == 0:
        assert contents(recording / "out") == contents(clean_map)
    else:
        assert result.returncode == 1 and result.stderr.startswith("relief: CUDA is unavailable")


def test_damaged_pixels_are_found_even_with_a_valid_chunk_crc(recording):
    Image.fromarray(np.full((60, 80), 2500, "u2")).save(recording / "b.png", compress_level=0)
    data = bytearray((recording / "b.png").read_bytes())
    start, end = data.index(b"IDAT"), data.index(b"IEND") - 8
    data[start + 100] ^= 4
    data[end : end + 4] = zlib.crc32(data[start:end]).to_bytes(4, "big")
    (recording / "b.png").write_bytes(data)
    assert_left_out(recording, "b.png: IDAT: incorrect data check")
