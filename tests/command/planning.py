"""Maps for `relief plan`, written by other people's libraries, and ways to see what it made of them."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scene import RELIEF

PUBLIC_MAPS = Path(__file__).parents[3] / "shared/data/maps"
needs_public_maps = pytest.mark.skipif(not PUBLIC_MAPS.exists(), reason="../shared/data/maps is absent")
needs_gdal = pytest.mark.skipif(not shutil.which("gdal_translate"), reason="gdal-bin is not installed")
DESCRIPTION = {"resolution": 0.1, "origin": [-5, 2, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}


def relief_plan(*words):
    return subprocess.run([RELIEF, "plan", *map(str, words)], capture_output=True, text=True)


def plan(terrain, start, goal, *flags):
    ends = [f"--{name}={','.join(map(str, at))}" for name, at in (("start", start), ("goal", goal))]
    return relief_plan(terrain, *ends, "--set", "search.max_seconds=1000", *flags)


def path_on(terrain, start, goal, folder, *flags):
    result = plan(terrain, start, goal, "-o", folder / "path.csv", *flags)
    assert (result.returncode, result.stderr) == (0, "")
    return np.atleast_1d(np.genfromtxt(folder / "path.csv", delimiter=",", names=True))


def ground_at(terrain, x, y, *flags):
    """What a tiny robot finds at a place: "free", or the words that say why not."""
    result = plan(terrain, (x, y, 0), (x, y, 0), "--footprint", "0.01,0.01", *flags)
    assert result.returncode in (0, 1), result.stderr
    return next((word for word in ("lethal", "unknown", "outside", "roll") if word in result.stderr), "free")


def refusal(result):
    assert result.returncode == 2 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def describe(folder, image, **changes):
    fields = {"image": image} | DESCRIPTION | changes
    (folder / "map.yaml").write_text("".join(f"{k}: {json.dumps(v)}\n" for k, v in fields.items() if v is not None))
    return folder / "map.yaml"


def nav2_map(folder, shades, name="map.pgm", **changes):
    """Row 0 of `shades` is the lowest y."""
    Image.fromarray(shades[::-1].astype("u1")).save(folder / name)
    return describe(folder, name, **changes)


def geotiff(path, values, cell, *options, corner=(500000, 5200000)):
    """Row 0 of `values` is the lowest y, and `corner` is its lowest x and y."""
    plain = path.with_name("plain.tif")
    Image.fromarray(values[::-1].astype("f4")).save(plain)
    (x, y), (rows, columns) = corner, values.shape
    extent = [x, y + rows * cell, x + columns * cell, y]
    subprocess.run(["gdal_translate", "-q", "-a_ullr", *map(str, [*extent, *options, plain, path])], check=True)
    return path
