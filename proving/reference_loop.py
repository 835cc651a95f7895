"""The unit of the limits on time."""

import subprocess
import tempfile
from pathlib import Path

from proving.common import Figures
from proving.limits import TIME_SUFFIX


def reference_loop_ms() -> float:
    """Builds reference_loop.c, and gives its time on this machine now."""
    source = Path(__file__).with_suffix(".c")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "reference_loop"
        subprocess.run(["cc", "-O2", "-fno-tree-vectorize", source, "-o", program], check=True)
        return float(subprocess.check_output([program]))


def time_figures(name: str, milliseconds: float, loop_ms: float) -> Figures:
    """Gives a time both in runs of the reference loop and in milliseconds."""
    return {name + TIME_SUFFIX: milliseconds / loop_ms, name + "_ms": milliseconds}
