"""Prints what the node costs while it drives in real time, and the delay from a frame to the command that uses it.

RELIEF=build/relief unshare -rn .venv/bin/python tests/command/node_driving.py [SECONDS]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from live import RELIABLE, Network, Node
from live_checks import OCCUPANCY, TYPES
from rover import RIG, Rover

HEARTBEAT = "/relief/heartbeat"

network = Network()
rover = Rover(real_time=True, rings=64)
rover.subscribe(OCCUPANCY, TYPES[OCCUPANCY])
rover.subscribe(HEARTBEAT, "sensor_msgs/msg/PointCloud2", RELIABLE)
sent, mapped = {}, {}  # for each frame's stamp, in nanoseconds
with tempfile.TemporaryDirectory() as folder:
    rig = Path(folder) / "rig.yaml"
    rig.write_text(RIG)
    with Node(Path(folder), "--drive", "--config", rig) as node:
        rover.set_off(1000, 0)
        began, used = time.monotonic(), node.processor_seconds()
        while time.monotonic() - began < float(sys.argv[1] if sys.argv[1:] else 60):
            # A sensor keeps its own time, so its frames fall anywhere between two commands.
            time.sleep(rover.random.uniform(0, 0.045))
            rover.step()
            if rover.ticks % 2:
                sent[round(rover.time, 6)] = rover.sent["/points"]
            for beat, published in rover.take(HEARTBEAT):
                mapped[beat.header.stamp.sec + beat.header.stamp.nanosec / 1e9] = published
            rover.take(OCCUPANCY)
        share = (node.processor_seconds() - used) / (time.monotonic() - began)
        memory = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{node.process.pid}/status").read_text())[1]) / 1024

# The heartbeat goes out once the navigator has the frame, so the first command after it rests on that frame.
commands = np.array([published for _, published in rover.commands])
stamps = np.array(sorted(mapped))
delays = []
for stamp, sent_at in list(sent.items())[:-3]:
    mapped_at = mapped[stamps[np.searchsorted(stamps, stamp - 0.001)]]
    delays.append([mapped_at - sent_at, commands[np.searchsorted(commands, mapped_at)] - sent_at])
print(f"{len(delays)} frames over {rover.place[0]:.0f} m: {100 * share:.1f}% of a core, {memory:.0f} MB at the peak")
for name, values in zip(("frame to map", "frame to command"), np.transpose(delays)):
    print(f"{name}: median {np.median(values) / 1e6:.1f} ms, 99th percentile {np.percentile(values, 99) / 1e6:.1f} ms")
print(f"between commands: 99th percentile {np.percentile(np.diff(commands), 99) / 1e6:.1f} ms")
