"""A PCD's VIEWPOINT has two meanings. The scans must show which one is meant, or the user must say."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scene import relief, run_map, shared_data, value_at

HEIGHT = 1.5
UTM = [431000, 5412000, 1800]
MEANINGS = ["apply", "ignore"]


def spinning_scan(random):
    """Returns a scan of level ground with a platform 0.3 m high from x = 4 on, in the order in which a lidar fires."""
    elevation, azimuth = np.meshgrid(np.radians(np.linspace(-40, -8, 32)), np.radians(np.arange(0, 360, 0.5)))
    rays = np.stack([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)], -1)
    rays = rays.reshape(-1, 3)
    to_ground = -HEIGHT / rays[:, 2]
    to_platform = np.maximum((0.3 - HEIGHT) / rays[:, 2], 4 / np.maximum(rays[:, 0], 1e-9))
    ranges = np.minimum(to_ground, to_platform) + random.normal(0, 0.005, len(rays))
    return rays * ranges[:, None]


def write_scan(path, points, meaning, position, yaw):
    rotation = Rotation.from_euler("z", yaw, degrees=True)
    if meaning == "apply":
        points = rotation.apply(points) + position
    viewpoint = " ".join(f"{value:.9f}" for value in [*position, *np.roll(rotation.as_quat(), 1)])
    header = f"FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nVIEWPOINT {viewpoint}\nPOINTS {len(points)}\nDATA binary\n"
    path.write_bytes(header.encode() + points.astype("<f8").tobytes())


def write_recording(folder, scans, meaning, positions, yaw=130):
    """The sensor stands still. Only the frame in which VIEWPOINT is given differs between the scans."""
    for number, (scan, position) in enumerate(zip(scans, positions)):
        write_scan(folder / f"{number}.pcd", scan, meaning, position, yaw)
    (folder / "lidar.txt").write_text("".join(f"{0.1 * number} {number}.pcd\n" for number in range(len(scans))))
    sensor = f"{{name: lidar, type: lidar, frames: lidar.txt, mount: [0, 0, {HEIGHT}, 0, 0, 0, 1]}}"
    (folder / "rig.yaml").write_text(f"sensors:\n- {sensor}\n")
    return folder


def record(folder, meaning, positions, is_shuffled=False):
    random = np.random.default_rng(1)
    scans = [spinning_scan(random) for _ in positions]
    return write_recording(folder, [random.permutation(s) if is_shuffled else s for s in scans], meaning, positions)


def assert_is_mapped(folder, *flags):
    elevation = run_map(folder, folder / "out", "--still", *flags) / "elevation.tif"
    heights = [value_at(elevation, x, 0.05) for x in (-2.05, 2.05, 4.35)]
    assert heights == pytest.approx([0, 0, 0.3], abs=0.02)


@pytest.mark.parametrize("meaning", MEANINGS)
def test_the_order_of_the_beams_tells_near_the_origin(tmp_path, meaning):
    assert_is_mapped(record(tmp_path, meaning, [[0.3 * step, 0, 0] for step in range(10)]))


@pytest.mark.parametrize("meaning", MEANINGS)
def test_distance_tells_for_points_in_no_order(tmp_path, meaning):
    assert_is_mapped(record(tmp_path, meaning, [UTM], is_shuffled=True))


@pytest.mark.parametrize("meaning", MEANINGS)
@pytest.mark.parametrize("position, is_shuffled", [([1, 0, HEIGHT], True), ([0, 0, 0], False)])
def test_scans_that_do_not_tell_need_the_setting(tmp_path, meaning, position, is_shuffled):
    result = relief("map", record(tmp_path, meaning, [position] * 3, is_shuffled), "--still", "-o", tmp_path / "out")
    assert result.returncode == 2 and "0.pcd" in result.stderr and "sensors.lidar.viewpoint" in result.stderr
    assert_is_mapped(tmp_path, "--set", f"sensors.lidar.viewpoint={meaning}")


def test_scans_that_disagree_are_refused(tmp_path):
    record(tmp_path, "apply", [UTM] * 3)
    write_scan(tmp_path / "1.pcd", spinning_scan(np.random.default_rng(2)), "ignore", UTM, 0)
    result = relief("map", tmp_path, "--still", "-o", tmp_path / "out")
    assert result.returncode == 2 and "VIEWPOINT" in result.stderr


@pytest.mark.parametrize("meaning", MEANINGS)
@pytest.mark.parametrize("name", ["street", "trail"])
def test_real_scans_tell_from_a_few_metres(tmp_path, name, meaning):
    scan = np.fromfile(next(shared_data(f"recordings/{name}").rglob("*.bin")), "<f4").reshape(-1, 4)[:, :3]
    write_recording(tmp_path, [scan.astype(float)], meaning, [[3, 1, 0.8]])
    detected = run_map(tmp_path, tmp_path / "detected", "--still")
    told = run_map(tmp_path, tmp_path / "told", "--still", "--set", f"sensors.lidar.viewpoint={meaning}")
    assert (detected / "elevation.tif").read_bytes() == (told / "elevation.tif").read_bytes()
