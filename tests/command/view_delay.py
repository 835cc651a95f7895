"""Prints the node's frame time with no viewer of its live view, and with five. The two take turns in one run.

RELIEF=build/relief unshare -rn .venv/bin/python tests/command/view_delay.py
"""

import gzip
import json
import multiprocessing
import os
import tempfile
import time
from collections import defaultdict
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from live import LATCHED, Network, Node, Robot
from live_checks import OCCUPANCY, TYPES
from ros import ROS2

VIEWERS = 5
TURNS = 3
SECONDS = 6  # of a turn
COOLING = 3.2  # seconds until the view knows that its viewers have gone


def watch(is_watching):
    """Asks as often as the page does, for the news, all tiles that changed, and all returns."""
    os.nice(19)  # Real viewers are on other computers.
    while is_watching.wait():
        connection = HTTPConnection("127.0.0.1", 8740)

        def get(path):
            connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            answer = connection.getresponse()
            assert answer.status == 200
            return gzip.decompress(answer.read()) if answer.getheader("Content-Encoding") else answer.read()

        version = 0
        traced = {}
        while is_watching.is_set():
            news = json.loads(get(f"/news?since={version}&returns=1"))
            if tiles := news["tiles"][:64]:
                get(f"/tiles?map={news['map']}&list=" + ",".join(f"{n},{x},{y},{version}" for n, x, y, _ in tiles))
            for index, sensor in enumerate(news["sensors"]):
                if traced.get(index, 0) != sensor["traced"]:
                    get(f"/returns?map={news['map']}&sensor={index}")
                traced[index] = sensor["traced"]
            version = news["version"]
            time.sleep(0.1)


def thread_seconds(node):
    """The processor time of the thread that maps."""
    return int(Path(f"/proc/{node.process.pid}/task/{node.process.pid}/schedstat").read_text().split()[0]) / 1e9


def main():
    is_watching = multiprocessing.Event()
    viewers = [multiprocessing.Process(target=watch, args=[is_watching], daemon=True) for _ in range(VIEWERS)]
    for viewer in viewers:
        viewer.start()
    robot = Robot()
    robot.publish("/tf_static", ROS2.mounts(0), LATCHED)
    robot.subscribe(OCCUPANCY, TYPES[OCCUPANCY])
    published = {}
    sent = defaultdict(dict)
    seconds = defaultdict(float)

    def collect():
        for message, moment in robot.take(OCCUPANCY):
            published[round(message.header.stamp.sec + message.header.stamp.nanosec / 1e9, 3)] = moment

    with tempfile.TemporaryDirectory() as folder, Node(Path(folder), "--view") as node:
        for count in [0, VIEWERS] * TURNS:
            (is_watching.set if count else is_watching.clear)()
            robot.drive(0.5 if count else COOLING, until=collect)
            before = thread_seconds(node)
            sent[count].update(robot.drive(SECONDS, until=collect))
            seconds[count] += thread_seconds(node) - before
        robot.drive(0.2, until=collect)
        assert all(viewer.is_alive() for viewer in viewers)
        is_watching.clear()
        time.sleep(0.5)
        node.stop()
    for count, frames in sent.items():
        delays = [min(t for later, t in published.items() if later >= stamp) - t0 for stamp, t0 in frames.items()]
        median, p99 = np.percentile(delays, [50, 99]) / 1e6
        busy = 1e3 * seconds[count] / len(frames)
        print(f"{count} viewers, {len(frames)} frames: median {median:.2f} ms, 99th percentile {p99:.2f} ms")
        print(f"  the mapping's thread worked {busy:.2f} ms a frame")


if __name__ == "__main__":
    network = Network()
    main()
