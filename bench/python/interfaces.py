"""Prints the table of docs/performance.md: each feature's time through each interface, on a small and a large input.

After scripts/test:
RELIEF=build/relief PYTHONPATH=build/python:tests/command unshare -rn .venv/bin/python bench/python/interfaces.py
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np
from live import Network

from calls import time_calls
from commands import time_commands
from inputs import SIZES, Inputs, Times
from node import time_node

FEATURES = {
    "scan": "Map a scan",
    "scan of doubles": "The same from `float64`",
    "image": "Map a depth image",
    "folder": "Start, map one scan, and write the folder",
    "layer": "Copy a layer after a frame",
    "heights": "Look up heights",
    "odometry": "Find a scan's pose",
    "plan": "Plan",
    "drive": "Give a driving command",
    "footholds": "Find footholds",
    "height scan": "Take a height scan",
    "reading": "Track one reading",
    "log": "Track a log",
    "batch": "Step a batch of tracks",
    "fleet": "Step a fleet",
}


def time_interfaces(given: Inputs) -> list[Times]:
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(sys.stderr):
        folder = Path(name)
        calls = time_calls(given, folder)
        return [calls.in_c, calls.in_python, time_commands(given, folder), time_node(given, folder)]


def milliseconds(seconds: float) -> str:
    return np.format_float_positional(1000 * seconds, 2, fractional=False, trim="-")


if __name__ == "__main__":
    network = Network()
    by_size = [time_interfaces(given) for given in SIZES.values()]
    print("| Milliseconds to | C | Python | Command | Node |\n|---|---|---|---|---|")
    for feature, title in FEATURES.items():
        cells = ["; ".join(milliseconds(t[feature]) for t in sizes if feature in t) for sizes in zip(*by_size)]
        print(f"| {title} | {' | '.join(cells)} |")
