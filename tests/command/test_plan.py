"""`relief plan`: its outputs, its messages, and Nav2's primitive files."""

import json

import numpy as np
import pytest
from PIL import Image

from planning import PUBLIC_MAPS, nav2_map, needs_public_maps, path_on, plan, refusal, relief_plan

START, GOAL = (-2, 6, 0), (22, 6, 0)


def walled(folder, gate=slice(100, 130)):
    shades = np.full((160, 300), 254)
    shades[:, 148:152] = 0
    shades[gate, 148:152] = 254
    return nav2_map(folder, shades)


@pytest.mark.parametrize("planner", ["hybrid", "lattice"])
def test_the_table_holds_a_drivable_path_through_the_gate(tmp_path, planner):
    path = path_on(walled(tmp_path), START, GOAL, tmp_path, "--planner", planner, "--turning-radius", 3)
    assert path.dtype.names == ("x", "y", "yaw", "direction", "speed")
    assert tuple(path[0]) == (*START, 1, 0) and tuple(path[-1]) == (*GOAL, 1, 0)
    steps = np.hypot(np.diff(path["x"]), np.diff(path["y"]))
    assert steps.max() <= 0.1 and (abs(np.diff(path["yaw"])) <= steps / 3 + 1e-5).all()
    assert 12.6 < np.interp(10, path["x"], path["y"]) < 14.4 and path["speed"].max() > 1.5


def test_reversing_can_be_forbidden(tmp_path):
    ends = (2, 6, 0), (1, 6, 0)
    assert set(path_on(walled(tmp_path), *ends, tmp_path)["direction"]) == {-1}
    assert set(path_on(walled(tmp_path), *ends, tmp_path, "--no-reverse", "--turning-radius", 1)["direction"]) == {1}


def test_the_summary_the_picture_and_the_page_show_the_path(tmp_path):
    picture, page = tmp_path / "path.png", tmp_path / "path.html"
    path = path_on(walled(tmp_path), START, GOAL, tmp_path)
    summary = json.loads(plan(walled(tmp_path), START, GOAL, "--json", "--picture", picture, "--html", page).stdout)
    assert (summary["outcome"], summary["poses"], summary["cusps"]) == ("found", len(path), 0)
    assert summary["metres"] == pytest.approx(np.hypot(np.diff(path["x"]), np.diff(path["y"])).sum(), abs=0.01)
    red, _, blue = np.array(Image.open(picture)).astype(int).T
    assert (blue - red > 150).any(axis=1).sum() > 500
    assert page.read_text().startswith("<!doctype html>")


@pytest.mark.parametrize(
    "start, goal, outcome, words",
    [
        ((10, 6, 0), GOAL, "start_blocked", "the start (10, 6) is blocked"),
        (START, (10, 6, 0), "goal_blocked", "the goal (10, 6) is blocked"),
        (START, GOAL, "no_path", "there is no path"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_table_alone(tmp_path, start, goal, outcome, words):
    table, picture = tmp_path / "path.csv", tmp_path / "path.png"
    table.write_text("before")
    result = plan(walled(tmp_path, slice(100, 111)), start, goal, "-o", table, "--picture", picture, "--json")
    assert result.returncode == 1 and words in result.stderr and json.loads(result.stdout)["outcome"] == outcome
    assert table.read_text() == "before" and picture.exists()


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--planner", "rrt"], "hybrid, lattice"),
        (["--footprint", "2"], "LENGTH,WIDTH"),
        (["--footprint", "2,-1"], "robot.footprint is -1"),
        (["--turning-radius", "3m"], "plain number"),
        (["--goal=1"], "X,Y[,YAW]"),
        (["--start=1,2"], "X,Y,YAW"),
        (["--set", "robot.max_slop_deg=3"], "robot.max_slope_deg"),
        (["--planner", "lattice", "--set", "lattice.headings=20"], "16 or 24"),
    ],
)
def test_bad_flags_are_refused(tmp_path, flags, words):
    assert words in refusal(plan(walled(tmp_path), START, GOAL, *flags))


def test_a_map_folder_is_planned_on(tmp_path, clean_map):
    flags = "--footprint", "0.6,0.4", "--turning-radius", 0.8
    path = path_on(tmp_path / "clean", (1, 1.5, 0), (5.2, 1.5, 0), tmp_path, *flags)
    assert abs(np.interp(3.3, path["x"], path["y"]) - 1.5) > 0.7
    assert "roll by 5.7" in plan(tmp_path / "clean", (1, 0, 0), (2, 0, 0), "--set", "robot.max_side_slope_deg=5").stderr
    for name in ("normal_x.tif", "normal_y.tif"):
        (tmp_path / "clean" / name).unlink()
    assert "roll by 5.7" in plan(tmp_path / "clean", (1, 0, 0), (2, 0, 0), "--set", "robot.max_side_slope_deg=5").stderr
    from_yaml = path_on(tmp_path / "clean/map.yaml", (1, 1.5, 0), (5.2, 1.5, 0), tmp_path, *flags)
    assert abs(np.interp(3.3, from_yaml["x"], from_yaml["y"]) - 1.5) > 0.7


@pytest.fixture
def primitives(tmp_path):
    flags = "--turning-radius", 3.9, "--set", "lattice.headings=24", "--set", "lattice.spacing=0.1"
    assert relief_plan("--write-primitives", tmp_path / "lattice.json", *flags).returncode == 0
    return tmp_path / "lattice.json"


def test_written_primitives_are_what_nav2_expects(tmp_path, primitives):
    written = json.loads(primitives.read_text())
    metadata, items = written["lattice_metadata"], written["primitives"]
    assert (metadata["num_of_headings"], metadata["number_of_trajectories"], metadata["grid_resolution"]) == (
        24,
        120,
        0.1,
    )
    assert [item["start_angle_index"] for item in items] == sorted(list(range(24)) * 5)
    for item in items:
        poses = np.array([[0, 0, metadata["heading_angles"][item["start_angle_index"]]], *item["poses"]])
        steps, turns = np.hypot(*np.diff(poses[:, :2], axis=0).T), np.diff(np.unwrap(poses[:, 2]))
        assert 0.05 < steps.min() and steps.max() < 0.1001 and (abs(turns) < steps / 3.899).all()
        assert steps.sum() == pytest.approx(item["trajectory_length"], rel=1e-3)
        assert abs(turns.sum()) * item["trajectory_radius"] == pytest.approx(item["arc_length"], abs=1e-6)
        assert poses[-1, 2] == metadata["heading_angles"][item["end_angle_index"]]
        assert item["left_turn"] == (turns.sum() > -1e-9)
    same = "--planner", "lattice", "--set", "lattice.headings=24", "--set", "lattice.spacing=0.1"
    from_file = path_on(walled(tmp_path), START, GOAL, tmp_path, "--primitives", primitives)
    assert np.array_equal(from_file, path_on(walled(tmp_path), START, GOAL, tmp_path, *same))


def test_unfit_primitives_are_refused(tmp_path, primitives):
    def refused(*flags):
        return refusal(plan(walled(tmp_path), START, GOAL, "--primitives", primitives, *flags))

    assert "turn on 3.9 m, but robot.turning_radius is 5" in refused("--turning-radius", 5)
    assert "needs --planner lattice" in refused("--planner", "hybrid")
    written = json.loads(primitives.read_text())
    written["primitives"] = [p for p in written["primitives"] if p["start_angle_index"] != 6 or p["arc_length"] == 0]
    primitives.write_text("\ufeff" + json.dumps(written), encoding="utf-8")
    assert "no chain of primitives turns from heading 6" in refused()
    written["primitives"][1]["poses"][3][1] += 0.2
    primitives.write_text(json.dumps(written))
    assert "lattice.json: primitive 1: its pose 3 is off" in refused()
    primitives.write_text('{\n"version": 1,\n')
    assert "lattice.json:3: this is not valid JSON" in refused()


@needs_public_maps
@pytest.mark.parametrize("radius", ["0.5", "1"])
@pytest.mark.parametrize("model", ["ackermann", "diff", "omni"])
def test_nav2s_primitives_come_back_as_they_went_in(tmp_path, radius, model):
    flags = "--primitives", PUBLIC_MAPS / f"nav2_lattice/5cm_{radius}m_{model}.json", "--footprint", "0.6,0.4"
    depot, copy = PUBLIC_MAPS / "nav2/depot.yaml", tmp_path / "copy.json"
    path = path_on(depot, (2, 2, 0), (28, 9, 3), tmp_path, *flags, "--write-primitives", copy)
    assert 27 < np.hypot(np.diff(path["x"]), np.diff(path["y"])).sum() < 32
    theirs = json.loads((PUBLIC_MAPS / f"nav2_lattice/5cm_{radius}m_ackermann.json").read_text())["primitives"]
    for ours, their in zip(json.loads(copy.read_text())["primitives"], theirs, strict=True):
        assert ours.pop("poses")[-1] == pytest.approx(their.pop("poses")[-1], abs=1e-5)
        assert ours == pytest.approx(their, abs=1e-4)
