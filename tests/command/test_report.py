"""The HTML reports: their data against the other output files, and the pages themselves in a browser."""

import csv
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from browser import Browser
from page import Page
from scene import RELIEF, RIG, edit, lidar_scan, relief, run_map, value_at

MARKUP = "</script><img src=x onerror=alert(1)><!--é"
REASONS = "open slope step roughness obstacle overhang drop class".split()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    running = Browser(tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture(scope="module")
def wide_map(tmp_path_factory):
    """The scene 100 times over, 32 m apart at UTM coordinates: enough tiles for the fine ones to be written last."""
    folder = tmp_path_factory.mktemp("wide")
    (folder / "rig.yaml").write_text(RIG[: RIG.index("- name: camera")])
    positions = [(500000 + 32 * (i % 10), 4100000 + 32 * (i // 10)) for i in range(100)]
    (folder / "poses.txt").write_text("".join(f"{t} {x} {y} 0 0 0 0 1\n" for t, (x, y) in enumerate(positions)))
    (folder / "lidar.txt").write_text("".join(f"{t} scan.bin\n" for t in range(100)))
    np.pad(lidar_scan(0), [(0, 0), (0, 1)]).astype("<f4").tofile(folder / "scan.bin")
    return run_map(folder, folder / "map")


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def stage_centre(browser):
    stage = browser.box("#stage")
    return np.array([stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2])


def position_under(browser, pixel):
    browser.point(pixel)
    return np.array(numbers(browser.pairs("#tip")["Place"]))


def most_central(pixels):
    return pixels[np.argmin(np.hypot(*(pixels - pixels.mean(axis=0)).T))]


# ---- Maps ----


def test_the_finest_level_holds_every_cell_of_the_geotiffs(clean_map):
    page = Page(clean_map / "index.html")
    planes = page.finest()

    def layer(name):
        values = np.asarray(Image.open(clean_map / f"{name}.tif"))
        return np.where(values == 255, np.nan, values) if values.dtype == np.uint8 else values

    steps = {"elevation": 1e-3, "slope": 0.1, "step": 1e-3, "roughness": 1e-3, "clearance": 0.01}
    for name in *steps, "cost", "reason", "filled":
        np.testing.assert_allclose(planes[name], layer(name), atol=0.501 * steps.get(name, 0), err_msg=name)
    np.testing.assert_allclose(planes["deviation"], np.sqrt(layer("variance")), atol=0.501e-4)
    np.testing.assert_array_equal(np.fmax(planes["inflated"], planes["cost"]), layer("inflated_cost"))
    assert page.about["lethal"] == (layer("cost") == 254).sum() > 0


def test_the_worst_value_wins_wherever_cells_merge(wide_map):
    page = Page(wide_map / "index.html")
    assert page.text.index("block-2-") < page.text.index("<script>") < page.text.index("block-0-")
    lethal_cells = 0
    for level, x, y in page.tiles():
        if level == page.about["pyramid"]["top"]:
            continue
        finer = page.tile(level, x, y)
        if level == 0:
            lethal_cells += (finer["cost"] == 254).sum()
        quadrant = np.ix_(np.arange(32) + y % 2 * 32, np.arange(32) + x % 2 * 32)
        merged = {name: plane[quadrant] for name, plane in page.tile(level + 1, x // 2, y // 2).items()}
        four = {name: [plane[i::2, k::2] for i in (0, 1) for k in (0, 1)] for name, plane in finer.items()}
        for name in "cost", "slope", "step", "roughness", "deviation":
            assert np.array_equal(merged[name], np.fmax.reduce(four[name]), equal_nan=True), name
        assert np.array_equal(merged["clearance"], np.fmin.reduce(four["clearance"]), equal_nan=True)
        costliest = np.equal(four["cost"], merged["cost"])
        explained = (costliest & np.equal(four["reason"], merged["reason"])).any(axis=0)
        assert (explained | np.isnan(merged["cost"])).all()
        lethal = merged["cost"] == 254
        highest = np.fmax.reduce(np.where(costliest, four["elevation"], np.nan))
        assert np.array_equal(merged["elevation"][lethal], highest[lethal], equal_nan=True)
    assert lethal_cells == page.about["lethal"] > 0


def test_only_frame_times_differ_between_runs(recording, clean_map):
    first = Page(clean_map / "index.html")
    second = Page(run_map(recording, recording.parent / "again") / "index.html")
    assert {**first.blocks, "history": ""} == {**second.blocks, "history": ""}


def test_the_pointer_reads_the_cell_that_is_drawn_under_it(browser, clean_map):
    browser.open(clean_map / "index.html")
    x, y = position_under(browser, most_central(browser.find(Page(clean_map / "index.html").palette["lethal"])))
    assert 2.9 < x < 3.7 and 0.9 < y < 2.1
    assert browser.text("#tip b") == f"Lethal: {REASONS[value_at(clean_map / 'reason.tif', x, y)]}"

    x, y = position_under(browser, stage_centre(browser) + (-50, -30))
    shown = browser.pairs("#tip")
    assert numbers(shown["Elevation"]) == [pytest.approx(0.1 * y, abs=0.003)]
    assert numbers(shown["Slope"]) == [pytest.approx(np.degrees(np.arctan(0.1)), abs=0.2)]
    assert numbers(browser.text("#tip b")) == [value_at(clean_map / "cost.tif", x, y)]
    assert shown["Clearance"] == "open sky"


def test_orbit_pan_and_zoom(browser, clean_map):
    browser.open(clean_map / "index.html")
    browser.press("From above")
    pixel = stage_centre(browser) + (-30, -40)
    position = position_under(browser, pixel)
    east = position_under(browser, pixel + (40, 0)) - position
    north = position_under(browser, pixel + (0, -40)) - position
    assert east[0] > 0.5 and north[1] > 0.5 and abs(east[1]) < 0.11 and abs(north[0]) < 0.11

    browser.drag(pixel, pixel + (25, 35), "right")
    pixel += (25, 35)
    assert position_under(browser, pixel) == pytest.approx(position, abs=0.11)
    browser.scroll(pixel, -400)
    assert position_under(browser, pixel) == pytest.approx(position, abs=0.11)
    assert position_under(browser, pixel + (40, 0)) - position == pytest.approx(east / 2, abs=0.16)

    # Dragging to the right turns the near side of the map that way: anticlockwise.
    browser.drag(pixel - (131, 0), pixel + (131, 0))
    turned = position_under(browser, stage_centre(browser) + (0, -40)) - position_under(browser, stage_centre(browser))
    assert turned == pytest.approx(east / 2, abs=0.16)


def test_layers_have_legends_in_real_units_and_the_colours_that_those_show(browser, recording):
    folder = run_map(recording, recording.parent / "map", "--set", "robot.max_slope_deg=11.42")
    palette = Page(folder / "index.html").palette
    browser.open(folder / "index.html")
    assert len(browser.find(palette["route"])) > 20
    for layer, top in ("Step", "≥ 20 cm"), ("Clearance", "≥ 3 m"), ("Reason", "overhang"), ("Slope", "≥ 11.4°"):
        browser.press(layer)
        assert top in browser.text("#legend")
    halfway = palette["grades"][len(palette["grades"]) // 2]  # the plane's 5.71 degrees
    assert len(browser.find(halfway)) > 20000


def test_colour_blind_readers_can_order_both_ramps_by_lightness(browser, clean_map):
    browser.open(clean_map / "index.html")
    for layer, direction in ("Terrain", 1), ("Cost", -1):
        browser.press(layer)
        bar = browser.box(".ramp")
        stops = [(x, bar["y"] + 6) for x in np.linspace(bar["left"] + 4, bar["right"] - 4, 9)]
        for deficiency in "protanopia", "deuteranopia", "tritanopia", "none":
            browser.call("Emulation.setEmulatedVisionDeficiency", type=deficiency)
            grey = browser.screenshot().convert("L")
            assert (direction * np.diff([grey.getpixel(stop) for stop in stops]) > 6).all(), (layer, deficiency)


def test_the_plots_show_each_sensor_by_its_own_name(browser, recording):
    edit(recording / "rig.yaml", "name: lidar", f"name: '{MARKUP}'")
    folder = run_map(recording, recording.parent / "map")
    browser.open(folder / "index.html")
    assert browser.run("document.images.length") == 0
    titles = browser.run("[...document.querySelectorAll('figcaption p')].map(title => title.textContent)")
    assert titles == ["Height correction, cm", "Dropped returns, %", "Frame time, ms"]
    plot = browser.box("figure:nth-child(3) canvas")
    browser.point((plot["right"] - 2, plot["y"] + 20))
    name, milliseconds = browser.text("figure:nth-child(3) .key").rsplit(maxsplit=1)
    assert name == MARKUP and float(milliseconds) > 0
    totals = json.loads((folder / "summary.json").read_text())["sensors"]["camera"]
    used = numbers(browser.text("details:last-child summary"))
    assert used == [pytest.approx(100 * totals["used"] / totals["returns"], abs=0.06)]


def test_the_page_holds_the_returns_of_the_last_scan_where_they_were(clean_map):
    page = Page(clean_map / "index.html")
    assert page.about["traced"] == [{"name": "lidar", "age": pytest.approx(0.3)}, {"name": "camera", "age": 0}]
    base, *offsets, fates = page.columns("returns-0")
    x, y, z = base[:, None] + offsets
    on_block = (x > 3) & (x < 3.6) & (y > 1) & (y < 2)
    assert list(base) == [0.6, 0, 0] and len(x) > 5000 and np.abs(z - 0.1 * y - 0.5 * on_block).max() < 0.02
    names = np.array([fate["name"] for fate in page.about["fates"]])[fates.astype(int)]
    assert (names[on_block] == "above_ground").mean() > 0.9 and (names[~on_block] == "ground").mean() > 0.99


def test_a_switch_lays_the_returns_over_the_map_in_the_colours_of_their_fates(browser, recording):
    edit(recording / "rig.yaml", "type: lidar", "type: lidar, max_range: 5")
    browser.open(run_map(recording, recording.parent / "map") / "index.html")
    browser.press("From above")
    too_far = (130, 130, 130)
    assert len(browser.find(too_far, 0)) < 20
    browser.press("Show the latest returns")
    browser.press("camera")
    share = (np.linalg.norm(lidar_scan(0.6), axis=1) > 5).mean()
    assert numbers(browser.pairs("#fates")["too far"]) == [pytest.approx(100 * share, abs=1)]
    assert len(browser.find(too_far, 0)) > 500
    x, y = position_under(browser, most_central(browser.find((0, 90, 190), 0)))
    assert 3 < x < 3.6 and 1 < y < 2


def test_a_wide_map_opens_coarse_with_its_hazards_and_zooms_to_single_cells(browser, wide_map):
    lethal = Page(wide_map / "index.html").palette["lethal"]
    browser.open(wide_map / "index.html")
    browser.press("Show the route")
    browser.press("From above")
    pixel = most_central(browser.find(lethal, 40))
    x, y = position_under(browser, pixel)
    size = numbers(browser.pairs("#tip")["Worst within"])[0]
    assert size >= 0.8 and ((x - 500000) % 32, (y - 4100000) % 32) == pytest.approx((3.3, 1.5), abs=0.6 + size / 2)
    browser.scroll(pixel, -1800)
    x, y = position_under(browser, most_central(browser.find(lethal)))
    assert "Worst within" not in browser.pairs("#tip")
    assert 2.9 < (x - 500000) % 32 < 3.7 and 0.9 < (y - 4100000) % 32 < 2.1


def test_a_page_that_was_cut_short_says_so(browser, wide_map, tmp_path):
    text = (wide_map / "index.html").read_text()
    (tmp_path / "cut.html").write_text(text[: text.index("block-0-") + 100])
    browser.open(tmp_path / "cut.html")
    browser.scroll(stage_centre(browser), -2000)
    assert "the file is cut short" in browser.text("#notice")


# ---- Playbacks ----


@pytest.fixture
def example(tmp_path):
    """At 1 m/s along x, a rover waits at x = 4 from 4 s to 8 s. It sees 4 m around, and a rock lies at (12, 2)."""
    program = Path(RELIEF).with_name("example_playback")
    if not program.exists():
        pytest.skip("example_playback is not built")
    subprocess.run([program, tmp_path / "example.html"], check=True)
    return tmp_path / "example.html"


def seek(browser, seconds):
    browser.run(
        f"Object.assign(document.getElementById('time'), {{value: {seconds}}}).dispatchEvent(new Event('input'))"
    )
    browser.settle()


def world_to_pixel(browser):
    """Returns a function from metres to pixels. It is calibrated by the tooltip at two pixels."""
    pixels = [stage_centre(browser) + (side * 290, side * 60) for side in (-1, 1)]
    positions = []
    for pixel in pixels:
        browser.point(pixel)
        positions.append(np.array(numbers(browser.text("#tip b"))))
    scale = (pixels[1] - pixels[0]) / (positions[1] - positions[0])
    assert scale[0] > 0 and scale[1] == pytest.approx(-scale[0], rel=0.02)
    return lambda *position: pixels[0] + (position - positions[0]) * scale


def test_the_slider_shows_the_map_as_it_grew_and_who_waited(browser, example):
    palette = Page(example).palette
    browser.open(example)
    assert browser.pairs("#facts") == {"Driven": "16 m"}
    assert browser.text(".waiter").split() == ["rover", "4.0", "s"]
    pixel_of = world_to_pixel(browser)
    assert browser.find(palette["lethal"]).mean(axis=0) == pytest.approx(pixel_of(12, 2), abs=1.5)

    for seconds, x, activity, rock in (6, 4, "waiting", "unknown"), (14.25, 10.25, "moving", "lethal"):
        seek(browser, seconds)
        assert position_under(browser, pixel_of(x, 0)) == pytest.approx([x, 0])
        assert (browser.text("#tip b"), browser.text("#tip p")) == ("rover", activity)
        assert numbers(browser.text("figure .key")) == [activity == "moving"]
        browser.point(pixel_of(12, 2))
        assert browser.pairs("#tip") == {"Cost": rock}
        assert (len(browser.find(palette["lethal"])) > 0) == (rock == "lethal")
        planned = browser.find(palette["series"][0], 70) - pixel_of(x + 1, 0)
        assert ((planned[:, 0] > 0) & (np.abs(planned[:, 1]) < 2)).sum() > 30


def test_play_starts_again_and_stops_at_the_end(browser, example):
    browser.open(example)
    browser.press("Play")
    assert browser.text("#play") == "Pause" and numbers(browser.text("#clock"))[0] < 20
    browser.run("document.getElementById('rate').value = 1000")
    browser.settle()
    browser.settle()
    assert (browser.text("#play"), browser.text("#clock")) == ("Play", "20.0 / 20.0 s")


def test_a_fleet_lists_the_waits_of_its_trajectories_under_its_file_name(browser, tmp_path):
    scenario = tmp_path / "<img src=x onerror=alert(1)>.yaml"
    shutil.copy(Path(__file__).parents[2] / "examples/three_drones.yaml", scenario)
    result = relief("fleet", scenario, "-o", tmp_path, "--method", "fields", "--set", "fields.yield=3")
    assert result.returncode == 0, result.stderr
    rows = list(csv.DictReader((tmp_path / "trajectories.csv").read_text().splitlines()))
    waits = Counter(int(row["robot"]) for row in rows if row["state"] == "waiting")
    browser.open(tmp_path / "index.html")
    assert browser.text("h1") == scenario.name and browser.run("document.images.length") == 0
    expected = [value for robot, steps in waits.most_common() for value in (robot, steps * float(rows[3]["t"]))]
    assert expected and numbers(browser.text("#waiters")) == pytest.approx(expected, abs=0.06)

    moment = next(row["t"] for row in rows if row["state"] == "waiting")
    seek(browser, float(moment) + 0.1)
    assert "waiting 1" in " ".join(browser.text("figure .keys").split())


def test_a_plan_ends_at_its_goal(browser, clean_map):
    page = clean_map / "plan.html"
    result = relief("plan", clean_map, "--start=-1,-1,0", "--goal=4,-1,0", "--footprint", "1,0.6", "--html", page)
    assert result.returncode == 0, result.stderr
    browser.open(page)
    assert position_under(browser, world_to_pixel(browser)(4, -1)) == pytest.approx([4, -1])
    assert browser.text("#tip p") == "arrived"


def test_a_track_carries_the_ellipses_of_its_covariances(browser, tmp_path):
    result = relief("track", "--demo", "-o", tmp_path / "track.csv", "--html", tmp_path / "track.html")
    assert result.returncode == 0, result.stderr
    track = np.genfromtxt(tmp_path / "track.csv", delimiter=",", names=True)
    _, _, major, minor, angle = Page(tmp_path / "track.html").columns("ellipses")
    cos, sin = np.cos(angle), np.sin(angle)
    np.testing.assert_allclose((major * cos) ** 2 + (minor * sin) ** 2, track["var_x"], atol=0.01)
    np.testing.assert_allclose((major**2 - minor**2) * cos * sin, track["cov_xy"], atol=0.01)
    browser.open(tmp_path / "track.html")
    assert "95% ellipse" in browser.text("aside")
    end = track["x"][-1], track["y"][-1]
    assert position_under(browser, world_to_pixel(browser)(*end)) == pytest.approx(end, abs=3)
