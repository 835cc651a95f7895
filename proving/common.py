"""Types and small helpers that all the judges use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from PIL import Image

Array = npt.NDArray[Any]
Numbers = Any  # One number, or an array of them.
Random = np.random.Generator
Figures = dict[str, float]

# The two values of the cost layer that are not drivable.
LETHAL = 254
UNKNOWN = 255

GEOTIFF_PIXEL_SCALE_TAG = 33550
GEOTIFF_TIE_POINT_TAG = 33922


@dataclass(frozen=True)
class Options:
    """What the command line chose."""

    relief: str  # The program under test.
    cache: Path  # Recorded scenes are kept here.
    seeds: list[int]
    timed: bool  # Whether limits on time count.
    keep: Path | None  # Situations leave their recordings, maps and pictures here.


@dataclass(frozen=True)
class Raster:
    """A north-up GeoTIFF. Lengths are in metres."""

    values: Array
    cell_size: float
    west: float
    north: float

    @staticmethod
    def read(path: Path) -> "Raster":
        with Image.open(path) as image:
            west, north = image.tag_v2[GEOTIFF_TIE_POINT_TAG][3:5]
            return Raster(np.array(image), image.tag_v2[GEOTIFF_PIXEL_SCALE_TAG][0], west, north)

    def sample(self, x: Array, y: Array, outside: float) -> Array:
        """Gives the value at each point."""
        column = np.floor((x - self.west) / self.cell_size).astype(int)
        row = np.floor((self.north - y) / self.cell_size).astype(int)
        rows, columns = self.values.shape
        inside = (0 <= row) & (row < rows) & (0 <= column) & (column < columns)
        return np.where(inside, self.values[row * inside, column * inside], outside)


def wrap_angle(angle: Numbers) -> Numbers:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def percent(flags: Array | list[Any]) -> float:
    """Gives the share of true flags, or NaN if there are no flags. NaN fails every limit."""
    return float(100 * np.mean(flags)) if len(flags) else np.nan
