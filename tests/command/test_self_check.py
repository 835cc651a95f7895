"""A wrong rig or wrong poses are refused by name, and what real robots do is not."""

import json
import re

import numpy as np
import pytest
from PIL import Image

from scene import contents, relief, run_map, shared_data
from staged import CAMERA_MOUNT, FLOOR, INTRINSICS, LIDAR_MOUNT, OPTICAL, YARD, Drive, bend, numbers, pose, straight

WORLD = pose(0.7, -0.4, yaw=50)
NED = pose(roll=180)
HALL = [*YARD, ((-5, -9, 0), (-4.8, 9, 7)), ((-5, 6, 0), (15, 6.2, 7)), ((-5, -6.2, 0), (15, -6, 7))]
CORRIDOR = [FLOOR, ((-30, 0.8, 0), (30, 1, 3)), ((-30, -1, 0), (30, -0.8, 3)), ((-30, -1, 2.4), (30, 1, 3))]


def w_first(row):
    return [*row[:3], row[6], *row[3:6]]


def scaled(factor):
    return {key: factor * value for key, value in INTRINSICS.items()}


@pytest.fixture(scope="module")
def lidar(tmp_path_factory):
    return Drive(tmp_path_factory.mktemp("lidar"))


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    return Drive(tmp_path_factory.mktemp("camera"), "depth")


def refusal(folder, out, *flags):
    result = relief("map", folder, "-o", out, *flags)
    assert result.returncode == 2 and "--trust-rig" in result.stderr and not out.exists(), result.stderr
    return result.stderr


@pytest.mark.parametrize(
    "row, cause",
    [
        (lambda p: w_first(numbers(WORLD @ p)), "quaternions have w first"),
        (lambda p: numbers(NED @ WORLD @ p), "z points down, as in NED"),
        (lambda p: numbers(NED @ WORLD @ p @ NED), "z points down in the poses' world and base"),
        (lambda p: numbers(pose(roll=-90) @ WORLD @ p), "y points up"),
        (lambda p: numbers(OPTICAL.T @ WORLD @ p @ OPTICAL), "a camera's optical axes"),
        (lambda p: numbers(np.linalg.inv(WORLD @ p)), "poses are inverted"),
        (lambda p: np.divide(numbers(WORLD @ p), [0.3048] * 3 + [1] * 4), "in feet"),
    ],
)
def test_wrong_poses_are_named_and_nothing_else_is(lidar, tmp_path, row, cause):
    message = refusal(lidar.describe(row), tmp_path / "out")
    assert cause in message and " Or " not in message


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"depth_scale": 0.0002}, "depth_scale of 0.0002 is wrong: set it to 0.001"),
        ({"depth_scale": 0.01}, "depth_scale of 0.01 is wrong: set it to 0.001"),
        ({"intrinsics": scaled(2)}, "intrinsics are of another image size: give those for 160 x 120"),
        ({"intrinsics": scaled(0.5)}, "intrinsics are of another image size"),
        ({"mount": numbers(CAMERA_MOUNT @ OPTICAL.T)}, "not optical"),
        ({"mount": w_first(numbers(CAMERA_MOUNT))}, "mount's quaternion has w first"),
    ],
)
def test_a_wrong_camera_is_named(camera, tmp_path, settings, cause):
    assert cause in refusal(camera.describe(**settings), tmp_path / "out")


def test_the_mount_that_is_suggested_is_the_true_one(camera, tmp_path):
    message = refusal(camera.describe(mount=numbers(CAMERA_MOUNT @ OPTICAL.T)), tmp_path / "out")
    mount = json.loads(re.search(r"\[.*?\]", message)[0])
    true_mount = numbers(CAMERA_MOUNT)
    assert mount[:3] == true_mount[:3] and abs(np.dot(mount[3:], true_mount[3:])) == pytest.approx(1, abs=2e-4)
    run_map(camera.describe(mount=mount), tmp_path / "out")


def test_a_lidar_that_faces_backward_is_named(lidar, tmp_path):
    assert "faces another way" in refusal(lidar.describe(mount=numbers(LIDAR_MOUNT @ pose(yaw=180))), tmp_path / "out")


def test_causes_that_a_straight_drive_cannot_tell_apart_are_all_named(tmp_path):
    message = refusal(Drive(tmp_path, path=straight).describe(lambda p: w_first(numbers(p))), tmp_path / "out")
    assert "quaternions have w first" in message and "z points down" in message


def test_the_poses_of_another_drive_are_refused_without_a_cause(tmp_path):
    folder = Drive(tmp_path, scene=HALL, mount=pose(z=4)).describe(odometry=lambda t: pose(0, t, yaw=-40 * t))
    assert "no usual mistake explains it" in refusal(folder, tmp_path / "out")


def test_stuck_stamps_are_named_unless_the_sensor_is_said_to_stand(lidar, tmp_path):
    folder = lidar.describe(stamp=lambda time: 0)
    assert "stamps are stuck, so 41 different frames get the pose of 100.000 s" in refusal(folder, tmp_path / "out")
    run_map(folder, tmp_path / "out", "--still")


def test_stamps_that_stick_later_are_named(lidar, tmp_path):
    folder = lidar.describe()
    with open(folder / "frames.txt", "a") as frames:
        frames.writelines(f"104.1 {k % 41}.bin\n" for k in range(120))
    assert "120 different frames get the pose of 104.100 s" in refusal(folder, tmp_path / "out")


def test_a_refusal_keeps_the_older_map_and_state_and_can_be_overruled(lidar, tmp_path):
    state = tmp_path / "site.relief"
    out = run_map(lidar.describe(), tmp_path / "out", "--save", state)
    before = contents(out), state.read_bytes()
    folder = lidar.describe(lambda p: numbers(NED @ p))
    assert relief("map", folder, "-o", out, "--save", state).returncode == 2
    assert (contents(out), state.read_bytes()) == before
    assert contents(run_map(folder, out, "--trust-rig")) != before[0]


def trot(time):
    return pose(1.2 * time, 0, 0.02 * np.sin(26 * time), roll=2 * np.sin(13 * time + 1), pitch=3 * np.sin(13 * time))


def crowd(time):
    places = np.random.default_rng(2).uniform((-3, 0.8, -1.5), (9, 5, 1.5), (24, 3))
    people = [(x + speed * time, y * (-1) ** k) for k, (x, y, speed) in enumerate(places)]
    return [FLOOR, *(((x, y - 0.2, 0), (x + 0.4, y + 0.2, 1.8)) for x, y in people)]


def van_ahead(time):
    """It gains on the robot just as a still one would, if the poses were in feet."""
    return [FLOOR, ((2 + 1.04 * time, -0.9, 0.2), (6 + 1.04 * time, 0.9, 1.8))]


ON_ITS_SIDE = LIDAR_MOUNT @ pose(roll=90)
NO_MOUNT = numbers(pose())
LEGITIMATE = {
    "open field": ({"scene": [FLOOR]}, {}),
    "corridor with drift": ({"scene": CORRIDOR, "path": straight}, {"odometry": lambda t: pose(1.5 * t, 0.2 * t)}),
    "crowd": ({"scene": crowd, "path": straight}, {}),
    "van ahead": ({"kind": "depth", "scene": van_ahead, "path": straight}, {}),
    "slipping wheels": ({"scene": HALL, "path": lambda t: pose(0.8 * t)}, {"odometry": straight}),
    "spinning wheels": ({"scene": HALL, "path": lambda t: pose()}, {"odometry": straight}),
    "grassy hill without height": (
        {"scene": [FLOOR], "path": straight, "grass": 0.3},
        {"odometry": lambda t: pose(1.5 * t, pitch=-12)},
    ),
    "late trot": ({"kind": "depth", "path": trot}, {"stamp": lambda t: t + 0.06}),
    "coarse stamps": ({}, {"stamp": lambda t: t // 0.25 * 0.25}),
    "one stamp at a standstill": ({"path": lambda t: pose()}, {"stamp": lambda t: 0}),
    "tilted world": ({}, {"odometry": lambda t: pose(pitch=15) @ bend(t)}),
    "drone": ({"kind": "depth", "mount": pose(z=0.2, pitch=90) @ OPTICAL, "path": lambda t: pose(t, 0, 0.8)}, {}),
    "hand-held camera at a wall": (
        {"kind": "depth", "mount": OPTICAL, "path": lambda t: pose(8, t - 2, 1)},
        {"row": lambda p: numbers(p @ OPTICAL), "mount": NO_MOUNT},
    ),
    "base at a lidar on its side": (
        {"scene": CORRIDOR, "path": straight, "mount": ON_ITS_SIDE},
        {"row": lambda p: numbers(p @ ON_ITS_SIDE), "mount": NO_MOUNT},
    ),
    "lidar upside down under a ceiling": ({"scene": CORRIDOR, "path": straight, "mount": pose(z=2, roll=180)}, {}),
}


@pytest.mark.parametrize("name", LEGITIMATE)
def test_there_is_no_false_alarm(tmp_path, name):
    staging, description = LEGITIMATE[name]
    result = relief("map", Drive(tmp_path, **staging).describe(**description), "-o", tmp_path / "out")
    assert result.returncode == 0 or "the map is empty" in result.stderr, result.stderr


@pytest.mark.parametrize("path", [bend, lambda time: pose()])
def test_a_cropped_image_may_have_its_principal_point_off_centre(tmp_path, path):
    drive = Drive(tmp_path, "depth", path=path)
    for _, name in drive.frames:
        with Image.open(tmp_path / name) as image:
            image.crop((30, 25, 160, 120)).save(tmp_path / name)
    run_map(drive.describe(intrinsics={**INTRINSICS, "cx": 49.5, "cy": 34.5}), tmp_path / "out")


@pytest.mark.parametrize("name", ["campus", "cabinet"])
def test_a_real_route_is_accepted_but_not_with_w_first(tmp_path, name):
    folder = shared_data(f"recordings/{name}")
    run_map(folder, tmp_path / "right")
    np.savetxt(tmp_path / "poses.txt", np.loadtxt(folder / "poses.txt")[:, [0, 1, 2, 3, 7, 4, 5, 6]], "%.7f")
    assert "w first" in refusal(folder, tmp_path / "out", "--set", f"poses={tmp_path / 'poses.txt'}")
