"""Tests PCD, PLY and LAS files, both as whole clouds and as the frames of a recording."""

import ctypes

import numpy as np
import pytest
import yaml
from PIL import Image

from clouds import pcd, ply, write_las
from scene import contents, edit, lidar_scan, relief, run_map, shared_data, summary, value_at

UTM = np.array([431000, 5412000, 1800])


def ground(x, y):
    return 0.2 * y + 0.3 * np.sin(x / 5)


def site(length=12, width=6, count=30000):
    """Makes sloping ground with a crate at (3, 2), a beam that is too low at x = 6, and a high roof at x = 9."""
    x, y = np.random.default_rng(1).uniform(0, [length, width], (count, 2)).T
    z = ground(x, y) + 0.6 * ((abs(x - 3) < 0.5) & (abs(y - 2) < 0.5))
    is_overhead = np.arange(count) % 4 == 0
    z += is_overhead * (1.0 * (abs(x - 6) < 0.2) + 2.5 * (abs(x - 9) < 0.5))
    return np.round(np.c_[x, y, z] * 4096) / 4096 + UTM


def layer(folder, name):
    """Returns the values of a layer, and the x and y of each cell relative to UTM."""
    with Image.open(folder / f"{name}.tif") as image:
        step, west, north = image.tag_v2[33550][0], *image.tag_v2[33922][3:5]
        rows, columns = np.indices((image.height, image.width)) + 0.5
        return np.asarray(image), west + step * columns - UTM[0], north - step * rows - UTM[1]


def test_a_cloud_wider_than_a_window_is_mapped_whole_and_without_seams(tmp_path):
    points = site(90, 6, 600000)
    points[:3, 2] -= 4  # reflections
    out = run_map(write_las(tmp_path / "site.las", points), tmp_path / "out")
    elevation, x, y = layer(out, "elevation")
    assert elevation.shape == pytest.approx((60, 900), abs=1)
    inside = (x > 10) & (x < 89.5) & (y > 0.5) & (y < 5.5)
    assert np.abs(elevation - UTM[2] - ground(x, y))[inside].max() < 0.002
    slope = np.degrees(np.arctan(np.hypot(0.2, 0.06 * np.cos(x / 5))))
    assert np.abs(layer(out, "slope")[0] - slope)[inside].max() < 0.1
    assert layer(out, "cost")[0][inside].max() < 100
    assert summary(out)["sensors"]["cloud"]["dropped"]["underground"] == 3

    def at(name, x, y):
        return value_at(out / f"{name}.tif", UTM[0] + x, UTM[1] + y)

    assert at("elevation", 3.05, 2.05) - UTM[2] == pytest.approx(ground(3.05, 2.05) + 0.6, abs=0.02)
    assert at("cost", 3.05, 2.05) == at("cost", 6.05, 3.05) == 254
    assert at("cost", 9.05, 3.05) < 100 and at("clearance", 9.05, 3.05) == pytest.approx(2.5, abs=0.01)


@pytest.mark.parametrize("cell", [0.1, 0.3])
def test_no_height_of_a_cloud_depends_on_the_robot(tmp_path, cell):
    points = site()
    points[:, 2] += np.random.default_rng(2).exponential(0.03, len(points))
    points[:20, 2] -= np.linspace(0.2, 2, 20)
    cloud, maps = write_las(tmp_path / "site.las", points), []
    for limits in ((0.3, 0.05, 8), (5, 0.8, 50)):
        names = "robot.height", "robot.max_step", "robot.max_slope_deg", "map.resolution"
        flags = [flag for pair in zip(names, (*limits, cell)) for flag in ("--set", "%s=%s" % pair)]
        maps.append(run_map(cloud, tmp_path / f"out{len(maps)}", *flags))
    for name in ("elevation", "clearance", "step", "slope"):
        np.testing.assert_array_equal(layer(maps[0], name)[0], layer(maps[1], name)[0])
    assert (layer(maps[0], "cost")[0] == 254).mean() > 0.9 > 0.1 + (layer(maps[1], "cost")[0] == 254).mean()


WRITERS = {
    "ascii.pcd": lambda points: pcd(points, "ascii"),
    "windows.PCD": lambda points: b"\xef\xbb\xbf" + pcd(points, "ascii").replace(b"\n", b"\r\n\r\n"),
    "binary.pcd": lambda points: pcd(points, "binary"),
    "compressed.pcd": lambda points: pcd(points, "binary_compressed"),
    "ascii.ply": lambda points: ply(points, "ascii"),
    "little.ply": lambda points: ply(points, "binary_little_endian"),
    "big.ply": lambda points: ply(points, "binary_big_endian"),
}


@pytest.fixture(scope="module")
def site_map(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    return contents(run_map(write_las(folder / "site.las", site(), point_format=1), folder / "out"))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_and_point_order_gives_the_same_map_and_a_truncated_file_is_refused(tmp_path, site_map, name):
    data = WRITERS[name](site()[::-1])
    (tmp_path / name).write_bytes(data)
    assert contents(run_map(tmp_path / name, tmp_path / "out", "--threads", 2)) == site_map
    for length in (0, 20, len(data) // 2):
        (tmp_path / name).write_bytes(data[:length])
        result = relief("map", tmp_path / name, "-o", tmp_path / "cut")
        assert result.returncode == 2 and name in result.stderr and not (tmp_path / "cut").exists()


def test_compressed_pcd_with_back_references(tmp_path):
    x, y = np.mgrid[0:100, 0:100].reshape(2, -1) / 10 + 0.05
    (tmp_path / "a.pcd").write_bytes(pcd(np.c_[x, y, 0.1 * y] + UTM, "binary_compressed"))
    assert (tmp_path / "a.pcd").stat().st_size < 100000
    elevation, _, y = layer(run_map(tmp_path / "a.pcd", tmp_path / "out"), "elevation")
    assert elevation.shape == (100, 100) and np.abs(elevation - UTM[2] - 0.1 * y).max() < 0.001


@pytest.mark.parametrize("name", ["a.ply", "a.las"])
def test_ply_and_las_serve_as_frames(recording, name):
    points = lidar_scan(0.1).astype(float)
    write_las(recording / "a.las", points)
    (recording / "a.ply").write_bytes(ply(points, "binary_little_endian"))
    edit(recording / "lidar.txt", "100.1 a.bin\n100.6 b.bin", f"100.1 {name}")
    assert value_at(run_map(recording, recording / "out") / "elevation.tif", 3.35, 1.55) == pytest.approx(
        0.655, abs=0.005
    )


def test_a_sparse_cloud_gets_cells_that_it_fills_unless_the_user_chose(tmp_path):
    x, y = np.random.default_rng(2).uniform(0, 200, (2, 30000))
    house = (abs(x - 100) < 8) & (abs(y - 60) < 6)
    cloud = write_las(tmp_path / "air.las", np.c_[x, y, 0.1 * x + 6 * house] + UTM)
    out = run_map(cloud, tmp_path / "out")
    assert summary(out)["map"]["resolution"] == 2
    cost, x, y = layer(out, "cost")
    away = (abs(x - 100) > 14) | (abs(y - 60) > 12)
    assert (cost[away] < 100).mean() > 0.97 and not (cost[(abs(x - 100) < 7) & (abs(y - 60) < 5)] < 254).any()
    assert np.nanmax(np.abs(layer(out, "elevation")[0] - UTM[2] - 0.1 * x)[away]) < 0.03
    assert summary(run_map(cloud, out, "--set", "map.resolution=0.5"))["map"]["resolution"] == 0.5


@pytest.mark.parametrize("point_format", [3, 7])
def test_classes_say_what_is_ground(tmp_path, point_format):
    x, y = np.mgrid[0:160, 0:40].reshape(2, -1) / 20 + 0.025
    classes = np.array([2, 9, 7, 2])[(x // 2).astype(int)]
    cloud = write_las(
        tmp_path / "a.las", np.c_[x, y, 0 * x] + UTM, point_format, classification=classes, withheld=(x > 6) & (y > 1)
    )
    out = run_map(cloud, tmp_path / "out")
    places = [(1, 1), (3, 1), (5, 1), (7, 0.5), (7, 1.5)]
    assert [value_at(out / "cost.tif", UTM[0] + x, UTM[1] + y) for x, y in places] == [0, 254, 255, 0, 255]


@pytest.mark.parametrize(
    "change, words, status",
    [
        (lambda points: np.r_[points, [UTM + [2e5, 0, 0]]], "its points run from (431000, ", 2),
        (lambda points: 0 * points, "had no reading", 1),
    ],
)
def test_a_cloud_that_cannot_be_mapped_says_why(tmp_path, change, words, status):
    result = relief("map", write_las(tmp_path / "a.las", change(site()), 1), "-o", tmp_path / "out")
    assert result.returncode == status and words in result.stderr


def test_a_large_empty_extent_gives_small_files_and_keeps_its_hazards(tmp_path):
    cloud = write_las(tmp_path / "far.las", np.r_[site(), site() + [3000.3, 4000.5, 0]])
    run_map(cloud, tmp_path / "out")
    assert sum(path.stat().st_size for path in (tmp_path / "out").iterdir()) < 8e6
    nav2 = yaml.safe_load((tmp_path / "out/map.yaml").read_text())
    with Image.open(tmp_path / "out/occupancy.png") as image:
        for x, y, low, high in [(3003.3, 4002.5, 100, 100), (3, 2, 100, 100), (1, 4, 1, 50), (50, 50, 255, 255)]:
            column, row = (UTM[:2] + [x, y] - nav2["origin"][:2]) // nav2["resolution"]
            assert low <= image.getpixel((int(column), image.height - 1 - int(row))) <= high
    assert nav2["resolution"] == 0.4


def has_laszip():
    try:
        return bool(ctypes.CDLL("liblaszip.so.8"))
    except OSError:
        return False


class TestPublicClouds:
    @pytest.mark.parametrize(
        "name, count",
        {
            "lamppost.pcd": 1771,
            "input_cloud.pcd": 56423,
            "samp53-utm.pcd": 34378,
            "samp53-utm-ground.pcd": 32989,
            "simple.las": 1065,
            "1_4_w_evlr.las": 1000,
            "file_with_both_wkt_and_geotiff_vlrs.las": 25408,
        }.items(),
    )
    def test_each_is_read_in_full(self, tmp_path, name, count):
        totals = summary(run_map(shared_data("clouds") / name, tmp_path))["sensors"]["cloud"]
        assert totals["returns"] == count and totals["used"] > 0.99 * count

    def test_laz_gives_the_map_of_its_las(self, tmp_path):
        if not has_laszip():
            result = relief("map", shared_data("clouds") / "simple.laz", "-o", tmp_path)
            assert result.returncode and "LAZ needs LASzip" in result.stderr
            pytest.skip("LASzip is absent")
        laz, las = (
            contents(run_map(shared_data("clouds") / f"simple.{kind}", tmp_path / kind)) for kind in ("laz", "las")
        )
        assert laz == las
