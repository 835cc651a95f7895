"""The report shows the user's own layers in the colours that its legends name."""

import json

import pytest

from painted import MUD, ROAD, TINTS, WATER, class_at, painted_scan
from page import Page
from scene import edit, run_map
from test_layers import SCANS, pcd, with_layers
from test_report import browser, most_central, numbers, position_under  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)>é"


@pytest.fixture
def report(recording, tmp_path):
    for name, x in SCANS.items():
        (recording / f"{name}.pcd").write_bytes(pcd("binary", *painted_scan(x)))
    edit(recording / "lidar.txt", ".bin", ".pcd")
    terrain = f"{{name: terrain, classes: [{{id: {WATER}, name: {json.dumps(MARKUP)}, cost: lethal}}]}}"
    return run_map(recording, tmp_path / "out", *with_layers("wet", terrain, "colour")) / "index.html"


def test_it_opens_draped_in_colour_and_reads_out_every_layer(browser, report):  # noqa: F811
    browser.open(report)
    assert browser.text("#legend h2").lower() == "colour"
    x, y = position_under(browser, most_central(browser.find(TINTS[WATER])))
    assert class_at(x, y) == WATER
    shown = browser.pairs("#tip")
    assert shown["terrain"] == f"{MARKUP} ({WATER}), lethal" and numbers(shown["terrain_confidence"]) == [100]
    assert numbers(shown["colour"]) == list(TINTS[WATER])
    assert numbers(shown["wet"]) == [pytest.approx(10 + x + 2 * y, abs=0.02)]
    assert browser.text("#tip b") == "Lethal: class"

    browser.press("terrain")
    assert MARKUP in browser.text("#legend")
    classes = Page(report).about["pyramid"]["attributes"][1]["classes"]
    assert classes[0]["id"] == ROAD and len(classes) == 3
    mud = next(entry["colour"] for entry in classes if entry["id"] == MUD)
    assert class_at(*position_under(browser, most_central(browser.find(mud, 20)))) == MUD
