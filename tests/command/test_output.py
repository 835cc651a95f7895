"""What `relief map` writes, as other programs read it."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from scene import BLOCK_TOP, RELIEF, contents, edit, relief, run_map, summary, value_at

ROOT = Path(__file__).resolve().parents[2]
CAMPUS = ROOT.parent / "shared/data/recordings/campus"


def gdal_value(path, x, y):
    return float(subprocess.check_output(["gdallocationinfo", "-valonly", "-geoloc", path, str(x), str(y)]))


def test_gdal_reads_the_layers_the_right_way_round(clean_map):
    assert gdal_value(clean_map / "elevation.tif", 3.35, 1.55) == pytest.approx(BLOCK_TOP, abs=0.001)
    assert gdal_value(clean_map / "elevation.tif", 3.35, -1.55) == pytest.approx(-0.155, abs=0.001)
    assert gdal_value(clean_map / "elevation.tif", 0.55, -5.05) == pytest.approx(-0.505, abs=0.002)
    assert gdal_value(clean_map / "slope.tif", -1, 0) == pytest.approx(np.degrees(np.arctan(0.1)), abs=0.02)
    assert [gdal_value(clean_map / "cost.tif", *at) for at in ((3.05, 1.5), (4, -4.5))] == [254, 255]
    for name, kind, nodata in (("elevation", "Float32", "NaN"), ("cost", "Byte", 255)):
        info = json.loads(subprocess.check_output(["gdalinfo", "-json", clean_map / f"{name}.tif"]))
        assert (info["bands"][0]["type"], info["bands"][0]["noDataValue"]) == (kind, nodata)
        assert info["geoTransform"] == pytest.approx([-3, 0.1, 0, 3, 0, -0.1])


def test_the_nav2_map_keeps_lethal_graded_and_unknown_cells(clean_map):
    settings = yaml.safe_load((clean_map / "map.yaml").read_text())
    pixels = np.asarray(Image.open(clean_map / settings["image"]))[::-1]

    def occupancy(x, y):
        return pixels[int((y - settings["origin"][1]) / 0.1), int((x - settings["origin"][0]) / 0.1)]

    assert (settings["mode"], settings["resolution"]) == ("raw", 0.1)
    assert (occupancy(3.05, 1.55), occupancy(4.05, -4.55)) == (100, 255)
    assert 0 < occupancy(3.05, -1.55) < 10


def test_voxels_hold_the_ground_and_the_block(clean_map):
    header, _, body = (clean_map / "voxels.ply").read_bytes().partition(b"end_header\n")
    voxels = np.frombuffer(body, [("x", "<f8"), ("y", "<f8"), ("z", "<f8"), ("ground", "u1")])
    assert f"element vertex {len(voxels)}\n".encode() in header
    over = voxels["z"] - 0.1 * voxels["y"]
    assert np.abs(over[voxels["ground"] == 0] - 0.5).max() < 0.005
    assert np.median(np.abs(over[voxels["ground"] == 1])) < 0.001


def test_the_summary_accounts_for_every_return_and_its_mount_goes_back_into_the_rig(recording):
    edit(recording / "rig.yaml", "name: camera", 'name: "ca\\"m <é>"')
    result = summary(run_map(recording, recording / "out"))
    camera = result["sensors"]['ca"m <é>']
    assert camera["used"] + sum(camera["dropped"].values()) == camera["returns"] == 2 * 80 * 60
    assert result["route_metres"] == pytest.approx(0.8)
    edit(recording / "rig.yaml", "[0, -5, 2, 1, 0, 0, 0]", json.dumps(camera["mount"]))
    assert value_at(run_map(recording, recording / "out") / "elevation.tif", 0.55, -5.05) == pytest.approx(
        -0.505, abs=0.002
    )


def test_utm_coordinates_lose_nothing(recording, clean_map):
    rows = np.loadtxt(recording / "poses.txt") + [0, 432000, 5412000, 0, 0, 0, 0, 0]
    np.savetxt(recording / "poses.txt", rows, "%.6f")
    moved = run_map(recording, recording / "out")
    for layer in clean_map.glob("*.tif"):
        np.testing.assert_array_equal(np.asarray(Image.open(moved / layer.name)), np.asarray(Image.open(layer)))
    assert gdal_value(moved / "cost.tif", 432003.05, 5412001.5) == 254


def test_a_pose_jump_is_reported_and_a_huge_raster_stays_small(recording):
    edit(recording / "poses.txt", "101 1 0", "100.8 0.8 0 0 0 0 0 1\n100.81 1100 1100 0 0 0 0 1\n101 1100 1100")
    result = relief("map", recording, "-o", recording / "out")
    assert result.returncode == 0 and "window was dropped" in result.stderr
    assert summary(recording / "out")["window_dropped_at"] == [100.9]
    assert gdal_value(recording / "out/cost.tif", 3.05, 1.5) == 254
    assert gdal_value(recording / "out/cost.tif", 500, 500) == 255
    assert (recording / "out/elevation.tif").stat().st_size < 1e6


def test_until_stops_after_the_first_pose(recording):
    assert summary(run_map(recording, recording / "out", "--until", 0.6))["frames"] == 3


def test_progress_shows_only_on_a_terminal(recording):
    assert relief("map", recording, "-o", recording / "a/b/c").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([RELIEF, "map", recording, "-o", recording / "out"], stderr=terminal, check=True)
    assert b"4 of 4 frames" in os.read(screen, 4096)


def test_bench_reports_memory_and_times(recording):
    report = json.loads(relief("bench", recording, "--json", "--threads", 2).stdout)
    assert 1e6 < report["memory_bytes"] <= 16e6
    assert all(0 < times["median_ms"] <= times["p99_ms"] for times in map(report["sensors"].get, ("camera", "lidar")))
    surveyed = report["sensors"]["lidar"]["with_survey"]
    assert 0 < surveyed["median_ms"] <= surveyed["p99_ms"]
    assert "derive" in relief("bench", recording).stdout


def test_the_demo_needs_no_data(tmp_path):
    result = relief("demo", cwd=tmp_path)
    assert "relief-demo/map.png" in result.stdout
    assert len(np.unique(np.asarray(Image.open(tmp_path / "relief-demo/map.png")).reshape(-1, 3), axis=0)) > 500
    camera = summary(tmp_path / "relief-demo")["sensors"]["camera"]
    assert camera["mount_correction_deg"][1] == pytest.approx(1, abs=0.1)


@pytest.mark.skipif(not CAMPUS.exists(), reason="the public campus recording is not here")
def test_the_campus_road_is_drivable_and_threads_change_no_byte(tmp_path):
    one, two = (run_map(CAMPUS, tmp_path / str(threads), "--threads", threads) for threads in (1, 2))
    assert contents(one) == contents(two)
    assert max(value_at(one / "cost.tif", x, y) for x, y in np.loadtxt(CAMPUS / "poses.txt")[7:, 1:3]) < 100
