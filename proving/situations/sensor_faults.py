"""False and missing returns: the robot's own body, water, weather and noise."""

import numpy as np

from proving.common import UNKNOWN, Array, percent
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, pose, walls
from proving.staging.motion import straight, trot
from proving.staging.sensors import RATE, Camera, Lidar, Sensor
from proving.staging.stage import Stage


def own_legs(stage: Stage) -> Results:
    """Front legs swing through the view; robot.body holds their reach, as the manual asks.

    After elevation_mapping issue 257.
    """
    motion = trot(0.6)
    reach = stage.vary(0.16, 0.02)

    def scene(time: float) -> list[Box]:
        swings = [(y, 0.42 + reach * np.sin(13 * time + phase)) for y, phase in ((0.14, 0), (-0.14, np.pi))]
        return [floor()] + [Box((x - 0.03, x + 0.03), (y - 0.03, y + 0.03), (0, 0.3), motion(time)) for y, x in swings]

    grid = stage.map(
        scene, Camera(0.6, 50), seconds=4, motion=motion, body=[{"min": [-0.4, -0.2, -0.05], "max": [0.66, 0.2, 0.35]}]
    )
    return {"lethal cells": (grid.lethal.sum(), 0), "mm": (grid.error_mm(grid.within((1, 3), (-0.3, 0.3))), 10)}


def puddle(stage: Stage, sensor: Sensor) -> Results:
    """Water mirrors a wall. It may be mapped as unknown, but the dry ground around it must stay drivable and level."""
    x = stage.vary(4, 0.2)
    water = Box((x, x + 1.5), (-0.8, 0.8), (-1, 0.001), finish="mirror")
    scene = [floor(), water, Box((x + 3, x + 3.2), (-6, 6), (0, 3))]
    grid = stage.map(scene, sensor, seconds=4, motion=straight(0.7))
    dry = grid.within((2, x + 2.7), (-2, 2)) & ~grid.within((x - 0.15, x + 1.65), (-0.95, 0.95))
    return {
        "dry cells lethal": (grid.lethal[dry].sum(), 0),
        "% dry unknown": (percent(grid.cost[dry & (np.abs(grid.y) < 1)] == UNKNOWN), 5),
    }


def puddle_lidar(stage: Stage) -> Results:
    """A lidar sees a puddle.

    After ifm3d issue 118.
    """
    return puddle(stage, Lidar())


def black_asphalt(stage: Stage) -> Results:
    """A patch gives no returns: it is unknown, and nothing about it is lethal.

    After sick_ldmrs_laser issue 20.
    """
    x = stage.vary(4, 0.2)
    scene = [floor(), Box((x, x + 2), (-1, 1), (-1, 0.001), finish="black")]
    grid = stage.map(scene, Lidar(), seconds=4, motion=straight(0.7))
    return {
        "lethal cells": (grid.lethal.sum(), 0),
        "free cells": (grid.free[grid.within((x + 0.2, x + 1.8), (-0.8, 0.8))].sum(), 0),
    }


def weather(stage: Stage, share: float) -> Results:
    """That share of rays ends in the air, from 0.5 to about 6 m out. A post and a low box must still show."""

    def add_faults(time: float, ranges: Array) -> None:
        flakes = 0.5 + stage.rng.gamma(2, 1.2, ranges.size)
        np.copyto(ranges, flakes, "unsafe", (stage.rng.random(ranges.size) < share) & (flakes < ranges))

    x = stage.vary(8, 0.2)
    things = [Box((x, x + 0.1), (1.5, 1.6), (0, 1.2)), Box((x, x + 0.4), (-1.9, -1.5), (0, 0.3))]
    grid = stage.map(
        [floor(), *things],
        Lidar(),
        seconds=6,
        motion=straight(1),
        add_faults=add_faults,
        footprint=[1.0, 0.7],
        base_height=0,
    )
    beside = grid.within((x - 0.4, x + 0.8), (-2.3, 2)) & (abs(grid.y) > 1.1)
    way = grid.within((6, 9), (-0.5, 0.5))
    return {
        "lethal cells": (grid.lethal[~beside].sum(), 5),
        "lethal in the way": (grid.lethal[way].sum(), 0),
        "% of way not free": (percent(~grid.free[way]), 1),
        "things lost": ((~grid.near_lethal([(x, 1.55), (x, -1.7)], 0.2)).sum(), 0),
    }


def snowfall(stage: Stage) -> Results:
    """One ray in 30 meets a flake.

    After autoware_universe issue 6785.
    """
    return weather(stage, 0.033)


def stereo_ghosts(stage: Stage) -> Results:
    """Every fifth image holds a false blob 1 to 2 m away, until a second before the end.

    After realsense-ros issue 1343.
    """

    def add_faults(time: float, ranges: Array) -> None:
        if round(time * RATE) % 5 == 0 and time < 4:
            row = stage.rng.integers(10, 100)
            column = stage.rng.integers(20, 290)
            ranges.reshape(240, 320)[row : row + 8, column : column + 10] = stage.rng.uniform(1, 2)

    scene = [floor(), Box((6.5, 6.6), (1, 1.1), (0, 1))] + walls((-3, 9), (-3, 3))
    grid = stage.map(
        scene, Camera(), seconds=5, motion=straight(0.8), add_faults=add_faults, footprint=[1.0, 0.7], base_height=0
    )
    empty_floor = grid.within((0, 8), (-2.5, 2.5)) & ~grid.within((6.1, 7), (0.6, 1.5))
    return {
        "lethal cells": (grid.lethal[empty_floor].sum(), 0),
        "% of way not free": (percent(~grid.free[grid.within((2, 6), (-0.5, 0.5))]), 1),
        "% of post unmarked": (grid.unmarked(6.5, (1, 1.1)), 0),
    }


def noisy_stereo(stage: Stage) -> Results:
    """A camera three times as noisy as Relief assumes still gives a drivable floor.

    After elevation_mapping issue 148.
    """

    def add_faults(time: float, ranges: Array) -> None:
        near = np.minimum(ranges, 10)
        ranges += 0.0057 * near**2 * stage.rng.standard_normal((30, 40)).repeat(8, 0).repeat(8, 1).ravel()

    grid = stage.map([floor()], Camera(), seconds=4, motion=straight(1), add_faults=add_faults)
    way = grid.within((1.5, 7), (-1, 1))
    return {"% not free": (percent(~grid.free[way]), 1), "mm": (grid.error_mm(way), 20)}


def own_roof(stage: Stage) -> Results:
    """The lidar sees a rack on its own vehicle, which weaves, and the rig has no box for it."""

    def motion(time: float) -> Array:
        return pose(2 * time, 0.6 * np.sin(time), yaw=np.degrees(np.arctan(0.3 * np.cos(time))))

    back = stage.vary(1.2, 0.2)

    def scene(time: float) -> list[Box]:
        return [floor(), Box((-back - 0.3, -back), (-0.5, 0.5), (1.1, 1.25), motion(time))]

    grid = stage.map(scene, Lidar(1.6), seconds=6, motion=motion)
    return {"lethal cells behind": (grid.lethal[grid.x < 9].sum(), 0)}


CASES: list[Case] = [own_legs, puddle_lidar, black_asphalt, snowfall, stereo_ghosts, noisy_stereo, own_roof]
