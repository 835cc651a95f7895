"""Records a short drive through a scene of boxes, and maps it with `relief map`. Units are metres and seconds."""

import subprocess
from pathlib import Path
from typing import Any, Callable

import numpy as np
import yaml

from proving.common import Array
from proving.staging.geometry import Box, cast, pose, pose_values
from proving.staging.grid import Grid
from proving.staging.motion import Motion, standing
from proving.staging.sensors import RATE, Sensor

EPOCH = 100.0
POSE_PERIOD = 0.01
POSE_MARGIN = 0.2  # Poses start this long before the first frame, and end this long after the last.
STAMP_MARGIN = 0.07  # Mapping goes on for this long, to take in a frame that is stamped late, but not the next one.
RETURNS_RANGE = 30  # True ends of rays are kept up to this range.

Scene = list[Box] | Callable[[float], list[Box]]  # A scene that changes gives its boxes for a time.


class Stage:
    """The odometry frame is the scene's, turned and shifted by the seed so that no scene lines up with the grid."""

    def __init__(self, relief: str, folder: Path, seed: list[int]) -> None:
        self.relief = relief
        self.folder = folder
        self.rng = np.random.default_rng(seed)
        x, y = self.rng.uniform(-1, 1, 2)
        self.scene_to_odometry = pose(x, y, yaw=self.rng.uniform(-180, 180))
        self.returns: list[Array] = []  # For each frame of the last drive.
        self.last_grid: Grid | None = None

    def vary(self, value: float, by: float) -> float:
        return value + self.rng.uniform(-by, by)

    def _measure_ranges(self, boxes: list[Box], sensor: Sensor, rays: Array, motion: Motion, time: float) -> Array:
        """Casts each ray from the pose at its own time, and notes where it truly ended."""
        delays = sensor.delays(rays)
        ranges = np.empty(rays.shape[1], "f4")
        ends = np.empty(rays.shape[::-1])
        for delay in np.unique(delays):
            chosen = delays == delay
            sensor_pose = motion(time + delay) @ sensor.mount
            origin = sensor_pose[:3, 3]
            directions = sensor_pose[:3, :3].astype("f4") @ rays[:, chosen]
            ranges[chosen] = cast(boxes, origin, directions, self.rng)
            ends[chosen] = origin + (directions * np.minimum(ranges[chosen], RETURNS_RANGE)).T
        # An image has far more rays than a scan, so it is thinned.
        stride = 1 + ranges.size // 20000 * 4
        self.returns.append(ends[ranges < RETURNS_RANGE][::stride])
        return ranges

    def record(
        self,
        scene: Scene,
        sensor: Sensor,
        seconds: float,
        motion: Motion = standing,
        odometry: Motion | None = None,
        stamp: Callable[[float], float] = lambda time: time,
        add_faults: Callable[[float, Array], None] | None = None,
        **robot: Any,
    ) -> None:
        """Writes a recording folder.

        `odometry` is what the robot believes, if that differs from its motion. `stamp` gives a frame's stamp for its
        true time. `add_faults(time, ranges)` changes the ranges in place. Other keywords are the rig's robot settings.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        self.returns = []
        frame_list = ""
        for number in range(round(seconds * RATE) + 1):
            time = number / RATE
            rays = sensor.rays(self.rng)
            ranges = self._measure_ranges(scene(time) if callable(scene) else scene, sensor, rays, motion, time)
            if add_faults:
                add_faults(time, ranges)
            name = f"{number:04}.{sensor.suffix}"
            sensor.write(self.folder / name, rays, ranges, self.rng)
            frame_list += f"{EPOCH + stamp(time):.4f} {name}\n"
        (self.folder / "frames.txt").write_text(frame_list)

        believed = odometry or motion
        times = np.arange(-POSE_MARGIN, seconds + POSE_MARGIN, POSE_PERIOD)
        poses = [[EPOCH + time, *pose_values(self.scene_to_odometry @ believed(time))] for time in times]
        np.savetxt(self.folder / "poses.txt", poses, "%.7f")

        entry = {"name": "sensor", "frames": "frames.txt", "mount": pose_values(sensor.mount), **sensor.settings}
        rig: dict[str, Any] = {"poses": "poses.txt", "sensors": [entry]}
        if robot:
            rig["robot"] = robot
        (self.folder / "rig.yaml").write_text(yaml.safe_dump(rig, default_flow_style=None))

    def map_until(self, time: float) -> Grid:
        """Gives the map as it stood at that time of the last drive."""
        output = self.folder / "out"
        until = f"{POSE_MARGIN + time + STAMP_MARGIN:.3f}"
        subprocess.run(
            [self.relief, "map", self.folder, "-o", output, "--until", until], check=True, capture_output=True
        )
        returns = np.concatenate(self.returns[: round(time * RATE) + 1])
        self.last_grid = Grid(output, np.linalg.inv(self.scene_to_odometry), returns)
        return self.last_grid

    def map(self, scene: Scene, sensor: Sensor, seconds: float, *arguments: Any, **keywords: Any) -> Grid:
        """Records a drive with the arguments of `record`, and maps all of it."""
        self.record(scene, sensor, seconds, *arguments, **keywords)
        return self.map_until(seconds)
