"""Poses and lists of frames as other tools write them, and folders whose recorder was cut off."""

import numpy as np
import pytest
from PIL import Image

from ros import ROS2
from scene import edit, layers, lidar_scan, relief, run_map, summary

START = 1_400_000_000
TIMES = np.arange(9) / 8
ROLL, PITCH = 0.05, -0.1
ODOMETRY = "field.pose.pose"


def rotation(axis, angle):
    """About one axis."""
    matrix = np.eye(3)
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix[[i, i, j, j], [i, j, i, j]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
    return matrix


def pose_at(t):
    """Every value that a column can hold, for a robot that is tilted and turns."""
    yaw = 0.4 + t
    matrix = np.eye(4)
    matrix[:3, :3] = rotation(2, yaw) @ rotation(1, PITCH) @ rotation(0, ROLL)
    matrix[:3, 3] = 0.5 + t, 0.25, 0.125
    w = np.sqrt(np.trace(matrix)) / 2
    qx, qy, qz = ((matrix[j, i] - matrix[i, j]) / (4 * w) for i, j in ((1, 2), (2, 0), (0, 1)))
    values = dict(zip("xyz", matrix[:3, 3]), t=START + t, qx=qx, qy=qy, qz=qz, qw=w, roll=ROLL, pitch=PITCH, yaw=yaw)
    values.update({f"m{row}{column}": matrix[row, column] for row in range(4) for column in range(4)})
    values.update({f"{name}_mm": 1000 * values[name] for name in "xyz"})
    values.update({f"{name}_deg": np.degrees(values[name]) for name in ("roll", "pitch", "yaw")})
    whole = {"sec": START + int(t), "nsec": round(t % 1 * 1e9), "ms": round(1000 * (START + t))}
    return {**values, **whole, "ns": whole["ms"] * 10**6, "late": whole["ms"] * 10**6 + 10**8, "matrix": matrix}


def write_poses(recording, header, columns, separator=","):
    """A column that is not a value of a pose is written as it is."""
    rows = [separator.join(str(pose_at(t).get(name, name)) for name in columns.split()) for t in TIMES]
    (recording / "poses.txt").write_text("\n".join([header, *rows, ""]).replace("~", " "))


@pytest.fixture
def turning(recording):
    (recording / "rig.yaml").write_text("poses: poses.txt\nsensors:\n- {name: lidar, type: lidar, frames: lidar.txt}\n")
    world = lidar_scan(0) + [0, 0, 0.5]
    for name, t in (("a", 0.125), ("b", 0.625)):
        matrix = pose_at(t)["matrix"]
        np.c_[(world - matrix[:3, 3]) @ matrix[:3, :3], world[:, 0]].astype("<f4").tofile(recording / f"{name}.bin")
    (recording / "lidar.txt").write_text(f"{START}.125 a.bin\n{START}.625 b.bin\n")
    write_poses(recording, "", "t x y z qx qy qz qw", " ")
    return recording


def elevation(recording):
    out = run_map(recording, recording / "out")
    assert summary(out)["frames"] == 2
    return np.asarray(Image.open(out / "elevation.tif"))


def assert_same_heights(found, wanted):
    assert found.shape == wanted.shape and np.allclose(found, wanted, rtol=0, atol=1e-4, equal_nan=True)


MATRIX = " ".join(f"m{row}{column}" for row in range(3) for column in range(4))
ROTATION = " ".join(f"m{row}{column}" for row in range(3) for column in range(3))
W_FIRST = "x y z qw qx qy qz"
FORMS = {
    "EuRoC": (
        "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], "
        "v_RS_R_x [m s^-1], v_RS_R_y [m s^-1], v_RS_R_z [m s^-1], b_w_RS_S_x [rad s^-1], b_a_RS_S_x [m s^-2]",
        f"ns {W_FIRST} 1 2 3 4 5",
    ),
    "dots": ("time,p.x,p.y,p.z,q.w,q.x,q.y,q.z", f"t {W_FIRST}"),
    "rostopic": (
        f"%time,field.header.seq,field.header.stamp,field.header.frame_id,{ODOMETRY}.position.x,{ODOMETRY}.position.y,"
        f"{ODOMETRY}.position.z,{ODOMETRY}.orientation.x,{ODOMETRY}.orientation.y,{ODOMETRY}.orientation.z,"
        f"{ODOMETRY}.orientation.w,{','.join(f'field.pose.covariance{i}' for i in range(72))},field.twist.linear.x",
        "late 7 ns odom x y z qx qy qz qw" + " 0" * 73,
    ),
    "seconds and nanoseconds": ("#sec,nsec,x,y,z,qx,qy,qz,qw", "sec nsec x y z qx qy qz qw"),
    "ROS 2 stamps": (
        "header.stamp.sec,header.stamp.nanosec,translation.x,translation.y,translation.z,"
        "rotation.w,rotation.x,rotation.y,rotation.z",
        f"sec nsec {W_FIRST}",
    ),
    "PX4": ("timestamp,position[0],position[1],position[2],q[0],q[1],q[2],q[3]", f"ms {W_FIRST}"),
    "spreadsheet": (
        "Trial 2, in the yard\nNote,Time (ms),Pos X (mm),Pos Y (mm),Pos Z (mm),QuatW,QuatX,QuatY,QuatZ",
        "left~turn ms x_mm y_mm z_mm qw qx qy qz",
    ),
    "a row of units": ("t,x,y,z,qw,qx,qy,qz\ns,mm,mm,mm,-,-,-,-", "t x_mm y_mm z_mm qw qx qy qz"),
    "a label and spaces": ("# Columns: t [s] x [mm] y [mm] z [mm] qw qx qy qz", "t x_mm y_mm z_mm qw qx qy qz"),
    "groups": ("# time, x y z, qw qx qy qz", f"t {W_FIRST}"),
    "bare letters": ("time x y z w x y z", f"t {W_FIRST}"),
    "unknown names": ("Zeit,Ost,Nord,Hoch,a,b,c,d", "t x y z qx qy qz qw"),
    "a title of eight words": ("Poses of robot X over time in yard", "t x y z qx qy qz qw"),
    "a covariance": ("t,(note),x,y,z,qw,qx,qy,qz,P00,P03", f"t ok {W_FIRST} 1 2"),
    "radians": ("time,x,y,z,yaw,pitch,roll", "t x y z yaw pitch roll"),
    "degrees": ("time,x,y,z,roll_deg,pitch_deg,yaw_deg", "t x y z roll_deg pitch_deg yaw_deg"),
    "3 x 4": ("", f"t {MATRIX}"),
    "4 x 4": ("", f"t {MATRIX} 0 0 0 1"),
    "named matrix": ("time,r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz", f"t {ROTATION} x y z"),
    "matrix by columns": (
        "time," + ",".join(f"T{row}{column}" for column in range(4) for row in range(4)),
        "t " + " ".join(f"m{row}{column}" for column in range(4) for row in range(4)),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_poses_as_other_tools_write_them(turning, form):
    wanted = elevation(turning)
    assert np.nanmax(wanted) - np.nanmin(wanted) == pytest.approx(0.99, abs=0.02)  # from the plane's foot to the block
    write_poses(turning, *FORMS[form])
    assert_same_heights(elevation(turning), wanted)


@pytest.mark.parametrize(
    "header, columns, words",
    [
        ("", MATRIX, "found 12 fields, but no header"),
        ("", f"t {ROTATION} x y z", "is not a rotation; if the columns"),
        ("", "t " + FORMS["matrix by columns"][1][2:], "row by row"),
        ("", "t x y z roll pitch yaw", "found 7 fields, but no header"),
        ("", "5e11 x y z qx qy qz qw", "state its unit"),
        ("time,x,y,z,roll,pitch,yaw", "t x y z roll_deg pitch_deg yaw_deg", "large for radians"),
        ("time,x,y,z,qw,a,b,c", f"t {W_FIRST}", "no column for qx"),
        ("time,x (in),y (in),z (in),qx,qy,qz,qw", "t x y z qx qy qz qw", '"z (in)" is not known'),
        ("t,gt_pos_x,est_pos_x,y,z,qx,qy,qz,qw", "t x x y z qx qy qz qw", '"gt_pos_x" and "est_pos_x" mean the same'),
    ],
)
def test_poses_that_cannot_be_known_are_refused(turning, header, columns, words):
    write_poses(turning, header, columns)
    result = relief("map", turning, "-o", turning / "out")
    assert result.returncode == 2 and "poses.txt:2: " in result.stderr and words in result.stderr, result.stderr


@pytest.mark.parametrize(
    "header, row",
    [
        ("#timestamp [ns],filename", "{ns},{file}"),
        ("", "{ns} {file}"),
        ("# time [ms] file", "{ms} {file}"),
        ("Frame;Note;File;Time (seconds since 1970)", "7;a note;{file};{t}"),
        ("", "{t} {file}, a note"),
    ],
)
def test_frame_lists_as_other_tools_write_them(turning, header, row):
    wanted = elevation(turning)
    rows = [row.format(file=file, **pose_at(t)) for file, t in (("a.bin", 0.125), ("b.bin", 0.625))]
    (turning / "lidar.txt").write_text("\n".join([header, *rows]))
    assert_same_heights(elevation(turning), wanted)


@pytest.mark.parametrize("header, words", [("time,file", "commas inside the numbers"), ("", "several fields come")])
def test_a_decimal_comma_between_commas_is_refused(recording, header, words):
    (recording / "lidar.txt").write_text(f"{header}\n100,1,a.bin\n")
    result = relief("map", recording, "-o", recording / "out")
    assert result.returncode == 2 and words in result.stderr


def test_a_stated_unit_holds_for_small_times(recording, clean_map):
    (recording / "lidar.txt").write_text("time [ms] file\n100100 a.bin\n100600 b.bin\n")
    (recording / "camera.txt").write_text("stamp_us,file\n100200000,a.png\n100900000,b.png\n")
    assert layers(run_map(recording, recording / "out")) == layers(clean_map)


def test_a_second_yaml_document_is_refused(recording, clean_map):
    rig = recording / "rig.yaml"
    rig.write_text("---\n" + rig.read_text() + "---\n# nothing more\n")
    assert layers(run_map(recording, recording / "out")) == layers(clean_map)
    edit(rig, "# nothing more", "robot: {max_step: 0.1}")
    result = relief("map", recording, "-o", recording / "out")
    assert result.returncode == 2 and "rig.yaml:11: a second YAML document" in result.stderr


def assert_mapped_up_to_the_cut(recording, words, wanted, *flags):
    result = relief("map", recording, "-o", recording.parent / "cut", *flags)
    assert result.returncode == 2 and words in result.stderr, result.stderr
    assert layers(recording.parent / "cut") == wanted


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("length", [None, 1001])
def test_a_last_frame_that_is_missing_or_cut(recording, threads, length):
    """The other sensor has a later frame, which is whole."""
    edit(recording / "lidar.txt", "100.6 b.bin\n", "")
    wanted = layers(run_map(recording, recording / "out"))
    (recording / "lidar.txt").write_text("100.1 a.bin\n100.6 c.bin\n100.7 d.bin\n")
    if length:
        (recording / "c.bin").write_bytes((recording / "b.bin").read_bytes()[:length])
    assert_mapped_up_to_the_cut(recording, "lidar.txt:2: c.bin: ", wanted, "--threads", threads)
    assert_mapped_up_to_the_cut(recording, "cannot be read either: 1", wanted)


@pytest.mark.parametrize("tail", ["1", "100.6 ", "100.6 b.bi", "\0" * 50, "100.6 b.bin\0\0"], ids=len)
def test_a_list_that_is_cut(recording, tail):
    edit(recording / "lidar.txt", "100.6 b.bin\n", "")
    wanted = layers(run_map(recording, recording / "out"))
    (recording / "lidar.txt").write_text("100.1 a.bin\n" + tail)
    assert_mapped_up_to_the_cut(recording, "it is cut off", wanted)


@pytest.mark.parametrize("style", ["%.6f", "%.12e"])
def test_poses_that_are_cut_at_any_byte_of_their_last_row(recording, style):
    """The last number is z. With some of its digits lost, it would still be a number."""
    rows = [[100 + t, 1, 0, 0, t, 0, 1, 0, 0, 0, 0, 1, 12.3456] for t in TIMES]
    np.savetxt(recording / "poses.txt", rows[:-1], style)
    start = (recording / "poses.txt").stat().st_size
    wanted = layers(run_map(recording, recording / "out"))
    np.savetxt(recording / "poses.txt", rows, style)
    text = (recording / "poses.txt").read_text().rstrip()
    for length in (start + 1, start + 40, *range(len(text) - 10, len(text))):
        (recording / "poses.txt").write_text(text[:length])
        assert_mapped_up_to_the_cut(recording, "poses.txt:9: it is cut off", wanted)
    (recording / "poses.txt").write_text(text)
    assert summary(run_map(recording, recording / "out"))["frames"] == 4


def test_a_bag_with_poses_that_are_cut(recording, tmp_path):
    bag = ROS2.write_mcap(tmp_path / "drive.mcap", ROS2.drive())
    flags = "--set", f"poses={recording / 'poses.txt'}"
    wanted = layers(run_map(bag, tmp_path / "out", *flags))
    with open(recording / "poses.txt", "a") as poses:
        poses.write("101.25 1.2")
    assert_mapped_up_to_the_cut(bag, "poses.txt:6: it is cut off", wanted, *flags)
