"""One description of the robot serves `map`, `plan` and `drive`, and `plan` holds to its limits on any map."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from planning import geotiff, ground_at, needs_gdal, path_on, plan, refusal
from scene import RELIEF, relief, run_map

LIDAR_HEIGHT = 1.7
START, GOAL = (0, 0, 0), (6, 0, 0)
SMALL = "--footprint", "1,0.6", "--turning-radius", 1.5
WHOLE_ROBOT = {
    "robot": {"drive": "ackermann", "footprint": [1.5, 1], "footprint_offset": 0.3, "max_step": 0.15}
    | {"turning_radius": 2.5, "wheelbase": 1, "mass_height": 0.4},
    "speed": {"max": 1.5},
}
# Runs a command from a new process, and prints its peak memory in kilobytes.
MEASURE_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def lattice_of_points(x_range, y_range):
    x, y = np.meshgrid(np.arange(*x_range, 0.05) + 0.025, np.arange(*y_range, 0.05) + 0.025)
    return x.ravel(), y.ravel()


def record(folder, points, positions=((0, 0), (0, 0), (0, 0)), **description):
    """Every frame holds the same points, which are given from the base."""
    folder.mkdir()
    np.c_[points - [0, 0, LIDAR_HEIGHT], np.zeros(len(points))].astype("<f4").tofile(folder / "scan.bin")
    (folder / "frames.txt").write_text("".join(f"{i / 2} scan.bin\n" for i in range(len(positions))))
    (folder / "poses.txt").write_text("".join(f"{i / 2} {x} {y} 0 0 0 0 1\n" for i, (x, y) in enumerate(positions)))
    lidar = {"name": "lidar", "type": "lidar", "frames": "frames.txt", "mount": [0, 0, LIDAR_HEIGHT, 0, 0, 0, 1]}
    (folder / "rig.yaml").write_text(yaml.safe_dump({"poses": "poses.txt", "sensors": [lidar]} | description))
    return folder


def yard(tmp_path, height_at=lambda x, y: 0 * x, beam=None, **description):
    """Maps 12 x 8 m. A height of NaN leaves the ground unseen, and a beam hangs across the yard at x = 3."""
    x, y = lattice_of_points((-3, 9), (-4, 4))
    points = np.c_[x, y, height_at(x, y)]
    if beam:
        x, y = lattice_of_points((3, 3.2), (-4, 4))
        points = np.r_[points, np.c_[x, y, np.full(len(x), beam)]]
    recording = record(tmp_path / "drive", points[~np.isnan(points[:, 2])], **description)
    return run_map(recording, tmp_path / "out")


def outcome(terrain, *flags, start=START, goal=GOAL):
    result = plan(terrain, start, goal, "--json", *flags)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["outcome"]


def gate(x, y):
    return 1.0 * ((x > 3) & (x < 3.3) & (abs(y) > 1))


def kerb(height):
    return lambda x, y: height * (x > 3)


def test_a_folder_keeps_what_was_set_and_nothing_else(tmp_path):
    out = yard(tmp_path, **WHOLE_ROBOT)
    assert yaml.safe_load((out / "map_robot.yaml").read_text()) == WHOLE_ROBOT
    path = path_on(out, START, GOAL, tmp_path)
    assert path["speed"].max() == pytest.approx(1.5, abs=0.02)
    # The footprint reaches 1.05 m ahead of the base, and the map ends at x = 9.
    assert [outcome(out, goal=(x, 0, 0)) for x in (7.7, 8.2)] == ["found", "goal_blocked"]
    run_map(tmp_path / "drive", out, "--set", "robot.height=1.5", "--set", "robot.footprint=[0,0]")
    kept = yaml.safe_load((out / "map_robot.yaml").read_text())["robot"]
    assert kept["height"] == 1.5 and "footprint" not in kept


def test_a_whole_cloud_keeps_its_robot_too(tmp_path):
    x, y = lattice_of_points((0, 4), (0, 4))
    header = f"ply\nformat ascii 1.0\nelement vertex {len(x)}\n" + "".join(f"property float {a}\n" for a in "xyz")
    np.savetxt(tmp_path / "flat.ply", np.c_[x, y, 0 * x], "%.3f", header=header + "end_header", comments="")
    out = run_map(tmp_path / "flat.ply", tmp_path / "out", "--set", "robot.drive=differential")
    assert yaml.safe_load((out / "map_robot.yaml").read_text())["robot"] == {"drive": "differential"}


def test_the_mapped_robot_does_not_fit_a_gate_that_a_smaller_one_does(tmp_path):
    out = yard(tmp_path, gate, robot={"footprint": [3, 2.4]})
    rig = tmp_path / "drive/rig.yaml"
    assert [outcome(terrain) for terrain in (out, out / "map.yaml", out / "elevation.tif")] == ["no_path"] * 3
    assert outcome(out, "--config", rig, "--footprint", "1.5,1") == "found"
    (out / "map_robot.yaml").unlink()
    assert [outcome(out), outcome(out, "--config", rig)] == ["found", "no_path"]
    assert 'no setting "map.size"' in refusal(plan(out, START, GOAL, "--set", "map.size=30"))
    rig.write_text("robot: {wheel_base: 1}\n")
    assert 'rig.yaml:1: there is no setting "robot.wheel_base"' in refusal(plan(out, START, GOAL, "--config", rig))


def test_a_differential_robot_turns_on_the_spot_unless_it_has_a_radius(tmp_path):
    out = yard(tmp_path, robot={"drive": "differential", "footprint": [1, 0.8]})
    path = path_on(out, (3, 0, 0), (3, 0, 3), tmp_path)
    assert set(path["x"]) == {3} and set(path["y"]) == {0} and (np.diff(path["yaw"]) > 0).all()
    assert np.ptp(path_on(out, (3, 0, 0), (3, 0, 3), tmp_path, "--turning-radius", 1)["x"]) > 0.5


def test_a_goal_may_have_no_yaw_and_a_tolerance(tmp_path):
    out = yard(tmp_path, gate)
    assert path_on(out, START, (6, 0), tmp_path, *SMALL)["yaw"] == pytest.approx(0, abs=1e-6)
    assert outcome(out, *SMALL, goal=(3.1, 3)) == "goal_blocked"
    last = path_on(out, START, (3.1, 3), tmp_path, *SMALL, "--tolerance", 1)[-1]
    assert 0.4 < np.hypot(last["x"] - 3.1, last["y"] - 3) <= 1


def test_drive_reads_the_same_file(tmp_path):
    rig = record(tmp_path / "drive", np.zeros((1, 3)), **WHOLE_ROBOT) / "rig.yaml"
    flags = "drive", "--course", "asphalt", "--config", rig, "--set", "sampling.rollouts=320", "--json"
    (run,) = json.loads(relief(*flags).stdout)["runs"]
    assert run["outcome"] == "arrived" and 1.2 < run["metres"] / run["seconds"] < 1.5


@pytest.mark.parametrize(
    "height_at, beam, setting, low, high",
    [
        (kerb(0.15), None, "robot.max_step", 0.1, 0.2),
        (kerb(0.15), None, "robot.max_roughness", 0.04, 0.1),
        (lambda x, y: np.tan(np.radians(15)) * np.clip(x - 2, 0, 2), None, "robot.max_slope_deg", 12, 20),
        (lambda x, y: 0 * x, 2.15, "robot.height", 2.25, 1.5),
    ],
)
def test_a_folder_is_graded_again_for_a_tighter_limit_and_for_a_looser_one(
    tmp_path, height_at, beam, setting, low, high
):
    tight, loose = ("--set", f"{setting}={low}"), ("--set", f"{setting}={high}")
    out = yard(tmp_path, height_at, beam)
    assert [outcome(out, *SMALL, *limit) for limit in ((), tight, loose)] == ["found", "no_path", "found"]
    assert "name its folder" in refusal(plan(out / "map.yaml", START, GOAL, *tight))
    run_map(tmp_path / "drive", out, *tight)
    assert [outcome(out, *SMALL, *limit) for limit in ((), tight, loose)] == ["no_path", "no_path", "found"]
    # A folder that does not say what it was graded with is never loosened.
    (out / "map_robot.yaml").unlink()
    assert outcome(out, *SMALL, *loose) == "no_path"


def test_limits_that_the_layers_cannot_answer_are_refused(tmp_path):
    out = yard(tmp_path)
    assert "overhangs only up to 3 m" in refusal(plan(out, START, GOAL, "--set", "robot.height=3.5"))
    (out / "step.tif").unlink()
    assert "without step.tif" in refusal(plan(out, START, GOAL, "--set", "robot.max_step=0.1"))


def test_the_elevation_alone_does_not_lead_under_a_beam(tmp_path):
    out = yard(tmp_path, beam=1.1)
    assert outcome(out / "elevation.tif", *SMALL) == "no_path"
    copy = shutil.copy(out / "elevation.tif", tmp_path / "heights.tif")
    assert "leaves out overhangs" in refusal(plan(copy, START, GOAL))
    assert outcome(copy, *SMALL, "--set", "elevation_alone=allowed") == "found"
    assert "layer of step" in refusal(plan(out / "step.tif", START, GOAL))


@needs_gdal
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_step_limit_that_was_set_holds_on_coarse_cells(tmp_path, share):
    heights = np.zeros((10, 20))
    heights[:, 10], heights[:, 11:] = share * 0.15, 0.15
    model = geotiff(tmp_path / "dem.tif", heights, 1, corner=(0, 0))
    assert ground_at(model, 10.5, 5) == ground_at(model, 10.5, 5, "--set", "robot.max_step=0.2") == "free"
    assert ground_at(model, 10.5, 5, "--set", "robot.max_step=0.1") == "lethal"
    assert ground_at(model, 10.5, 5, "--set", "robot.max_roughness=0.02") == "lethal"
    assert ground_at(model, 10.5, 5, "--set", "robot.max_roughness=0.08") == "free"


@pytest.mark.parametrize("top, expected", [(1, "goal_blocked"), (-1, "no_path"), (0.1, "found")])
def test_unknown_cells_do_not_lead_onto_another_level(tmp_path, top, expected):
    """Only a narrow gap shows the cliff. The far sides of the other level lie open to unknown ground.

    A level far above the robot's, with no way up to it, is already an obstacle in the map.
    """
    out = yard(tmp_path, lambda x, y: np.where(x < 3, 0, np.where(x < 3.8, np.nan, top)))
    flags = *SMALL, "--set", "unknown=allowed"
    assert outcome(out, *flags) == expected
    assert outcome(out, *flags, start=GOAL, goal=START) == expected.replace("goal", "start")
    assert outcome(out, *flags, goal=(14, 0, 0)) == "found"


@needs_gdal
def test_a_level_is_reached_by_its_ramp_and_not_across_an_unseen_cliff(tmp_path):
    x, y = np.meshgrid(np.arange(0.05, 20, 0.1), np.arange(0.05, 20, 0.1))
    heights = np.where(y > 15, np.clip((x - 8) / 4, 0, 1), np.where(abs(x - 10) < 0.4, -99, x > 10))
    model = geotiff(tmp_path / "dem.tif", heights, 0.1, "-a_nodata", "-99", corner=(0, 0))
    path = path_on(model, (4, 10, 0), (16, 10, 0), tmp_path, *SMALL, "--set", "unknown=allowed")
    assert (path["y"][abs(path["x"] - 10) < 0.5] > 15).all()


def test_a_long_route_is_planned_in_memory_that_follows_its_ground(tmp_path):
    """The map spans 17,000 cells a side. One grid of its costs and normals would take 2.6 GB."""
    x, y = lattice_of_points((-4, 4), (-4, 4))
    points = np.c_[x, y, 0 * x][(abs(x - y) < 4) & (np.arange(len(x)) % 2 == 0)]
    recording = record(tmp_path / "drive", points, [(2 * i, 2 * i) for i in range(851)], map={"max_jump": 5})
    out = run_map(recording, tmp_path / "out")
    ends = "--start=0,0,0.785", "--goal=1700,1700,0.785", "--set", "search.max_seconds=1000"
    for flags in ((), ("--set", "unknown=allowed", "--set", "robot.max_step=0.1")):
        command = [RELIEF, "plan", out, *ends, *flags, "--json", "--picture", tmp_path / "path.png"]
        measured = [sys.executable, "-c", MEASURE_MEMORY, *command]
        result = subprocess.run(measured, capture_output=True, text=True, check=True)
        assert json.loads(result.stdout)["metres"] == pytest.approx(1700 * np.sqrt(2), abs=1)
        assert int(result.stderr) < 1000e3
