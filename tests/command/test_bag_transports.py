"""Compressed topics give the map of the raw ones, and a topic of ranges that cannot be read is named."""

import gzip
import io
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

from bags import assert_near, inspect_rows, map_rows, refusal, write_rows
from ros import ROS1, ROS2, png
from scene import depth_image, layers, lidar_scan, relief, run_map, summary

DEPTH = "/camera/depth/image"
POINTS = "/lidar/points"

# Older releases of the zstd plugin for images write gzip.
CODECS = pytest.mark.parametrize(
    "format_name, compress",
    [("zstd", zstandard.compress), ("zstd", gzip.compress), ("zlib", gzip.compress), ("zlib", zlib.compress)],
    ids=["zstd", "gzip named zstd", "gzip", "zlib"],
)


def renamed(rows, old, new):
    return [(time, new if topic == old else topic, message) for time, topic, message in rows]


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "jpeg")
    return file.getvalue()


def messages_of(tmp_path, rows):
    """Maps the bag, and returns the standard error."""
    result = relief("map", write_rows(tmp_path, rows), "-o", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    return result.stderr


@CODECS
@pytest.mark.parametrize(
    "raw",
    [
        lambda t, x: ROS2.image(t, depth_image(x)),
        lambda t, x: ROS2.image(t, depth_image(x).astype(">u2"), padding=3),
        lambda t, x: ROS2.image(t, depth_image(x).astype("f4") / 1000, "32FC1"),
    ],
    ids=["16UC1", "big-endian and padded", "32FC1"],
)
def test_packed_depth(tmp_path, clean_map, format_name, compress, raw):
    def image(t, x):
        return ROS2.packed_image(raw(t, x), format_name, compress)

    assert_near(map_rows(tmp_path, ROS2.drive(image=image, depth_topic=f"{DEPTH}/{format_name}")), clean_map)


@pytest.mark.parametrize(
    "ros, format_name, topic",
    [
        (ROS1, "16UC1; png compressed ", f"{DEPTH}/compressed"),
        (ROS2, "mono16; png compressed mono16", f"{DEPTH}/compressed"),
        (ROS2, "png", "/camera/depth/packed"),
        (ROS2, "16UC1; compressedDepth png", f"{DEPTH}/compressedDepth"),
    ],
    ids=["ROS 1", "ROS 2", "a driver's own", "without compressedDepth's header"],
)
def test_a_plain_png(tmp_path, clean_map, ros, format_name, topic):
    rows = ros.drive(image=lambda t, x: ros.compressed_image(t, format_name, png(depth_image(x))), depth_topic=topic)
    assert layers(run_map(ros.write_mcap(tmp_path / "a.mcap", rows), tmp_path / "out")) == layers(clean_map)


def test_compressed_depth_on_a_topic_of_another_name(tmp_path, clean_map):
    rows = ROS2.drive(image=lambda t, x: ROS2.compressed_depth(t, "16UC1; compressedDepth", png(depth_image(x))))
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


@CODECS
def test_packed_clouds(tmp_path, clean_map, format_name, compress):
    def scan(t, x):
        return ROS2.compressed_cloud(ROS2.cloud(t, lidar_scan(x), rows=120, padding=5), format_name, compress)

    rows = renamed(ROS2.drive(scan=scan), POINTS, f"{POINTS}/{format_name}")
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)


def test_one_transport_of_a_topic_is_mapped(tmp_path, clean_map):
    """The other transports hold wrong data here, so that mapping one of them would show."""
    wrong_image = ROS2.image(100.5, depth_image(0) // 2)
    wrong_cloud = ROS2.cloud(100.5, lidar_scan(3))
    rows = ROS2.drive(
        image=lambda t, x: ROS2.compressed_image(t, "16UC1; png compressed ", png(depth_image(x))),
        depth_topic=f"{DEPTH}/compressed",
    )
    rows += [(100.5, f"{DEPTH}/zstd", ROS2.packed_image(wrong_image, "zstd", gzip.compress))]
    rows += [(100.5, f"{POINTS}/zstd", ROS2.compressed_cloud(wrong_cloud, "zstd", zstandard.compress))]
    rows += [(100.5, f"{POINTS}/draco", ROS2.compressed_cloud(wrong_cloud, "draco", bytes))]
    assert "cannot read" not in messages_of(tmp_path, rows)
    assert layers(tmp_path / "out") == layers(clean_map)


def test_compressed_colour_and_infrared_are_no_sensors(tmp_path, clean_map):
    colour = np.zeros((60, 80, 3), "u1")
    others = {
        "/camera/color/image_raw/compressed": ROS2.compressed_image(100.5, "rgb8; jpeg compressed bgr8", jpeg(colour)),
        "/camera/color/image_raw/zstd": ROS2.packed_image(ROS2.image(100.5, colour, "rgb8"), "zstd", gzip.compress),
        "/camera/left/image_raw/compressed": ROS2.compressed_image(100.5, "png", png(colour[..., 0])),
        "/camera/right/image_raw/compressed": ROS2.compressed_image(100.5, "png", png(depth_image(0) // 2)),
        "/camera/ir/image_raw/compressed": ROS2.compressed_image(100.5, "16UC1; png", png(depth_image(0) // 2)),
    }
    assert "left out" not in messages_of(tmp_path, ROS2.drive() + [(100.5, *other) for other in others.items()])
    assert layers(tmp_path / "out") == layers(clean_map)


@CODECS
@pytest.mark.parametrize("fault", ["cut", "too long", "too short"])
def test_damaged_packed_data_is_named(tmp_path, format_name, compress, fault):
    damage = {
        "cut": lambda data: compress(data)[:-10],
        "too long": lambda data: compress(data + bytes(1 << 20)),
        "too short": lambda data: compress(data[:-2]),
    }[fault]

    def image(t, x):
        return ROS2.packed_image(ROS2.image(t, depth_image(x)), format_name, damage if x > 0.5 else compress)

    result = relief("map", write_rows(tmp_path, ROS2.drive(image=image)), "-o", tmp_path / "out")
    assert result.returncode == 2 and f"{DEPTH}: stamp 100.900000" in result.stderr
    assert summary(tmp_path / "out")["frames"] == 3


# ---- Topics that cannot be read ----

UNREADABLE = {
    "/roof/points/draco": (ROS2.compressed_cloud(ROS2.cloud(100.5, lidar_scan(0)), "draco", bytes), '"draco"'),
    "/rear/depth/image/compressed": (
        ROS2.compressed_image(100.5, "16UC1; jpeg compressed ", jpeg(np.zeros((60, 80), "u1"))),
        "jpeg",
    ),
    "/rear/depth/image": (ROS2.image(100.5, depth_image(0).astype("f8"), "64FC1"), "64FC1"),
    "/tof/image": (ROS2.image(100.5, depth_image(0), frame="tof"), "no CameraInfo"),
    "/roof/points": (ROS2.cloud(100.5, np.zeros((0, 3))), "with a point in it"),
    "/rear/depth/image/ffmpeg": (("ffmpeg_image_transport_msgs/msg/FFMPEGPacket", b"video"), "FFMPEGPacket"),
    "/velodyne_packets": (("velodyne_msgs/msg/VelodyneScan", b"packets"), "VelodyneScan"),
    "/ouster/lidar_packets": (("ouster_sensor_msgs/msg/PacketMsg", b"packets"), "PacketMsg"),
    "/scan": (("sensor_msgs/msg/LaserScan", b"ranges"), "LaserScan"),
    "/old_cloud": (("sensor_msgs/msg/PointCloud", b"points"), "sensor_msgs/msg/PointCloud"),
}


@pytest.mark.parametrize("topic", UNREADABLE)
def test_an_unreadable_range_topic_is_named(tmp_path, clean_map, topic):
    message, cause = UNREADABLE[topic]
    rows = ROS2.drive() + [(100.5, topic, message)]
    (note,) = [line for line in messages_of(tmp_path, rows).splitlines() if "left out" in line]
    assert f"{topic} is left out" in note and cause in note
    assert layers(tmp_path / "out") == layers(clean_map)
    assert f"{topic} is left out" in inspect_rows(tmp_path, rows)["notes"]

    alone = refusal(tmp_path, [row for row in rows if row[1] not in (DEPTH, POINTS)], 1)
    assert topic in alone and cause in alone


@pytest.mark.parametrize("topic", ["/roof/points/draco", "/velodyne_packets"])
def test_an_unreadable_topic_that_was_asked_for_is_refused(tmp_path, topic):
    message, cause = UNREADABLE[topic]
    rows = ROS2.drive() + [(100.5, topic, message)]
    assert cause in refusal(tmp_path, rows, 2, "--set", f"ros.topics={POINTS},{topic}")
    (tmp_path / "rig.yaml").write_text(f"sensors:\n- {{name: roof, type: lidar, topic: {topic}}}\n")
    assert cause in refusal(tmp_path, rows, 2, "--config", tmp_path / "rig.yaml")


def test_every_one_of_many_unreadable_topics_is_named(tmp_path):
    topics = [f"/laser_{number}/scan" for number in range(40)]
    messages = messages_of(tmp_path, ROS2.drive() + [(100.5, topic, UNREADABLE["/scan"][0]) for topic in topics])
    assert all(f"{topic} is left out" in messages for topic in topics)


def test_packets_of_an_imu_are_no_ranges(tmp_path):
    rows = ROS2.drive() + [(100.5, "/ouster/imu_packets", UNREADABLE["/ouster/lidar_packets"][0])]
    assert "left out" not in messages_of(tmp_path, rows)


# ---- Livox's tags ----

LIVOX_FIELDS = "x:f4 y:f4 z:f4 intensity:f4 tag:u1 line:u1"
LIVOX_FORMS = {
    "CustomMsg of ROS 1": (ROS1, ROS1.livox),
    "CustomMsg of ROS 2": (ROS2, ROS2.livox),
    "PointCloud2": (ROS2, lambda t, points, tags: ROS2.cloud(t, points, layout=LIVOX_FIELDS, tag=tags)),
    "PointCloud2 in padded rows": (
        ROS2,
        lambda t, points, tags: ROS2.cloud(t, points, layout=LIVOX_FIELDS, tag=tags, rows=8, padding=3),
    ),
}


def scan_with_dust(x):
    """Returns the scan with a sheet of dust 0.4 m above a part of the ground, and the count of the dust's points."""
    scan = lidar_scan(x)
    dust = scan[:2400] + np.array([0, 0, 0.4], "f4")
    return np.r_[scan, dust], len(dust)


def tags_for(points, dust):
    """The upper four bits hold the return's number, and mark no noise."""
    tags = np.resize([0x00, 0x10, 0x20], len(points))
    tags[-dust:] |= np.resize([0x01, 0x02, 0x04, 0x08], dust)
    return tags


@pytest.mark.parametrize("form", LIVOX_FORMS)
def test_points_that_a_livox_tags_as_noise_are_left_out(tmp_path, clean_map, form):
    ros, make_message = LIVOX_FORMS[form]

    def scan(t, x):
        points, dust = scan_with_dust(x)
        return make_message(t, points, tags_for(points, dust))

    assert_near(run_map(ros.write_mcap(tmp_path / "a.mcap", ros.drive(scan=scan)), tmp_path / "out"), clean_map)


def test_a_field_named_tag_of_another_driver_removes_nothing(tmp_path, clean_map):
    rows = ROS2.drive(scan=lambda t, x: ROS2.cloud(t, lidar_scan(x), layout="x:f4 y:f4 z:f4 tag:u1", tag=8))
    assert layers(map_rows(tmp_path, rows)) == layers(clean_map)
