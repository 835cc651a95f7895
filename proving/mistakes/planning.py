"""Plans that must respect the robot that the map was made for, and what the map knows."""

from typing import Any

import numpy as np

from proving.common import Array
from proving.mistakes.drive import run
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, pose
from proving.staging.motion import straight
from proving.staging.sensors import Lidar
from proving.staging.stage import Stage


def map_site(stage: Stage, things: list[Box], seconds: float = 9, **robot: Any) -> None:
    """Maps the things from a drive along x, in the scene's own frame, so that poses can be given as they are."""
    stage.scene_to_odometry = pose()
    stage.map([floor(), *things], Lidar(1.7, None, (-45, 10)), seconds, straight(1), **robot)


def finds_path(stage: Stage, source: str, *flags: str, start: str = "2,0,0", goal: str = "9.5,0,0") -> float:
    """Gives 1 or 0. A crash gives NaN, which fails every limit."""
    status = run(stage, "plan", source, f"--start={start}", f"--goal={goal}", "-o", "path.csv", *flags).returncode
    return {0: 1, 1: 0, 2: 0}.get(status, np.nan)


def plan_for_the_mapped_robot(stage: Stage) -> Results:
    """The rig's robot is 2.4 m wide, and the only gate 2 m. One file describes the robot to both commands."""
    map_site(stage, [Box((6, 6.2), side, (0, 1.2)) for side in ((1, 40), (-40, -1))], footprint=[3, 2.4])
    return {
        "through the gate": (finds_path(stage, "out"), 0),
        "rig refused": (1 - finds_path(stage, "out", "--config", "rig.yaml", "--footprint", "1.5,1"), 0),
    }


def plan_with_a_lower_step(stage: Stage) -> Results:
    map_site(stage, [floor((6, 40), z=0.15)], 4)
    return {
        "over the kerb": (finds_path(stage, "out", "--set", "robot.max_step=0.05", start="1,0,0", goal="7.5,0,0"), 0),
        "no way at 0.2": (1 - finds_path(stage, "out", start="1,0,0", goal="7.5,0,0"), 0),
    }


def plan_on_the_elevation_alone(stage: Stage) -> Results:
    map_site(stage, [Box((6, 6.2), (-40, 40), (1, 1.2))], 4)
    found = finds_path(stage, "out/elevation.tif", "--footprint", "1,0.6", start="1,0,0", goal="7.5,0,0")
    return {"through the beam": (found, 0)}


def plan_onto_a_hedge(stage: Stage) -> Results:
    """Unknown ground is allowed, but the flat top of a hedge is a metre above the road on every side."""
    map_site(stage, [Box((-3, 14), (2, 5), (0, 1))])
    flags = ("--set", "unknown=allowed", "--turning-radius", "1.5", "--footprint", "1,0.6")
    return {
        "onto the hedge": (finds_path(stage, "out", *flags, goal="6,3.5,0"), 0),
        "no way on the road": (1 - finds_path(stage, "out", *flags), 0),
    }


def turn_on_the_spot(stage: Stage) -> Results:
    map_site(stage, [])
    turned = np.inf
    if finds_path(stage, "out", "--turning-radius", "0", start="5,0,0", goal="5,0,3") == 1:
        path: Array = np.genfromtxt(stage.folder / "path.csv", delimiter=",", names=True)
        turned = np.abs(np.diff(np.unwrap(path["yaw"]))).sum()
    return {"radians turned": (turned, 3.3)}


CASES: list[Case] = [
    plan_for_the_mapped_robot,
    plan_with_a_lower_step,
    plan_on_the_elevation_alone,
    plan_onto_a_hedge,
    turn_on_the_spot,
]
