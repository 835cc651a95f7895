"""A bag whose recording was cut off is mapped up to its last whole message, and the cut is reported."""

import bz2
import json
import sqlite3
import struct

import numpy as np
import pytest
from rosbags import rosbag1

from ros import ROS1, ROS2, nanoseconds, type_of
from scene import lidar_scan, relief

SCANS = 24


def drive(ros, scans=SCANS, step=1):
    """Each scan comes after a pose of the same time. Noise makes all scans compress equally badly."""
    noise = np.random.default_rng(1)
    rows = [(99, "/tf_static", ros.mounts(99))]
    for time in range(100, 100 + scans):
        points = lidar_scan(0)[::step]
        rows.append((time, "/tf", ros.tf(time, ("odom", "base_link", [0, 0, 0, 0, 0, 0, 1]))))
        rows.append((time, "/lidar/points", ros.cloud(time, points + noise.normal(0, 1e-3, points.shape))))
    return rows


def mapped_frames(tmp_path, bag, damaged_name=None):
    result = relief("map", bag, "-o", tmp_path / "out", "--json")
    assert result.returncode == 2 and (damaged_name or bag.name) in result.stderr, result.stderr
    assert result.stdout, result.stderr
    return json.loads(result.stdout)["frames"]


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    return path


def ros1_bag_of_one_chunk(path, rows):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = 1 << 30
    with writer:
        types = {topic: type_of(message) for _, topic, message in rows}
        connections = {topic: writer.add_connection(topic, name, typestore=ROS1.store) for topic, name in types.items()}
        for time, topic, message in rows:
            writer.write(connections[topic], nanoseconds(time), ROS1.encode(message))
    return path


@pytest.mark.parametrize("compression, may_lose", [("none", 0), ("zstd", 1), ("lz4", 1)])
def test_an_mcap_that_ends_inside_its_only_chunk(tmp_path, compression, may_lose):
    bag = ROS2.write_mcap(tmp_path / "a.mcap", drive(ROS2), compression, chunk_size=1 << 30)
    assert 10 - may_lose <= mapped_frames(tmp_path, cut(bag, 10.5 / SCANS)) <= 10


def test_a_ros1_bag_that_ends_inside_its_only_chunk(tmp_path):
    bag = ros1_bag_of_one_chunk(tmp_path / "a.bag", drive(ROS1))
    assert mapped_frames(tmp_path, cut(bag, 10.5 / SCANS)) == 10


def counted(data):
    return struct.pack("<I", len(data)) + data


def take_counted(data, offset):
    end = offset + 4 + struct.unpack_from("<I", data, offset)[0]
    return data[offset + 4 : end], end


@pytest.mark.parametrize("compression, may_lose", [("none", 0), ("bz2", 1)])
def test_a_ros1_recorder_that_was_killed(tmp_path, compression, may_lose):
    """rosbag leaves a bag header with no index, and a last chunk whose two sizes are still 0."""
    data = ros1_bag_of_one_chunk(tmp_path / "whole.bag", drive(ROS1)).read_bytes()
    chunk_start = take_counted(data, take_counted(data, len(b"#ROSBAG V2.0\n"))[1])[1]
    records, _ = take_counted(data, take_counted(data, chunk_start)[1])
    start = bytearray(data[:chunk_start])
    index_position = start.index(b"index_pos=") + len(b"index_pos=")
    start[index_position : index_position + 8] = bytes(8)
    fields = [b"op=\x05", b"compression=" + compression.encode(), b"size=" + bytes(4)]
    stored = bz2.compress(records, 1) if compression == "bz2" else records
    bag = tmp_path / "a.bag.active"
    bag.write_bytes(start + counted(b"".join(map(counted, fields))) + counted(b"") + stored)
    assert 10 - may_lose <= mapped_frames(tmp_path, cut(bag, 10.5 / SCANS)) <= 10


@pytest.mark.parametrize("page_size", [512, 4096])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_db3_file_that_lost_the_inner_pages_of_its_tree(tmp_path, page_size, share):
    """SQLite adds a level to its tree as rows are appended. The new level is written far into the file."""
    scans = 700
    source = next(ROS2.write_bag(tmp_path / "source", drive(ROS2, scans, step=25)).glob("*.db3"))
    bag = tmp_path / "a.db3"
    database = sqlite3.connect(bag)
    database.executescript(
        f"""PRAGMA page_size = {page_size};
        ATTACH '{source}' AS source;
        CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
        CREATE INDEX timestamp_idx ON messages (timestamp ASC);
        INSERT INTO topics SELECT id, name, type, serialization_format FROM source.topics;"""
    )
    rows = database.execute("SELECT topic_id, timestamp, data FROM source.messages ORDER BY id").fetchall()
    database.executemany("INSERT INTO messages(topic_id, timestamp, data) VALUES (?, ?, ?)", rows)
    database.commit()
    database.close()
    assert mapped_frames(tmp_path, cut(bag, share)) == pytest.approx(share * scans, abs=4)


def split_bag(tmp_path):
    folder = tmp_path / "bag"
    folder.mkdir()
    mounts, *rows = drive(ROS2)
    for part in range(3):
        ROS2.write_mcap(folder / f"bag_{part}.mcap", [mounts] * (part == 0) + rows[16 * part : 16 * part + 16], "none")
    return folder


def test_the_files_after_a_cut_one_are_still_read(tmp_path):
    folder = split_bag(tmp_path)
    cut(folder / "bag_1.mcap", 2.5 / 8)
    assert mapped_frames(tmp_path, folder, "bag_1.mcap: offset") == 8 + 2 + 8


def test_a_power_cut_that_left_an_empty_file_and_zeros_for_metadata(tmp_path):
    folder = split_bag(tmp_path)
    (folder / "metadata.yaml").write_bytes(bytes(500))
    assert mapped_frames(tmp_path, folder, "metadata.yaml") == SCANS
    (folder / "bag_3.mcap").touch()
    assert mapped_frames(tmp_path, folder, "bag_3.mcap") == SCANS
