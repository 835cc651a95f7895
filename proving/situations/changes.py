"""Things that come and go."""

import numpy as np

from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, pose
from proving.staging.motion import straight
from proving.staging.sensors import Camera, Lidar, sixteen_beams
from proving.staging.stage import Stage


def removed_box(stage: Stage) -> Results:
    """A crate is taken away while the camera watches; a second later its place is free.

    After elevation_mapping issue 124.
    """
    x = stage.vary(2.2, 0.2)
    crate = Box((x, x + 0.5), (-0.3, 0.3), (0, stage.vary(0.6, 0.1)))

    def scene(time: float) -> list[Box]:
        return [floor()] + [crate] * (time < 2)

    grid = stage.map(scene, Camera(), seconds=3)
    return {"cells not free": ((~grid.free[grid.within((x - 0.2, x + 0.7), (-0.5, 0.5))]).sum(), 0)}


def departed_van(stage: Stage) -> Results:
    """A van leaves, with only sky behind it; 16 beams keep crossing its place for three seconds.

    After navigation issue 662.
    """
    x = stage.vary(4, 0.3)
    van = Box((x, x + 1.8), (-2, 2), (0.2, 2))

    def scene(time: float) -> list[Box]:
        return [floor()] + [van] * (time < 2)

    grid = stage.map(scene, sixteen_beams(), seconds=5)
    return {"lethal cells": (grid.lethal.sum(), 0)}


def out_of_view(stage: Stage) -> Results:
    """The robot passes three rocks and turns away; all stay lethal.

    After elevation_mapping issue 118.
    """
    places = [(stage.vary(x, 0.2), y) for x, y in ((1.8, 0.9), (2.4, -0.9), (3.0, 1.1))]
    rocks = [Box((x, x + 0.3), (y - 0.15, y + 0.15), (0, 0.3)) for x, y in places]
    grid = stage.map(
        [floor()] + rocks,
        Camera(),
        seconds=5,
        motion=lambda time: pose(min(1.2 * time, 4), yaw=-50 * max(time - 3.4, 0)),
    )
    return {"rocks lost": ((~grid.near_lethal(places, 0.15)).sum(), 0)}


def blind_zone(stage: Stage) -> Results:
    """A block of 28 cm sinks under the lowest of 16 beams as the robot nears it.

    After spatio_temporal_voxel_layer issue 88.
    """
    x = stage.vary(5, 0.2)
    scene = [floor(), Box((x, x + 0.3), (-0.4, 0.4), (0, stage.vary(0.28, 0.02)))]
    grid = stage.map(scene, sixteen_beams(), seconds=7, motion=straight(1, x - 0.8))
    return {"% unmarked": (grid.unmarked(x, (-0.35, 0.35)), 0)}


def dead_zone(stage: Stage) -> Results:
    """A lidar gives no return within 80 cm, and the robot stops 60 cm from a raised tail lift.

    After navigation2 issue 1809.
    """
    x = stage.vary(4, 0.2)
    lift = Box((x, x + 0.1), (-0.5, 0.5), (stage.vary(0.6, 0.03), 0.9))
    grid = stage.map([floor(), lift], Lidar(0.7, fan=(-22, 22), min_range=0.8), seconds=6, motion=straight(1, x - 0.6))
    return {"% lanes open": (grid.open_lanes((x - 0.3, x + 0.3), (-0.4, 0.4)), 0)}


def door_opens(stage: Stage) -> Results:
    """A door slides open in front of a waiting robot; the doorway is then free.

    After navigation2 issue 545.
    """
    x = stage.vary(2, 0.2)
    room = [
        floor(),
        Box((x, x + 0.15), (0.6, 6), (0, 2.5)),
        Box((x, x + 0.15), (-6, -0.6), (0, 2.5)),
        Box((x + 4, x + 4.2), (-6, 6), (0, 2.5)),
    ]

    def scene(time: float) -> list[Box]:
        slid = np.clip(time - 1.5, 0, 1.3)
        return room + [Box((x + 0.05, x + 0.1), (slid - 0.6, slid + 0.6), (0, 2.5))]

    grid = stage.map(scene, Camera(), seconds=4.5)
    return {"cells not free": ((~grid.free[grid.within((x - 0.3, x + 0.5), (-0.35, 0.35))]).sum(), 0)}


def lowered_shutter(stage: Stage) -> Results:
    """A shutter creeps down from above the robot's height, and stops at 1.2 m.

    After traversability_mapping issue 8.
    """
    x = stage.vary(3, 0.3)

    def scene(time: float) -> list[Box]:
        return [floor(), Box((x, x + 0.05), (-2, 2), (max(2 - 0.15 * time, 1.2), 3))]

    grid = stage.map(scene, Lidar(fan=(-22, 22)), seconds=7)
    return {"% unmarked": (grid.unmarked(x, (-1, 1)), 0)}


def rising_platform(stage: Stage) -> Results:
    """A dock lift rises at 5 cm/s out of the floor, to 30 cm.

    After traversability_mapping issue 8.
    """
    x = stage.vary(1.5, 0.2)

    def scene(time: float) -> list[Box]:
        return [floor(), Box((x, x + 2), (-1.5, 1.5), (-1, np.clip(0.05 * (time - 0.5), -0.001, 0.3)))]

    grid = stage.map(scene, Camera(), seconds=7)
    return {
        "% unmarked": (grid.unmarked(x, (-0.8, 0.8)), 0),
        "floor mm": (grid.error_mm(grid.within((0.8, x - 0.2), (-1, 1))), 10),
    }


def creeping_cart(stage: Stage) -> Results:
    """A cart crosses at 0.3 m/s; it is lethal where it is, and not where it was.

    After traversability_mapping issue 8.
    """
    x = stage.vary(2.5, 0.3)

    def scene(time: float) -> list[Box]:
        return [floor(), Box((x, x + 0.6), (0.3 * time - 1.6, 0.3 * time - 1), (0, 0.9))]

    grid = stage.map(scene, Lidar(), seconds=8)
    return {"% unmarked": (grid.unmarked(x, (0.85, 1.35)), 0), "trail cells": (grid.lethal[grid.y < 0.3].sum(), 0)}


CASES: list[Case] = [
    removed_box,
    departed_van,
    out_of_view,
    blind_zone,
    dead_zone,
    door_opens,
    lowered_shutter,
    rising_platform,
    creeping_cart,
]
