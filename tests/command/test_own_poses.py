"""Mapping folders without poses, and refining those that drift."""

import csv
import shutil
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from browser import Browser
from lap import EPOCH, MOUNT, YARD, circle, imu_rows, position_errors, scans, write_recording, write_scans
from page import Page
from scene import contents, lidar_scan, relief, run_map, summary, value_at
from staged import CAMERA_MOUNT, INTRINSICS, depth, numbers, pose, scan

LOOP_COLOUR = 200, 0, 160
IMU = f"imu: {{rows: imu.txt, mount: {numbers(MOUNT)}}}"


def fail(folder, status, *flags):
    result = relief("map", folder, "-o", folder / "out", *flags)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_a_lap_is_found_closed_and_reported(tmp_path):
    result = relief("map", write_recording(tmp_path / "in", 160), "-o", tmp_path / "out")
    assert result.returncode == 0 and "no poses are given" in result.stderr and "by the ground" in result.stderr
    errors = position_errors(tmp_path / "out")
    assert len(errors) == 160 and errors.max() < 0.05
    odometry = summary(tmp_path / "out")["odometry"]
    assert (odometry["left_out"], odometry["levelled_by"], odometry["lost_after"]) == (0, "ground", None)
    assert odometry["loops"] and all(loop["later"]["time"] - loop["earlier"]["time"] > 7 for loop in odometry["loops"])
    with open(tmp_path / "out" / "odometry.csv") as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 160 and np.median([float(row["fit"]) for row in rows]) > 0.8
    assert value_at(tmp_path / "out" / "cost.tif", 3, 0.8) < 50
    ends = [loop[visit]["position"][:2] for loop in odometry["loops"] for visit in ("earlier", "later")]
    np.testing.assert_allclose(
        np.transpose(Page(tmp_path / "out" / "index.html").columns("loops")[:2]), ends, atol=2e-3
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_draws_the_loops(tmp_path):
    out = run_map(write_recording(tmp_path / "in", 160), tmp_path / "out")
    with closing(Browser(tmp_path / "profile")) as browser:
        browser.open(out / "index.html")
        assert browser.pairs("#poses")["Loops closed"] == str(len(summary(out)["odometry"]["loops"]))
        assert len(browser.find(LOOP_COLOUR, 20)) > 30
        browser.press("Show the route")
        assert len(browser.find(LOOP_COLOUR, 20)) == 0


@pytest.mark.parametrize(
    "name, epoch",
    [
        (lambda k, time: f"scan{k}.bin", 0),
        (lambda k, time: f"{k:06}.BIN", 0),
        (lambda k, time: f"{time:.6f}.bin", EPOCH),
        (lambda k, time: f"os1_{round(time * 1000)}000000.bin", EPOCH),
        (lambda k, time: f"{EPOCH + k // 10}_{k % 10 * 10**8}.bin", EPOCH),
    ],
)
def test_a_folder_of_scans_needs_nothing_else(tmp_path, name, epoch):
    folder = write_scans(tmp_path / "in", 15, name)
    (folder / "map.pcd").write_text("no scan")
    result = relief("map", folder, "-o", tmp_path / "out")
    assert result.returncode == 0 and ("10 Hz" in result.stderr) == (not epoch), result.stderr
    errors = position_errors(tmp_path / "out", MOUNT, epoch=epoch)
    assert len(errors) == 15 and errors.max() < 0.03


def test_scans_of_two_series_or_without_times_for_their_poses_are_refused(tmp_path):
    folder = write_scans(tmp_path, 3)
    (folder / "poses.txt").write_text("0 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 1\n")
    assert "names are no times" in fail(folder, 2, "--set", f"poses={folder}/poses.txt")
    assert "poses.txt is not used" in fail(folder, 0)
    (folder / "rear0.bin").write_bytes((folder / "scan0.bin").read_bytes())
    assert "rear0.bin and scan0.bin" in fail(folder, 2)


def test_poses_that_are_missing_by_mistake_are_not_replaced(tmp_path):
    folder = write_recording(tmp_path, 5, "poses: wheels.txt")
    assert "wheels.txt" in fail(folder, 2)
    (folder / "wheels.txt").write_text("5 0 0 0 0 0 0 1\n6 0 0 0 0 0 0 1\n")
    assert "no frame has a pose" in fail(folder, 1)
    assert "found from the scans" in fail(folder, 0, "--ignore-poses", "--save", folder / "state")
    assert "--resume needs poses" in fail(folder, 2, "--ignore-poses", "--resume", folder / "state")
    assert "only one of" in fail(folder, 2, "--refine", "--still")
    assert "it needs poses" in fail(write_recording(tmp_path, 5), 2, "--refine")


def test_stuck_stamps_are_refused(tmp_path):
    folder = write_recording(tmp_path, 6)
    (folder / "lidar.txt").write_text("".join(f"100 scan{k}.bin\n" for k in range(6)))
    assert "stamps are stuck" in fail(folder, 2)


def test_refining_undoes_drift_in_the_frame_of_the_given_poses(tmp_path):
    folder = write_recording(tmp_path, 40, "poses: wheels.txt")
    start = pose(500_000, 5_400_000, 300, yaw=70)
    rows = [[EPOCH + t, *numbers(start @ pose(yaw=2 * t) @ circle(1.04 * t))] for t in np.arange(-0.2, 4.2, 0.02)]
    np.savetxt(folder / "wheels.txt", rows, "%.7f")
    assert position_errors(run_map(folder, tmp_path / "given", "--trust-rig"), start=start).max() > 0.5
    assert position_errors(run_map(folder, tmp_path / "refined", "--refine"), start=start).max() < 0.05


def spoil(folder, numbers):
    random = np.random.default_rng(2)
    for k in numbers:
        random.uniform(-15, 15, (3000, 4)).astype("<f4").tofile(folder / f"scan{k}.bin")


def test_scans_that_fit_nowhere_are_left_out_and_counted(tmp_path):
    folder = write_recording(tmp_path, 25)
    spoil(folder, (10, 11))
    assert "2 of 25 scans are left out" in fail(folder, 0)
    errors = position_errors(folder / "out")
    assert len(errors) == 23 and errors.max() < 0.03 and summary(folder / "out")["odometry"]["left_out"] == 2


def test_a_lost_track_keeps_the_map_so_far_and_says_where(tmp_path):
    folder = write_recording(tmp_path, 25)
    spoil(folder, range(12, 25))
    assert "tracking was lost after the scan of 1700000001.100 s" in fail(folder, 1)
    assert summary(folder / "out")["frames"] == 12
    assert summary(folder / "out")["odometry"]["lost_after"]["position"] == pytest.approx(circle(1.1)[:3, 3], abs=0.03)


def test_a_camera_gets_its_poses_from_the_lidar_on_any_number_of_threads(tmp_path):
    camera = {"name": "camera", "type": "depth", "frames": "camera.txt", "mount": numbers(CAMERA_MOUNT)}
    folder = write_recording(tmp_path / "in", 20, f"- {camera | {'intrinsics': INTRINSICS}}")
    times = 0.55, 1.25, 2.5
    for time in times:
        Image.fromarray(depth(YARD, circle(time) @ CAMERA_MOUNT, np.random.default_rng(1))).save(folder / f"{time}.png")
    (folder / "camera.txt").write_text("".join(f"{EPOCH + time} {time}.png\n" for time in times))
    result = relief("map", folder, "-o", tmp_path / "one")
    assert "lack of a pose at their time: 1" in result.stderr
    errors = position_errors(tmp_path / "one")
    assert len(errors) == 22 and errors.max() < 0.03
    assert contents(run_map(folder, tmp_path / "three", "--threads", 3)) == contents(tmp_path / "one")


EUROC = "#timestamp [ns]," + ",".join(
    f"{kind}_RS_S_{axis} [{unit}]" for kind, unit in (("w", "rad s^-1"), ("a", "m s^-2")) for axis in "xyz"
)
LOGGER = "Time (s);AccX (g);AccY (g);AccZ (g);Temp;GyroX (deg/s);GyroY (deg/s);GyroZ (deg/s)"


@pytest.mark.parametrize(
    "header, separator, change",
    [
        ("", " ", lambda rows: rows),
        (EUROC, ",", lambda rows: rows * [1e9, 1, 1, 1, 1, 1, 1]),
        (LOGGER, ";", lambda rows: np.c_[rows[:, 0], rows[:, 4:] / 9.80665, 0 * rows[:, 0], np.degrees(rows[:, 1:4])]),
    ],
    ids=["plain", "EuRoC", "logger"],
)
def test_an_imu_shows_a_slope_that_the_ground_alone_hides(tmp_path, header, separator, change):
    folder = write_recording(tmp_path, 50, IMU)
    np.savetxt(folder / "imu.txt", change(imu_rows(5, slope=8)), "%.6f", separator, header=header, comments="")
    assert "by the ground" not in fail(folder, 0)
    assert summary(folder / "out")["odometry"]["levelled_by"] == "imu"
    assert position_errors(folder / "out", start=pose(pitch=-8)).max() < 0.1


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda rows: rows[:, [0, 4, 5, 6, 1, 2, 3]], "gravity must be in it"),
        (lambda rows: rows * [1, 57, 57, 57, 1, 1, 1], "large for rad/s"),
        (lambda rows: rows - [EPOCH, 0, 0, 0, 0, 0, 0], "one clock"),
        (lambda rows: rows[::-1], "imu.txt:2: time runs backwards"),
        (lambda rows: rows[:, :6], "imu.txt:1: found 6 fields"),
    ],
)
def test_a_wrong_imu_file_is_named(tmp_path, change, cause):
    folder = write_recording(tmp_path, 10, IMU)
    np.savetxt(folder / "imu.txt", change(imu_rows(1)), "%.6f")
    assert cause in fail(folder, 2)


@pytest.mark.parametrize("turn", [{"roll": 180}, {"yaw": 90}, {"pitch": 20}])
def test_an_imu_that_contradicts_the_scans_is_named_and_left_out(tmp_path, turn):
    np.savetxt(write_recording(tmp_path, 50, IMU) / "imu.txt", imu_rows(5, MOUNT @ pose(**turn)), "%.6f")
    assert "the IMU disagrees with the scans" in fail(tmp_path, 0)
    assert summary(tmp_path / "out")["odometry"]["with_imu"] == 0 and position_errors(tmp_path / "out").max() < 0.05


def test_an_imu_file_that_is_cut_off_is_used_and_named(tmp_path):
    folder = write_recording(tmp_path, 10, IMU)
    np.savetxt(folder / "imu.txt", imu_rows(1), "%.6f")
    (folder / "imu.txt").write_text((folder / "imu.txt").read_text()[:-25])
    assert "cut off" in fail(folder, 2) and summary(folder / "out")["odometry"]["with_imu"] >= 9


@pytest.mark.parametrize("lateness", [0.08, -0.08, 0.5])
def test_an_imus_clock_is_corrected_or_else_it_is_left_out(tmp_path, lateness):
    folder = write_recording(tmp_path, 50, IMU)
    np.savetxt(folder / "imu.txt", imu_rows(5.5, slope=8) + [lateness, 0, 0, 0, 0, 0, 0], "%.6f")
    message = fail(folder, 0)
    odometry = summary(folder / "out")["odometry"]
    if lateness > 0.25:
        assert "the IMU disagrees" in message and odometry["imu_rejected"]
        return
    assert f"ms {'later' if lateness > 0 else 'earlier'} than the lidar's" in message
    assert odometry["imu_time_offset"] == pytest.approx(-lateness, abs=0.02)
    assert position_errors(folder / "out", start=pose(pitch=-8)).max() < 0.1


def write_tilted(folder, clouds, tilt):
    for k, points in enumerate(clouds):
        np.pad(points @ tilt[:3, :3], ((0, 0), (0, 1))).astype("<f4").tofile(folder / f"{k}.bin")


@pytest.mark.parametrize("roll, pitch", [(0, 45), (60, 0), (0, 90), (90, 0), (180, 0)])
@pytest.mark.parametrize("is_indoors", [False, True])
def test_a_steeply_tilted_lidar_is_refused_until_it_has_a_rough_mount(tmp_path, roll, pitch, is_indoors):
    clouds = [points for _, points in scans(12)]
    if is_indoors:
        walls = [((x, -9, 0), (x + 1, 9, 4)) for x in (-9, 8)] + [((-9, y, 0), (9, y + 1, 4)) for y in (-7, 7)]
        room = [*YARD[:1], *walls, ((-9, -9, 2.4), (9, 9, 3))]
        clouds = [scan(room, circle(k / 10) @ MOUNT, np.random.default_rng(k)) for k in range(12)]
    write_tilted(tmp_path, clouds, pose(roll=roll, pitch=pitch))
    assert "--set sensors.lidar.mount=" in fail(tmp_path, 2) and not (tmp_path / "out").exists()
    fail(tmp_path, 0, "--set", f"sensors.lidar.mount={numbers(pose(roll=0.9 * roll, pitch=0.9 * pitch))}")
    assert value_at(tmp_path / "out" / "elevation.tif", 3, 0.5) == pytest.approx(-0.8, abs=0.03)


def test_a_lidar_that_is_tilted_less_is_levelled(tmp_path):
    write_tilted(tmp_path, [points for _, points in scans(12)], pose(pitch=30))
    fail(tmp_path, 0)
    assert value_at(tmp_path / "out" / "elevation.tif", 3, 0.5) == pytest.approx(-0.8, abs=0.03)


def test_an_empty_map_of_an_upside_down_lidar_names_that(tmp_path):
    write_tilted(tmp_path, [lidar_scan(0)] * 3, pose(roll=180))
    message = fail(tmp_path, 1, "--still", "--trust-rig", "--set", "sensors.lidar.mount=[0,0,1.5,0,0,0,1]")
    assert "lies on ground under it" in message and "upside down" in message


@pytest.mark.parametrize("floats", [3, 5, 6])
@pytest.mark.parametrize("count", [3000, 3001])
def test_scans_with_another_number_of_floats_are_named(tmp_path, floats, count):
    for k, (_, points) in enumerate(scans(3)):
        np.pad(points[:count], ((0, 0), (0, floats - 3))).astype("<f4").tofile(tmp_path / f"{k}.bin")
    assert f"seem to have {floats} floats each" in fail(tmp_path, 2)
