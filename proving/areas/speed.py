"""Times the mapper on a recorded scene, on one thread. Run it on a quiet machine."""

import json
import resource
import subprocess
import tempfile
from pathlib import Path

from proving.common import Figures, Options
from proving.reference_loop import reference_loop_ms, time_figures
from proving.scenes.record import cached_recording

RUNS = 3  # Other programs only ever slow a run down, so each figure is the least of these.


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def time_once(relief: str, recording: Path) -> Figures:
    """A frame's time is the median, or the 99th percentile, over a run. The whole command's is its CPU time."""
    loop_ms = reference_loop_ms()
    bench = json.loads(subprocess.check_output([relief, "bench", recording, "--json", "--threads", "1"]))
    figures = {"memory_mb": bench["memory_bytes"] / 1e6, "reference_loop_ms": loop_ms}
    for sensor, times in bench["sensors"].items():
        figures |= time_figures(f"{sensor}_frame", times["median_ms"], loop_ms)
        figures |= time_figures(f"{sensor}_frame_p99", times["p99_ms"], loop_ms)

    with tempfile.TemporaryDirectory() as scratch:
        before = children_cpu_ms()
        command = [relief, "map", str(recording), "--threads", "1", "-o", f"{scratch}/maps"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return figures | time_figures("whole_command", children_cpu_ms() - before, loop_ms)


def measure(scene: str, seed: int, options: Options) -> Figures:
    recording = cached_recording(options.cache, scene, seed)
    runs = [time_once(options.relief, recording) for _ in range(RUNS)]
    return {name: min(run[name] for run in runs) for name in runs[0]}
