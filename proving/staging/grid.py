"""A map that Relief made, read back in the scene's frame, and the measures that judge it. Lengths are in metres."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
from PIL import Image
from scipy.spatial import cKDTree

from proving.common import LETHAL, Array, Numbers, Raster, percent
from proving.staging.geometry import Span, transform

REASON_DROP = 6  # A value of the reason layer.


class Grid:
    """Each layer is a flat array. x and y are the cells' centres."""

    def __init__(self, folder: Path, odometry_to_scene: Array, returns: Array) -> None:
        cost = Raster.read(folder / "cost.tif")
        row, column = np.indices(cost.values.shape).reshape(2, -1) + 0.5
        centres = np.array([cost.west + column * cost.cell_size, cost.north - row * cost.cell_size, 0 * row]).T
        self.x, self.y, _ = transform(odometry_to_scene, centres).T
        self.cost = cost.values.ravel()
        self.z = Raster.read(folder / "elevation.tif").values.ravel()
        self.slope = Raster.read(folder / "slope.tif").values.ravel()
        self.reason = Raster.read(folder / "reason.tif").values.ravel()
        self.lethal = self.cost == LETHAL
        self.free = self.cost < LETHAL
        self.returns = returns  # A sample of the rays' true ends.

    def within(self, x: Span, y: Span) -> Array:
        return (self.x > x[0]) & (self.x < x[1]) & (self.y > y[0]) & (self.y < y[1])

    def near_lethal(self, places: npt.ArrayLike, radius: float) -> Array:
        """Says for each place whether a lethal cell lies within the radius."""
        distance, _ = cKDTree(np.c_[self.x[self.lethal], self.y[self.lethal]]).query(places)
        return distance < radius

    def unmarked(self, x: float, y: Span, radius: float = 0.2) -> float:
        """Gives the percentage of a line across the way that has no lethal cell beside it."""
        return percent(~self.near_lethal(np.linspace((x, y[0]), (x, y[1]), 50), radius))

    def open_lanes(self, x: Span, y: Span) -> float:
        """Gives the percentage of straight lanes along x in which every cell is drivable."""
        lanes = [np.linspace((x[0], lane_y), (x[1], lane_y), 60) for lane_y in np.linspace(*y, 25)]
        tree = cKDTree(np.c_[self.x, self.y])
        return percent([self.free[tree.query(lane)[1]].all() for lane in lanes])

    def error_mm(self, cells: Array, truth: Numbers = 0.0) -> float:
        """Gives the 95th percentile of the height error, over those of the cells that have a height."""
        errors = np.abs(self.z - truth)[cells & np.isfinite(self.z)]
        return float(1000 * np.percentile(errors, 95)) if errors.size else np.inf

    def save_picture(self, path: Path) -> None:
        """Draws the map from above, with x to the right and a tick every metre.

        Drivable cells are green, shaded by height. Drops are magenta, other lethal cells red, and unknown ones grey.
        """
        x, y = np.meshgrid(np.arange(-4, 14, 0.025), np.arange(5, -5, -0.025))
        distance, cell = cKDTree(np.c_[self.x, self.y]).query(np.c_[x.ravel(), y.ravel()])
        shade = np.clip(np.nan_to_num(self.z[cell]) / 0.6, -1, 1)[:, None]
        colour = np.where(self.free[cell, None], (120, 190, 120) + shade * (120, 60, -100), (70, 70, 70))
        colour[self.lethal[cell]] = (230, 30, 30)
        colour[self.lethal[cell] & (self.reason[cell] == REASON_DROP)] = (230, 0, 230)
        outside = distance > 0.1
        ticks = (x.ravel() % 1 < 0.03) & (y.ravel() % 1 < 0.1)
        colour[outside | ticks] = 0
        Image.fromarray(colour.reshape(*x.shape, 3).astype("u1")).save(path)
