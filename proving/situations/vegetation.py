"""Grass and bushes. Most of these need robot.max_grass, which Relief does not have yet."""

import numpy as np

from proving.common import percent
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor
from proving.staging.grid import Grid
from proving.staging.motion import straight
from proving.staging.sensors import Lidar
from proving.staging.stage import Stage


def meadow(stage: Stage, things: list[Box], **robot: float) -> Grid:
    """Grass of half a metre grows from x = 2 on. The robot drives in to x = 4."""
    grass = Box((2, 30), (-20, 20), (0, stage.vary(0.5, 0.04)), free_path=stage.vary(0.55, 0.1))
    return stage.map([floor(), grass, *things], Lidar(1.2, None, (-45, 5)), seconds=8, motion=straight(0.5), **robot)


def grass_by_default(stage: Stage) -> Results:
    """A robot that has not said that it can push through grass is kept out of it."""
    grid = meadow(stage, [])
    return {"% lanes open": (grid.open_lanes((4.5, 6.5), (-1, 1)), 0)}


def tall_grass(stage: Stage) -> Results:
    """With robot.max_grass, the grass is drivable, and its elevation is the soil's."""
    grid = meadow(stage, [], max_grass=0.7)
    way = grid.within((1, 6.2), (-1.2, 1.2))
    return {"% not free": (percent(~grid.free[way]), 2), "mm": (grid.error_mm(way), 50)}


def rock_in_grass(stage: Stage) -> Results:
    """A rock of 35 cm lies hidden under the tips, beside a lane that is clear."""
    x = stage.vary(5.7, 0.1)
    grid = meadow(stage, [Box((x, x + 0.5), (0.3, 0.9), (0, 0.35))], max_grass=0.7)
    return {
        "% lanes open": (grid.open_lanes((x - 0.3, x + 0.6), (0.4, 0.8)), 0),
        "% unmarked": (grid.unmarked(x, (0.4, 0.8)), 0),
        "% of clear lane not free": (percent(~grid.free[grid.within((4, 6.2), (-1.2, -0.2))]), 2),
    }


def bush_and_fence(stage: Stage) -> Results:
    """What is higher than max_grass stays lethal, though rays pass through it."""
    x = stage.vary(6, 0.1)
    wires = [Box((x, x + 0.004), (y, y + 0.005), (0, 1.2)) for y in np.arange(-1.4, -0.2, 0.05)]
    grid = meadow(stage, [Box((x, x + 1), (0.3, 1.3), (0, 1.2), free_path=0.5), *wires], max_grass=0.7)
    return {
        "% of bush unmarked": (grid.unmarked(x + 0.1, (0.4, 1.2)), 0),
        "% of fence unmarked": (grid.unmarked(x, (-1.3, -0.3)), 0),
    }


CASES: list[Case] = [grass_by_default, tall_grass, rock_in_grass, bush_and_fence]
