"""Whatever goes wrong, each output is the earlier one or the new one, whole, and the user's own files stay.

Long sweeps are sampled. With RELIEF_EVERY_FAULT=1 they try every point, which takes some minutes.
"""

import ctypes
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

from ros import ROS2
from scene import RELIEF, relief, run_map

HERE = Path(__file__).resolve().parent
SIGMAS = "--sigma-range 1 --sigma-bearing 0.01"
ENDS = "--start=2e0,2e0,0 --goal=7e0,2e0,0"  # the same in any locale
QUICK_DRIVE = "--set sampling.rollouts=320 --set sampling.steps=16 --set sampling.period=0.2 --set speed.max=5"
JOBS = {
    "map": "map ../drive -o out --mcap maps.mcap --save state.relief --threads 2",
    "map a bag": "map ../drive.mcap -o out",
    "map a cloud": "map ../clean/voxels.ply -o out",
    "map without poses": "map ../drive -o out --ignore-poses --until 3e-1",
    "resume": "map ../drive -o out --resume ../half.relief",
    "demo": "demo -o out --until 1e-2",
    "plan": f"plan ../yard.yaml {ENDS} -o path.csv --picture path.png --html path.html",
    "plan on layers": "plan ../clean --start=0e0,-1e0,0 --goal=4e0,-1e0,0 --planner lattice -o path.csv",
    "drive": f"drive -o out --course asphalt {QUICK_DRIVE}",
    "track": f"track ../readings.csv {SIGMAS} --smooth -o track.csv --picture track.png --html track.html",
    "fleet": "fleet ../pair.yaml -o out",
    "inspect": "inspect ../drive.mcap -o rig.yaml",
}
SAMPLES = {"demo": 3, "drive": 2}
USER_FILES = {"out/notes.txt": b"mine", "notes.txt": b"mine too"}


@pytest.fixture
def inputs(recording):
    folder = recording.parent
    run_map(recording, folder / "clean", "--until", 0.3, "--save", folder / "half.relief")
    ROS2.write_mcap(folder / "drive.mcap", ROS2.drive())
    Image.new("L", (100, 40), 254).save(folder / "yard.png")
    (folder / "yard.yaml").write_text(
        "image: yard.png\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
    )
    (folder / "readings.csv").write_text("t,range,bearing\n" + "".join(f"{t},{50 + t},0.5\n" for t in range(30)))
    (folder / "pair.yaml").write_text("robots:\n- {start: [0, 0], goal: [4, 0]}\n- {start: [4, 0], goal: [0, 0]}\n")
    return folder


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    if any(name in Path(RELIEF).read_bytes() for name in (b"__asan_init", b"__tsan_init")):
        pytest.skip("a sanitizer has its own allocator, and must be loaded first")
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, HERE / "fault_injection.c"], check=True)

    def environment(**chosen):
        """Gives an environment that injects the chosen faults. fault_injection.c lists them."""
        variables = {f"FAULT_{name}": str(value) for name, value in chosen.items()}
        return {**os.environ, "LD_PRELOAD": str(library), **variables}

    return environment


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_equivalent(name, found, wanted):
    """Compares two files. A map's page holds timings, so only its end and its rough size are compared."""
    if name.endswith(".html") and found and wanted:
        return found[-20:] == wanted[-20:] and abs(len(found) - len(wanted)) < 200
    return found == wanted


class Job:
    """One of JOBS. It runs once without a fault, to learn what it should write."""

    def __init__(self, name, inputs, **options):
        self.name = name
        self.work = inputs / "work"
        self.work.mkdir()
        self.clean = relief(*JOBS[name].split(), cwd=self.work, **options)
        assert self.clean.returncode == 0, self.clean.stderr
        self.expected = {**files_in(self.work), **USER_FILES}
        self.earlier = {**{name: b"earlier" for name in self.expected if name != "rig.yaml"}, **USER_FILES}

    def reset(self):
        shutil.rmtree(self.work)
        (self.work / "out").mkdir(parents=True)
        for name, data in self.earlier.items():
            (self.work / name).write_bytes(data)

    def run(self, **options):
        self.reset()
        return relief(*JOBS[self.name].split(), cwd=self.work, **options)

    def points(self, faults, kind, samples):
        """Gives the points at which a fault of this kind can be injected, or a sample of them."""
        lines = self.run(env=faults(LIST=1)).stderr.splitlines()
        points = [int(line.split()[1]) for line in lines if line.startswith(kind)]
        step = 1 if os.environ.get("RELIEF_EVERY_FAULT") else max(1, len(points) // SAMPLES.get(self.name, samples))
        return sorted({*points[:1], *points[::-step]})

    def check(self, result, may_leave_hidden_files=False):
        """Asserts that each output, a file or a folder, is all old or all new. Returns the names of the new ones."""
        message = f"{result.returncode}: {result.stderr}"
        found = files_in(self.work)
        assert may_leave_hidden_files or not list(self.work.rglob(".*")), message
        assert {name for name in found if ".relief-" not in name} <= set(self.expected), message
        new = set()
        for output in {name.split("/")[0] for name in self.expected}:
            names = [name for name in self.expected if name.split("/")[0] == output]
            if any(found.get(name) != self.earlier.get(name) for name in names):
                assert [
                    name for name in names if not is_equivalent(name, found.get(name), self.expected[name])
                ] == [], message
                new.add(output)
        if result.returncode == 0:
            assert b"earlier" not in found.values() and set(found) >= set(self.expected), message
        elif result.returncode > 0:
            assert result.stderr.splitlines()[-1].startswith("relief: "), message
        return new


each_job = pytest.mark.parametrize("name", JOBS)


@each_job
def test_a_full_disk(name, inputs):
    job = Job(name, inputs)
    for size_limit in (100, max(map(len, job.expected.values())) * 9 // 10):
        result = job.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit)))
        assert result.returncode == 1 and "cannot write" in result.stderr
        assert not job.check(result) or size_limit > 100


def restore_sigint():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def obey_permissions():
    """Makes even root obey the permissions of files."""
    pr_capbset_drop = 24
    cap_dac_override = 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


@each_job
def test_a_folder_that_cannot_be_written_is_refused_before_the_work(name, inputs):
    locked = inputs / "locked"
    locked.mkdir(0o555)
    if subprocess.run(["test", "-w", locked], preexec_fn=obey_permissions).returncode == 0:
        pytest.skip("this user can write anywhere")
    result = relief(*JOBS[name].split(), cwd=locked, preexec_fn=obey_permissions)
    assert (result.returncode, result.stdout) == (1, "") and "Permission denied" in result.stderr
    assert not list(locked.iterdir())


@pytest.mark.parametrize("name", [name for name in JOBS if name != "plan on layers"])
def test_a_failed_allocation(name, inputs, faults):
    """Planning on layers is left out, because libtiff does not survive every failed allocation."""
    job = Job(name, inputs, env=faults())
    for point in job.points(faults, "ALLOCATION", 15):
        result = job.run(env=faults(ALLOCATION=point))
        assert result.returncode in (0, 1), (point, result.stderr)
        job.check(result)


@pytest.mark.parametrize("signal_number", [0, signal.SIGINT, signal.SIGKILL], ids=["a failure", "SIGINT", "SIGKILL"])
@pytest.mark.parametrize("name", ["map", "demo", "plan", "drive", "track", "fleet"])
def test_a_failure_or_signal_at_each_change_to_the_disk(name, signal_number, inputs, faults):
    job = Job(name, inputs, env=faults())
    outcomes = set()
    for point in job.points(faults, "CHANGE", 15):
        result = job.run(env=faults(CHANGE=point, SIGNAL=int(signal_number)), preexec_fn=restore_sigint)
        assert result.returncode in ([-signal_number] if signal_number else [0, 1]), point
        outcomes.add(len(job.check(result, may_leave_hidden_files=signal_number == signal.SIGKILL)))
    assert len(outcomes) > 1


@pytest.fixture(scope="session")
def german_locale(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the sources of locales are absent")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE"}


@each_job
def test_a_decimal_comma_in_the_callers_locale_changes_no_file(name, inputs, faults, german_locale):
    job = Job(name, inputs, env=faults())
    result = job.run(env={**faults(LOCALE=1), **german_locale}, errors="replace")
    assert result.returncode == 0 and job.check(result) and result.stdout != job.clean.stdout
    if name not in ("map", "map a bag", "map without poses", "resume", "demo"):
        assert files_in(job.work) == job.expected


def test_ctrl_c_during_the_work_leaves_nothing(tmp_path):
    run = subprocess.Popen([RELIEF, "demo", "--threads", "2"], cwd=tmp_path, preexec_fn=restore_sigint)
    while run.poll() is None and len(os.listdir(f"/proc/{run.pid}/task")) < 2:
        time.sleep(0.01)
    run.send_signal(signal.SIGINT)
    assert run.wait(60) == -signal.SIGINT and not list(tmp_path.iterdir())


def test_a_kill_before_the_end_leaves_nothing_at_all(inputs, faults):
    before = sorted(inputs.iterdir())
    for disk in (0, 1):
        env = faults(CHANGE=4, SIGNAL=int(signal.SIGKILL), FAT_DISK=disk)
        assert relief("fleet", "pair.yaml", "-o", "new/out", cwd=inputs, env=env).returncode == -signal.SIGKILL
        assert sorted(inputs.iterdir()) == before


def test_a_disk_without_links_gets_the_same_files(inputs, faults):
    job = Job("map", inputs)
    result = job.run(env=faults(FAT_DISK=1))
    assert result.returncode == 0 and job.check(result) == {"out", "maps.mcap", "state.relief"}


@pytest.mark.parametrize("mine", ["notes.txt", "photos/notes.txt"])
def test_the_folder_stays_the_same_folder_with_its_other_files_and_permissions(recording, clean_map, mine):
    (clean_map / mine).parent.mkdir(exist_ok=True)
    (clean_map / mine).write_text("mine")
    (clean_map / "cost.tif").chmod(0o600)
    before = clean_map.stat().st_ino, (clean_map / "cost.tif").read_bytes()
    assert relief("map", recording, "-o", ".", "--until", 0.15, cwd=clean_map).returncode == 0
    assert clean_map.stat().st_ino == before[0] and (clean_map / "cost.tif").read_bytes() != before[1]
    assert (clean_map / mine).read_text() == "mine" and (clean_map / mine).stat().st_nlink == 1
    assert (clean_map / "cost.tif").stat().st_mode & 0o777 == 0o600
    assert not list(recording.parent.rglob(".*"))


@pytest.mark.parametrize("name", ["index.html", "map.yaml", "elevation.tif"])
def test_a_file_of_the_same_name_that_is_not_earlier_output_stays(recording, name):
    (recording / name).write_text("mine")
    before = files_in(recording)
    result = relief("map", recording, "-o", recording)
    assert result.returncode == 1 and f"{name} would be lost" in result.stderr and files_in(recording) == before


@pytest.mark.parametrize(
    "words",
    [
        "map drive.mcap -o out --mcap drive.mcap",
        "map bag -o out --mcap bag/drive.mcap",
        "map drive -o out --save drive/poses.txt",
        "map drive -o out --save drive/a.bin",
        "map drive -o out --config pair.yaml --save ./pair.yaml",
        "map clean/voxels.ply -o clean",
        f"plan yard.yaml {ENDS} --picture yard.png",
        f"plan clean {ENDS} -o clean/cost.tif",
        f"track readings.csv {SIGMAS} -o link.csv",
    ],
)
def test_no_output_replaces_an_input(inputs, words):
    (inputs / "link.csv").symlink_to("readings.csv")
    (inputs / "bag").mkdir()
    shutil.copy(inputs / "drive.mcap", inputs / "bag")
    before = files_in(inputs)
    result = relief(*words.split(), cwd=inputs)
    assert result.returncode == 2 and "is an input too" in result.stderr and files_in(inputs) == before


def test_results_may_be_written_beside_the_input_again(recording):
    state, bag = recording / "state.relief", recording / "maps.mcap"
    run_map(recording, recording / "out", "--save", state, "--mcap", bag, "--until", 0.3)
    before = state.read_bytes()
    run_map(recording, recording / "out", "--save", state, "--mcap", bag, "--resume", state)
    assert state.read_bytes() != before


def test_links_pipes_and_standard_output(inputs):
    track = ["track", inputs / "readings.csv", *SIGMAS.split(), "-o"]
    assert relief(*track, inputs / "plain.csv").returncode == 0
    expected = (inputs / "plain.csv").read_text()

    (inputs / "link.csv").symlink_to("not yet.csv")
    assert relief(*track, inputs / "link.csv").returncode == 0
    assert (inputs / "link.csv").is_symlink() and (inputs / "not yet.csv").read_text() == expected

    os.mkfifo(inputs / "pipe")
    reader = os.open(inputs / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert relief(*track, inputs / "pipe").returncode == 0
    assert os.read(reader, 1 << 16).decode() == expected and (inputs / "pipe").is_fifo()
    os.close(reader)

    assert relief(*track, "-").stdout == expected
    with open(inputs / "log", "w") as log:
        print("before", file=log, flush=True)
        subprocess.run([RELIEF, *track, "/dev/stdout"], stdout=log, stderr=subprocess.DEVNULL, check=True)
        print("after", file=log)
    assert (inputs / "log").read_text() == f"before\n{expected}after\n"

    assert "No space left" in relief(*track, "/dev/full").stderr
    assert relief(*track, "-", "--json").returncode == 2
    assert "both name" in relief(*track, inputs / "twice", "--html", inputs / "twice").stderr
