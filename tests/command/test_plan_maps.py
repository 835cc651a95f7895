"""The maps that `relief plan` reads: Nav2's, and elevation models."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from planning import PUBLIC_MAPS, describe, geotiff, ground_at, nav2_map, needs_gdal, needs_public_maps, path_on, plan
from planning import refusal

SHADES = np.array([[254, 0, 205], [100, 254, 254]], "u1")  # the top row first


def cells_of(terrain):
    return [ground_at(terrain, -4.95 + 0.1 * column, 2.15 - 0.1 * row) for row in (0, 1) for column in (0, 1, 2)]


def refused(terrain):
    return refusal(plan(terrain, (0, 0, 0), (1, 0, 0)))


def as_bytes(contents):
    return lambda path: path.write_bytes(contents)


def by_pillow(mode):
    return lambda path: Image.fromarray(SHADES).convert(mode, palette=Image.Palette.ADAPTIVE).save(path, "PNG")


@pytest.mark.parametrize(
    "write",
    [
        as_bytes(b"P5\n# CREATOR: a robot\n3 2\n255\n" + SHADES.tobytes()),
        as_bytes(b"P5\r\n3 2\r\n255\r\n" + SHADES.tobytes()),
        as_bytes(b"P5 3 2 65535\n" + (SHADES.astype("u2") * 257).astype(">u2").tobytes()),
        as_bytes(b"P2\r\n3 2\r\n255\r\n254 0 205 # top\r\n100 254 254"),
        *map(by_pillow, ("L", "P", "RGB", "LA", "RGBA")),
        lambda path: Image.fromarray(SHADES.astype("u2") * 257).save(path, "PNG"),
    ],
)
def test_every_form_of_picture_gives_the_same_cells(tmp_path, write):
    write(tmp_path / "picture")
    assert cells_of(describe(tmp_path, "picture")) == ["free", "lethal", "unknown", "unknown", "free", "free"]


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({"free_thresh": 0.25}, "free lethal unknown unknown free free"),
        ({"negate": True, "occupied_thresh": 0.9}, "lethal free unknown unknown lethal lethal"),
        ({"mode": "scale"}, "free lethal free free free free"),
        ({"mode": "Raw", "saved_by": "someone"}, "unknown free unknown lethal unknown unknown"),
    ],
)
def test_each_mode_reads_shades_in_its_way(tmp_path, changes, expected):
    assert cells_of(nav2_map(tmp_path, SHADES[::-1], **changes)) == expected.split()


def test_a_raw_map_may_hide_unknown_cells_under_its_inflation(tmp_path):
    shades = np.array([[101, 0, 255], [98, 99, 100]], "u1")
    assert cells_of(nav2_map(tmp_path, shades, mode="raw")) == "free lethal lethal unknown free unknown".split()


def test_what_is_not_opaque_is_unknown(tmp_path):
    Image.fromarray(np.dstack([SHADES, [[254, 0, 255], [255, 255, 255]]]).astype("u1")).save(tmp_path / "map.png")
    assert cells_of(describe(tmp_path, "map.png", mode="scale"))[:3] == ["unknown", "unknown", "free"]


@pytest.mark.parametrize("shade, changes", [(49, {"mode": "raw"}), (130, {"mode": "scale", "free_thresh": 0})])
def test_a_half_grade_gives_the_middle_speed(tmp_path, shade, changes):
    terrain = nav2_map(tmp_path, np.full((40, 200), shade), occupied_thresh=1, **changes)
    assert path_on(terrain, (-2, 4, 0), (12, 4, 0), tmp_path)["speed"].max() == pytest.approx((2 + 0.4) / 2)


@pytest.mark.parametrize(
    "picture, changes, words",
    [
        (b"P5 3 2 255\n12345", {}, "map.pgm: it is cut short"),
        (b"P5 99999 99999 255\n", {}, "99999 x 99999 cells"),
        (b"P2 3 2 9\n1 2 3 4 x 6", {}, "pixel 2 of row 2"),
        (b"\x89PNG\r\n\x1a\n", {}, "map.pgm: the file is cut short"),
        (b"BM", {}, "neither a PNG nor a PGM"),
        (b"", {"image": "lost.pgm"}, "lost.pgm: No such file"),
        (b"", {"resolution": "5cm"}, "map.yaml:2: resolution"),
        (b"", {"free_thresh": None}, 'needs "free_thresh"'),
        (b"", {"free_thresh": 0.7}, "must be under occupied_thresh"),
        (b"", {"origin": [0, 0, 1.57]}, "map.yaml:3: the origin's yaw"),
        (b"", {"mode": "binary"}, "trinary, scale, raw"),
        (b"", {"mod": "raw"}, 'is "mod" meant to be "mode"'),
    ],
)
def test_a_bad_nav2_map_is_refused(tmp_path, picture, changes, words):
    (tmp_path / "map.pgm").write_bytes(picture)
    changes = dict(changes)
    assert words in refused(describe(tmp_path, changes.pop("image", "map.pgm"), **changes))


def hillside():
    """20 x 10 m in half-metre cells. It rises by 10 degrees towards y, with a pillar and a hole."""
    heights = 100 + np.tan(np.radians(10)) * np.mgrid[0.25:10:0.5, 0.25:20:0.5][0]
    heights[14:16, 10:12] += 1
    heights[3, 30] = -99
    return heights


@needs_gdal
@pytest.mark.parametrize(
    "options, unit",
    [
        ("-a_nodata -99", 1),
        ("-a_nodata -99 -a_srs EPSG:32632 -ot Float64 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16", 1),
        ("-a_nodata -99 -co COMPRESS=LZW -co PREDICTOR=3 -co BLOCKYSIZE=7 -mo AREA_OR_POINT=Point", 1),
        ("-a_nodata -9900 -ot Int32 -scale 0 1 0 100 -a_scale 0.01 -co ENDIANNESS=BIG -co BIGTIFF=YES", 1),
        ("-a_nodata -99 -a_srs EPSG:2222+8228 -co GEOTIFF_VERSION=1.0", 0.3048),
    ],
)
def test_every_form_of_elevation_model_gives_the_same_ground(tmp_path, options, unit):
    heights = np.where(hillside() < 0, -99, hillside() / unit)
    model = geotiff(tmp_path / "dem.tif", heights, 0.5 / unit, *options.split(), corner=(3048 / unit, 6096 / unit))
    places = {(5.5, 7.5): "lethal", (15.05, 1.55): "unknown", (14.95, 1.55): "free", (15.05, 1.45): "free"}
    assert {at: ground_at(model, 3048 + at[0], 6096 + at[1]) for at in places} == places
    result = plan(model, (3058, 6100, 0), (3060, 6100, 0), "--set", "robot.max_side_slope_deg=5")
    assert "roll by 10." in result.stderr
    assert ground_at(model, 3058, 6100, "--set", "robot.max_slope_deg=9") == "lethal"


@needs_gdal
def test_a_step_in_a_fine_model_is_lethal_from_its_limit(tmp_path):
    heights = np.zeros((30, 90))
    heights[:, 30:] += 0.15
    heights[:, 60:] += 0.21
    model = geotiff(tmp_path / "dem.tif", heights, 0.1, corner=(0, 0))
    assert [ground_at(model, x, 1.5) for x in (2.95, 3.05, 5.95, 6.05)] == ["free", "free", "lethal", "lethal"]


@needs_gdal
@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("step, found", [(0.16, "free"), (0.22, "lethal"), (-0.22, "lethal")])
def test_a_step_within_a_cell_counts_whole(tmp_path, share, step, found):
    heights = np.zeros((30, 60))
    heights[:, 30], heights[:, 31:] = share * step, step
    assert ground_at(geotiff(tmp_path / "dem.tif", heights, 0.1, corner=(0, 0)), 3.05, 1.5) == found


@needs_gdal
def test_the_foot_of_a_ramp_is_no_step(tmp_path):
    heights = np.tile(np.tan(np.radians(22)) * 0.25 * np.clip(np.arange(30) - 10, 0, 8), (20, 1))
    model, flags = geotiff(tmp_path / "dem.tif", heights, 0.25, corner=(0, 0)), ("--set", "robot.max_step=0.15")
    assert {ground_at(model, 0.25 * column + 0.125, 2, *flags) for column in range(8, 22)} == {"free"}


@needs_gdal
@pytest.mark.parametrize("cell", [0.05, 0.1, 0.5, 2])
def test_a_bank_is_lethal_at_any_cell_size_and_where_blocks_meet(tmp_path, cell):
    """The bank is 6 m wide, and lies about column 128. The ground before it rises by 20 degrees."""
    x = cell * (np.arange(260) - 127.5)
    heights = 1500 + np.tan(np.radians(20)) * np.minimum(x, -3) + np.tan(np.radians(30)) * np.clip(x, -3, 3)
    model = geotiff(tmp_path / "dem.tif", np.tile(heights, (20, 1)), cell, corner=(0, 0))
    middle, y = 128 * cell, 10.5 * cell
    found = [ground_at(model, middle + along, y) for along in (-5.01, -0.02, 0.02, 5.01)]
    assert found == ["free", "lethal", "lethal", "free"]
    assert ground_at(model, middle + 0.02, y, "--set", "robot.max_slope_deg=31") == "free"


@needs_gdal
def test_tiles_that_a_sparse_model_leaves_out_are_unknown(tmp_path):
    heights = np.full((32, 32), 7.0)
    heights[:, 16:] = 0
    options = "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co SPARSE_OK=YES".split()
    model = geotiff(tmp_path / "dem.tif", heights, 1, *options, corner=(0, 0))
    assert [ground_at(model, x, 5) for x in (15.5, 16.5, 40)] == ["free", "unknown", "outside"]


@needs_gdal
@pytest.mark.parametrize(
    "options, words",
    [
        ("-a_srs EPSG:4326", "in degrees"),
        ("-a_srs EPSG:2222", "could be in feet or metres"),
        ("-outsize 40 10", "make them square"),
        ("-b 1 -b 1", "2 bands"),
        ("-ot Byte", "8 bits"),
        ("-co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO", "no GeoTIFF"),
    ],
)
def test_a_model_that_would_mislead_is_refused(tmp_path, options, words):
    assert words in refused(geotiff(tmp_path / "dem.tif", hillside(), 0.5, *options.split(), corner=(0, 0)))


@needs_gdal
def test_what_is_no_map_is_refused(tmp_path):
    assert "neither cost.tif nor map.yaml" in refused(tmp_path)
    model = geotiff(tmp_path / "dem.tif", hillside(), 0.5)
    model.write_bytes(model.read_bytes()[:2000])
    assert "dem.tif: it cannot be read" in refused(model)
    assert "a map is a folder" in refused(model.rename(tmp_path / "dem.xyz"))


@needs_gdal
@needs_public_maps
def test_a_path_up_a_real_valley_keeps_to_gdals_gentle_slopes(tmp_path):
    valley, slopes = PUBLIC_MAPS / "sertig_valley.tif", tmp_path / "slopes.tif"
    subprocess.run(["gdaldem", "slope", "-q", "-alg", "ZevenbergenThorne", valley, slopes], check=True)
    path = path_on(valley, (783600, 179000, -1), (784400, 176300, -1.5), tmp_path)
    rows, columns = ((183406 - path["y"]) // 10).astype(int), ((path["x"] - 780044) // 10).astype(int)
    assert np.array(Image.open(slopes))[rows, columns].max() < 25
    along_rows, along_columns = (part[rows, columns] for part in np.gradient(np.array(Image.open(valley)), 10))
    across = -along_rows * np.cos(path["yaw"]) - along_columns * np.sin(path["yaw"])
    assert np.degrees(np.arcsin(abs(across) / np.sqrt(1 + along_rows**2 + along_columns**2))).max() < 15.01
