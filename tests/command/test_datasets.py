"""Tests folders in the layouts of the KITTI odometry and TUM RGB-D data sets."""

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from scene import edit, lidar_scan, relief, run_map, value_at


def matrix(rotation, position):
    return np.r_[np.c_[rotation, position], [[0, 0, 0, 1]]]


def row(transform):
    return " ".join(f"{value:.9e}" for value in transform[:3].ravel()) + "\n"


@pytest.fixture
def kitti(tmp_path):
    """The car turns by 180 degrees. Its poses are those of the camera, whose z is forward and y down."""
    sequence = tmp_path / "dataset" / "sequences" / "04"
    (sequence / "velodyne").mkdir(parents=True)
    (tmp_path / "dataset" / "poses").mkdir()
    lidar_in_camera = matrix([[0, -1, 0], [0, 0, -1], [1, 0, 0]], [0, -0.08, -0.27])
    poses = ""
    for number, yaw in enumerate((0, 90, 180)):
        lidar = matrix(Rotation.from_euler("z", yaw, degrees=True).as_matrix(), [-0.4 * number, 0, 0])
        points = (lidar_scan(lidar[0, 3]) - [0, 0, 0.23]) @ lidar[:3, :3]
        np.c_[points, np.ones(len(points))].astype("<f4").tofile(sequence / "velodyne" / f"{number:06}.bin")
        poses += row(lidar_in_camera @ lidar @ np.linalg.inv(lidar_in_camera))
    (tmp_path / "dataset" / "poses" / "04.txt").write_text(poses)
    (sequence / "times.txt").write_text("0.000000e+00\n1.036000e+00\n2.071000e+00\n")
    (sequence / "calib.txt").write_text("P0: " + row(np.eye(4)) + "Tr: " + row(lidar_in_camera))
    return sequence


@pytest.mark.parametrize("poses", ["../../poses/04.txt", "poses.txt"])
def test_kitti(kitti, tmp_path, poses):
    (kitti / "../../poses/04.txt").rename(kitti / poses)
    out = run_map(kitti, tmp_path / "out")
    for x, y, height in ((3.35, 1.55, 0.655), (3.35, -1.55, -0.155), (2.15, 0.55, 0.055), (-2.85, 2.55, 0.255)):
        assert value_at(out / "elevation.tif", x, y) == pytest.approx(height, abs=0.005)


@pytest.mark.parametrize(
    "name, old, new, words",
    [
        ("calib.txt", "Tr:", "P1:", "no line Tr:"),
        ("times.txt", "2.071", "0.5", "times.txt:3"),
        ("../../poses/04.txt", "1.000000000e+00", "9", "04.txt:1"),
    ],
)
def test_kitti_with_a_wrong_file(kitti, tmp_path, name, old, new, words):
    edit(kitti / name, old, new)
    result = relief("map", kitti, "-o", tmp_path / "out")
    assert result.returncode == 2 and words in result.stderr, result.stderr


def test_tum(tmp_path):
    """The camera looks down on the plane z = 0.1 y. Only the right intrinsics give that slope off its axis."""
    (tmp_path / "depth").mkdir()
    down = (np.arange(480)[:, None] - 255.3) / 516.5 + np.zeros(640)
    Image.fromarray(np.round(5000 * 4 / (1 - 0.1 * down)).astype("u2")).save(tmp_path / "depth" / "1305031102.16.png")
    comments = "# depth maps\n# file: 'rgbd_dataset_freiburg1_xyz.bag'\n# timestamp filename\n"
    (tmp_path / "depth.txt").write_text(comments + "1305031102.16 depth/1305031102.16.png\n")
    poses = ["1305031102.1 1 0 4 1 0 0 0", "1305031102.1 1.01 0 4 1 0 0 0", "1305031102.2 1 0 4 1 0 0 0"]
    (tmp_path / "groundtruth.txt").write_text("# timestamp tx ty tz qx qy qz qw\n" + "\n".join(poses))
    out = run_map(tmp_path, tmp_path / "out")
    for y in (-1.55, 1.55):
        assert value_at(out / "elevation.tif", 2.05, y) == pytest.approx(0.1 * y, abs=0.002)


def test_a_damaged_first_row_is_not_taken_for_a_title(recording):
    (recording / "lidar.txt").write_text("time,file\nabout 100.1,a.bin\n100.6,b.bin\n")
    result = relief("map", recording, "-o", recording / "out")
    assert result.returncode == 2 and "lidar.txt:2" in result.stderr


def test_naming_the_rig_instead_of_its_folder_is_refused(recording):
    assert "name the folder" in relief("map", recording / "rig.yaml", "-o", recording / "out").stderr
