"""Judges `relief plan` on cluttered 100 m maps, each made around a route that is known to be drivable.

Lengths are in metres and angles in radians. A path or a route has rows of x, y and yaw.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import cKDTree

from proving.common import Array, Figures, Options, Random, wrap_angle
from proving.reference_loop import reference_loop_ms, time_figures

PROBLEMS = 10
CELL = 0.1
CELLS = 1000
OBSTACLES = 420
ROUTE_CLEARANCE = 1.5  # It is more than half the footprint's diagonal.

TURNING_RADIUS = 3.9
LENGTH = 2.0
WIDTH = 1.2

# What a drivable path may be off by. The last three allow for chords of arcs, and for rounding in the file.
MAX_END_DISTANCE = 0.1
MAX_END_ANGLE = 0.05
MAX_POSE_SPACING = 0.15
MAX_CURVATURE_RATIO = 1.02
MAX_SIDEWAYS_SHARE = 0.03
ROUNDING = 1e-4


def winding_route(rng: Random) -> Array:
    """Draws chains of 14 arcs from (10, 10), until one stays on the map and ends over 80 m away."""
    while True:
        curvature = np.repeat(rng.uniform(-1, 1, 14) / (1.4 * TURNING_RADIUS), 80)
        yaw = rng.uniform(0, np.pi / 2) + np.cumsum(curvature) * CELL
        points = np.c_[10 + np.cumsum(np.cos(yaw)) * CELL, 10 + np.cumsum(np.sin(yaw)) * CELL]
        if points.min() > 5 and points.max() < 95 and np.hypot(*(points[-1] - 10)) > 80:
            return np.c_[points, wrap_angle(yaw)]


def blocked_cells(rng: Random, route: Array) -> Array:
    """Scatters rectangles, a quarter of them long, and clears the route. Row 0 has the lowest y."""
    blocked = np.zeros((CELLS, CELLS), bool)
    for _ in range(OBSTACLES):
        row, column = rng.integers(CELLS, size=2)
        size = rng.integers(3, 25, size=2)
        size[rng.integers(2)] *= rng.choice([1, 1, 1, 5])
        blocked[row : row + size[0], column : column + size[1]] = True
    cells = np.argwhere(blocked)
    distance, _ = cKDTree(route[:, :2]).query((cells[:, ::-1] + 0.5) * CELL)
    blocked[tuple(cells[distance < ROUTE_CLEARANCE].T)] = False
    return blocked


def collides(path: Array, blocked: Array) -> bool:
    """Samples the footprint, which is centred on each pose, every 5 cm. Outside the map is blocked."""
    along, across = np.meshgrid(np.linspace(-0.5, 0.5, 41) * LENGTH, np.linspace(-0.5, 0.5, 25) * WIDTH)
    c = np.cos(path[:, 2:])
    s = np.sin(path[:, 2:])
    column = np.floor((path[:, :1] + c * along.ravel() - s * across.ravel()) / CELL).astype(int)
    row = np.floor((path[:, 1:2] + s * along.ravel() + c * across.ravel()) / CELL).astype(int)
    bordered = np.pad(blocked, 1, constant_values=True)
    return bool(bordered[np.clip(row + 1, 0, CELLS + 1), np.clip(column + 1, 0, CELLS + 1)].any())


def find_faults(path: Array, route: Array, blocked: Array) -> list[str]:
    """Says what makes a path undrivable."""
    step = np.diff(path[:, :2], axis=0)
    length = np.hypot(*step.T)
    turn = wrap_angle(np.diff(path[:, 2]))
    heading = path[:-1, 2] + turn / 2
    sideways = abs(step[:, 1] * np.cos(heading) - step[:, 0] * np.sin(heading))
    end_error = path[[0, -1]] - route[[0, -1]]
    checks = {
        "misses an end": (np.hypot(*end_error[:, :2].T) > MAX_END_DISTANCE).any(),
        "faces the wrong way at an end": (abs(wrap_angle(end_error[:, 2])) > MAX_END_ANGLE).any(),
        "has poses too far apart": length.max() > MAX_POSE_SPACING,
        "turns too tightly": (abs(turn) > MAX_CURVATURE_RATIO * length / TURNING_RADIUS + ROUNDING).any(),
        "slides sideways": (sideways > MAX_SIDEWAYS_SHARE * length + ROUNDING).any(),
        "collides": collides(path, blocked),
    }
    return [fault for fault, found in checks.items() if found]


def write_nav2_map(folder: Path, blocked: Array) -> Path:
    Image.fromarray(np.where(blocked[::-1], 0, 254).astype("u1")).save(folder / "map.pgm")
    placement = f"image: map.pgm\nresolution: {CELL}\norigin: [0, 0, 0]\n"
    (folder / "map.yaml").write_text(placement + "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n")
    return folder / "map.yaml"


def run_planner(relief: str, planner: str, route: Array, blocked: Array) -> tuple[Array | None, float]:
    """Gives the path between the route's ends, if one was found, and the whole process's time in seconds."""
    start, goal = (",".join(f"{value:.5f}" for value in pose) for pose in route[[0, -1]])
    with tempfile.TemporaryDirectory() as scratch:
        output = f"{scratch}/path.csv"
        command = [relief, "plan", str(write_nav2_map(Path(scratch), blocked)), f"--start={start}", f"--goal={goal}"]
        command += ["--planner", planner, "--turning-radius", str(TURNING_RADIUS), "--footprint", f"{LENGTH},{WIDTH}"]
        began = time.perf_counter()
        status = subprocess.run([*command, "-o", output], stdout=subprocess.DEVNULL).returncode
        seconds = time.perf_counter() - began
        if status != 0:
            return None, seconds
        table: Array = np.genfromtxt(output, delimiter=",", names=True)
    return np.c_[table["x"], table["y"], table["yaw"]], seconds


def measure(planner: str, seed: int, options: Options) -> Figures:
    rng = np.random.default_rng(seed)
    drivable = 0
    length_ratios = []
    times = []
    for problem in range(PROBLEMS):
        route = winding_route(rng)
        blocked = blocked_cells(rng, route)
        path, seconds = run_planner(options.relief, planner, route, blocked)
        times.append(seconds)
        faults = ["was not found"]
        if path is not None:
            faults = find_faults(path, route, blocked)
            length_ratios.append(np.hypot(*np.diff(path[:, :2], axis=0).T).sum() / (len(route) * CELL))
        if faults:
            print(f"{planner}, seed {seed}, problem {problem}: the path {' and '.join(faults)}")
        else:
            drivable += 1

    figures = {"drivable_pct": 100 * drivable / PROBLEMS}
    if length_ratios:
        figures["length_over_known_route"] = round(float(np.mean(length_ratios)), 3)
    if options.timed:
        figures |= time_figures("process", round(1000 * float(np.median(times)), 1), reference_loop_ms())
    return figures
