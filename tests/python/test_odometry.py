"""Odometry in a room, whose scans are worked out here from the true poses."""

import numpy as np
import pytest

import relief

ROOM = np.array([[-5, -4, 0], [9, 6, 3]])
RIG = {"sensors": [{"name": "top", "type": "lidar", "mount": [0.3, 0, 1, 0, 0, 0, 1]}]}
up, around = (a.ravel() for a in np.meshgrid(np.radians(np.linspace(-40, 20, 32)), np.radians(np.arange(360))))
BEAMS = np.c_[np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
TIMES = 0.1 * around / (2 * np.pi)


def true_place(time):
    """x, y and yaw, from rest."""
    return 0.3 * time**2, 0 * time, 0.1 * time**2


def scan_at(time):
    x, y, yaw = true_place(time + TIMES)
    origin = np.c_[x + 0.3 * np.cos(yaw), y + 0.3 * np.sin(yaw), np.ones_like(x)]
    rays = np.c_[np.cos(up) * np.cos(around + yaw), np.cos(up) * np.sin(around + yaw), np.sin(up)] + 1e-12
    return BEAMS * ((np.where(rays > 0, ROOM[1], ROOM[0]) - origin) / rays).min(axis=1)[:, None]


def imu_until(start):
    time = start + np.arange(0, 0.1, 0.01) + 0.01
    yaw, zero = true_place(time)[2], 0 * time
    return np.c_[time, zero, zero, 0.2 * time, 0.6 * np.cos(yaw), -0.6 * np.sin(yaw), zero + 9.81]


@pytest.mark.parametrize("has_imu", [False, True])
def test_its_poses_are_true_and_feed_a_map(has_imu):
    odometry, mapper = relief.Odometry(RIG), relief.Map(RIG)
    for time in np.arange(0, 2.05, 0.1):
        if has_imu:
            odometry.add_imu(imu_until(time))
        points = scan_at(time)
        found = odometry.add_scan(points, time, times=TIMES)
        mapper.add_cloud(0, points, time, found.pose, times=TIMES, trajectory=found.trajectory)
    x, y, yaw = true_place(2.0)
    assert found.outcome == "fitted" and not found.is_lost and found.fit > 0.8 and found.is_imu_used == has_imu
    assert found.pose[:2] == pytest.approx([x, y], abs=0.05)
    assert 2 * np.arctan2(found.pose[5], found.pose[6]) == pytest.approx(yaw, abs=0.01)
    assert found.angular_velocity[2] == pytest.approx(0.42, abs=0.05) and found.weak_directions.shape == (0, 6)
    assert mapper.layer("cost").path_cost([[0, 0, 0], [0, -4.5, 0]], (0.5, 0.5)) == relief.Cost.LETHAL


def test_a_scan_that_cannot_be_placed_has_no_pose():
    odometry = relief.Odometry(RIG)
    odometry.add_scan(scan_at(0), 0)
    found = odometry.add_scan(np.ones((3, 3)), 0.1)
    assert (found.outcome, found.pose, found.trajectory) == ("too_few_points", None, None)


def test_given_poses_set_the_frame():
    odometry = relief.Odometry(RIG)
    for time in -0.1, 0.2:
        odometry.add_pose(time, (100, 200, 3, 0, 0, 0, 1))
    assert odometry.add_scan(scan_at(0), 0).pose == pytest.approx([100, 200, 3, 0, 0, 0, 1], abs=1e-3)


def test_a_wrong_sample_is_named():
    with pytest.raises(relief.InputError, match="row 1 of samples"):
        relief.Odometry().add_imu(imu_until(0)[::-1])


def test_a_rejected_imu_is_reported():
    odometry = relief.Odometry(RIG)
    with pytest.warns(relief.MappingWarning, match="the IMU disagrees") as told:
        for time in np.arange(0, 2.55, 0.1):
            odometry.add_imu(imu_until(time) * [1, 1, 1, -5, 1, 1, 1])
            found = odometry.add_scan(scan_at(time), time, times=TIMES)
    assert len(told) == 1 and found.is_imu_rejected


def test_a_lidar_on_its_side_without_a_mount_is_reported():
    odometry = relief.Odometry()
    with pytest.warns(relief.MappingWarning, match="tilted"):
        for time in np.arange(0, 0.55, 0.1):
            found = odometry.add_scan(scan_at(time)[:, [0, 2, 1]] * [1, -1, 1], time, times=TIMES)
    assert found.is_level_doubtful
