"""Recordings in other common forms, and recordings whose rig or poses are wrong."""

import re
import subprocess
from typing import Any, Callable

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from proving.common import Array, percent
from proving.mistakes.drive import SCENE, bend, read_map, rewrite_poses, rock_unmarked, run
from proving.staging.cases import Case, Results
from proving.staging.geometry import pose, pose_values
from proving.staging.sensors import RATE, Camera, Lidar, SweptLidar
from proving.staging.stage import Stage

FOOT = 0.3048


def record(stage: Stage, **keywords: Any) -> None:
    stage.record(SCENE, Lidar(), 6, bend, **keywords)


def map_recording(stage: Stage) -> subprocess.CompletedProcess[str]:
    return run(stage, "map", ".", "-o", "out")


def refused(result: subprocess.CompletedProcess[str], cause: str) -> bool:
    """A crash is no refusal. `cause` is a pattern that the message must hold, outside the names of files."""
    message = re.sub(r"\S+\.(mcap|las|tif|csv)\b", "", result.stderr)
    return result.returncode in (1, 2) and bool(re.search(cause, message, re.I))


def is_right(stage: Stage) -> bool:
    """The way must be free and level, and the rock marked."""
    if not (stage.folder / "out" / "cost.tif").exists():
        return False
    grid = read_map(stage)
    way = grid.within((2, 4.5), (-0.8, 0.6))
    return bool(way.any()) and percent(~grid.free[way]) < 2 and grid.error_mm(way) < 30 and rock_unmarked(grid) == 0


def must_be_read(stage: Stage) -> Results:
    return {"not read": (map_recording(stage).returncode != 0 or not is_right(stage), 0)}


def right_or_refused(stage: Stage, cause: str) -> Results:
    result = map_recording(stage)
    passed = refused(result, cause) if result.returncode else is_right(stage)
    return {"wrong, or no cause": (not passed, 0)}


def rewrite_each_pose(stage: Stage, change: Callable[[Array], list[float]]) -> None:
    """`change` gets a pose as a matrix, and gives the values to write after its time."""

    def change_row(row: Array) -> list[float]:
        matrix = pose(*row[1:4])
        matrix[:3, :3] = Rotation.from_quat(row[4:]).as_matrix()
        return [row[0], *change(matrix)]

    rewrite_poses(stage, lambda rows: [change_row(row) for row in rows])


def rewrite_sensor(stage: Stage, **settings: Any) -> None:
    path = stage.folder / "rig.yaml"
    rig = yaml.safe_load(path.read_text())
    rig["sensors"][0].update(settings)
    path.write_text(yaml.safe_dump(rig))


def w_first(rows: Array) -> Array:
    return rows[:, [0, 1, 2, 3, 7, 4, 5, 6]]


def euroc_header(stage: Stage) -> Results:
    record(stage)
    header = "#timestamp,p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []"
    rewrite_poses(stage, w_first, header)
    return must_be_read(stage)


def dotted_header(stage: Stage) -> Results:
    record(stage)
    rewrite_poses(stage, w_first, "time,p.x,p.y,p.z,q.w,q.x,q.y,q.z")
    return must_be_read(stage)


def matrix_rows(stage: Stage) -> Results:
    """Each row has a time, and then a 3 x 4 matrix row by row."""
    record(stage)
    rewrite_each_pose(stage, lambda matrix: list(matrix[:3].ravel()))
    return must_be_read(stage)


def last_frame_missing(stage: Stage) -> Results:
    """The recorder was cut off. The rest is mapped, as with a cut bag."""
    record(stage)
    (stage.folder / "0060.bin").unlink()
    result = map_recording(stage)
    return {"unreported": (not refused(result, "0060"), 0), "no map": (not is_right(stage), 0)}


def w_first_without_header(stage: Stage) -> Results:
    record(stage)
    rewrite_poses(stage, w_first)
    return right_or_refused(stage, "quaternion")


def z_down_world(stage: Stage) -> Results:
    record(stage)
    rewrite_each_pose(stage, lambda matrix: pose_values(pose(roll=180) @ matrix))
    return right_or_refused(stage, "down")


def y_up_world(stage: Stage) -> Results:
    record(stage)
    rewrite_each_pose(stage, lambda matrix: pose_values(pose(roll=-90) @ matrix))
    return right_or_refused(stage, r"\bup\b")


def inverted_poses(stage: Stage) -> Results:
    record(stage)
    rewrite_each_pose(stage, lambda matrix: pose_values(np.linalg.inv(matrix)))
    return right_or_refused(stage, "inver")


def poses_in_feet(stage: Stage) -> Results:
    record(stage)
    rewrite_poses(stage, lambda rows: rows / [1, FOOT, FOOT, FOOT, 1, 1, 1, 1])
    return right_or_refused(stage, "feet")


def stuck_stamps(stage: Stage) -> Results:
    record(stage, stamp=lambda time: 0)
    return right_or_refused(stage, "stamp")


def wrong_depth_scale(stage: Stage) -> Results:
    stage.record(SCENE, Camera(), 4, bend, footprint=[1.0, 0.7], base_height=0)
    rewrite_sensor(stage, depth_scale=0.0002)
    return right_or_refused(stage, "depth.scale")


def intrinsics_of_a_larger_image(stage: Stage) -> Results:
    stage.record(SCENE, Camera(), 4, bend)
    rewrite_sensor(stage, intrinsics={"fx": 336, "fy": 336, "cx": 319.5, "cy": 239.5})
    return right_or_refused(stage, "intrinsics")


def viewpoint_beside_the_points(stage: Stage) -> Results:
    """As perception_pcl exports scans: the points stay in the sensor's frame, and VIEWPOINT is its world pose."""
    lidar = SweptLidar(0.8, 32, (-30, 10))
    stage.record(SCENE, lidar, 6, bend)
    for number, scan in enumerate(sorted(stage.folder.glob("*.pcd"))):
        x, y, z, qx, qy, qz, qw = pose_values(stage.scene_to_odometry @ bend(number / RATE) @ lidar.mount)
        viewpoint = "VIEWPOINT " + " ".join(f"{value:.6f}" for value in (x, y, z, qw, qx, qy, qz))
        scan.write_bytes(scan.read_bytes().replace(b"VIEWPOINT 0 0 0 1 0 0 0", viewpoint.encode(), 1))
    return right_or_refused(stage, "viewpoint")


def second_document(stage: Stage) -> Results:
    record(stage)
    with open(stage.folder / "rig.yaml", "a") as rig:
        rig.write("---\nrobot: {max_step: 0.1}\n")
    return {"ignored": (map_recording(stage).returncode != 2, 0)}


CASES: list[Case] = [
    euroc_header,
    dotted_header,
    matrix_rows,
    last_frame_missing,
    w_first_without_header,
    z_down_world,
    y_up_world,
    inverted_poses,
    poses_in_feet,
    stuck_stamps,
    wrong_depth_scale,
    intrinsics_of_a_larger_image,
    viewpoint_beside_the_points,
    second_document,
]
