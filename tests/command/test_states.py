"""Saved states: a failure does not replace one, and one knows which frames it holds."""

import shutil
import struct
import subprocess
import zlib

import numpy as np
import pytest
import zstandard

from ros import ROS2
from scene import RELIEF, layers, lidar_scan, relief, run_map, summary, value_at


@pytest.fixture
def state(recording):
    path = recording.parent / "site.relief"
    run_map(recording, recording.parent / "first", "--save", path, "--until", 0.3)
    return path


def move(recording, seconds, east=0, north=0):
    np.savetxt(recording / "poses.txt", np.loadtxt(recording / "poses.txt") + [seconds, east, north, 0, 0, 0, 0, 0])
    for name in ("lidar.txt", "camera.txt"):
        rows = [line.split() for line in (recording / name).read_text().splitlines()]
        (recording / name).write_text("".join(f"{float(time) + seconds} {file}\n" for time, file in rows))


@pytest.mark.parametrize("failure", ["empty map", "other frame", "foreign file", "full output"])
def test_a_run_that_fails_leaves_the_state_untouched(recording, state, failure):
    before = state.read_bytes()
    out = recording.parent / "out"
    command = [RELIEF, "map", recording, "-o", out, "--save", state]
    if failure == "empty map":
        command += ["--set", "sensors.lidar.min_range=50", "--set", "sensors.camera.max_range=1"]
    if failure == "other frame":
        move(recording, 500, 500_000, 5_400_000)
        command += ["--resume", state]
    if failure == "foreign file":
        out.mkdir()
        (out / "index.html").write_text("mine")
    with open("/dev/full" if failure == "full output" else "/dev/null", "w") as output:
        assert subprocess.run(command, stdout=output).returncode in (1, 2)
    assert state.read_bytes() == before


def test_a_damaged_recording_is_saved_beside_an_older_state(tmp_path, state, clean_map):
    bag = ROS2.write_mcap(tmp_path / "cut.mcap", ROS2.drive())
    bag.write_bytes(bag.read_bytes()[:-30])
    before = state.read_bytes()
    result = relief("map", bag, "-o", tmp_path / "out", "--save", state)
    assert result.returncode == 2 and f"saved in {state}.partial" in result.stderr and state.read_bytes() == before
    assert relief("map", bag, "-o", tmp_path / "out", "--save", tmp_path / "new").returncode == 2
    assert (tmp_path / "new").read_bytes() == (tmp_path / "site.relief.partial").read_bytes()
    assert layers(run_map(tmp_path / "drive", tmp_path / "out", "--resume", tmp_path / "new")) == layers(clean_map)


def write_scan(path, points):
    np.c_[points, np.zeros(len(points))].astype("<f4").tofile(path)


@pytest.mark.parametrize("seconds_later", [86400, 0])
def test_an_old_recording_given_again_erases_nothing(recording, tmp_path, seconds_later):
    """On the second day a post stands on the plane. It changes few returns, and the stamps may be the same."""
    state, out = tmp_path / "site.relief", tmp_path / "out"
    tuesday = shutil.copytree(recording, tmp_path / "tuesday")
    move(tuesday, seconds_later)
    for name, x in (("a", 0.1), ("b", 0.6)):
        points = lidar_scan(x)
        is_post = (abs(points[:, 0] + x - 2.05) < 0.15) & (abs(points[:, 1] + 1.05) < 0.15)
        points[is_post, 2] += np.linspace(0.1, 0.6, is_post.sum())
        write_scan(tuesday / f"{name}.bin", points)
    assert value_at(run_map(recording, out, "--save", state) / "cost.tif", 2.05, -1.05) < 254
    wanted = layers(run_map(tuesday, out, "--resume", state, "--save", state))
    assert value_at(out / "cost.tif", 2.05, -1.05) == 254
    saved = state.read_bytes()
    for again in (recording, tuesday):
        shutil.rmtree(out)
        result = relief("map", again, "-o", out, "--resume", state, "--save", state, "--mcap", tmp_path / "maps.mcap")
        assert result.returncode == 0 and "holds all 4 frames of this recording already" in result.stderr
        assert layers(out) == wanted and state.read_bytes() == saved


def test_the_same_frames_are_known_in_a_bag(recording, tmp_path):
    run_map(recording, tmp_path / "out", "--save", tmp_path / "state")
    bag = ROS2.write_mcap(tmp_path / "drive.mcap", ROS2.drive())
    assert summary(run_map(bag, tmp_path / "out", "--resume", tmp_path / "state"))["frames"] == 4


def test_the_same_returns_at_another_place_are_new(recording, state):
    move(recording, 0, east=0.5)
    assert summary(run_map(recording, recording / "out", "--resume", state))["frames"] == 6


def drop_arrays(path, *prefixes):
    """Rewrites a state without some arrays, by the layout in docs/large-maps.md."""
    data = path.read_bytes()
    arrays = zstandard.ZstdDecompressor().decompressobj().decompress(data[12:-4])
    kept, at = b"", 0
    while at < len(arrays):
        name = arrays[at + 1 : at + 1 + arrays[at]].decode()
        kind, count = struct.unpack_from("<BQ", arrays, at + 1 + len(name))
        end = at + len(name) + 10 + count * (1, 1, 2, 4, 8, 4, 8, 4, 8)[kind]
        kept += b"" if name.startswith(prefixes) else arrays[at:end]
        at = end
    assert len(kept) < len(arrays)
    data = data[:12] + zstandard.compress(kept)
    path.write_bytes(data + struct.pack("<I", zlib.crc32(data)))


def test_a_state_without_a_list_of_frames_still_finds_its_place(recording, state, clean_map):
    drop_arrays(state, "mapping.frame_ids", "mapping.unlisted")
    for words in ("holds them already: 2", "holds all 4 frames"):
        result = relief("map", recording, "-o", recording / "out", "--resume", state, "--save", state)
        assert result.returncode == 0 and words in result.stderr
        assert layers(recording / "out") == layers(clean_map)
