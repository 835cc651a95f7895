"""Runs staged cases. Each carries its own limits, and must meet them on every seed."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from proving.common import Options
from proving.staging.stage import Stage

Results = dict[str, tuple[float, float]]  # For each measure, its value and the most that it may be.
Case = Callable[[Stage], Results]


def run_case(case: Case, seed: int, options: Options) -> tuple[bool, str]:
    """Gives whether the case passed, and its figures or the command's error. Its name is part of its seed."""
    name = case.__name__
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        stage = Stage(options.relief, folder / name, [seed, *name.encode()])
        try:
            results = case(stage)
        except subprocess.CalledProcessError as error:
            return False, " ".join(error.stderr.decode().split())
        except OSError as error:
            return False, str(error)
        if options.keep and stage.last_grid:
            stage.last_grid.save_picture(folder / f"{name}.png")
    passed = all(value <= most for value, most in results.values())
    return passed, "; ".join(f"{measure} {value:.4g} (most {most})" for measure, (value, most) in results.items())


@dataclass(frozen=True)
class StagedArea:
    cases: list[Case]

    def names(self) -> list[str]:
        return [case.__name__ for case in self.cases]

    def check(self, names: list[str], options: Options) -> list[str]:
        cases = dict(zip(self.names(), self.cases))
        failures = []
        for name in names:
            for seed in options.seeds:
                passed, text = run_case(cases[name], seed, options)
                print(f"{name:28} {'pass' if passed else 'FAIL'}  {text}", flush=True)
                if not passed and name not in failures:
                    failures.append(name)
        return failures
