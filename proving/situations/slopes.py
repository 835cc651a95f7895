"""Slopes, stairs and drops."""

import numpy as np
from scipy.spatial import cKDTree

from proving.common import Numbers, percent
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, ramp
from proving.staging.motion import over_profile, straight
from proving.staging.sensors import Camera, Lidar, Sensor, sixteen_beams
from proving.staging.stage import Stage


def stairs(stage: Stage, sensor: Sensor, rise: float, thickness: float, stop: float) -> Results:
    """The flight has six steps of 30 cm. Five treads are judged where they were seen, away from their edges."""
    x = stage.vary(3, 0.1)
    treads = [
        Box((x + 0.3 * (k - 1), x + 0.3 * k + 3 * (k == 6)), (-1, 1), (rise * k - thickness, rise * k))
        for k in range(1, 7)
    ]
    ground = [floor()] if rise > 0 else [floor((-60, x)), floor(z=6 * rise)]
    grid = stage.map(ground + treads, sensor, seconds=4, motion=straight(0.8, x - stop))

    # A cell counts if it lies mid-tread, within 4 cm of a true return from a tread's top.
    step, along = np.divmod(grid.x - x, 0.3)
    tops = grid.returns[np.abs(grid.returns[:, 2] - rise * ((grid.returns[:, 0] - x) // 0.3 + 1)) < 0.001]
    cells = grid.within((x, x + 1.5), (-0.7, 0.7)) & (np.abs(along - 0.15) < 0.08)
    cells[cells] = cKDTree(tops[:, :2]).query(np.c_[grid.x[cells], grid.y[cells]])[0] < 0.04
    errors = np.abs(grid.z - rise * (step + 1))[cells]
    return {
        "% of tread off by 2 cm": (percent(errors > 0.02), 5),
        "% unknown": (percent(np.isnan(errors)), 10),
        "% lanes open": (grid.open_lanes((x - 0.3, x + 1.5), (-0.7, 0.7)), 0),
    }


def stairs_up(stage: Stage) -> Results:
    """Treads stay level, and a flight of 30 degrees is not drivable.

    After elevation_mapping issue 238.
    """
    return stairs(stage, Camera(1.1), stage.vary(0.175, 0.005), thickness=2, stop=0.8)


def open_risers(stage: Stage) -> Results:
    """A flight of stairs has planks for treads, so that the floor shows between them.

    After elevation_mapping issue 238.
    """
    return stairs(stage, Camera(1.1), stage.vary(0.175, 0.005), thickness=0.04, stop=0.8)


def hill(stage: Stage) -> Results:
    """A slope of 18 degrees is drivable to 16 beams, from its foot to its crest.

    After isaac_ros_nvblox issue 61.
    """
    x = stage.vary(4, 0.3)
    degrees = stage.vary(18, 1)
    grade = np.tan(np.radians(degrees))

    def height(at: Numbers) -> Numbers:
        return grade * np.clip(at - x, 0, 5)

    scene = [floor(), ramp(x, 0, degrees, 5), floor((x + 5, 60), z=5 * grade)]
    grid = stage.map(scene, sixteen_beams(), seconds=7, motion=over_profile(height, 1))
    way = grid.within((0, x + 8), (-4, 4))
    return {"lethal cells": (grid.lethal[way].sum(), 0), "mm": (grid.error_mm(way, height(grid.x)), 30)}


def gap(stage: Stage) -> Results:
    """A gap of 60 cm lies across the way.

    After Map-Conversion-3D-Voxel-Map-to-2D-Occupancy-Map issue 3.
    """
    x = stage.vary(5, 0.2)
    scene = [floor((-60, x)), floor((x + 0.6, 60)), floor(z=-1.5)]
    grid = stage.map(scene, Lidar(), seconds=4, motion=straight(1, x - 1.6))
    return {
        "% lanes open": (grid.open_lanes((x - 0.3, x + 0.9), (-1, 1)), 0),
        "% unmarked": (grid.unmarked(x + 0.3, (-1, 1), 0.4), 0),
    }


def mezzanine(stage: Stage) -> Results:
    """Rays pass the edge at 40 degrees, which proves a drop, and land outside the window.

    After elevation_mapping issue 156.
    """
    x = stage.vary(5, 0.2)
    scene = [floor((-60, x)), floor(z=-12)]
    grid = stage.map(scene, Lidar(1.2, fan=(-45, 10)), seconds=4, motion=straight(1, x - 1.4))
    return {
        "free cells in the air": (grid.free[(grid.x > x + 0.1) & (grid.z > -1)].sum(), 0),
        "% unmarked": (grid.unmarked(x + 0.3, (-1, 1), 0.5), 0),
    }


def roadside_ditch(stage: Stage) -> Results:
    """A drain runs beside the road; the road keeps its height, and the drain is lethal.

    After patchwork-plusplus issue 21.
    """
    y = stage.vary(1.6, 0.1)
    scene = [floor(y=(-60, y)), floor(y=(y + 0.7, 60)), floor(z=-0.6)]
    grid = stage.map(scene, Lidar(1.2), seconds=5, motion=straight(1.5))
    road = grid.within((0, 9), (-2, y - 0.2))
    drain = np.linspace((2, y + 0.35), (7, y + 0.35), 50)
    return {
        "road lethal": (grid.lethal[road].sum(), 0),
        "mm": (grid.error_mm(road), 10),
        "% unmarked": (percent(~grid.near_lethal(drain, 0.45)), 0),
    }


def narrow_trench(stage: Stage) -> Results:
    """16 low beams see a trench 27 cm wide from 1.5 m. It may be lethal or unknown, but never bridged."""
    x = stage.vary(6, 0.2)
    scene = [floor((-60, x)), floor((x + 0.27, 60)), floor(z=-1)]
    grid = stage.map(scene, Lidar(0.6, 16, (-15, 15)), seconds=6, motion=straight(0.9, x - 1.5))
    return {"% lanes open": (grid.open_lanes((x - 0.3, x + 0.6), (-0.8, 0.8)), 0)}


CASES: list[Case] = [stairs_up, open_risers, hill, gap, mezzanine, roadside_ditch, narrow_trench]
