"""Compares an area's figures, averaged over the seeds, with limits.yaml."""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import numpy as np
import yaml

from proving.common import Figures, Options

Limit = float | list[float]  # A maximum, or a range.
LIMITS: dict[str, dict[str, dict[str, Limit]]] = yaml.safe_load(Path(__file__).with_name("limits.yaml").read_text())

# A figure whose name ends so is a time, in runs of the reference loop.
TIME_SUFFIX = "_loops"


def is_within(value: float, limit: Limit) -> bool:
    """NaN is within no limit."""
    low, high = limit if isinstance(limit, list) else (-np.inf, limit)
    return low <= value <= high


def compare(case: str, runs: list[Figures], limits: dict[str, Limit]) -> list[str]:
    """Prints every figure, and gives those that miss their limits. A figure that no run gave misses its limit."""
    failures = []
    for name in dict.fromkeys([*limits, *runs[0]]):
        values = [run[name] for run in runs if name in run]
        mean = float(np.mean(values)) if values else np.nan
        line = f"{case:12} {name:26} {mean:10.3f}"
        if name in limits:
            line += f"   limit {limits[name]}"
            if not is_within(mean, limits[name]):
                line += "   FAIL"
                failures.append(f"{case} {name} {mean:.3g} (limit {limits[name]})")
        print(line, flush=True)
    return failures


@dataclass(frozen=True)
class MeasuredArea:
    """An area whose cases and limits stand in limits.yaml."""

    name: str
    measure: Callable[[str, int, Options], Figures]  # It takes a case's name and a seed.

    def names(self) -> list[str]:
        return list(LIMITS[self.name])

    def check(self, names: list[str], options: Options) -> list[str]:
        failures = []
        for case in names:
            limits = LIMITS[self.name][case]
            if not options.timed:
                limits = {name: limit for name, limit in limits.items() if not name.endswith(TIME_SUFFIX)}
            failures += compare(case, [self.measure(case, seed, options) for seed in options.seeds], limits)
        return failures
