"""Runs the judges of one area on a build of Relief, and prints each figure beside its limit.

With no area it runs the quick part, which has no limits on time. The exit status is 1 if a limit is missed.
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Protocol

from proving.areas import fleet, mapping, plan, speed, track
from proving.common import Options
from proving.limits import MeasuredArea
from proving.mistakes import MISTAKES
from proving.situations import SITUATIONS, VEGETATION
from proving.staging.cases import StagedArea

ROOT = Path(__file__).resolve().parents[1]


class Area(Protocol):
    def names(self) -> list[str]:
        """Gives the names of its cases."""

    def check(self, names: list[str], options: Options) -> list[str]:
        """Runs those cases, prints their figures, and gives what failed."""


AREAS: dict[str, Area] = {
    "map": MeasuredArea("map", mapping.measure),
    "speed": MeasuredArea("speed", speed.measure),
    "plan": MeasuredArea("plan", plan.measure),
    "track": MeasuredArea("track", track.measure),
    "fleet": MeasuredArea("fleet", fleet.measure),
    "situations": StagedArea(SITUATIONS),
    "vegetation": StagedArea(VEGETATION),
    "mistakes": StagedArea(MISTAKES),
}

# The quick part, with the cases of each area. An empty list means all. An area joins once it passes.
QUICK: dict[str, list[str]] = {
    "map": ["field", "yard-lidar"],
    "plan": [],
    "track": [],
    "fleet": [],
    "situations": [],
    "vegetation": [],
    "mistakes": [],
}


def program_path(name: str) -> str:
    """A case may run in a folder of its own, so a relative path is made absolute."""
    return str(Path(name).resolve()) if "/" in name else name


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/prove", description=__doc__)
    parser.add_argument("area", nargs="?", choices=list(AREAS))
    parser.add_argument("names", nargs="*", metavar="CASE", help="run only these cases of the area")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--relief", type=program_path, default=str(ROOT / "build/relief"), help="the program to judge")
    parser.add_argument("--cache", type=Path, default=ROOT / "build-proving", help="where recorded scenes are kept")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each situation's recording, map and picture")
    return parser


def main() -> int:
    parser = make_parser()
    arguments = parser.parse_args()
    if not shutil.which(arguments.relief):
        parser.error(f"there is no program {arguments.relief}")
    options = Options(arguments.relief, arguments.cache, arguments.seeds, bool(arguments.area), arguments.keep)
    chosen = {arguments.area: arguments.names} if arguments.area else QUICK

    failures = []
    for area_name, names in chosen.items():
        area = AREAS[area_name]
        if unknown := [name for name in names if name not in area.names()]:
            parser.error(f"{area_name} has no case {unknown[0]}; it has {', '.join(area.names())}")
        print(f"== {area_name}", flush=True)
        failures += area.check(names or area.names(), options)
    print(f"{len(failures)} failed: {'; '.join(failures)}" if failures else "All within limits")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
