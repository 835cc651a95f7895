"""Judges `relief fleet` on crossings, a trap and a doorway. Units are metres and seconds."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial import cKDTree

from proving.common import Array, Figures, Options, Random

RADIUS = 0.5
MAX_SPEED = 2.0
PERIOD = 0.1
TIME_LIMIT = 600
ARRIVAL_DISTANCE = 0.25  # It is a little over the command's own tolerance.
ROUNDING = 1e-3  # The file's positions may be off by this much.
START_JITTER = 0.01  # It breaks the scenarios' exact symmetry.
WALL_RADIUS = 0.5
NO_DISCS = np.empty((0, 3))


@dataclass
class Scenario:
    starts: Array
    goals: Array
    discs: Array  # The obstacles, in rows of x, y and radius.


def wall(start: tuple[float, float], end: tuple[float, float]) -> Array:
    """Gives discs that overlap along a segment."""
    count = 1 + int(np.ceil(np.hypot(*np.subtract(end, start)) / WALL_RADIUS))
    return np.c_[np.linspace(start, end, count), np.full(count, WALL_RADIUS)]


def scatter(rng: Random, radii: Array, gap: float, others: Array = NO_DISCS) -> Array:
    """Places discs at random in a 60 m square, that gap away from each other and from the others."""
    placed = others
    for radius in radii:
        while True:
            point = rng.uniform(-30, 30, 2)
            if (np.hypot(*(placed[:, :2] - point).T) >= placed[:, 2] + radius + gap).all():
                break
        placed = np.r_[placed, [[*point, radius]]]
    return placed[len(others) :]


def circle(count: int) -> Scenario:
    """Each robot crosses to the opposite point of a circle."""
    angle = np.arange(count) * 2 * np.pi / count
    starts = max(10, 2.5 * count / (2 * np.pi)) * np.c_[np.cos(angle), np.sin(angle)]
    return Scenario(starts, -starts, NO_DISCS)


def orchard(rng: Random) -> Scenario:
    """A hundred robots drive among forty trees."""
    trees = scatter(rng, rng.uniform(1, 2.5, 40), 1.5)
    starts = scatter(rng, np.full(100, 1.0), 0.5, trees)[:, :2]
    goals = scatter(rng, np.full(100, 1.0), 0.5, trees)[:, :2]
    return Scenario(starts, goals, trees)


def trap() -> Scenario:
    """A U-shaped wall opens towards five robots, whose goals lie behind it."""
    y = np.arange(-4.0, 5, 2)
    discs = np.r_[wall((5, -5), (5, 5)), wall((-3, 5), (5, 5)), wall((-3, -5), (5, -5))]
    return Scenario(np.c_[np.full(5, -12), y], np.c_[np.full(5, 14), y], discs)


def door() -> Scenario:
    """Two groups of twenty change rooms through one door."""
    group = np.array([(x, y) for x in np.arange(6, 14, 2.5) for y in np.arange(-5, 6, 2.5)])
    starts = np.r_[group, group * [-1, 1]]
    corners = [(-20, -12), (20, -12), (20, 12), (-20, 12), (-20, -12)]
    outer_walls = [wall(start, end) for start, end in zip(corners, corners[1:])]
    discs = np.vstack([*outer_walls, wall((0, 1.75), (0, 12)), wall((0, -1.75), (0, -12))])
    return Scenario(starts, starts * [-1, 1], discs)


def make_scenarios(rng: Random) -> dict[str, Scenario]:
    scenarios = {f"circle{count}": circle(count) for count in (8, 64, 250)}
    scenarios |= {"orchard": orchard(rng), "trap": trap(), "door": door()}
    for scenario in scenarios.values():
        scenario.starts = scenario.starts + rng.uniform(-START_JITTER, START_JITTER, scenario.starts.shape)
    return scenarios


def run_fleet(relief: str, scenario: Scenario) -> Array:
    """Gives the positions, as steps x robots x 2."""
    robots = [
        {"start": start, "goal": goal, "radius": RADIUS, "max_speed": MAX_SPEED, "priority": k + 1}
        for k, (start, goal) in enumerate(zip(scenario.starts.tolist(), scenario.goals.tolist()))
    ]
    obstacles = [{"x": x, "y": y, "radius": radius} for x, y, radius in scenario.discs.tolist()]
    settings = {"dt": PERIOD, "time_limit": TIME_LIMIT, "obstacles": obstacles, "robots": robots}
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "scenario.yaml"
        output = Path(scratch) / "out"
        file.write_text(yaml.safe_dump(settings, default_flow_style=None))
        # The status is not checked, since a run that ends at its time limit is judged too.
        subprocess.run([relief, "fleet", file, "-o", output], stdout=subprocess.DEVNULL)
        rows = np.loadtxt(output / "trajectories.csv", delimiter=",", skiprows=1, usecols=(2, 3))
    return rows.reshape(-1, len(robots), 2)


def least_length(before: Array, after: Array) -> Array:
    """Gives the least length of each vector as it moves in a straight line from before to after."""
    move = after - before
    share = np.clip(-(before * move).sum(axis=1) / np.maximum((move * move).sum(axis=1), 1e-18), 0, 1)
    return np.hypot(*(before + share[:, None] * move).T)


def count_contacts(positions: Array, discs: Array) -> int:
    """Counts the pairs that touch each other, and the robots that touch an obstacle, also between steps."""
    pairs: set[tuple[int, int]] = set()
    robots: set[int] = set()
    robot, disc = np.indices((positions.shape[1], len(discs))).reshape(2, -1)
    for before, after in zip(positions, positions[1:]):
        i, j = cKDTree(before).query_pairs(2 * (RADIUS + MAX_SPEED * PERIOD), output_type="ndarray").T
        touching = least_length(before[i] - before[j], after[i] - after[j]) < 2 * RADIUS - ROUNDING
        pairs.update(zip(i[touching], j[touching]))
        gap = least_length(before[robot] - discs[disc, :2], after[robot] - discs[disc, :2]) - discs[disc, 2]
        robots.update(robot[gap < RADIUS - ROUNDING])
    return len(pairs) + len(robots)


def measure(name: str, seed: int, options: Options) -> Figures:
    scenario = make_scenarios(np.random.default_rng(seed))[name]
    positions = run_fleet(options.relief, scenario)
    under_way = np.linalg.norm(positions - scenario.goals, axis=2) > ARRIVAL_DISTANCE
    step_lengths = np.linalg.norm(np.diff(positions, axis=0, prepend=scenario.starts[None]), axis=2)
    makespan = PERIOD * (1 + np.flatnonzero(under_way.any(axis=1))[-1])
    longest_straight_trip = np.linalg.norm(scenario.goals - scenario.starts, axis=1).max() / MAX_SPEED
    return {
        "arrived_pct": round(100 * float(np.mean(~under_way[-1])), 1),
        "contacts": count_contacts(positions, scenario.discs),
        "too_fast": int((step_lengths > MAX_SPEED * PERIOD + ROUNDING).sum()),
        "makespan_ratio": round(float(makespan / longest_straight_trip), 2),
    }
