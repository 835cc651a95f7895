"""Times the command, by the user and system time of its whole process."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from inputs import CAMERA, LIDAR, NOISE, SCANS, Inputs, Times

RUNS = 5
FEW_FRAMES, MANY_FRAMES = 50, 250
FEW_STEPS, MANY_STEPS = 10, 110
FLEET_STEP = 0.1  # seconds


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(*arguments: object, statuses: tuple[int, ...] = (0,)) -> float:
    totals = [seconds_of_children()]
    for _ in range(RUNS):
        run = subprocess.run([os.environ["RELIEF"], *map(str, arguments)], capture_output=True, text=True)
        assert run.returncode in statuses, run.stderr
        totals.append(seconds_of_children())
    return float(np.median(np.diff(totals)))


def seconds_to_map(given: Inputs, folder: Path, sensor: int, frames: int, has_poses: bool = True) -> float:
    files = [f"{i % SCANS}.bin" if sensor == LIDAR else "depth.png" for i in range(frames)]
    (folder / "frames.txt").write_text("".join(f"{1 + i / 10} {file}\n" for i, file in enumerate(files)))
    (folder / "route.txt").write_text("".join(f"{i} 0 0 0 0 0 0 1\n" for i in range(MANY_FRAMES)))
    poses = {"poses": "route.txt"} if has_poses else {}
    given.write_rig(folder, sensors=[given.rig["sensors"][sensor] | {"frames": "frames.txt"}], **poses)
    return seconds_of("map", folder, "-o", folder / "map")


def seconds_a_frame(given: Inputs, folder: Path, sensor: int, has_poses: bool = True) -> float:
    few, many = (seconds_to_map(given, folder, sensor, frames, has_poses) for frames in (FEW_FRAMES, MANY_FRAMES))
    return (many - few) / (MANY_FRAMES - FEW_FRAMES)


def seconds_a_step(given: Inputs, folder: Path) -> float:
    robots = [{"start": start.tolist(), "goal": (-start).tolist()} for start in given.starts]
    scenario = folder / "fleet.yaml"
    seconds = []
    for steps in FEW_STEPS, MANY_STEPS:
        scenario.write_text(json.dumps({"robots": robots, "dt": FLEET_STEP, "time_limit": steps * FLEET_STEP}))
        seconds.append(seconds_of("fleet", scenario, "-o", folder / "fleet", statuses=(0, 1)))  # 1: time ran out
    return (seconds[1] - seconds[0]) / (MANY_STEPS - FEW_STEPS)


def time_commands(given: Inputs, folder: Path) -> Times:
    for i, scan in enumerate(given.scans):
        np.pad(scan, ((0, 0), (0, 1))).tofile(folder / f"{i}.bin")
    Image.fromarray(given.image).save(folder / "depth.png")
    np.savetxt(folder / "log.csv", given.log[:, :3], "%.7f", ",")
    sigmas = [f"--{name.replace('_', '-')}={value}" for name, value in NOISE.items()]
    times = {
        "image": seconds_a_frame(given, folder, CAMERA),
        "odometry": seconds_a_frame(given, folder, LIDAR, has_poses=False),
        "scan": seconds_a_frame(given, folder, LIDAR),
        "log": seconds_of("track", folder / "log.csv", *sigmas, "-o", folder / "track.csv"),
        "fleet": seconds_a_step(given, folder),
    }
    times["plan"] = seconds_of("plan", folder / "map", "--start=0,0,0", f"--goal={given.goal[0]},0,0")
    times["folder"] = seconds_to_map(given, folder, LIDAR, 1)
    return times
