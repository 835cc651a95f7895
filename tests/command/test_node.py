"""DDS looks for peers by multicast, so the node's checks run in a network namespace that holds only loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from scene import RELIEF

ISOLATED = ["unshare", "--map-root-user", "--net"]


def run_isolated(name):
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("this user may not make a network namespace")
    if "libddsc" not in subprocess.run(["ldd", RELIEF], capture_output=True, text=True).stdout:
        pytest.skip("this build has no Cyclone DDS")
    checks = Path(__file__).with_name(name)
    result = subprocess.run([*ISOLATED, sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", checks])
    assert result.returncode == 0


def test_the_live_node():
    run_isolated("live_checks.py")


def test_the_node_drives():
    run_isolated("drive_checks.py")


def test_the_node_among_others():
    run_isolated("citizen_checks.py")
