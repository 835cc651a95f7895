"""Obstacles that are thin, low or hard to see."""

import numpy as np

from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, walls
from proving.staging.motion import straight
from proving.staging.sensors import Camera, Lidar, Sensor, dome_lidar, sixteen_beams
from proving.staging.stage import Stage


def barrier(stage: Stage, sensor: Sensor, height: float, thickness: float, stop: float) -> Results:
    """A level bar hangs across the way, 6 m before a wall. The robot comes from 6 m, and waits `stop` from it."""
    x = stage.vary(6, 0.2)
    bar = Box((x, x + thickness), (-3, 3), (height - thickness, height))
    scene = [floor(), bar, Box((x + 6, x + 6.2), (-9, 9), (0, 4))]
    grid = stage.map(scene, sensor, seconds=7, motion=straight(1, x - stop))
    on_bar = (np.abs(grid.returns - (x, 0, height)) < (0.1, 0.6, 0.1)).all(axis=1)
    assert on_bar.sum() > 50, "the sensor hardly saw the bar"
    return {
        "% unmarked": (grid.unmarked(x, (-0.6, 0.6)), 0),
        "% lanes open": (grid.open_lanes((x - 0.3, x + 0.3), (-0.6, 0.6)), 0),
    }


def boom_gate(stage: Stage) -> Results:
    """An 8 cm boom at 1 m is hit by one of 16 beams after another, then rises out of the fan.

    After wavemap issue 46.
    """
    return barrier(stage, sixteen_beams(), stage.vary(1.0, 0.05), thickness=0.08, stop=1.0)


def chain(stage: Stage) -> Results:
    """A 2 cm chain at 55 cm is hit on the way in; the robot stops where it lies between two of 32 beams.

    After wavemap issue 46.
    """
    height = stage.vary(0.55, 0.03)
    between_beams = np.radians(-30 + 18.5 * 40 / 31)
    stop = (height - 0.01 - 0.8) / np.tan(between_beams)
    return barrier(stage, Lidar(), height, thickness=0.02, stop=stop)


def mesh_fence(stage: Stage) -> Results:
    """A mesh stops one ray in ten, and lets the others reach the ground behind it.

    After wavemap issue 46.
    """
    x = stage.vary(5, 0.2)
    wires = [Box((x, x + 0.004), (y, y + 0.005), (0, 1.8)) for y in np.arange(-1.2, 1.2, 0.05)]
    grid = stage.map([floor()] + wires, Lidar(), seconds=4, motion=straight(1, x - 1.5))
    return {"% unmarked": (grid.unmarked(x, (-1, 1)), 0)}


def far_kerb(stage: Stage) -> Results:
    """A ledge of 24 cm is seen by 16 beams from 9 m down to 4 m. No way over it may be free.

    After elevation_mapping issue 116.
    """
    x = stage.vary(9, 0.2)
    scene = [floor(), floor((x, 30), z=stage.vary(0.24, 0.01))]
    grid = stage.map(scene, sixteen_beams(), seconds=5, motion=straight(1))
    return {
        "% lanes open": (grid.open_lanes((x - 0.4, x + 0.4), (-1.5, 1.5)), 0),
        "% unmarked": (grid.unmarked(x, (-1.5, 1.5)), 10),
    }


def low_ceiling(stage: Stage) -> Results:
    """A low dome lidar sees far more ceiling than floor.

    After elevation_mapping issue 275.
    """
    places = [(stage.vary(x, 0.2), y) for x, y in ((4, 1), (5, -1.2), (6.5, 0))]
    boxes = [Box((x, x + 0.4), (y - 0.2, y + 0.2), (0, 0.4)) for x, y in places]
    room = [floor(), Box((-7, 11), (-5, 5), (stage.vary(2.4, 0.1), 3))] + walls((-6, 10), (-4, 4))
    grid = stage.map(room + boxes, dome_lidar(), seconds=6, motion=straight(0.6))
    clear = grid.within((-5.5, 9.5), (-3.5, 3.5))
    for x, y in places:
        clear &= ~grid.within((x - 0.3, x + 0.7), (y - 0.5, y + 0.5))
    return {
        "boxes lost": ((~grid.near_lethal(places, 0.15)).sum(), 0),
        "false lethal": (grid.lethal[clear].sum(), 0),
        "mm": (grid.error_mm(clear), 20),
    }


def dark_barrier(stage: Stage) -> Results:
    """A dark board hangs across the way, with nothing behind it. Over half of its pixels give no depth."""
    x = stage.vary(3, 0.2)
    scene = [floor(), Box((x, x + 0.05), (-2, 2), (0.6, 1.0), finish="black", share=0.6)]
    grid = stage.map(scene, Camera(), seconds=4, motion=straight(0.8, x - 1.6))
    return {"% lanes open": (grid.open_lanes((x - 0.3, x + 0.3), (-0.6, 0.6)), 0)}


CASES: list[Case] = [boom_gate, chain, mesh_fence, far_kerb, low_ceiling, dark_barrier]
