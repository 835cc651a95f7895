"""Mapping bags without poses, with and without an IMU, and refining those that drift."""

import numpy as np
import pytest

from bags import inspect_rows, map_rows, refusal, write_rows
from lap import EPOCH, MOUNT, YARD, circle, imu, imu_rows, position_errors, scans
from ros import ROS1, ROS2
from scene import contents, relief, run_map, summary, value_at
from staged import CAMERA_MOUNT, INTRINSICS, depth, numbers, pose

IMU_MOUNT = pose(-0.1, 0.1, 0.3, roll=180, yaw=90)


def clouds(count, ros=ROS2, frame="lidar"):
    return [(EPOCH + time, "/lidar/points", ros.cloud(EPOCH + time, points, frame)) for time, points in scans(count)]


def imu_messages(rows, frame, ros=ROS2, topic="/lidar/imu"):
    return [(row[0], topic, imu(ros, row, frame)) for row in rows]


def in_order(rows):
    return sorted(rows, key=lambda row: row[0])


def mounts(*more):
    return [(EPOCH - 1, "/tf_static", ROS2.tf(0, ("base_link", "lidar", numbers(MOUNT)), *more))]


def test_one_cloud_topic_is_enough(tmp_path):
    out = map_rows(tmp_path, clouds(15), "--mcap", tmp_path / "maps.mcap")
    errors = position_errors(out, MOUNT)
    assert len(errors) == 15 and errors.max() < 0.03
    assert contents(run_map(tmp_path / "drive.mcap", tmp_path / "threads", "--threads", 2)) == contents(out)


def test_a_livox_gives_its_imu_in_g_and_in_the_frame_of_its_points(tmp_path):
    samples = imu_rows(5, slope=8) / [1, 1, 1, 1, 9.80665, 9.80665, 9.80665]
    bag = ROS1.write_bag(tmp_path / "a.bag", in_order(clouds(50, ROS1) + imu_messages(samples, "lidar", ROS1)))
    assert position_errors(run_map(bag, tmp_path / "out"), MOUNT, pose(pitch=-8)).max() < 0.1
    without = run_map(bag, tmp_path / "without", "--set", "imu.topic=none", "--until", 1)
    assert summary(without)["odometry"]["levelled_by"] == "ground"


def test_the_base_and_the_imus_mount_come_from_tf(tmp_path):
    rows = clouds(50) + imu_messages(imu_rows(5, IMU_MOUNT, slope=8), "imu_link")
    out = map_rows(tmp_path, in_order(rows + mounts(("base_link", "imu_link", numbers(IMU_MOUNT)))))
    assert position_errors(out, start=pose(pitch=-8)).max() < 0.1


def test_an_imu_that_cannot_be_used_is_named(tmp_path):
    rows = in_order(clouds(5) + imu_messages(imu_rows(0.5), "imu_link"))
    assert "/lidar/imu is left out: /tf does not link" in inspect_rows(tmp_path, rows)["notes"]
    assert "imu.mount" in refusal(tmp_path, rows, 1, "--set", "imu.topic=/lidar/imu")
    late = [(row[0], "/lidar/imu", imu(ROS2, row - [1000, 0, 0, 0, 0, 0, 0], "lidar")) for row in imu_rows(0.5)]
    result = relief("map", write_rows(tmp_path, in_order(clouds(5) + late)), "-o", tmp_path / "out")
    assert result.returncode == 0 and "its stamps cover no scan" in result.stderr


def test_poses_that_start_late_are_still_the_ones_used(tmp_path):
    idle = [(EPOCH + time, "/tf", ROS2.tf(time, ("base_link", "wheel", numbers(pose())))) for time in range(-50, 0)]
    early = [(EPOCH - 50, "/lidar/points", ROS2.cloud(EPOCH - 50, scans(1)[0][1]))]
    times = EPOCH + np.arange(-0.2, 1.2, 0.05)
    poses = [(t, "/tf", ROS2.tf(t, ("odom", "base_link", numbers(pose(z=7) @ circle(t - EPOCH))))) for t in times]
    out = map_rows(tmp_path, in_order(early + idle + poses + mounts() + clouds(10)))
    assert "odometry" not in summary(out) and position_errors(out, start=pose(z=7)).max() < 1e-3


@pytest.mark.parametrize(
    "trace",
    [
        ("/tf_static", ROS2.tf(0, ("map", "odom", numbers(pose())))),
        ("/odom", ROS2.odometry(EPOCH, [np.nan] * 7)),
    ],
    ids=["an odometry frame", "odometry that never became valid"],
)
def test_a_trace_of_odometry_is_a_mistake_until_the_user_says_otherwise(tmp_path, trace):
    rows = in_order(mounts() + [(EPOCH, *trace)] + clouds(5))
    assert "--ignore-poses" in refusal(tmp_path, rows, 1)
    assert position_errors(map_rows(tmp_path, rows, "--ignore-poses")).max() < 0.03


def test_clouds_in_a_world_frame_give_no_poses(tmp_path):
    assert "there are no poses" in refusal(tmp_path, clouds(3, frame="camera_init"), 1)


def test_refining_moves_the_frames_of_a_camera_too(tmp_path):
    times = EPOCH + np.arange(-0.2, 3.2, 0.05)
    wheels = [(t, "/odom", ROS2.odometry(t, numbers(pose(yaw=3 * (t - EPOCH)) @ circle(t - EPOCH)))) for t in times]
    image = depth(YARD, circle(2.55) @ CAMERA_MOUNT, np.random.default_rng(1))
    camera = [(EPOCH + 2.55, "/camera/depth", ROS2.image(EPOCH + 2.55, image))]
    tree = mounts(("base_link", "camera_optical", numbers(CAMERA_MOUNT)))
    settings = [f"--set=sensors.camera.intrinsics.{name}={value}" for name, value in INTRINSICS.items()]
    out = map_rows(tmp_path, in_order(tree + wheels + camera + clouds(30)), "--refine", *settings)
    errors = position_errors(out)
    assert len(errors) == 31 and errors.max() < 0.05


@pytest.mark.parametrize("flags", [(), ("--refine",), ("--ignore-poses",)], ids=["given", "refined", "found"])
def test_the_trajectory_leaves_out_the_turn_of_a_cameras_mount(tmp_path, flags):
    def mount(time):
        return pose(yaw=60 * time) @ CAMERA_MOUNT

    rows = mounts() + clouds(15)
    for time in np.arange(-0.2, 1.7, 0.05):
        links = ("odom", "base_link", numbers(circle(time))), ("base_link", "camera_optical", numbers(mount(time)))
        rows.append((EPOCH + time, "/tf", ROS2.tf(EPOCH + time, *links)))
    for time in 0.25, 0.75, 1.25:
        image = depth(YARD, circle(time) @ mount(time), np.random.default_rng(1))
        rows.append((EPOCH + time, "/camera/depth", ROS2.image(EPOCH + time, image)))
    settings = [f"--set=sensors.camera.intrinsics.{name}={value}" for name, value in INTRINSICS.items()]
    out = map_rows(tmp_path, in_order(rows), *flags, *settings)
    found = np.loadtxt(out / "trajectory.txt")
    truth = np.array([numbers(circle(time - EPOCH)) for time in found[:, 0]])
    assert len(found) == 18 and position_errors(out).max() < 0.03
    np.testing.assert_allclose(abs(found[:, 6]), abs(truth[:, 5]), atol=0.005)
    x, y = (circle(0.25) @ mount(0.25) @ [0, 0, 1.2, 1])[:2]  # the later turns have not dropped the window
    assert value_at(out / "elevation.tif", x, y) == pytest.approx(0, abs=0.03)
    x, y = (circle(1.25) @ mount(1.25) @ [0, 0, 1.2, 1])[:2]  # too near for the lidar from there
    assert value_at(out / "elevation.tif", x, y) == pytest.approx(0, abs=0.03)
