"""Poses, stamps and mounts that are imperfect."""

import numpy as np

from proving.common import UNKNOWN, Array, Random, percent
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, pose, ramp, transform, walls
from proving.staging.motion import over_profile, straight, trot
from proving.staging.sensors import Camera, Lidar, Sensor, SweptLidar, sixteen_beams
from proving.staging.stage import Stage


def flat_odometry(stage: Stage, sensor: Sensor, keep_pitch: bool) -> Results:
    """The robot climbs a 10 degree ramp while its odometry's z stays 0. The way behind and ahead must stay drivable."""
    x = stage.vary(2, 0.2)
    degrees = stage.vary(10, 1)
    motion = over_profile(lambda at: np.tan(np.radians(degrees)) * max(at - x, 0), 1)

    def odometry(time: float) -> Array:
        planar = motion(time) if keep_pitch else pose(time)
        planar[2, 3] = 0
        return planar

    scene = [floor(), ramp(x, 0, degrees, 30)]
    grid = stage.map(scene, sensor, seconds=5, motion=motion, odometry=odometry)
    return {
        "lethal within 3 m": (grid.lethal[np.hypot(grid.x - 5, grid.y) < 3].sum(), 0),
        "lethal in all": (grid.lethal.sum(), 20),
    }


def no_height(stage: Stage) -> Results:
    """The odometry comes from wheels and an IMU, so its pitch is right but its height is not.

    After elevation_mapping issue 218.
    """
    return flat_odometry(stage, Lidar(), keep_pitch=True)


def planar_lidar(stage: Stage) -> Results:
    """The odometry comes from wheels alone, so it has neither height nor pitch.

    After elevation_mapping issue 218.
    """
    return flat_odometry(stage, Lidar(), keep_pitch=False)


def tilted_frame(stage: Stage) -> Results:
    """The odometry frame is 8 degrees off level; the floor is one drivable plane.

    After elevation_mapping issue 202.
    """
    tilt = pose(pitch=stage.vary(8, 1))
    grid = stage.map([floor()], Lidar(), seconds=6, motion=straight(1.5), odometry=lambda time: tilt @ pose(1.5 * time))
    return {
        "lethal cells": (grid.lethal.sum(), 0),
        "mm": (grid.error_mm(grid.free, grid.x * tilt[2, 0] / tilt[0, 0]), 20),
    }


def long_climb(stage: Stage) -> Results:
    """After 80 m uphill, four windows' worth, the whole way is still mapped.

    After elevation_mapping_cupy issue 111.
    """
    degrees = stage.vary(6, 1)
    grade = np.tan(np.radians(degrees))
    scene = [ramp(-30, -30 * grade, degrees, 150)]
    grid = stage.map(scene, Lidar(), seconds=10, motion=over_profile(lambda at: grade * at, 8))
    way = grid.within((2, 80), (-1, 1))
    return {"% not free": (percent(~grid.free[way]), 1), "mm": (grid.error_mm(way, grade * grid.x), 20)}


def trot_in_place(stage: Stage) -> Results:
    """The robot walks a metre, then trots on the spot; the ground under it stays put.

    After elevation_mapping_cupy issue 81.
    """
    grid = stage.map([floor()], Camera(0.45, 30), seconds=7, motion=lambda time: pose(min(time, 1.2)) @ trot(0)(time))
    return {
        "lethal cells": (grid.lethal.sum(), 0),
        "hidden ground mm": (grid.error_mm(grid.within((0.6, 1.6), (-0.3, 0.3))), 5),
    }


def late_trot(stage: Stage) -> Results:
    """A trotting robot's depth images are stamped 20 ms late.

    After elevation_mapping issue 201.
    """
    grid = stage.map([floor()], Camera(0.45, 30), seconds=5, motion=trot(0.7), stamp=lambda time: time + 0.02)
    return {"lethal cells": (grid.lethal.sum(), 0), "mm": (grid.error_mm(grid.within((1, 5.5), (-1, 1))), 30)}


def barely_late_trot(stage: Stage) -> Results:
    """A trotting robot's images are about 3 ms late, which tilts no frame by more than 0.2 degrees.

    After elevation_mapping issue 201.
    """
    late = stage.vary(0.003, 0.001)
    grid = stage.map([floor()], Camera(0.45, 30), seconds=5, motion=trot(0.7), stamp=lambda time: time + late)
    return {
        "degrees of slope": (np.nanmedian(grid.slope), 1),
        "mm": (grid.error_mm(grid.within((1, 5.5), (-1, 1))), 30),
    }


def coarse_stamps(stage: Stage) -> Results:
    """Stamps are cut to a quarter of a second, so that several scans share one.

    After elevation_mapping issue 169.
    """
    x = stage.vary(6, 0.2)
    scene = [floor(), Box((x, x + 0.4), (-0.5, 0.5), (0, 0.5))]
    grid = stage.map(scene, Lidar(), seconds=4, motion=straight(1), stamp=lambda time: time // 0.25 * 0.25)
    way = grid.within((2, x - 0.5), (-1, 1))
    return {"% not free": (percent(~grid.free[way]), 1), "% unmarked": (grid.unmarked(x, (-0.4, 0.4), 0.3), 0)}


def wheel_slip(stage: Stage) -> Results:
    """In a corridor, the odometry overstates travel by 10% and turns by 2 degrees a second.

    After elevation_mapping issue 221.
    """
    half = stage.vary(1.2, 0.1)
    rate = np.radians(stage.vary(2, 0.3))

    def odometry(time: float) -> Array:
        return pose(
            1.1 * np.sin(rate * time) / rate, 1.1 * (1 - np.cos(rate * time)) / rate, yaw=np.degrees(rate * time)
        )

    scene = [floor()] + walls((-5, 25), (-half, half))
    grid = stage.map(scene, Lidar(), seconds=6, motion=straight(1), odometry=odometry)
    # The map is judged from where the robot believes that it ended.
    grid.x, grid.y, _ = transform(np.linalg.inv(odometry(6)), np.c_[grid.x, grid.y, 0 * grid.x]).T
    return {"lethal ahead": (grid.lethal[grid.within((0, 4), (0.35 - half, half - 0.35))].sum(), 0)}


def base_frame_cloud(stage: Stage) -> Results:
    """Points come in the base's frame, so the lidar seems to lie on the ground.

    After elevation_mapping_cupy issue 19.
    """

    class BaseFrameLidar(Lidar):
        def points(self, rays: Array, ranges: Array, rng: Random) -> Array:
            return transform(self.mount, super().points(rays, ranges, rng))

    lidar = BaseFrameLidar()
    lidar.settings["mount"] = [0, 0, 0, 0, 0, 0, 1]
    x = stage.vary(5, 0.2)
    scene = [floor(), Box((x, x + 0.4), (-0.5, 0.5), (0, 0.4)), Box((x + 2, x + 2.4), (-1, 1), (0, 1))]
    grid = stage.map(scene, lidar, seconds=4, motion=straight(1, x - 1.5))
    way = grid.within((2, x - 0.3), (-1, 1))
    return {"% not free": (percent(~grid.free[way]), 1), "% unmarked": (grid.unmarked(x, (-0.4, 0.4)), 0)}


def rocking(stage: Stage, lidar: Lidar, degrees: float, hertz: float) -> Results:
    """The base pitches a little during each sweep. The ground is level, and the poses and the mount are exact."""
    grid = stage.map(
        [floor()], lidar, seconds=8, motion=lambda time: pose(time, pitch=degrees * np.sin(2 * np.pi * hertz * time))
    )
    return {"lethal cells": (grid.lethal.sum(), 0), "mm": (grid.error_mm(grid.free), 10)}


def rocking_sweep(stage: Stage) -> Results:
    """The base rocks by half a degree. Stamps mark the sweep's start, as with Ouster, Livox and Hesai."""
    return rocking(stage, SweptLidar(1.0, 12, (-25, -7)), 0.5, stage.vary(1.8, 0.2))


def end_stamped_sweep(stage: Stage) -> Results:
    """The base rocks by a degree. Stamps mark the sweep's end and point times are negative, as with Velodyne."""
    return rocking(stage, SweptLidar(1.0, 16, (-25, -4), stamped="end"), 1.0, stage.vary(2, 0.2))


def wrong_base_height(stage: Stage) -> Results:
    """The rig's base_height is 15 cm off. Measured ground wins, so the route stays cheap."""
    grid = stage.map(
        [floor()],
        sixteen_beams(),
        seconds=6,
        motion=straight(1.5),
        footprint=[1.2, 0.8],
        base_height=stage.vary(0.15, 0.02),
    )
    route = grid.within((3.5, 9), (-0.8, 0.8))
    return {"% of route costly": (percent(grid.cost[route & (grid.cost != UNKNOWN)] > 40), 1)}


CASES: list[Case] = [
    no_height,
    planar_lidar,
    tilted_frame,
    long_climb,
    trot_in_place,
    late_trot,
    barely_late_trot,
    coarse_stamps,
    wheel_slip,
    base_frame_cloud,
    rocking_sweep,
    end_stamped_sweep,
    wrong_base_height,
]
