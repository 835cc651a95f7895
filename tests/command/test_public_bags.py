"""Bags that real robots and ROS's own tools wrote."""

import json

import pytest

from scene import relief, shared_data


def inspect(name):
    result = relief("inspect", shared_data("bags") / name, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["problem"]) and "offset" not in (report["problem"] or "")
    return report, {stream["name"]: stream for stream in report["streams"]}


@pytest.mark.parametrize(
    "name, topic, messages, returns, readings",
    [
        ("ros1/single_depth_color_640x480.bag", "/device_0/sensor_0/Depth_0/image/data", 2, 640 * 480, 286520),
        ("ros1/perception_tutorial.bag", "/camera/depth_registered/points", 1, 640 * 480, 640 * 480 - 73899),
        ("ouster_ros1_profile.mcap", "/os1_cloud_node/points", 2, 2048 * 64, None),
    ],
)
def test_sensors_without_poses(tmp_path, name, topic, messages, returns, readings):
    report, streams = inspect(name)
    first = streams[topic]["first_message"]
    assert (streams[topic]["messages"], first["returns"]) == (messages, returns)
    assert readings is None or first["readings"] == readings
    assert "found from the scans" in report["notes"] if "ouster" in name else "--still" in report["problem"]
    result = relief("map", shared_data("bags") / name, "-o", tmp_path, "--still", "--json")
    assert result.returncode == 0 and json.loads(result.stdout)["frames"] == messages, result.stderr


def test_compressed_depth_without_a_calibration():
    report, streams = inspect("ros1/compressedDepth.bag")
    first = streams["/spot/depth/frontleft/image/compressedDepth"]["first_message"]
    assert (first["width"], first["height"]) == (424, 240) and "no CameraInfo" in report["problem"]


@pytest.mark.parametrize(
    "name, messages",
    [
        ("ros1/elevation_map.bag", 1),
        ("ros1/example.lz4.bag", 8647),
        ("ros2/grid_map_bag", 4),
        ("ros2/zstd/file_compression_3.db3.zstd", None),
        ("ros2/zstd/message_compression_3.db3", None),
    ],
)
def test_bags_with_nothing_to_map(name, messages):
    report, streams = inspect(name)
    total = sum(stream["messages"] for stream in streams.values())
    assert total == (messages or total) > 0 and "no PointCloud2" in report["problem"]


def test_old_style_transforms():
    links = inspect("ros1/example.lz4.bag")[0]["links"]
    assert {(link["parent"], link["child"], link["messages"]) for link in links} == {
        ("world", "turtle1", 1344),
        ("world", "turtle2", 1344),
        ("turtle1", "carrot", 1),
    }


@pytest.mark.parametrize("name", ["ros2/alltypes_mcap", "ros2/alltypes_sqlite3"])
def test_every_standard_type(name):
    streams = json.loads(relief("inspect", shared_data("bags") / name, "--json").stdout)["streams"]
    assert sum(stream["messages"] for stream in streams) == 188 and len({stream["type"] for stream in streams}) == 94
