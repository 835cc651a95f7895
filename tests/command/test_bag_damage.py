"""A damaged bag is mapped as far as it is whole, and the damage is named."""

import json
import shutil

import numpy as np
import pytest
import zstandard

from bags import assert_block_is_mapped, refusal
from ros import ROS1, ROS2
from scene import lidar_scan, relief


def damaged_map(tmp_path, bag):
    result = relief("map", bag, "-o", tmp_path / "out", "--json")
    assert result.returncode == 2, result.stderr
    assert_block_is_mapped(tmp_path / "out")
    return json.loads(result.stdout)["frames"], result.stderr


@pytest.mark.parametrize(
    "ros, write",
    [
        (ROS2, ROS2.write_mcap),
        (ROS2, lambda path, rows: ROS2.write_mcap(path, rows, use_chunking=False)),
        (ROS2, lambda path, rows: next(ROS2.write_bag(path, rows).glob("*.db3"))),
        (ROS2, lambda path, rows: next(ROS2.write_bag(path, rows, "MCAP", "FILE").glob("*.zstd"))),
        (ROS1, ROS1.write_bag),
    ],
    ids=["mcap", "unchunked", "db3", "compressed whole", "ROS 1"],
)
def test_a_cut_bag_is_mapped_up_to_the_cut(tmp_path, ros, write):
    rows = ros.drive()
    noise = np.random.default_rng(1)
    scan = lidar_scan(1)[::3]
    scan = scan[1 + scan[:, 0] < 3.6]  # Rays to the ground behind the block would pass through it, and so clear it.
    for t in range(102, 142):
        rows += [(t, "/tf", ros.tf(t, ("odom", "base_link", [1, 0, 0, 0, 0, 0, 1])))]
        rows += [(t, "/lidar/points", ros.cloud(t, scan + noise.normal(0, 1e-4, (1, 3))))]
    bag = write(tmp_path / "cut.bag", rows)
    bag.write_bytes(bag.read_bytes()[: int(0.6 * bag.stat().st_size)])
    frames, message = damaged_map(tmp_path, bag)
    assert 8 < frames < 36 and bag.name in message and "offset " in message


def test_a_chunk_that_fails_its_checksum(tmp_path):
    bag = ROS2.write_mcap(tmp_path / "a.mcap", ROS2.drive(), "none")
    data = bytearray(bag.read_bytes())
    scan_offset = data.index(lidar_scan(0.6).tobytes())
    data[scan_offset + 100] ^= 1
    bag.write_bytes(data)
    frames, message = damaged_map(tmp_path, bag)
    assert frames == 2 and "checksum" in message
    chunk_offset = int(message.split("offset ")[1].split(":")[0])
    assert 0 < scan_offset - chunk_offset < 300


def test_a_damaged_frame_is_named_and_the_rest_are_mapped(tmp_path):
    def scan(t, x):
        cloud = ROS2.cloud(t, lidar_scan(x))
        if x > 0.5:
            cloud.width *= 100
        return cloud

    frames, message = damaged_map(tmp_path, ROS2.write_mcap(tmp_path / "a.mcap", ROS2.drive(scan=scan)))
    assert frames == 3 and "/lidar/points: stamp 100.600000" in message and "offset " in message


def test_a_missing_part_of_a_split_bag(tmp_path):
    bag = ROS2.write_bag(tmp_path / "bag", ROS2.drive())
    metadata = bag / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - bag.db3", "  - bag.db3\n  - lost.db3"))
    assert "lost.db3: No such file" in damaged_map(tmp_path, bag)[1]


def test_decompression_has_a_limit(tmp_path):
    compressor = zstandard.ZstdCompressor().compressobj()
    bomb = b"".join(compressor.compress(bytes(1 << 20)) for _ in range(300)) + compressor.flush()
    assert "more than 256 MiB" in refusal(tmp_path, [(1, "/points", ("sensor_msgs/msg/PointCloud2", bomb))], 2)


def test_what_is_not_a_bag(tmp_path):
    shutil.copy(__file__, tmp_path / "a.mcap")
    result = relief("map", tmp_path / "a.mcap", "-o", tmp_path / "out")
    assert result.returncode == 2 and "a.mcap: offset 0" in result.stderr
