"""Every way of storing the drive gives the map of its folder."""

import json

import numpy as np
import pytest

from bags import assert_near, map_rows, refusal, suggested_flags
from ros import CAMERA_MOUNT, LIDAR_MOUNT, ROS1, ROS2, png, rvl
from scene import depth_image, layers, lidar_scan, relief, run_map, summary, value_at


CONTAINERS = {
    "mcap zstd": lambda path: ROS2.write_mcap(path, ROS2.drive()),
    "mcap lz4": lambda path: ROS2.write_mcap(path, ROS2.drive(), "lz4", chunk_size=1 << 20),
    "mcap unchunked": lambda path: ROS2.write_mcap(path, ROS2.drive(), "none", use_chunking=False),
    "mcap without statistics": lambda path: ROS2.write_mcap(path, ROS2.drive(), use_statistics=False),
    "mcap of ROS 1": lambda path: ROS1.write_mcap(path, ROS1.drive()),
    "rosbag2 mcap": lambda path: ROS2.write_bag(path, ROS2.drive(), "MCAP"),
    "db3 folder": lambda path: ROS2.write_bag(path, ROS2.drive()),
    "db3 file": lambda path: next(ROS2.write_bag(path, ROS2.drive()).glob("*.db3")),
    "db3, each message compressed": lambda path: ROS2.write_bag(path, ROS2.drive(), compression="MESSAGE"),
    "db3, compressed whole": lambda path: ROS2.write_bag(path, ROS2.drive(), compression="FILE"),
    "mcap, compressed whole": lambda path: ROS2.write_bag(path, ROS2.drive(), "MCAP", "FILE"),
    "ROS 1": lambda path: ROS1.write_bag(path, ROS1.drive()),
    "ROS 1 bz2": lambda path: ROS1.write_bag(path, ROS1.drive(), compression="BZ2"),
    "ROS 1 lz4": lambda path: ROS1.write_bag(path, ROS1.drive(), compression="LZ4"),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_containers(tmp_path, clean_map, kind):
    """The name has the characters that are special in SQLite's URIs, and no extension."""
    bag = CONTAINERS[kind](tmp_path / "bag").rename(tmp_path / "a ?#%41 bag")
    assert layers(run_map(bag, tmp_path / "out")) == layers(clean_map)


def test_split_bag_is_read_in_the_order_of_its_numbers(tmp_path, clean_map):
    (tmp_path / "split").mkdir()
    rows = ROS2.drive()
    for number, start in zip((2, 9, 10), (0, 4, 8)):
        ROS2.write_mcap(tmp_path / "split" / f"drive_{number}.mcap", rows[start : start + 4])
    assert layers(run_map(tmp_path / "split", tmp_path / "out")) == layers(clean_map)


@pytest.mark.parametrize("ros, write", [(ROS2, ROS2.write_mcap), (ROS2, ROS2.write_bag), (ROS1, ROS1.write_bag)])
def test_topics_written_one_after_another(tmp_path, clean_map, ros, write):
    rows = [(100 + 20 * (time - 100), *rest) for time, *rest in ros.drive()]
    bag = write(tmp_path / "sorted", sorted(rows, key=lambda row: row[1]))
    assert summary(run_map(bag, tmp_path / "out"))["frames"] == 4


@pytest.mark.parametrize(
    "options",
    [
        dict(layout="intensity:f4 z:f4 ring:u2 y:f4 x:f4 tag:u1"),
        dict(layout="x:f8 y:f8 z:f8"),
        dict(order=">"),
        dict(rows=120, padding=5),
    ],
    ids=str,
)
def test_cloud_layouts(tmp_path, clean_map, options):
    rows = ROS2.drive(scan=lambda t, x: ROS2.cloud(t, lidar_scan(x), **options))
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


def test_whole_number_coordinates(tmp_path):
    points = np.array([(x, y, -2) for x in range(-3, 4) for y in range(-3, 4)])
    rows = [(1, "/points", ROS2.cloud(1, points, layout="x:i1 y:i2 z:i4"))]
    out = map_rows(tmp_path, rows, "--still", "--set", "map.resolution=0.7")
    assert value_at(out / "elevation.tif", -3, -2) == pytest.approx(-2, abs=0.002)


def test_big_endian_messages(tmp_path, clean_map):
    def big_endian(message):
        return message.__msgtype__, ROS2.encode(message, little_endian=False)

    rows = [(t, topic, big_endian(message)) for t, topic, message in ROS2.drive()]
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


@pytest.mark.parametrize("ros", [ROS1, ROS2], ids=["ROS 1", "ROS 2"])
def test_livox(tmp_path, clean_map, ros):
    bag = ros.write_mcap(tmp_path / "livox.mcap", ros.drive(scan=lambda t, x: ros.livox(t, lidar_scan(x))))
    assert_near(run_map(bag, tmp_path / "out"), clean_map)


@pytest.mark.parametrize(
    "field, value", [("t:u4", lambda t: 1e8), ("time:f4", lambda t: 0.1), ("timestamp:f8", lambda t: t + 0.1)]
)
def test_point_times_deskew(tmp_path, clean_map, field, value):
    def scan(t, x):
        return ROS2.cloud(t, lidar_scan(x + 0.1), layout=f"x:f4 y:f4 z:f4 {field}", **{field[:-3]: value(t)})

    assert_near(map_rows(tmp_path, ROS2.drive(scan=scan)), clean_map)


@pytest.mark.parametrize("frame, east", [("base_link", 0), ("odom", 0), ("odom", 500000)])
def test_clouds_that_were_moved_into_another_frame(tmp_path, clean_map, frame, east):
    def scan(t, x):
        lidar_position = np.array([east + x if frame == "odom" else 0, 0, 1.5])
        missing_returns = np.zeros((50, 3))
        points = np.r_[lidar_scan(x) + lidar_position, missing_returns]
        return ROS2.cloud(t, points, frame, "x:f8 y:f8 z:f8")

    def pose(t, base):
        return "/tf", ROS2.tf(t, ("odom", "base_link", [base[0] + east, *base[1:]]))

    assert_near(map_rows(tmp_path, ROS2.drive(scan=scan, pose=pose)), clean_map)


def test_a_lidar_on_a_turning_mount(tmp_path, clean_map):
    """The lidar makes half a turn about z between its two scans."""

    def scan(t, x):
        return ROS2.cloud(t, lidar_scan(x) * [-1, -1, 1] if t > 100.4 else lidar_scan(x))

    rows = ROS2.drive(scan=scan, mounts=ROS2.tf(0, ("base_link", "camera_optical", CAMERA_MOUNT)))
    for t in (100, 100.3, 100.5, 101):
        orientation = [0, 0, 1, 0] if t > 100.4 else [0, 0, 0, 1]
        rows.append((t, "/tf", ROS2.tf(t, ("base_link", "lidar", [0, 0, 1.5, *orientation]))))
    assert_near(map_rows(tmp_path, rows), clean_map)


@pytest.mark.parametrize(
    "image",
    [
        lambda t, x: ROS2.image(t, depth_image(x), "mono16", padding=3),
        lambda t, x: ROS2.image(t, depth_image(x).astype(">u2")),
        lambda t, x: ROS2.compressed_depth(t, "16UC1; compressedDepth png", png(depth_image(x))),
        lambda t, x: ROS2.compressed_depth(t, "16UC1; compressedDepth rvl", rvl(depth_image(x))),
    ],
    ids=["padded", "big-endian", "png", "rvl"],
)
def test_depth_encodings(tmp_path, clean_map, image):
    rows = ROS2.drive(image=image, depth_topic="/camera/depth/image/compressedDepth")
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


@pytest.mark.parametrize("compressed", [False, True])
def test_float_depth(tmp_path, clean_map, compressed):
    def image(t, x):
        metres = depth_image(x).astype("f4") / 1000
        if not compressed:
            return ROS2.image(t, metres, "32FC1")
        inverse_depths = np.round(1e5 / metres - 1e4).astype("u2")
        return ROS2.compressed_depth(t, "32FC1; compressedDepth", png(inverse_depths), scale=1e5, shift=-1e4)

    rows = ROS2.drive(image=image, depth_topic="/camera/depth/compressedDepth")
    assert_near(map_rows(tmp_path, rows), clean_map)


def with_info(info):
    return [(t, topic, info if "info" in topic else message) for t, topic, message in ROS2.drive()]


def test_binned_calibration(tmp_path, clean_map):
    rows = with_info(ROS2.camera_info(1, (120, 160), (200, 200, 79, 59), binning=2))
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


@pytest.mark.parametrize(
    "info, words",
    [
        (dict(size=(480, 640)), "is for 640 x 480"),
        (dict(model="equidistant"), "use rectified"),
        (dict(lens=[0] * 4), "not calibrated"),
    ],
)
def test_a_camera_with_a_wrong_calibration_is_left_out_with_the_cause(tmp_path, info, words):
    bag = ROS2.write_mcap(tmp_path / "a.mcap", with_info(ROS2.camera_info(1, **info)))
    result = relief("map", bag, "-o", tmp_path / "out")
    assert result.returncode == 0 and "/camera/depth/image is left out" in result.stderr and words in result.stderr


@pytest.mark.parametrize(
    "pose",
    [
        lambda t, base: ("/odometry", ROS2.odometry(t, base)),
        lambda t, base: ("/pose", ROS2.pose(t, base)),
        lambda t, base: ("/tf", ROS2.tf(t, ("map", "/odom", [t, 5, 1, 0, 0, 1, 0]), ("/odom", "/base_link", base))),
        lambda t, base: ("/tf", ROS2.tf(t, ("camera_init", "base_link", base))),
    ],
    ids=["Odometry", "PoseStamped", "under a map frame", "another name"],
)
def test_sources_of_poses(tmp_path, clean_map, pose):
    assert layers(map_rows(tmp_path, ROS2.drive(pose=pose))) == layers(clean_map)


def test_poses_that_are_late_repeated_invalid_or_out_of_order(tmp_path, clean_map):
    rows = ROS2.drive(lateness=3)
    poses = [row for row in rows if row[1] == "/tf"]
    lost = (103.1, "/tf", ROS2.tf(100.1, ("odom", "base_link", [np.nan, 0, 0, 0, 0, 0, 0])))
    rows += [lost, (103.3, *poses[0][1:]), (103.6, *poses[1][1:])]
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


def test_a_frame_never_takes_a_stale_pose(tmp_path):
    rows = [row for row in ROS2.drive() if row[1] != "/tf" or row[0] < 100.6]
    result = relief("map", ROS2.write_mcap(tmp_path / "a.mcap", rows), "-o", tmp_path / "out", "--json")
    assert json.loads(result.stdout)["frames"] == 2 and "lack of a pose at their time: 2" in result.stderr


@pytest.mark.parametrize(
    "setting, status, words",
    [
        ("lidar.max_rnage=9", 2, 'the nearest is "max_range"'),
        ("lidar.max_range=-1", 2, "must be from"),
        ("radar.max_range=9", 1, "no sensor of that name"),
    ],
)
def test_a_wrong_setting_of_a_sensor(tmp_path, setting, status, words):
    assert words in refusal(tmp_path, ROS2.drive(), status, "--set", f"sensors.{setting}")


def test_poses_on_another_clock(tmp_path):
    rows = ROS2.drive(pose=lambda t, base: ("/odom", ROS2.odometry(t + 900, base)))
    assert "stamp is 100.900 s, and the poses run from 1000.000 to 1001.000 s" in refusal(tmp_path, rows, 1)


def test_a_sensor_on_another_clock_does_not_crowd_out_the_rest(tmp_path):
    rows = ROS2.drive(lateness=0.2, scan=lambda t, x: ROS2.cloud(t + 900, lidar_scan(x)))
    rows += [(t, "/lidar/points", ROS2.cloud(t + 900, np.ones((1, 3)))) for t in np.linspace(100, 102, 2000)]
    bag = ROS2.write_mcap(tmp_path / "a.mcap", rows, chunk_size=1 << 20)
    result = relief("map", bag, "-o", tmp_path / "out", "--json")
    assert json.loads(result.stdout)["sensors"]["camera"]["frames"] == 2 and "no frame of lidar" in result.stderr


def test_without_poses_it_stands_still_only_when_asked(tmp_path, recording, clean_map):
    rows = [row for row in ROS2.drive() if row[1] not in ("/tf", "/tf_static")]
    mounts = [(t, "/tf", ROS2.mounts(t)) for t in (100, 100.5, 101)]
    assert "--still" in refusal(tmp_path, [row for row in rows + mounts if "/lidar" not in row[1]], 1)
    assert layers(map_rows(tmp_path, rows + mounts, "--set", f"poses={recording}/poses.txt")) == layers(clean_map)
    out = map_rows(tmp_path, rows + mounts, "--still")
    assert layers(out) == layers(run_map(recording, tmp_path / "still", "--still"))
    assert value_at(out / "elevation.tif", 0.05, 2.05) == pytest.approx(0.205, abs=0.003)


def test_two_odometries_are_listed_with_the_setting_that_picks_one(tmp_path, clean_map):
    rows = ROS2.drive(pose=lambda t, base: ("/slam", ROS2.odometry(t, base)))
    rows += [(t, "/wheels", ROS2.odometry(t, [9, 9, 9, 0, 0, 0, 1])) for t in (100, 101)]
    message = refusal(tmp_path, rows, 2)
    assert "/slam" in message and "/wheels" in message and "ros.pose_topic=" in message
    assert layers(map_rows(tmp_path, rows, "--set", "ros.pose_topic=/slam")) == layers(clean_map)


def test_two_clouds_of_one_lidar_are_listed_with_the_setting_that_picks_one(tmp_path, clean_map):
    rows = ROS2.drive() + [(100.5, "/lidar/points_filtered", ROS2.cloud(100.5, lidar_scan(3)))]
    message = refusal(tmp_path, rows, 2)
    assert "/lidar/points, /lidar/points_filtered" in message
    assert layers(map_rows(tmp_path, rows, *suggested_flags(message))) == layers(clean_map)


def test_a_cameras_other_topics_are_not_mapped_too(tmp_path, clean_map):
    wrong = depth_image(0) // 2
    others = {
        "/camera/aligned_depth_to_color/image_raw": ROS2.image(100.5, wrong),
        "/camera/depth/image/compressedDepth": ROS2.compressed_depth(100.5, "16UC1; compressedDepth", png(wrong)),
        "/camera/depth/color/points": ROS2.cloud(100.5, lidar_scan(0), "camera_optical"),
        "/camera/infra1/image_raw": ROS2.image(100.5, wrong),
        "/camera/color/image_raw": ROS2.image(100.5, np.zeros((4, 4, 3), "u1"), "rgb8"),
    }
    assert layers(map_rows(tmp_path, ROS2.drive() + [(100.5, *other) for other in others.items()])) == layers(clean_map)


def test_a_sensor_that_starts_late_is_found(tmp_path, clean_map):
    rows = [row for row in ROS2.drive() if row[1] != "/camera/depth/image"]
    rows += [(t, "/tf", ROS2.tf(t, ("odom", "base_link", [1, 0, 0, 0, 0, 0, 1]))) for t in range(102, 300)]
    rows += [(t, "/camera/depth/image", ROS2.image(290, depth_image(0))) for t in (290.2, 290.9)]
    assert summary(map_rows(tmp_path, rows))["sensors"]["camera"]["frames"] == 2


def test_a_sensor_outside_the_tree_needs_its_mount(tmp_path, clean_map):
    rows = [row for row in ROS2.drive() if row[1] != "/tf_static"]
    assert "mount=[x,y,z,qx,qy,qz,qw]" in refusal(tmp_path, rows, 1)
    flags = "--set", f"sensors.lidar.mount={LIDAR_MOUNT}", "--set", f"sensors.camera.mount={CAMERA_MOUNT}"
    assert layers(map_rows(tmp_path, rows, *flags)) == layers(clean_map)


def test_until_and_resume_as_for_a_folder(tmp_path, recording, clean_map):
    part = map_rows(tmp_path, ROS2.drive(), "--until", 0.5, "--save", tmp_path / "state")
    assert layers(part) == layers(run_map(recording, tmp_path / "part", "--until", 0.5)) != layers(clean_map)
    assert layers(map_rows(tmp_path, ROS2.drive(), "--resume", tmp_path / "state")) == layers(clean_map)


@pytest.mark.parametrize("later, deeper", [(0, 5), (0.05, 0), (-0.05, 0)])
def test_another_recording_on_the_same_clock_adds_the_frames_that_differ(tmp_path, later, deeper):
    """The two images are new, and the two scans are the same."""
    map_rows(tmp_path, ROS2.drive(), "--save", tmp_path / "state")
    rows = ROS2.drive(image=lambda t, x: ROS2.image(t + later, depth_image(x) + deeper))
    out = map_rows(tmp_path, rows, "--resume", tmp_path / "state")
    assert summary(out)["frames"] == 6


def test_inspect_writes_a_rig_that_gives_the_same_map(tmp_path, clean_map):
    bag = ROS2.write_mcap(tmp_path / "a.mcap", ROS2.drive())
    rig = tmp_path / "rig.yaml"
    report = json.loads(relief("inspect", bag, "--json", "-o", rig).stdout)
    lidar = next(stream for stream in report["streams"] if stream["sensor"] == "lidar")
    assert (lidar["name"], lidar["frame"], lidar["messages"]) == ("/lidar/points", "lidar", 2)
    assert lidar["rate"] == pytest.approx(2)
    assert (report["odometry_frame"], report["base_frame"], report["problem"]) == ("odom", "base_link", None)
    assert layers(run_map(bag, tmp_path / "out", "--config", rig)) == layers(clean_map)
    rig.write_text("mine")
    assert relief("inspect", bag, "-o", rig).returncode == 1 and rig.read_text() == "mine"


def test_inspect_a_folder(recording):
    assert "Nothing would stop a map" in relief("inspect", recording).stdout
    (recording / "b.png").write_text("not a picture")
    result = relief("inspect", recording)
    assert result.returncode == 1 and "camera.txt" in result.stdout and "b.png" in result.stderr
