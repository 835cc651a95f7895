"""Bags with the names, trees and quirks that real drivers and SLAM record give the right map, or say what is wrong."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bags import assert_block_is_mapped, assert_near, elevation, inspect_rows, map_rows, refusal, suggested_flags
from ros import CAMERA_MOUNT, LIDAR_MOUNT, POSE_TIMES, ROS2
from scene import BLOCK_TOP, depth_image, layers, lidar_scan, run_map, summary, value_at

IDENTITY = [0, 0, 0, 0, 0, 0, 1]
CAMERA = ("base_link", "camera_optical", CAMERA_MOUNT)


def translation(x, y=0, z=0):
    return [x, y, z, 0, 0, 0, 1]


def drive_with_tree(moving, *fixed):
    """The drive, with the links that `moving` gives for each x."""
    return ROS2.drive(pose=lambda t, base: ("/tf", ROS2.tf(t, *moving(base[0]))), mounts=ROS2.tf(0, *fixed))


def sensors_on(base):
    return (base, "lidar", LIDAR_MOUNT), (base, "camera_optical", CAMERA_MOUNT)


# The camera's odometry is the parent of everything, so the base hangs beside the sensors.
ZED_LINKS = (
    ("zed_camera_link", "lidar", translation(-0.5, 0, 0.8)),
    ("zed_camera_link", "camera_optical", [-0.5, -5, 1.3, 1, 0, 0, 0]),
    ("base_link", "base_footprint", translation(0, 0, -0.1)),
    ("zed_camera_link", "base_link", translation(-0.5, 0, -0.7)),
)

# Each row is the odometry frame and the base to be chosen, the moving links for a robot at x, and the fixed links.
TREES = {
    "Spot": (
        ("odom", "body"),
        lambda x: [("body", "vision", translation(-2 * x)), ("body", "odom", translation(-x))],
        *sensors_on("body"),
    ),
    "KISS-ICP": (
        ("odom_lidar", "base_link"),
        lambda x: [("base_link", "odom_lidar", translation(-x))],
        *sensors_on("base_link"),
    ),
    "Velodyne's stand": (
        ("odom", "base_link"),
        lambda x: [("odom", "base_link", translation(x))],
        ("base_link", "velodyne_base_link", translation(0, 0, 1)),
        ("velodyne_base_link", "lidar", translation(0, 0, 0.5)),
        ("velodyne_base_link", "camera_optical", [0, -5, 1, 1, 0, 0, 0]),
    ),
    "ZED": (
        ("odom", "zed_camera_link"),
        lambda x: [("map", "odom", translation(x, 3)), ("odom", "zed_camera_link", translation(x))],
        *sensors_on("zed_camera_link"),
    ),
    "ZED on a robot": (
        ("odom", "base_link"),
        lambda x: [("odom", "zed_camera_link", translation(x + 0.5, 0, 0.7))],
        *ZED_LINKS,
    ),
    "FAST-LIO on a robot": (
        ("camera_init", "base_link"),
        lambda x: [("camera_init", "body", translation(x, 0, 1.5))],
        ("body", "lidar", IDENTITY),
        ("body", "base_link", translation(0, 0, -1.5)),
        CAMERA,
    ),
    "the base of another robot": (
        ("map", "rig"),
        lambda x: [("map", "rig", translation(x))],
        ("map", "parked/base_link", translation(9)),
        *sensors_on("rig"),
    ),
    "LOAM": (
        ("camera_init", "aft_mapped"),
        lambda x: [("camera_init", "laser_odom", translation(2 * x)), ("camera_init", "aft_mapped", translation(x))],
        *sensors_on("aft_mapped"),
    ),
    "kitti2bag": (("world", "base_link"), lambda x: [("world", "base_link", translation(x))], *sensors_on("base_link")),
    "an odom that only joins the tree": (
        ("map", "base_link"),
        lambda x: [("map", "odom", translation(x)), ("odom", "base_link", IDENTITY)],
        *sensors_on("base_link"),
    ),
    "odometry of the lidar": (
        ("odom", "base_link"),
        lambda x: [("odom", "lidar", translation(x, 0, 1.5))],
        ("lidar", "base_link", translation(0, 0, -1.5)),
        CAMERA,
    ),
}


@pytest.mark.parametrize("name", TREES)
def test_trees(tmp_path, clean_map, name):
    frames, *links = TREES[name]
    rows = drive_with_tree(*links)
    assert_near(map_rows(tmp_path, rows), clean_map)
    report = inspect_rows(tmp_path, rows)
    assert (report["odometry_frame"], report["base_frame"]) == frames
    named = "--set", f"ros.odometry_frame={frames[0]}", "--set", f"ros.base_frame={frames[1]}"
    assert_near(map_rows(tmp_path, rows, *named), clean_map)


@pytest.mark.parametrize(
    "pose",
    [
        lambda t, camera: ("/tf", ROS2.tf(t, ("odom", "zed_camera_link", camera))),
        lambda t, camera: ("/zed/odom", ROS2.odometry(t, camera, "zed_camera_link")),
        lambda t, camera: ("/zed/pose", ROS2.pose(t, camera)),
    ],
    ids=["tf", "Odometry", "PoseStamped"],
)
def test_the_footprint_lies_under_the_base_and_not_under_the_camera(tmp_path, recording, pose):
    flags = "--set", "robot.footprint=[0.6,0.4]", "--set", "robot.base_height=0"
    rows = ROS2.drive(pose=lambda t, base: pose(t, translation(base[0] + 0.5, 0, 0.7)), mounts=ROS2.tf(0, *ZED_LINKS))
    assert inspect_rows(tmp_path, rows)["base_frame"] == "base_link"
    assert_near(map_rows(tmp_path, rows, *flags), run_map(recording, tmp_path / "folder", *flags))


def test_a_cloud_in_the_body_above_the_base_is_seen_from_the_body(tmp_path, clean_map):
    rows = ROS2.drive(
        scan=lambda t, x: ROS2.cloud(t, lidar_scan(x), "body"),
        pose=lambda t, base: ("/tf", ROS2.tf(t, ("camera_init", "body", translation(base[0], 0, 1.5)))),
        mounts=ROS2.tf(0, ("body", "base_link", translation(0, 0, -1.5)), CAMERA),
    )
    assert_near(map_rows(tmp_path, rows), clean_map)
    assert "mount: [0, 0, 1.5, " in inspect_rows(tmp_path, rows)["rig"]

    rows += [(100, "/tf_static", ROS2.tf(0, ("body", "livox_frame", IDENTITY)))]
    rows += [(100.5, "/livox/lidar", ROS2.cloud(100.5, lidar_scan(0.5), "livox_frame"))]
    assert "may come from one sensor" in refusal(tmp_path, rows, 2)


def test_a_link_that_never_moves_gives_way_to_odometry_that_starts_late(tmp_path, clean_map):
    rows = ROS2.drive(pose=lambda t, base: ("/odom", ROS2.odometry(t, base)))
    rows += [(t, "/odom", ROS2.odometry(t, IDENTITY)) for t in range(40, 100)]
    rows += [(t, "/tf", ROS2.tf(t, ("odom", "base_link", IDENTITY))) for t in range(40, 103)]
    sensor_rows = [row for row in rows if row[1].startswith(("/camera", "/lidar"))]
    for _, topic, message in sensor_rows:
        rows.append((41, topic, replace(message, header=ROS2.header(1, message.header.frame_id))))
    assert layers(map_rows(tmp_path, rows + [(40, "/tf_static", ROS2.mounts(0))])) == layers(clean_map)


@pytest.mark.parametrize("topic", ["/tf", "/tf_static"])
def test_a_fixed_link_from_a_map_is_no_pose(tmp_path, topic):
    rows = [(t, topic, ROS2.tf(t, ("map", "lidar", LIDAR_MOUNT))) for t in POSE_TIMES]
    rows += [(100.1, "/points", ROS2.cloud(100.1, lidar_scan(0)))]
    assert "no poses are given" in inspect_rows(tmp_path, rows)["notes"]
    out = map_rows(tmp_path, rows, "--still")
    assert_block_is_mapped(out)


def test_the_pose_of_a_marker_is_not_the_robots(tmp_path):
    rows = ROS2.drive(pose=lambda t, base: ("/aruco_single/pose", ROS2.pose(t, base, "camera_optical")))
    assert "no poses are given" in inspect_rows(tmp_path, rows)["notes"]


def test_a_file_of_poses_replaces_the_trees(tmp_path, recording, clean_map):
    rows = drive_with_tree(lambda x: [("odom", "rig", translation(5 * x))], *sensors_on("rig"))
    assert layers(map_rows(tmp_path, rows, "--set", f"poses={recording}/poses.txt")) == layers(clean_map)


def test_two_robots_with_the_same_frames(tmp_path, clean_map):
    other = drive_with_tree(
        lambda x: [("odom", "base_link", translation(0, x))], ("base_link", "lidar", IDENTITY), CAMERA
    )
    rows = [(t, "/zeta" + topic, message) for t, topic, message in ROS2.drive()]
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)
    rows += [(t + 0.01, "/alpha" + topic, message) for t, topic, message in other]
    message = refusal(tmp_path, rows, 2)
    assert "both /zeta/tf and /alpha/tf" in message
    assert layers(map_rows(tmp_path, rows, *suggested_flags(message))) == layers(clean_map)


def test_fast_lio(tmp_path):
    rows = [(t, "/tf", ROS2.tf(t, ("camera_init", "body", translation(t - 100, 0, 1.5)))) for t in POSE_TIMES]
    for x in (0.25, 0.5):
        t = 100 + x
        world = lidar_scan(0) + np.array([0, 0, 1.5])
        rows += [(t, "/livox/lidar", ROS2.cloud(t, lidar_scan(x), "livox_frame"))]
        rows += [(t, "/cloud_registered_body", ROS2.cloud(t, lidar_scan(x), "body"))]
        rows += [(t, topic, ROS2.cloud(t, world, "camera_init")) for topic in ("/Laser_map", "/cloud_registered")]
    for dropped, used in (("", "/cloud_registered_body"), ("/cloud_registered_body", "/cloud_registered")):
        kept = [row for row in rows if row[1] != dropped]
        out = map_rows(tmp_path, kept)
        streams = inspect_rows(tmp_path, kept)["streams"]
        assert [stream["name"] for stream in streams if stream["sensor"]] == [used]
        assert_block_is_mapped(out)


@pytest.mark.parametrize(
    "topic, message",
    [
        ("/zed/zed_node/mapping/fused_cloud", ROS2.cloud(100.5, lidar_scan(0), "odom")),
        ("/camera/depth_cam/ir/image_raw", ROS2.image(100.5, depth_image(0) // 2)),
        ("/camera/depth/depth_in_visual", ROS2.image(100.5, depth_image(0) // 2)),
        ("/ouster/range_image", ROS2.image(100.5, depth_image(0), "mono16", "lidar")),
    ],
    ids=["a map", "infrared", "Spot's warped depth", "a lidar's image"],
)
def test_what_is_not_a_sensor(tmp_path, topic, message):
    rows = [row for row in ROS2.drive() if "lidar" not in row[1]]
    alone = layers(map_rows(tmp_path, rows))
    assert layers(map_rows(tmp_path, rows + [(100.5, topic, message)])) == alone


def pitched(degrees):
    """The pose of a camera's body, 2 m up and pitched down."""
    half_angle = np.radians(degrees) / 2
    return [0, 0, 2, 0, np.sin(half_angle), 0, np.cos(half_angle)]


def camera_over_level_ground(degrees, frame, *links):
    """The camera is 2 m up, and looks down by that angle. The base moves along x."""
    down = (np.arange(60)[:, None] - 29.5) / 100 + np.zeros(80)
    pitch = np.radians(degrees)
    pixels = (2 / (np.sin(pitch) + down * np.cos(pitch))).astype("f4")
    rows = ROS2.drive(image=lambda t, x: ROS2.image(t, pixels, "32FC1", frame), mounts=ROS2.tf(0, *links))
    return [row for row in rows if "lidar" not in row[1]]


def assert_level(out):
    heights = elevation(out)
    assert np.isfinite(heights).sum() > 200 and np.nanmax(abs(heights)) < 0.005


@pytest.mark.parametrize("degrees", [45, 70, 80])
def test_a_simulated_camera_that_names_its_body(tmp_path, degrees):
    rows = camera_over_level_ground(degrees, "camera_link", ("base_link", "camera_link", pitched(degrees)))
    assert_level(map_rows(tmp_path, rows))


@pytest.mark.parametrize("degrees, frame", [(90, "camera_link"), (70, "camera")])
def test_a_camera_that_may_look_down_or_lie_on_its_side_is_a_choice(tmp_path, degrees, frame):
    rows = camera_over_level_ground(degrees, frame, ("base_link", frame, pitched(degrees)))
    message = refusal(tmp_path, rows, 2)
    assert "optical" in message
    assert_level(map_rows(tmp_path, rows, *suggested_flags(message.split("if it looks down")[1])))


def test_a_camera_on_its_side_whose_optical_frame_has_another_name(tmp_path):
    """As with an Azure Kinect, only its rotation shows that the frame is optical. The image's right points down."""
    right = (np.arange(80) - 39.5) / 100 + np.zeros((60, 1))
    pixels = np.where(right > 0.1, 0.5 / right, np.nan).astype("f4")
    body = ("base_link", "camera_base", [0, 0, 0.5, np.sqrt(0.5), 0, 0, np.sqrt(0.5)])
    optical = ("camera_base", "depth_camera_link", [0, 0, 0, 0.5, -0.5, 0.5, -0.5])
    rows = ROS2.drive(image=lambda t, x: ROS2.image(t, pixels, "32FC1", optical[1]), mounts=ROS2.tf(0, body, optical))
    assert_level(map_rows(tmp_path, [row for row in rows if "lidar" not in row[1]]))


@pytest.mark.parametrize("kind, encoding, unit", [("u2", "16UC1", 1000), ("f4", "32FC1", 1)])
def test_a_rational_lens(tmp_path, kind, encoding, unit):
    """The camera looks down from 2 m at the plane z = 0.4 y. The lens is inverted by radius."""
    k1, k2, k3, k4, k5, k6 = 0.6, 0.1, 0, 1.4, 0.3, 0.05
    undistorted = np.linspace(1e-9, 1, 1000)
    squared = undistorted**2
    distorted = undistorted * np.polyval([k3, k2, k1, 1], squared) / np.polyval([k6, k5, k4, 1], squared)
    right, down = np.meshgrid((np.arange(320) - 159.5) / 500, (np.arange(320) - 159.5) / 500)
    radius = np.hypot(right, down)
    pixels = unit * 2 / (1 - 0.4 * down * np.interp(radius, distorted, undistorted) / radius)
    image = ROS2.image(1, pixels.astype(kind), encoding)
    info = ROS2.camera_info(
        1, (320, 320), (500, 500, 159.5, 159.5), "rational_polynomial", (k1, k2, 0, 0, k3, k4, k5, k6)
    )
    rows = [(1, "/depth/image_raw", image), (1, "/depth/camera_info", info)]
    out = map_rows(tmp_path, rows, "--still", "--set", "sensors.camera.mount=[0,0,2,1,0,0,0]")
    with Image.open(out / "elevation.tif") as raster:
        north = raster.tag_v2[33922][4]
        errors = np.asarray(raster) - 0.4 * (north - 0.05 - 0.1 * np.arange(raster.height)[:, None])
    assert np.isfinite(errors).sum() > 100 and np.nanquantile(abs(errors), 0.75) < 0.003


def test_empty_clouds_with_blank_headers(tmp_path, clean_map):
    empty = replace(ROS2.cloud(0, lidar_scan(0), ""), width=0, height=0, fields=[], data=np.zeros(0, "u1"))
    rows = ROS2.drive() + [(t, "/lidar/points", empty) for t in (99, 100.5)]
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


# ---- Clocks ----


@pytest.mark.parametrize(
    "start, field, value, shift",
    [
        (100, "time:f4", lambda t: -0.08, -0.08),
        (3, "timestamp:f8", lambda t: t + 0.08, 0.08),
        (3, "timestamp:f8", lambda t: 1e9 * (t + 0.08), 0.08),
        (1.7e9, "timestamp:f8", lambda t: 1.5e9, 0),
        (1.7e9, "timestamp:f8", lambda t: 0, 0),
    ],
    ids=["Velodyne", "simulated", "simulated Livox", "Hesai on its own clock", "unset"],
)
def test_point_times(tmp_path, start, field, value, shift):
    rows = [
        (start + x, "/tf", ROS2.tf(start + x, ("odom", "lidar", translation(5 * x, 0, 1.5)))) for x in (0, 0.2, 0.4)
    ]
    t = start + 0.2
    points = lidar_scan(5 * (0.2 + shift))
    rows += [(t, "/points", ROS2.cloud(t, points, layout=f"x:f4 y:f4 z:f4 {field}", **{field[:-3]: value(t)}))]
    out = map_rows(tmp_path, rows)
    heights = [value_at(out / "elevation.tif", x, 1.55) for x in (2.85, 3.15, 3.45, 3.75)]
    assert heights == pytest.approx([0.155, BLOCK_TOP, BLOCK_TOP, 0.155], abs=0.001)


def straight_drive(stamp=lambda x: 100 + x, recorded=None, place=lambda x: x):
    """Eight seconds at 1 m/s, with poses at 50 Hz and a scan of the block at 5 Hz, which arrives late."""
    recorded = recorded or (lambda x: 100 + x)
    rows = [(99, "/tf_static", ROS2.mounts(0))]
    for x in np.arange(400) / 50:
        rows += [(recorded(x), "/tf", ROS2.tf(stamp(x), ("odom", "base_link", translation(place(x)))))]
    for x in np.arange(39) / 5 + 0.19:
        points = lidar_scan(x)
        points = points[(abs(points[:, 0] + x - 3.3) < 1) & (points[:, 1] > 0.5)]
        scan = ROS2.cloud(stamp(x), points, layout="x:f4 y:f4 z:f4 time:f4", time=0)
        rows += [(recorded(x + 0.05), "/points", scan)]
    return sorted(rows, key=lambda row: row[0])


def known_area(out):
    return np.isfinite(elevation(out)).sum()


@pytest.mark.parametrize("recorder_too, frames", [(False, 37), (True, 17)])
def test_a_clock_that_jumps_back_misplaces_no_frame(tmp_path, recorder_too, frames):
    area = known_area(map_rows(tmp_path, straight_drive()))

    def clock(x):
        return 100 + x - 2.01 * (x >= 4)

    out = map_rows(tmp_path, straight_drive(clock, clock if recorder_too else None))
    assert known_area(out) == area and summary(out)["frames"] >= frames and not summary(out)["window_dropped_at"]
    assert_block_is_mapped(out)


def test_no_frame_is_placed_within_a_reset_of_the_odometry(tmp_path):
    area = known_area(map_rows(tmp_path, straight_drive()))
    out = map_rows(tmp_path, straight_drive(place=lambda x: x - 6 * (x >= 4)))
    assert known_area(out) == 2 * area and summary(out)["frames"] == 38


def test_two_nodes_that_publish_one_link(tmp_path):
    rows = straight_drive()
    rows += [
        (t, "/tf", ROS2.tf(t, ("odom", "base_link", translation(t - 100, 2)))) for t in np.arange(100.005, 108, 0.05)
    ]
    assert "two nodes publish one link" in refusal(tmp_path, rows, 1)


def test_simulated_time_starts_at_zero_and_before_the_poses(tmp_path):
    rows = straight_drive(lambda x: x, lambda x: x)[1:] + [(0, "/tf_static", ROS2.mounts(0))]
    out = map_rows(tmp_path, [row for row in rows if row[1] != "/tf" or row[0] >= 1])
    assert summary(out)["frames"] == 34
    assert_block_is_mapped(out)
