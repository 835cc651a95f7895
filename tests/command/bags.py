"""Maps a bag that is given as rows of messages, and checks the result."""

import json

import numpy as np
import pytest
from PIL import Image

from ros import ROS2
from scene import BLOCK_TOP, relief, run_map, value_at


def write_rows(tmp_path, rows):
    return ROS2.write_mcap(tmp_path / "drive.mcap", rows)


def map_rows(tmp_path, rows, *flags):
    return run_map(write_rows(tmp_path, rows), tmp_path / "out", *flags)


def inspect_rows(tmp_path, rows):
    return json.loads(relief("inspect", write_rows(tmp_path, rows), "--json").stdout)


def refusal(tmp_path, rows, status, *flags):
    """Checks that the bag is refused with that exit status and no output, and returns the message."""
    result = relief("map", write_rows(tmp_path, rows), "-o", tmp_path / "refused", *flags)
    assert result.returncode == status, result.stderr
    assert not (tmp_path / "refused").exists()
    return result.stderr


def suggested_flags(message):
    """The setting that ends a refusal."""
    return "--set", message.split("--set ")[1].strip()


def elevation(out):
    with Image.open(out / "elevation.tif") as image:
        return np.asarray(image)


def assert_near(out, clean_map):
    """The same cells must be known, with heights that differ by at most 0.1 mm."""
    np.testing.assert_allclose(elevation(out), elevation(clean_map), atol=1e-4)


def assert_block_is_mapped(out):
    assert value_at(out / "elevation.tif", 3.3, 1.55) == pytest.approx(BLOCK_TOP, abs=0.001)
