"""Records a drive through a world as a folder that `relief map` reads, with the truth in truth.npz."""

import hashlib
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from proving.scenes.ray_caster import RayCaster
from proving.scenes.sensors import Camera, Lidar, Sensor
from proving.scenes.visibility import Visibility
from proving.scenes.world import DURATION, ROBOT, World

EPOCH = 1_790_000_000.0  # Stamps are as large as real ones, so that a loss of precision shows.
POSE_PERIOD = 0.01  # In seconds.
FRAME_PHASE = 0.37  # In frame periods. It keeps frames off the poses' stamps.
CAMERA_TILT_DEG = 1.5
MAX_TRUTH_POINTS = 60_000  # Larger frames are thinned before their visibility is noted, to save time.


def write_poses(folder: Path, world: World) -> None:
    rows = []
    for time in np.arange(0, DURATION + POSE_PERIOD / 2, POSE_PERIOD):
        position, rotation = world.odometry(time)
        rows.append([EPOCH + time, *position, *rotation.as_quat()])
    np.savetxt(folder / "poses.txt", rows, "%.6f", header="timestamp tx ty tz qx qy qz qw")


def write_rig(folder: Path, sensors: list[Sensor]) -> None:
    entries = []
    for sensor in sensors:
        mount = np.round([*sensor.position, *sensor.rotation.as_quat()], 9).tolist()
        entries.append({"name": sensor.name, "frames": f"{sensor.name}.txt", "mount": mount, **sensor.settings})
    rig = {"poses": "poses.txt", "robot": ROBOT, "sensors": entries}
    (folder / "rig.yaml").write_text(yaml.safe_dump(rig, sort_keys=False, default_flow_style=None))


def record(folder: Path, scene: str, seed: int, sensors: list[Sensor]) -> None:
    world = World(scene, seed)
    rng = np.random.default_rng(seed)
    caster = RayCaster(world)
    visibility = Visibility()
    frame_lists = {sensor.name: "# timestamp file\n" for sensor in sensors}
    frames = []
    for sensor in sensors:
        (folder / sensor.name).mkdir(parents=True, exist_ok=True)
        frames += [((k + FRAME_PHASE) / sensor.rate, k, sensor) for k in range(int(DURATION * sensor.rate))]

    for time, number, sensor in sorted(frames, key=lambda frame: frame[0]):
        position, rotation = world.base_pose(time)
        origin = position + rotation.apply(sensor.position)
        is_tilted = "tilt" in world.features and sensor.name == "camera"
        tilt = Rotation.from_euler("y", CAMERA_TILT_DEG * world.side if is_tilted else 0.0, degrees=True)
        sensor_rays = sensor.rays(rng)
        rays = sensor_rays @ (rotation * tilt * sensor.rotation).as_matrix().T
        ranges, hits = caster.cast(time, origin, rays, sensor.max_range)

        name = f"{sensor.name}/{number:06d}.{sensor.suffix}"
        sensor.write(folder / name, rng, sensor_rays, ranges)
        frame_lists[sensor.name] += f"{EPOCH + time:.6f} {name}\n"
        trusted = np.flatnonzero(ranges < sensor.trusted_range)[:: 1 + len(ranges) // MAX_TRUTH_POINTS]
        visibility.add_frame(world, time, origin + rays[trusted] * ranges[trusted, None], hits[trusted])

    for name, text in frame_lists.items():
        (folder / f"{name}.txt").write_text(text)
    write_poses(folder, world)
    write_rig(folder, sensors)
    np.savez_compressed(
        folder / "truth.npz", scene=scene, seed=seed, walkers=visibility.walkers, **visibility.seen_since
    )


def recorder_version() -> str:
    """Gives a hash of the code that makes recordings."""
    sources = sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".py", ".c"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def cached_recording(cache: Path, name: str, seed: int) -> Path:
    """Records a scene unless this code has done so before. A name such as yard-lidar keeps only that sensor."""
    folder = cache / f"{name}-{seed}"
    stamp = folder / "version.txt"
    version = recorder_version()
    if not stamp.exists() or stamp.read_text() != version:
        scene, _, only = name.partition("-")
        sensors: list[Sensor] = [Camera(), Lidar()]
        stamp.unlink(missing_ok=True)
        record(folder, scene, seed, [sensor for sensor in sensors if only in ("", sensor.name)])
        stamp.write_text(version)
    return folder
