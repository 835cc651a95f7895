"""Tests the footholds of `relief map`, as GDAL reads them."""

import csv
import io
import json
import subprocess

import numpy as np
import pytest

from clouds import geo_keys, write_las
from scene import contents, relief, run_map
from test_node import run_isolated

CORNER = np.array([431000, 5412000, 100])
YAW = np.radians(25)


def query(path, columns, where="1"):
    sql = ["-dialect", "sqlite", "-sql", f"select {columns} from footholds where {where}"]
    text = subprocess.check_output(["ogr2ogr", "-f", "CSV", "/vsistdout/", path, *sql], text=True)
    return np.array(list(csv.reader(io.StringIO(text)))[1:], float)


def system_of(path):
    return subprocess.check_output(["ogrinfo", "-so", "-al", path], text=True)


def stairs():
    """A floor with a pit, and four steps of 0.15 m up to a landing."""
    x, y = np.random.default_rng(1).uniform(0, [5, 3], (60000, 2)).T
    along = x * np.cos(YAW) + y * np.sin(YAW)
    z = 0.15 * np.clip(np.floor((along - 2.5) / 0.4) + 1, 0, 4)
    return np.c_[x, y, z][np.hypot(x - 0.9, y - 1) > 0.3]


@pytest.mark.parametrize("code, unit", [(32632, 1), (2263, 1200 / 3937)])
def test_a_surveyed_flight_gives_valid_polygons_in_its_own_system(tmp_path, code, unit):
    corner = CORNER if unit == 1 else np.array([300000, 60000, 100])
    cloud = write_las(tmp_path / "stairs.las", (stairs() + corner) / unit, 1, [geo_keys((1024, 1), (3072, code))])
    path = tmp_path / "footholds.geojson"
    run_map(cloud, tmp_path / "out", "--footholds", path, "--set", "map.resolution=0.05")
    assert f'ID["EPSG",{code}]' in system_of(path)
    assert query(path, "ST_IsValid(geometry), ST_IsPolygonCCW(geometry)").all()
    columns = "ST_MinZ(geometry), ST_MaxZ(geometry), ST_NumInteriorRing(geometry), ST_MinX(geometry), area"
    outlines = query(path, columns, "kind = 'outline'")
    low, high, holes, west, area = outlines[outlines[:, 0].argsort()].T
    for heights in (low, high):
        assert heights - corner[2] == pytest.approx(0.15 * np.arange(5), abs=0.005)
    assert list(holes) == [1, 0, 0, 0, 0]
    assert west[0] * unit == pytest.approx(corner[0], abs=0.1)
    assert area[1:4] == pytest.approx(0.4 * 3 / np.cos(YAW), rel=0.25)


def test_settings_come_from_the_rig_and_the_command_line(recording, clean_map, tmp_path):
    with open(recording / "rig.yaml", "a") as rig:
        rig.write("footholds: {margin: 0.25}\n")
    path = tmp_path / "footholds.geojson"
    areas = []
    for flags, margin in (((), 0.25), (("--set", "footholds.margin=0.05"), 0.05)):
        out = run_map(recording, tmp_path / "out", "--footholds", path, *flags)
        features = [feature["properties"] for feature in json.loads(path.read_text())["features"]]
        assert {feature["margin"] for feature in features if feature["kind"] == "inset"} == {margin}
        areas.append(query(path, "ST_Area(geometry), 1", "kind = 'inset'")[:, 0].sum())
    assert 30 < areas[0] < areas[1] - 3
    assert max(features, key=lambda feature: feature["area"])["normal"] == pytest.approx([0, -0.0995, 0.995], abs=1e-3)
    assert "ENGCRS" in system_of(path)
    assert contents(out) == contents(clean_map)


def test_a_map_wider_than_one_search_is_covered_whole(tmp_path):
    x, y = (grid.ravel() for grid in np.meshgrid(np.arange(0.025, 130, 0.05), np.arange(0.025, 1, 0.05)))
    path = tmp_path / "footholds.geojson"
    run_map(write_las(tmp_path / "road.las", np.c_[x, y, 0 * x] + CORNER), tmp_path / "out", "--footholds", path)
    assert query(path, "ST_Area(geometry), 1", "kind = 'outline'")[:, 0].sum() == pytest.approx(130, rel=0.01)


def test_bad_requests_are_refused_before_any_work(recording, tmp_path):
    out = tmp_path / "out"
    for flags, words in (
        (("--set", "footholds.margin=-1"), "footholds.margin"),
        (("--set", "footholds.margn=1"), "footholds.margin"),
        (("--footholds", recording / "poses.txt"), "an input too"),
    ):
        result = relief("map", recording, "-o", out, *flags)
        assert result.returncode == 2 and words in result.stderr and not out.exists()


def test_the_node_publishes_markers():
    run_isolated("foothold_checks.py")
