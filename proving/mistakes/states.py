"""Slips that could cost a saved map."""

from proving.mistakes.drive import ROCK, SCENE, bend, read_map, rewrite_poses, rock_unmarked, run
from proving.staging.cases import Case, Results
from proving.staging.geometry import floor
from proving.staging.sensors import Lidar
from proving.staging.stage import Stage

DAY = 86400


def failed_run_keeps_the_state(stage: Stage) -> Results:
    """One later run has its poses in another frame, and one has no point in range."""
    stage.record(SCENE, Lidar(), 6, bend)
    map_and_save = ("map", ".", "-o", "out", "--save", "site.relief")
    run(stage, *map_and_save)
    state = stage.folder / "site.relief"
    saved = state.read_bytes()

    delay = 500
    rewrite_poses(stage, lambda rows: rows + [delay, 500_000, 5_400_000, 0, 0, 0, 0, 0])
    frame_list = stage.folder / "frames.txt"
    frames = [line.split() for line in frame_list.read_text().splitlines()]
    frame_list.write_text("".join(f"{float(stamp) + delay} {name}\n" for stamp, name in frames))
    lost = 0
    for flags in (["--resume", "site.relief"], ["--set", "sensors.sensor.min_range=90"]):
        failed = run(stage, *map_and_save, *flags).returncode != 0
        lost += failed and state.read_bytes() != saved
    return {"states lost": (lost, 0)}


def monday_after_tuesday(stage: Stage) -> Results:
    """Monday's recording is given again by mistake. The rock that came on Tuesday stays."""
    home = stage.folder
    for name, start, scene in (("monday", 0, [floor()]), ("tuesday", DAY, [floor(), ROCK])):
        stage.folder = home / name
        stage.record(scene, Lidar(), 6, bend, stamp=lambda time: time + start)
        rewrite_poses(stage, lambda rows: rows + [start, 0, 0, 0, 0, 0, 0, 0])
    stage.folder = home
    run(stage, "map", "monday", "-o", "out", "--save", "site.relief")
    for name in ("tuesday", "monday"):
        run(stage, "map", name, "-o", "out", "--resume", "site.relief", "--save", "site.relief")
    return {"% of rock unmarked": (rock_unmarked(read_map(stage)), 0)}


CASES: list[Case] = [failed_run_keeps_the_state, monday_after_tuesday]
