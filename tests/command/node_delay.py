"""Prints the delay from sending a frame until its map is published.

RELIEF=build/relief unshare -rn .venv/bin/python tests/command/node_delay.py
"""

import tempfile
from pathlib import Path

import numpy as np

from live import LATCHED, Network, Node, Robot
from live_checks import GRID, OCCUPANCY, TYPES
from ros import ROS2

network = Network()
robot = Robot()
maps = {OCCUPANCY: {}, GRID: {}}  # for each topic, the time at which the map of each stamp was published


def collect():
    for name, published in maps.items():
        for message, time in robot.take(name):
            published[round(message.header.stamp.sec + message.header.stamp.nanosec / 1e9, 3)] = time


robot.publish("/tf_static", ROS2.mounts(0), LATCHED)
for name in maps:
    robot.subscribe(name, TYPES[name])
with tempfile.TemporaryDirectory() as folder, Node(Path(folder)) as node:
    robot.drive(3)
    sent = robot.drive(20, until=collect)
    robot.drive(0.2, until=collect)
    node.stop()
for name, published in maps.items():
    first_with = {stamp: min(time for later, time in published.items() if later >= stamp) for stamp in sent}
    median, p99 = np.percentile([first_with[stamp] - time for stamp, time in sent.items()], [50, 99]) / 1e6
    print(f"{name}: {len(sent)} frames, median {median:.1f} ms, 99th percentile {p99:.1f} ms")
