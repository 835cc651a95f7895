"""Usage: bundle_wheel.py WHEEL FOLDER. Copies into a wheel the libraries that it needs, with their licences."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc
from auditwheel.wheeltools import InWheelCtx

# The manylinux policies expect every system to have these, but a robot or a container often lacks them.
NOT_EVERYWHERE = {"libX11.so.6", "libXext.so.6", "libXrender.so.1", "libexpat.so.1"}
DATA_PACKAGES = {"proj-data", "fonts-dejavu-core"}


def repair(wheel: Path, scratch: Path) -> Path:
    """auditwheel has no flag for bundling more than its policies ask, so it is given stricter ones."""
    policies = json.loads(auditwheel.policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
    for policy in policies:
        policy["lib_whitelist"] = [name for name in policy["lib_whitelist"] if name not in NOT_EVERYWHERE]
    (scratch / "policies.json").write_text(json.dumps(policies))
    auditwheel.policy._POLICY_JSON_MAP[Libc.GLIBC] = scratch / "policies.json"

    sys.argv = ["auditwheel", "repair", "--zip-compression-level", "0", "--wheel-dir", str(scratch), str(wheel)]
    if auditwheel.main.main():
        sys.exit("auditwheel failed")
    return next(scratch.glob("*.whl"))


def package_of(library: Path) -> str:
    """The Debian package that a bundled library came from. auditwheel has put a hash into its name."""
    name = re.sub(r"-[0-9a-f]{8}\.", ".", library.name, count=1)
    return subprocess.check_output(["dpkg-query", "--search", f"*/{name}"], text=True).split(":")[0]


def add_licences(wheel: Path, result: Path) -> None:
    with InWheelCtx(wheel, result) as unpacked:
        metadata = next(unpacked.path.glob("*.dist-info"))
        packages = {package_of(library) for library in (unpacked.path / "relief.libs").iterdir()}
        (metadata / "licenses").mkdir(exist_ok=True)
        for package in packages | DATA_PACKAGES:
            shutil.copy(f"/usr/share/doc/{package}/copyright", metadata / "licenses" / package)
        shutil.copytree("/usr/share/common-licenses", metadata / "licenses/common-licenses")


def main() -> None:
    wheel, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        repaired = repair(wheel, Path(scratch))
        add_licences(repaired, folder / repaired.name)
    print(folder / repaired.name)


if __name__ == "__main__":
    main()
