"""Maps a recorded scene up to three moments, and compares each map with the truth. Lengths are in metres.

A figure that ends in _pct is a share of its samples. Any other is their root mean square.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable

import numpy as np

from proving.common import LETHAL, UNKNOWN, Array, Figures, Options, Raster
from proving.scenes.record import cached_recording
from proving.scenes.visibility import CELL, HALF_CELLS
from proving.scenes.world import HAZARDS, Box, World

MOMENTS = (4.0, 7.0, 9.9)  # In seconds after the first pose.
JUDGED_RADIUS = 6.0  # Only cells this near the robot count.
DITCH_RADIUS = 4.5  # From further off, the sensors need not see far enough into a ditch to mark it.
LATENCY = 0.2  # The map gets this many seconds to show what was seen.
CLEARING_TIME = 1.0  # A walker's trail must be free after this many seconds.
WALKER_VIEW_TIME = 0.15  # A walker is in view if a frame saw them within this many seconds.

# Cells this near an object or a walker may take its cost, so they do not count as open ground.
OBJECT_MARGIN = 0.4
WALKER_MARGIN = 0.5
TRAIL_MARGIN = 0.2  # Cells this near a walker's way are its trail.
WALKER_RADIUS = 0.3  # A lethal cell this near a walker marks them.
MIN_WALKER_CELLS = 50  # With fewer, the walker is at the edge of the judged cells.

# Heights are compared in a band on each side of a slab's edge, which leaves out the cells that straddle it.
KERB_BAND_OFFSET = 0.17
KERB_BAND_HALF_WIDTH = 0.09
# The edge of a slab of over this height must cost KERB_COST more than open ground, once enough of it was seen.
KERB_HEIGHT = 0.07
KERB_COST = 40
MIN_KERB_CELLS = 20

Samples = dict[str, Array | list[Any]]


class Comparison:
    """One map beside the truth. Its arrays have one value for each cell near the robot."""

    def __init__(self, truth: dict[str, Array], time: float, maps: Path) -> None:
        world = World(str(truth["scene"]), int(truth["seed"]))
        self.world = world
        self.time = time
        self.robot = world.base_pose(time)[0]
        self.walkers_in_view = {int(k) for when, k in truth["walkers"] if time - WALKER_VIEW_TIME < when <= time}

        centres = (np.arange(-HALF_CELLS, HALF_CELLS) + 0.5) * CELL
        east, north = np.meshgrid(centres, centres)
        x, y = world.to_scene(east, north)
        near = np.hypot(x - self.robot[0], y - self.robot[1]) < JUDGED_RADIUS
        east = east[near]
        north = north[near]
        self.x = x[near]
        self.y = y[near]
        self.ground_seen = truth["ground"][near.ravel()] <= time - LATENCY
        self.hazard_seen = truth["hazard"][near.ravel()] <= time - LATENCY

        self.cost_layer = Raster.read(maps / "cost.tif")
        self.cost = self.cost_layer.sample(east, north, UNKNOWN)
        elevation = Raster.read(maps / "elevation.tif").sample(east, north, np.nan)
        slope = Raster.read(maps / "slope.tif").sample(east, north, np.nan)
        self.known = np.isfinite(elevation + slope) & (self.cost != UNKNOWN)
        self.drivable = self.cost < LETHAL
        offsets = (-CELL, 0, CELL)
        around = [self.cost_layer.sample(east + dx, north + dy, UNKNOWN) for dx in offsets for dy in offsets]
        self.beside_lethal = np.any(np.array(around) == LETHAL, axis=0)

        self.mound_distance = world.mound_distance(self.x, self.y)
        hazard_distance = np.minimum(self.distance_to(self.boxes(*HAZARDS, "ditch")), self.mound_distance)
        self.trail_distance = self.distance_to_walkers(since=0)
        walker_left = self.distance_to_walkers(since=time - CLEARING_TIME) > WALKER_MARGIN
        self.safe = self.ground_seen & (hazard_distance > OBJECT_MARGIN) & walker_left
        away_from_objects = self.distance_to(self.boxes("slab", "canopy")) > OBJECT_MARGIN
        self.open_ground = self.safe & away_from_objects & (self.trail_distance > WALKER_MARGIN)

        # The level is the offset that all heights share. The height error is what remains.
        error = elevation - world.ground(self.x, self.y) - world.height_error(time)
        self.level = np.median(error[self.open_ground & self.known])
        self.height_error = error - self.level
        self.slope_error = slope - np.degrees(np.arctan(np.hypot(*world.gradient(self.x, self.y))))

    def boxes(self, *kinds: str) -> list[Box]:
        return [box for box in self.world.boxes if box.kind in kinds]

    def distance_to(self, boxes: Iterable[Box]) -> Array:
        distances = [box.distance(self.x, self.y) for box in boxes]
        return np.min([np.full(self.x.shape, np.inf), *distances], axis=0)

    def distance_to_walkers(self, since: float) -> Array:
        """Gives the distance to the nearest place where a walker has been since that time."""
        times = np.arange(since, self.time + 0.01, 0.1)
        return self.distance_to(walker for time in times for walker in self.world.walkers(time))

    def ground_samples(self) -> Samples:
        measured = self.open_ground & self.known
        trail = self.trail_distance < TRAIL_MARGIN
        roofed = self.distance_to(self.boxes("canopy")) < 0
        return {
            "height_rmse_mm": 1000 * self.height_error[measured],
            "level_error_mm": [1000 * self.level],
            "slope_rmse_deg": self.slope_error[measured],
            "unknown_pct": ~self.known[self.safe],
            "false_lethal_pct": (self.cost == LETHAL)[self.safe & ~trail & ~roofed],
            "ghost_pct": ~self.drivable[self.safe & trail],
            "blocked_under_canopy_pct": ~self.drivable[self.safe & roofed],
        }

    def kerb_samples(self) -> Samples:
        errors: list[float] = []
        unnoticed = []
        for slab in self.boxes("slab"):
            distance = slab.distance(self.x, self.y)
            in_band = self.safe & self.known & (abs(abs(distance) - KERB_BAND_OFFSET) < KERB_BAND_HALF_WIDTH)
            errors.extend((self.height_error - slab.high * (distance < 0))[in_band])
            on_edge = self.ground_seen & self.drivable & (abs(distance) < CELL)
            if slab.high > KERB_HEIGHT and on_edge.sum() > MIN_KERB_CELLS:
                open_cost = self.cost[self.open_ground & self.drivable].mean()
                unnoticed.append(self.cost[on_edge].mean() < KERB_COST + open_cost)
        return {"kerb_rmse_mm": 1000 * np.array(errors), "unnoticed_kerb_pct": unnoticed}

    def hazard_samples(self) -> Samples:
        """Each object gives one sample, so that a thin pole weighs as much as a wall."""
        hazards = [self.hazard_seen & (box.distance(self.x, self.y) < CELL) for box in self.boxes(*HAZARDS)]
        hazards.append(self.hazard_seen & (self.mound_distance < 0))
        walkers = self.world.walkers(self.time)
        places = [walkers[k].distance(self.x, self.y) < WALKER_RADIUS for k in sorted(self.walkers_in_view)]
        judged_places = [cells for cells in places if cells.sum() > MIN_WALKER_CELLS]
        return {
            "missed_hazard_pct": [np.mean(~self.beside_lethal[cells]) for cells in hazards if cells.any()],
            "missed_walker_pct": [not (self.cost[cells] == LETHAL).any() for cells in judged_places],
        }

    def ditch_crossings(self, radius: float) -> list[Array]:
        """Gives the costs along each straight line over a ditch that lies within that radius of the robot."""
        lines: list[Array] = []
        for ditch in self.boxes("ditch"):
            # Lines start and end 0.2 m outside the ditch, and keep 0.3 m from its ends.
            across, along = np.meshgrid(
                np.arange(-0.2 - ditch.half_x, ditch.half_x + 0.2, 0.02),
                np.arange(0.3 - ditch.half_y, ditch.half_y - 0.3, 0.1),
            )
            x = ditch.x + np.cos(ditch.yaw) * across - np.sin(ditch.yaw) * along
            y = ditch.y + np.sin(ditch.yaw) * across + np.cos(ditch.yaw) * along
            east, north, _ = self.world.to_odometry(np.c_[x.ravel(), y.ravel(), np.zeros(x.size)]).T
            cost = self.cost_layer.sample(east, north, UNKNOWN).reshape(x.shape)
            lines.extend(cost[np.hypot(x - self.robot[0], y - self.robot[1]).max(axis=1) < radius])
        return lines

    def ditch_samples(self) -> Samples:
        return {
            "open_ditch_pct": [(line < LETHAL).all() for line in self.ditch_crossings(JUDGED_RADIUS)],
            "unmarked_ditch_pct": [not (line == LETHAL).any() for line in self.ditch_crossings(DITCH_RADIUS)],
        }

    def samples(self) -> Samples:
        return self.ground_samples() | self.kerb_samples() | self.hazard_samples() | self.ditch_samples()


def measure(scene: str, seed: int, options: Options) -> Figures:
    recording = cached_recording(options.cache, scene, seed)
    truth = dict(np.load(recording / "truth.npz"))
    moments = []
    for time in MOMENTS:
        with tempfile.TemporaryDirectory() as scratch:
            maps = Path(scratch) / "maps"
            arguments = ["map", str(recording), "--until", str(time), "-o", str(maps)]
            subprocess.run([options.relief, *arguments], check=True, stdout=subprocess.DEVNULL)
            moments.append(Comparison(truth, time, maps).samples())

    figures = {}
    for name in moments[0]:
        samples = np.concatenate([moment[name] for moment in moments]).astype(float)
        if samples.size:
            figure = 100 * samples.mean() if name.endswith("_pct") else np.sqrt(np.mean(samples**2))
            figures[name] = round(float(figure), 3)
    return figures
