"""The mcap and rosbags libraries read the bag of maps, and find each cell in its right place."""

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from scene import BLOCK_TOP, run_map
from ros import grid_map_value, occupancy_value


@pytest.fixture
def bag(recording, tmp_path):
    run_map(recording, tmp_path / "out", "--mcap", tmp_path / "maps.mcap")
    return tmp_path / "maps.mcap"


def test_mcap_finds_the_messages_through_the_index(bag):
    with bag.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        times = [message.log_time for _, _, message in reader.iter_messages(topics=["/relief/occupancy"])]
        assert times == [100_100_000_000, 100_600_000_000, 100_900_000_000]
        assert reader.get_header().profile == "ros2" and reader.get_summary().statistics.message_count == 9


def test_rosbags_decodes_it_by_its_own_definitions(bag):
    with AnyReader([bag]) as reader:
        last = {source.topic: reader.deserialize(data, source.msgtype) for source, _, data in reader.messages()}
    grid = last["/relief/grid_map"]
    occupancy = last["/relief/occupancy"]
    assert grid.header.frame_id == occupancy.header.frame_id == "odom"
    for x, y, height in ((3.35, 1.55, BLOCK_TOP), (3.35, -1.55, -0.155), (-2.05, 1.55, 0.155)):
        assert grid_map_value(grid, "elevation", x, y) == pytest.approx(height, abs=0.001)
    assert np.isnan(grid_map_value(grid, "cost", -8, 8)) and occupancy_value(occupancy, -8, 8) == -1
    assert grid_map_value(grid, "cost", 3.05, 1.55) == 254 and occupancy_value(occupancy, 3.05, 1.55) == 100
    assert 0 < occupancy_value(occupancy, 3.05, -1.55) < 50
    assert last["/tf"].transforms[0].transform.translation.x == pytest.approx(0.9)
