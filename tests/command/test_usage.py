"""Tests the command's help, its examples, its advice on typing mistakes, and the list of settings."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from ros import ROS2
from scene import relief

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = ["map", "inspect", "node", "plan", "drive", "track", "fleet", "demo", "bench", "settings"]
SPEED_UP_FLAGS = {"demo": ["--until", 0.3], "drive": ["--course", "asphalt", "--set", "sampling.rollouts=320"]}


def test_the_overview_lists_every_command():
    assert re.findall(r"^  (\w+) ", relief("help").stdout, re.M) == COMMANDS
    assert relief().stderr == relief("--help").stdout and relief().returncode == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    text = relief(command, "--help").stdout
    assert text == relief("help", command).stdout == relief(command, "-h").stdout
    assert "  --json " in text and f"example: relief {command}" in text
    assert max(map(len, text.splitlines())) <= 120


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "node"])
def test_the_example_works_and_prints_json_on_request(command, recording, tmp_path):
    if command in ("map", "inspect"):
        ROS2.write_mcap(tmp_path / "my_drive.mcap", ROS2.drive())
    if command == "plan":
        assert relief("demo", "--until", 2, cwd=tmp_path).returncode == 0
    recording.rename(tmp_path / "my_drive")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    words = shlex.split(relief("help", command).stdout.split("example: relief ")[1])
    result = relief(*words, *SPEED_UP_FLAGS.get(command, []), "--json", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)) > 1


@pytest.mark.parametrize(
    "words, advice",
    [
        ("mpa", 'the nearest is "map"'),
        ("help Inspekt", 'the nearest is "inspect"'),
        ("frobnicate", "see relief --help"),
        ("map", "needs an input"),
        ("plan", "needs an input"),
        ("demo --set sensors.lidar.max_range=9", "sensors are fixed"),
        ("map a b", 'does not take "b"'),
        ("map a --ouptut b", "the nearest is --output"),
        ("map a -o --json", "--output needs a value"),
        ("map a --json=yes", "--json takes no value"),
        ("map a --config b --config c", "only once"),
        ("map a -o b --resume c", "c: No such file"),
        ("plan a --radius=3", "the nearest is --turning-radius"),
        ("track a --sigma 3", "the nearest is --sigma-range"),
        ("settings planner", "map|plan|drive"),
    ],
)
def test_a_typing_mistake_gets_advice(words, advice, tmp_path):
    result = relief(*words.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and advice in result.stderr, result.stderr


def test_the_reference_page_is_current():
    assert relief("settings").stdout == (ROOT / "docs/settings.md").read_text()


def test_the_settings_as_json_are_those_of_the_page():
    tables = json.loads(relief("settings", "--json").stdout)
    assert [name for table in tables.values() for name in table] == re.findall(
        r"^\| (?:\d+ \| )?`([\w.]+)` \|", relief("settings").stdout, re.M
    )
    assert tables["mapper"]["map.resolution"]["default"] == 0.1
    assert tables["planner"]["robot.footprint"]["default"] == [2, 1.2]
    assert tables["tracker"]["sigma_range"]["default"] is None
    assert list(json.loads(relief("settings", "plan", "--json").stdout)) == ["planner", "terrain"]


def test_every_key_that_a_reader_names_is_listed():
    listed = {name for table in json.loads(relief("settings", "--json").stdout).values() for name in table}
    for reader in ("formats/rig/rig_file.c", "jobs/fleet/scenario_file.c"):
        keys = set(re.findall(r'\{"([\w.]+)", read_', (ROOT / "src" / reader).read_text()))
        assert keys and keys <= listed
