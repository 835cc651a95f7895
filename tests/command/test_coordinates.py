"""A slope keeps its steepness in every coordinate system, or the file is refused. Masked ground stays unknown.

GDAL writes the rasters and the WKT, and laspy writes the clouds.
"""

import subprocess

import numpy as np
import pytest
from PIL import Image

from clouds import geo_keys, write_las
from planning import geotiff, ground_at, needs_gdal, plan, refusal
from scene import RELIEF, relief, run_map

pytestmark = needs_gdal

FOOT = 0.3048
SURVEY_FOOT = 1200 / 3937
CLARKES_FOOT = 0.3047972654
SLOPE = 35  # degrees
GRADIENT = np.tan(np.radians(SLOPE))
PLACE = (600000, 200000)  # metres; the projections that should be accepted all cover this place
AT_47_NORTH = (-13581000, 5942000)  # in a Mercator
LAMBERT_IN_FEET = "+proj=lcc +lat_0=40 +lon_0=-100 +lat_1=41 +lat_2=43 +x_0=1000 +ellps=GRS80 +units=ft"
# Its scale is only just acceptable, so it is refused if the false easting is read in the wrong unit.
TRANSVERSE_IN_FEET = "+proj=tmerc +lat_0=10 +lon_0=20 +k=1.029 +x_0=600000 +ellps=GRS80 +units=us-ft"
MERCATOR_AT_EQUATOR = "+proj=merc +lon_0=1 +ellps=GRS80"
MERCATOR_TRUE_AT_47 = "+proj=merc +lat_ts=47 +ellps=GRS80"


def srs(source, form):
    command = ["gdalsrsinfo", "--config", "GTIFF_REPORT_COMPD_CS", "YES", "--single-line", "-o", form, source]
    return subprocess.check_output(command).strip()


def wkt(system, form="wkt1", change=lambda text: text):
    """Returns a function, so that GDAL runs only when a test does."""
    return lambda: (2112, change(srs(system, form)) + b"\0")


def keys(*pairs):
    return lambda: geo_keys((1024, 1), *pairs)


def with_heights_inside(unit):
    """Some writers of LAS put the vertical system inside the projected one."""
    vertical = b',VERTCS["NAVD88",VERT_DATUM["NAVD88",2005],UNIT[' + unit + b'],AXIS["Up",UP]]]'
    return lambda text: text[:-1] + vertical


def sloping_cloud(tmp_path, record, unit=1, height_unit=1, place=PLACE):
    x, y = np.mgrid[0:100, 0:60].reshape(2, -1) / 20 + 0.025
    points = np.c_[(x + place[0]) / unit, (y + place[1]) / unit, (100 + GRADIENT * x) / height_unit]
    return write_las(tmp_path / "slope.las", points, records=[record()])


def sloping_model(tmp_path, options, unit=1, height_unit=1, place=PLACE):
    heights = (100 + GRADIENT * np.mgrid[0:10:0.5, 0:10:0.5][1]) / height_unit
    return geotiff(tmp_path / "slope.tif", heights, 0.5 / unit, *options, corner=np.divide(place, unit))


def assert_has_the_slope(terrain, place):
    flags = "--set", "elevation_alone=allowed", "--set"
    found = [
        ground_at(terrain, place[0] + 2.5, place[1] + 1.5, *flags, f"robot.max_slope_deg={SLOPE + margin}")
        for margin in (-0.2, 0.2)
    ]
    assert found == ["lethal", "free"]


CLOUDS = {
    "metres": (keys((3072, 32632)), 1, 1),
    "feet, by the code alone": (keys((3072, 2264)), SURVEY_FOOT, SURVEY_FOOT),
    "feet, with a vertical code in metres": (keys((3072, 2264), (3076, 9003), (4096, 5703)), SURVEY_FOOT, 1),
    "metres, with a vertical code in feet": (keys((3072, 32632), (4096, 8228)), 1, FOOT),
    "a vertical unit that overrides its code": (keys((3072, 32632), (4096, 5703), (4099, 9003)), 1, SURVEY_FOOT),
    "a vertical datum of GeoTIFF 1.0": (keys((3072, 32632), (4096, 5103)), 1, 1),
    "a local frame in a rare unit": (keys((3076, 9005)), CLARKES_FOOT, CLARKES_FOOT),
    "WKT 1": (wkt("EPSG:2264+5703"), SURVEY_FOOT, 1),
    "WKT 2": (wkt("EPSG:32632+8228", "wkt2"), 1, FOOT),
    "ESRI's WKT": (wkt("EPSG:2264+5703", "wkt_esri"), SURVEY_FOOT, 1),
    "WKT with no code": (wkt(LAMBERT_IN_FEET + " +towgs84=1,2,3"), FOOT, FOOT),
    "heights inside, in metres": (wkt("EPSG:2264", change=with_heights_inside(b'"metre",1')), SURVEY_FOOT, 1),
    "a foot of size 1": (wkt("EPSG:32632", change=with_heights_inside(b'"US survey foot",1.0')), 1, SURVEY_FOOT),
    "empty WKT": (lambda: (2112, b"''\0"), 1, 1),
}


@pytest.mark.parametrize("case", CLOUDS)
def test_a_cloud_keeps_its_slope_and_so_does_its_map(tmp_path, case):
    out = run_map(sloping_cloud(tmp_path, *CLOUDS[case]), tmp_path / "out")
    assert np.nanmedian(np.asarray(Image.open(out / "slope.tif"))) == pytest.approx(SLOPE, abs=0.05)
    elevation = (out / "elevation.tif").rename(tmp_path / "model.tif")
    assert_has_the_slope(elevation, PLACE)


@pytest.mark.parametrize(
    "system, record, unit",
    [
        ("EPSG:32632", keys((1025, 2), (3072, 32632), (3076, 9001)), 1),
        ("EPSG:2263+5703", keys((1025, 2), (3072, 2263), (3076, 9003)), SURVEY_FOOT),
        ("EPSG:25832+7837", wkt("EPSG:25832+7837"), 1),
        ("EPSG:2263+5703", wkt("EPSG:2263", "wkt2"), SURVEY_FOOT),
        (LAMBERT_IN_FEET, wkt(LAMBERT_IN_FEET), FOOT),
        (LAMBERT_IN_FEET, wkt(LAMBERT_IN_FEET, "wkt2"), FOOT),
    ],
)
def test_gdal_finds_the_clouds_coordinate_system_in_its_map(tmp_path, system, record, unit):
    tif = run_map(sloping_cloud(tmp_path, record, unit, unit), tmp_path / "out") / "elevation.tif"
    assert srs(tif, "proj4") == srs(system, "proj4")
    place = [str(value) for value in np.add(PLACE, [1.05, 2.05]) / unit]
    height = float(subprocess.check_output(["gdallocationinfo", "-valonly", "-geoloc", tif, *place]))
    assert height == pytest.approx(100 + GRADIENT * 1.05, abs=0.002)


@pytest.mark.parametrize(
    "record, place, words",
    [
        (keys((3072, 3857)), AT_47_NORTH, ["Mercator", "scale of 1.47", "EPSG:32610"]),
        (wkt("EPSG:3395", "wkt2"), AT_47_NORTH, ["Mercator", "scale of 1.47"]),
        (keys((3072, 4087)), (0, -5232000), ["scale of 1.46", "EPSG:32731"]),  # stretched from west to east only
        (keys((3072, 32632)), (5e7, 0), ["outside the area"]),
        (keys((3072, 1011)), PLACE, ["does not know", "EPSG:1011"]),
        (keys((3076, 9102)), PLACE, ["EPSG:9102", "not a unit of length"]),
        (lambda: geo_keys((1024, 2), (2048, 4326)), PLACE, ["latitude and longitude"]),
        (lambda: geo_keys((2048, 4326)), PLACE, ["latitude and longitude"]),
        (wkt("EPSG:4978"), PLACE, ["earth-centred"]),
        (wkt("EPSG:32632", change=lambda text: text[:200]), PLACE, ["does not know"]),
    ],
)
def test_a_cloud_whose_coordinates_would_mislead_is_refused(tmp_path, record, place, words):
    result = relief("map", sloping_cloud(tmp_path, record, place=place), "-o", tmp_path / "out")
    assert result.returncode == 2 and result.stderr.count("\n") == 1, result.stderr
    assert all(word in result.stderr for word in ["slope.las", *words]), result.stderr


MODELS = {
    "feet, by the codes alone": (["-a_srs", "EPSG:2222+8228"], FOOT, FOOT),
    "feet, with heights in metres": (["-a_srs", "EPSG:2264+5703"], SURVEY_FOOT, 1),
    "metres, with heights in feet": (["-a_srs", "EPSG:32632+8228"], 1, FOOT),
    "a projection given by its parameters": (["-a_srs", TRANSVERSE_IN_FEET + " +vunits=m"], SURVEY_FOOT, 1),
    "a Mercator near the equator": (["-a_srs", "EPSG:3857"], 1, 1),
    "a Mercator where it is true": (["-a_srs", MERCATOR_TRUE_AT_47], 1, 1, (0, 4040000)),
    "everything in the side file": (["-a_srs", "EPSG:2264+5703", "-co", "PROFILE=BASELINE"], SURVEY_FOOT, 1),
}


@pytest.mark.parametrize("case", MODELS)
def test_an_elevation_model_keeps_its_slope(tmp_path, case):
    place = MODELS[case][3] if len(MODELS[case]) > 3 else PLACE
    assert_has_the_slope(sloping_model(tmp_path, *MODELS[case]), place)


@pytest.mark.parametrize(
    "options",
    [
        ["-a_srs", "EPSG:3395"],
        ["-a_srs", "ESRI:102100", "-co", "GEOTIFF_KEYS_FLAVOR=ESRI_PE"],
        ["-a_srs", MERCATOR_AT_EQUATOR],
        ["-a_srs", "EPSG:3857", "-co", "PROFILE=BASELINE"],
    ],
)
def test_an_elevation_model_in_a_mercator_is_refused(tmp_path, options):
    message = refusal(plan(sloping_model(tmp_path, options, place=AT_47_NORTH), (0, 0, 0), (1, 0, 0)))
    assert "scale of 1.47" in message and "gdalwarp" in message


def side_file(model, band):
    text = f'<PAMDataset>\n<PAMRasterBand band="1">\n{band}\n</PAMRasterBand>\n</PAMDataset>\n'
    model.with_name(model.name + ".aux.xml").write_text(text, "utf-8-sig")
    return model


def test_a_side_file_gives_the_unit_and_scale_of_the_heights(tmp_path):
    model = sloping_model(tmp_path, ["-a_srs", "EPSG:32632+5703"], height_unit=FOOT / 10)
    assert_has_the_slope(side_file(model, "<UnitType> ft </UnitType><Scale>0.1</Scale>"), PLACE)


def model_with_a_gap(tmp_path, *options):
    """Makes level ground of 37 x 21 m. Its gap is filled with zeros, which are as level as the ground."""
    heights = np.full((21, 37), 0.001)
    heights[3:8, 18:27] = 0
    return geotiff(tmp_path / "gap.tif", heights, 1, *options, corner=(0, 0))


def assert_gap_is_unknown(model):
    places = [(18.5, 3.5), (26.5, 7.5), (17.5, 3.5), (27.5, 7.5), (18.5, 2.5), (26.5, 8.5)]
    assert [ground_at(model, *place) for place in places] == 2 * ["unknown"] + 4 * ["free"]


def masked_model(tmp_path, is_internal, *options):
    source = model_with_a_gap(tmp_path, "-a_nodata", "0")
    model = tmp_path / "masked.tif"
    flags = ["--config", "GDAL_TIFF_INTERNAL_MASK", "YES" if is_internal else "NO", "-mask", "mask,1"]
    subprocess.run(["gdal_translate", "-q", *flags, "-a_nodata", "none", *options, source, model], check=True)
    assert (tmp_path / "masked.tif.msk").exists() != is_internal
    return model


@pytest.mark.parametrize(
    "is_internal, options",
    [
        (True, ""),
        (True, "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"),
        (True, "-of COG -co BLOCKSIZE=16 -co OVERVIEW_COUNT=1"),
        (False, ""),
    ],
)
def test_a_mask_marks_unknown_ground(tmp_path, is_internal, options):
    assert_gap_is_unknown(masked_model(tmp_path, is_internal, *options.split()))


def test_a_side_file_marks_unknown_ground(tmp_path):
    model = model_with_a_gap(tmp_path, "-a_nodata", "-9999")
    assert ground_at(model, 18.5, 3.5) == "free"
    assert_gap_is_unknown(side_file(model, "<NoDataValue>0.00000000000000E+00</NoDataValue>"))


def test_a_damaged_mask_or_side_file_is_refused(tmp_path):
    def message(model):
        return refusal(plan(model, (1, 1, 0), (2, 1, 0)))

    model = masked_model(tmp_path, False)
    mask = tmp_path / "masked.tif.msk"
    mask.write_bytes(mask.read_bytes()[:20])
    assert "masked.tif.msk: it cannot be read" in message(model)
    Image.new("L", (5, 5)).save(mask, "TIFF")
    assert "masked.tif.msk: it has 5 x 5 cells" in message(model)
    assert "masked.tif.aux.xml: line 4" in message(side_file(model, "<NoDataValue>0"))


def test_proj_is_loaded_only_for_a_file_that_names_a_system(tmp_path, clean_map):
    def loads_proj(terrain):
        command = [RELIEF, "plan", terrain, "--start=1,1,0", "--goal=1,1,0"]
        log = subprocess.run(["env", "LD_DEBUG=files", *command], capture_output=True, text=True).stderr
        return "libproj" in log

    assert not loads_proj(clean_map)
    assert loads_proj(sloping_model(tmp_path, ["-a_srs", "EPSG:32632"]))
