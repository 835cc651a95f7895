#!/usr/bin/python3
"""Maps labelled KITTI scans, and prints the share of ground cells that hold the class of most of their points.

Each recording is a folder with a rig.yaml, a lidar.txt of .bin scans with .label files beside them, and a poses.txt
with a row for each scan. The lidar must be the base. A ground cell has an elevation, and most of the points over it,
from all scans and at any height, have one of SemanticKITTI's ground classes. A cell without a class counts as wrong.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial.transform import Rotation

GROUND = [40, 44, 48, 49, 60, 72]  # road, parking, pavement, other ground, lane marking and terrain
PIXEL_SCALE, TIE_POINT = 33550, 33922
IDS = 1 << 16


def votes_by_cell(recording: Path, image: Image.Image) -> NDArray[np.int64]:
    """Gives IDS times the pixel's number, plus the class, for each point."""
    tags = image.getexif()
    step = tags[PIXEL_SCALE][0]
    west, north = tags[TIE_POINT][3:5]
    votes = []
    for row, pose in zip(
        (recording / "lidar.txt").read_text().splitlines(), np.loadtxt(recording / "poses.txt", ndmin=2)
    ):
        scan = recording / row.split()[1]
        points = Rotation.from_quat(pose[4:]).apply(np.fromfile(scan, "<f4").reshape(-1, 4)[:, :3]) + pose[1:4]
        labels = np.fromfile(scan.with_suffix(".label"), "<u4") % IDS
        x, y = (points[:, 0] - west) // step, (north - points[:, 1]) // step
        inside = (x >= 0) & (x < image.width) & (y >= 0) & (y < image.height)
        votes.append((y * image.width + x)[inside].astype(np.int64) * IDS + labels[inside])
    return np.concatenate(votes)


def score(recording: Path, out: Path) -> tuple[int, int]:
    """Gives the ground cells that are right, and all of them."""
    image = Image.open(out / "label.tif")
    votes, counts = np.unique(votes_by_cell(recording, image), return_counts=True)
    commonest_first = votes[np.argsort(-counts, kind="stable")]
    cells, first = np.unique(commonest_first // IDS, return_index=True)
    truth = commonest_first[first] % IDS
    is_ground = np.isin(truth, GROUND) & np.isfinite(np.asarray(Image.open(out / "elevation.tif")).ravel()[cells])
    return int((np.asarray(image).ravel()[cells] == truth)[is_ground].sum()), int(is_ground.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--relief", default="build/relief")
    parser.add_argument("--size", default="20", help="map.size, in metres")
    options = parser.parse_args()
    totals = np.zeros(2)
    for recording in options.recordings:
        with tempfile.TemporaryDirectory() as out:
            settings = ["--set", "layers=[label]", "--set", f"map.size={options.size}"]
            subprocess.run([options.relief, "map", recording, "-o", out, *settings], check=True, capture_output=True)
            right, cells = score(recording, Path(out))
        totals += right, cells
        print(f"{recording.name}: {100 * right / cells:.1f}% of {cells} ground cells")
    print(f"all: {100 * totals[0] / totals[1]:.1f}%")


if __name__ == "__main__":
    main()
