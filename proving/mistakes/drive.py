"""A drive round a bend and past a rock, and ways to run the command on it."""

import subprocess
from typing import Callable

import numpy as np
import numpy.typing as npt

from proving.common import Array
from proving.staging.geometry import Box, floor, pose
from proving.staging.grid import Grid
from proving.staging.stage import Stage

ROCK = Box((5, 5.5), (1.2, 1.8), (0, 0.4))
SCENE = [floor(), ROCK, Box((9, 9.3), (-6, 6), (0, 2))]


def bend(time: float) -> Array:
    turn = 0.1 * time
    return pose(10 * np.sin(turn), 10 - 10 * np.cos(turn) - 0.6, yaw=np.degrees(turn))


def run(stage: Stage, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs the command in the recording's folder. It may fail."""
    return subprocess.run([stage.relief, *arguments], capture_output=True, text=True, cwd=stage.folder)


def read_map(stage: Stage) -> Grid:
    return Grid(stage.folder / "out", np.linalg.inv(stage.scene_to_odometry), np.empty((0, 3)))


def rock_unmarked(grid: Grid) -> float:
    """Gives the percentage of the rock's near face that has no lethal cell beside it."""
    return grid.unmarked(5, (1.3, 1.7))


def rewrite_poses(stage: Stage, change: Callable[[Array], npt.ArrayLike], header: str = "") -> None:
    """`change` gets rows of time, x, y, z, qx, qy, qz and qw, and gives the rows to write."""
    path = stage.folder / "poses.txt"
    np.savetxt(path, change(np.loadtxt(path)), "%.7f", ",", header=header, comments="")
