"""relief fleet, checked against NumPy."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from page import Page
from scene import relief

DRONES = Path(__file__).resolve().parents[2] / "examples" / "three_drones.yaml"
ONE = "robots:\n- {start: [0, 0], goal: [4, 0]}\n"


def run(tmp_path, scenario, *flags):
    text = scenario if isinstance(scenario, str) else yaml.safe_dump(scenario)
    (tmp_path / "scenario.yaml").write_text(text)
    return relief("fleet", tmp_path / "scenario.yaml", "-o", tmp_path / "out", *flags)


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def trajectories(tmp_path, count):
    """Positions as steps x robots x 2, and states as steps x robots."""
    rows = table(tmp_path / "out" / "trajectories.csv")
    assert [int(row["robot"]) for row in rows] == list(range(count)) * (len(rows) // count)
    places = np.array([(row["x"], row["y"]) for row in rows], float)
    return places.reshape(-1, count, 2), np.array([row["state"] for row in rows]).reshape(-1, count)


def min_gap(paths, radius):
    i, j = np.triu_indices(paths.shape[1], 1)
    return np.linalg.norm(paths[:, i] - paths[:, j], axis=2).min() - 2 * radius


def circle(count, **more):
    ends = 8 * np.exp(2j * np.pi * np.arange(count) / count)
    return [{"start": [z.real, z.imag], "goal": [-z.real, -z.imag], **more} for z in map(complex, ends)]


def classic_step(scenario, k, at):
    """The potential-field rule, term by term."""
    robots = scenario["robots"]
    done = np.linalg.norm([r["goal"] for r in robots] - at, axis=1) <= scenario.get("tolerance", 0.2)

    def repulsion(away, radii):
        return away / np.hypot(*away) * max(0, 1 / (np.hypot(*away) - radii) - 1 / k["detect"])

    velocities, waits = np.zeros_like(at), np.zeros(len(at), bool)
    for i, robot in enumerate(robots):
        others = [(j, other) for j, other in enumerate(robots) if j != i]
        waits[i] = not done[i] and any(
            other["priority"] < robot["priority"] and not done[j] and np.hypot(*(at[i] - at[j])) < k["yield"]
            for j, other in others
        )
        if done[i] or waits[i]:
            continue
        to_goal = robot["goal"] - at[i]
        v = k["k_goal"] * to_goal / (np.hypot(*to_goal) + k["eps"])
        for disc in scenario["obstacles"]:
            v += k["k_obstacle"] * repulsion(at[i] - (disc["x"], disc["y"]), robot["radius"] + disc["radius"])
        for j, other in others:
            push = repulsion(at[i] - at[j], robot["radius"] + other["radius"])
            v += k["k_robot"] * push + k["k_side"] * np.array([-push[1], push[0]])
        velocities[i] = v * min(1, robot["max_speed"] / np.hypot(*v))
    return at + scenario["dt"] * velocities, waits


DEFAULTS = {"k_goal": 2, "k_obstacle": 2, "k_robot": 2, "k_side": 2, "detect": 3, "yield": 1.5, "eps": 1e-5}
OTHERS = {"k_goal": 2.5, "k_obstacle": 1.5, "k_robot": 1.2, "k_side": 1.8, "detect": 4, "yield": 2.4, "eps": 0.01}


@pytest.mark.parametrize("given", [{}, OTHERS])
def test_fields_are_the_classic_rule(tmp_path, given):
    scenario = yaml.safe_load(DRONES.read_text()) | {"fields": given}
    scenario["robots"][1] |= {"radius": 0.7, "max_speed": 1.9}
    assert run(tmp_path, scenario, "--method", "fields").returncode == 0
    paths, states = trajectories(tmp_path, 3)
    at = paths[0]
    for step in range(1, len(paths)):
        at, waits = classic_step(scenario, DEFAULTS | given, at)
        assert np.abs(paths[step] - at).max() < 1e-4
        assert ((states[step] == "waiting") == waits).all()
    assert (states[-1] == "arrived").all() and not (states[-2] == "arrived").all()


@pytest.mark.parametrize("method", ["routes", "fields"])
def test_robots_that_meet_head_on_keep_to_their_right(tmp_path, method):
    assert run(tmp_path, {"robots": circle(2)}, "--method", method).returncode == 0
    paths, _ = trajectories(tmp_path, 2)
    assert paths[:, 0, 1].max() > 0.4 and paths[:, 1, 1].min() < -0.4


def test_one_drone_of_the_example_yields(tmp_path):
    result = run(tmp_path, DRONES.read_text(), "--method", "fields", "--json")
    paths, states = trajectories(tmp_path, 3)
    waited = 0.1 * (states == "waiting").sum(axis=0)
    metres = np.linalg.norm(np.diff(paths, axis=0), axis=2).sum(axis=0)
    assert (waited > 0).tolist() == [False, False, True]

    robots = table(tmp_path / "out" / "robots.csv")
    assert [float(r["waited"]) for r in robots] == pytest.approx(waited)
    assert [float(r["metres"]) for r in robots] == pytest.approx(metres, abs=0.01)
    assert [float(r["arrived_at"]) for r in robots] == pytest.approx(0.1 * (states != "arrived").sum(axis=0))
    steps = len(paths) - 1
    expected = {"robots": 3, "arrived": 3, "touched": 0, "steps": steps, "seconds": 0.1 * steps}
    assert json.loads(result.stdout) == pytest.approx(
        expected | {"metres": metres.sum(), "waited": waited.sum()}, abs=0.01
    )
    assert "3 of 3" in json.dumps(Page(tmp_path / "out" / "index.html").about)
    with Image.open(tmp_path / "out" / "fleet.png") as picture:
        colours = {colour for count, colour in picture.convert("RGB").getcolors(1 << 20) if count > 300}
    assert sum(max(colour) - min(colour) > 150 for colour in colours) == 3


def test_contact_under_fields_is_reported(tmp_path):
    result = run(tmp_path, {"robots": circle(2), "fields": {"k_robot": 0, "k_side": 0}}, "--method", "fields")
    assert "robots that made contact: 2" in result.stderr
    assert [r["touched_at"] for r in table(tmp_path / "out" / "robots.csv")] == ["3.8", "3.8"]


def test_trajectories_are_written_when_the_time_runs_out(tmp_path):
    result = run(tmp_path, "dt: 0.025\n" + ONE + "- {start: [0, 9], goal: [0, 9]}", "--time-limit", "0.1")
    assert result.returncode == 1 and "1 of 2 still under way: robot 0" in result.stderr
    lines = (tmp_path / "out" / "trajectories.csv").read_text().splitlines()
    assert lines[:3] == ["t,robot,x,y,state", "0.0,0,0.0000,0.0000,moving", "0.0,1,0.0000,9.0000,arrived"]
    assert lines[3::6] == ["0.025,0,0.0500,0.0000,moving", "0.1,0,0.2000,0.0000,moving"] and len(lines) == 11


@pytest.mark.parametrize("acceleration", [0, 2])
def test_the_margin_keeps_robots_with_noisy_positions_apart(tmp_path, acceleration):
    noise = {"sigma_range": 0.3, "sigma_bearing": 0.02, "sensor": [1, -2]}
    scenario = {"robots": circle(16, max_acceleration=acceleration), "noise": noise, "routes": {"k_robot": 0}}
    for seed in range(3):
        assert run(tmp_path, scenario, "--set", f"noise.seed={seed}").returncode == 0
        paths, _ = trajectories(tmp_path, 16)
        assert min_gap(paths, 0.5) > 0
        assert 0.001 < np.linalg.norm(paths[-1] + paths[0], axis=1).min()
        assert np.linalg.norm(paths[-1] + paths[0], axis=1).max() < 0.35
    run(tmp_path, scenario, "--set", "noise.margin=0")
    assert min_gap(trajectories(tmp_path, 16)[0], 0.5) < 0


def test_a_map_holds_robots_off_lethal_and_unknown_cells(tmp_path):
    """A wall at x = 105 is unknown in its middle, and open only at the top."""
    pixels = np.full((100, 100), 254, np.uint8)
    pixels[20:, 48:52] = 0
    pixels[40:80, 48:52] = 205
    Image.fromarray(pixels).save(tmp_path / "site.pgm")
    site = {"image": "site.pgm", "resolution": 0.1, "origin": [100, 200, 0], "negate": 0}
    (tmp_path / "site.yaml").write_text(yaml.safe_dump(site | {"occupied_thresh": 0.65, "free_thresh": 0.196}))
    scenario = {"map": "site.yaml", "robots": [{"start": [102, 204], "goal": [108, 204]}]}
    assert run(tmp_path, scenario).returncode == 0
    x, y = trajectories(tmp_path, 1)[0][:, 0].T
    assert np.hypot(np.maximum(np.abs(x - 105) - 0.2, 0), np.maximum(y - 208, 0)).min() >= 0.5 and y.max() <= 209.5

    scenario["robots"][0]["radius"] = 1.1
    result = run(tmp_path, scenario)
    assert result.returncode == 1 and "robot 0: its goal (108, 204) is unreachable" in result.stderr
    scenario["robots"][0]["goal"] = [120, 204]
    result = run(tmp_path, scenario)
    assert result.returncode == 2 and "robot 0: at its goal (120, 204) it is on lethal or unknown" in result.stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "it lists no robots"),
        ("robots: 3", "scenario.yaml:1: robots must be a list"),
        (ONE + "- start: [1, 1]\n  radius: 1\n", "scenario.yaml:3: robot 1: it has no goal"),
        (ONE + "- {start: [5], goal: [1, 1]}", "scenario.yaml:3: robot 1: start must be a list of 2 numbers"),
        (ONE + "- {start: [5, 5], goal: [9, 9], max_sped: 1}", 'the nearest is "max_speed"'),
        (ONE + "- {start: [5, 5], goal: [9, 9], radius: 50cm}", "must be a plain number, in m"),
        (ONE + "- {start: [0.5, 0], goal: [9, 9]}", "robot 1: at its start (0.5, 0) it overlaps robot 0"),
        (ONE + "obstacles: [{x: 4, y: 1, radius: 1}]", "robot 0: at its goal (4, 0) it is inside obstacle 0"),
        (ONE + "obstacles: [[4, 1, 1]]", "obstacle 0: it must have the form {x: 4, y: 0, radius: 1}"),
        (ONE + "noise: {sigma_range: 0.1}", "noise needs both"),
        (ONE + "map: lost.yaml", "lost.yaml"),
        (ONE + "method: orca", "must be one of: routes, fields"),
    ],
)
def test_bad_scenarios_are_refused_and_write_nothing(tmp_path, text, message):
    result = run(tmp_path, text)
    assert result.returncode == 2 and message in result.stderr
    assert not (tmp_path / "out").exists()
