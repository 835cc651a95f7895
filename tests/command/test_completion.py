"""Tests the completion scripts by pressing Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from scene import RELIEF

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
SHELLS = {
    "bash": (["--norc", "-i"], f"source '{PACKAGING}/completion.bash'"),
    "zsh": (["-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D; bindkey -e"),
}
COMPLETIONS = {
    "relief fle": "relief fleet",
    "relief plan --turn": "relief plan --turning-radius",
    "relief plan --planner la": "relief plan --planner lattice",
    "relief plan --planner=hy": "relief plan --planner=hybrid",
    "relief map --backend cu": "relief map --backend cuda",
    "relief map --config ri": "relief map --config rig.yaml",
    "relief map --still ri": "relief map --still rig.yaml",
    "relief map -o ou": "relief map -o outing",
    "relief map --threads ri": "relief map --threads ri",
}


def wait_for(terminal, mark):
    shown = b""
    while mark not in shown:
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_choices_and_files(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is absent")
    shutil.copy(PACKAGING / "completion.zsh", tmp_path / "_relief")
    (tmp_path / "outing").mkdir()
    (tmp_path / "outline.txt").touch()
    (tmp_path / "rig.yaml").touch()
    flags, setup = SHELLS[shell]
    environment = {
        "PATH": f"{Path(RELIEF).resolve().parent}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "TERM": "vt100",
    }
    terminal, other_end = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    process = subprocess.Popen([shell, *flags], cwd=tmp_path, env=environment, start_new_session=True, **ends)
    try:
        # Ctrl-A and Ctrl-E go to the line's ends, to write the completed line to a file in place of running it.
        for line in (setup, *(f"{typed}\t\x01echo \x05 >>lines" for typed in COMPLETIONS)):
            os.write(terminal, f"{line}; echo done$((6 * 7))\n".encode())
            wait_for(terminal, b"done42")
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(other_end)
    lines = [line.rstrip("=/") for line in (tmp_path / "lines").read_text().splitlines()]
    assert lines == list(COMPLETIONS.values())
