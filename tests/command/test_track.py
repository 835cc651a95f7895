"""relief track: against filterpy, on public radar logs, and on files as people save them."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from page import Page

TRACKS = Path(__file__).resolve().parents[3] / "shared/data/tracks"
SIGMAS = ["--sigma-range", "0.5", "--sigma-bearing", "0.01"]


def relief_track(*arguments, cwd=None):
    command = [os.environ["RELIEF"], "track", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


def wrap(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def simulated_log(count=300):
    """Rows of t, range, bearing, sensor x, y and yaw, and true x and y. The bearing wraps several times."""
    rng = np.random.default_rng(5)
    t = np.cumsum(rng.uniform(0.05, 0.2, count))
    truth, sensor = 80 * np.c_[np.cos(t / 12 + 2), np.sin(t / 12 + 2)], np.c_[t / 2, -t / 4, wrap(t / 2)]
    x, y = (truth - sensor[:, :2]).T
    bearing = wrap(np.arctan2(y, x) - sensor[:, 2] + rng.normal(0, 0.01, count))
    return np.c_[t, np.hypot(x, y) + rng.normal(0, 0.5, count), bearing, sensor, truth]


def text_of(rows, header="t,range,bearing,sensor_x,sensor_y,sensor_yaw"):
    return header + "\n" + "".join(",".join(f"{value:.17g}" for value in row) + "\n" for row in rows)


def track(folder, text, *arguments):
    (folder / "in.csv").write_bytes(text.encode())
    done = relief_track(folder / "in.csv", *SIGMAS, "-o", folder / "out.csv", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    assert (folder / "out.csv").read_text().startswith("t,x,y,vx,vy,var_x,cov_xy,var_y\n")
    return np.loadtxt(folder / "out.csv", delimiter=",", skiprows=1, ndmin=2), json.loads(done.stdout)


def row_of(x, p):
    return [*x, p[0, 0], p[0, 1], p[1, 1]]


def test_the_textbook_filter_and_its_smoother_agree_with_filterpy(tmp_path):
    kalman, common = pytest.importorskip("filterpy.kalman"), pytest.importorskip("filterpy.common")
    rows = simulated_log()[:, :6]
    ours, _ = track(tmp_path, text_of(rows), "--model", "ekf")

    def reading_of(x, sensor):
        dx, dy = x[:2] - sensor[:2]
        return np.array([np.hypot(dx, dy), np.arctan2(dy, dx) - sensor[2]])

    def jacobian(x, sensor):
        (dx, dy), r = x[:2] - sensor[:2], reading_of(x, sensor)[0]
        return np.array([[dx / r, dy / r, 0, 0], [-dy / r**2, dx / r**2, 0, 0]])

    def residual(a, b):
        return np.array([a[0] - b[0], wrap(a[1] - b[1])])

    ekf = kalman.ExtendedKalmanFilter(4, 2)
    ekf.x, ekf.P, ekf.R = ours[0, 1:5].copy(), np.diag([0, 0, 1e4, 1e4]), np.diag([0.5, 0.01]) ** 2
    ekf.P[:2, :2] = ours[0, [[5, 6], [6, 7]]]
    steps = [(ekf.x, ekf.P, ekf.F, ekf.Q)]
    for dt, row in zip(np.diff(rows[:, 0]), rows[1:]):
        ekf.F = np.eye(4) + dt * np.eye(4, k=2)
        ekf.Q = common.Q_continuous_white_noise(2, dt, 4, block_size=2, order_by_dim=False)
        ekf.predict()
        ekf.update(row[1:3], jacobian, reading_of, args=(row[3:],), hx_args=(row[3:],), residual=residual)
        steps.append((ekf.x, ekf.P, ekf.F, ekf.Q))
    assert (ours[:, 0] == rows[:, 0]).all()
    assert abs(ours[:, 1:] - [row_of(x, p) for x, p, _, _ in steps]).max() < 1e-9

    # The backward pass linearises each reading at its own prediction, so this agreement is close but not exact.
    xs, ps, _, _ = kalman.KalmanFilter(4, 2).rts_smoother(*map(np.array, zip(*steps)))
    smoothed, _ = track(tmp_path, text_of(rows), "--model", "ekf", "--smooth")
    assert np.sqrt(((smoothed[:, 1:] - [row_of(x, p) for x, p in zip(xs, ps)]) ** 2).mean(axis=0)).max() < 0.01


@pytest.mark.parametrize("arguments", [[], ["--smooth"], ["--model", "ekf"]])
@pytest.mark.parametrize(
    "name, sigma_range, sigma_bearing, max_error_ratio",
    [
        ("obj_pose-laser-radar-synthetic-input", 0.3, 0.03, 0.8),
        ("sample-laser-radar-measurement-data-1", 0.1, 0.001, np.inf),
        ("sample-laser-radar-measurement-data-2", 0.2, 0.002, np.inf),
    ],
)
def test_radar_logs(tmp_path, name, sigma_range, sigma_bearing, max_error_ratio, arguments):
    if not TRACKS.exists():
        pytest.skip("../shared/data/tracks is not there")
    lines = (TRACKS / f"{name}.txt").read_text().splitlines()
    r, bearing, _, microseconds, x, y = np.array([line.split()[1:7] for line in lines if line[0] == "R"], float).T
    text = text_of(np.c_[microseconds / 1e6, r, bearing], "t,range,bearing")
    ours, _ = track(tmp_path, text, "--sigma-range", sigma_range, "--sigma-bearing", sigma_bearing, *arguments)
    r, bearing, x, y = np.array([r, bearing, x, y])[:, r > 0]  # one log begins with a row of zeros
    assert len(ours) == len(r) and np.isfinite(ours).all()
    raw = np.hypot(r * np.cos(bearing) - x, r * np.sin(bearing) - y)
    assert np.linalg.norm(np.hypot(ours[:, 1] - x, ours[:, 2] - y)) < max_error_ratio * np.linalg.norm(raw)


ROWS = simulated_log(20)[:, :6]
CLEAN = text_of(ROWS)
IN_DEGREES = ROWS * [1, 1, 180 / np.pi, 1, 1, 180 / np.pi]
SAVED = {
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n"), []),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), []),
    "spaces": (CLEAN.replace(",", "   "), []),
    "titled": ("Radar 2, run 7\n2027\n\n" + CLEAN.upper() + ",,\n# the end\n", []),
    "numpy": ("# " + CLEAN, []),
    "bare": (CLEAN.partition("\n")[2], []),
    "quoted": ("".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()), []),
    "empty cells between tabs": (("a,b," + CLEAN.replace("\n", "\n,,")).replace(",", "\t"), []),
    "notes": ("note," + CLEAN.replace("\n", '\n"fog; rain, too",', len(ROWS)), []),
    "reordered": (text_of(ROWS[:, ::-1], "sensor_yaw,Sensor Y,sensor_x,bearing,range,time"), []),
    "degrees": (text_of(IN_DEGREES), ["--degrees"]),
    "units": (
        text_of(IN_DEGREES * [1e3, 100, 1, 1, 1, 1], "t [ms],Range (cm),bearing_deg,sensor_x,sensor_y,sensor_yaw (°)"),
        [],
    ),
    "unwrapped": (text_of(ROWS + [0, 0, 6 * np.pi, 0, 0, 0]), ["--radians"]),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(tmp_path, form):
    text, arguments = SAVED[form]
    assert abs(track(tmp_path, text, *arguments)[0] - track(tmp_path, CLEAN)[0]).max() < 1e-4


@pytest.mark.parametrize(
    "text, message",
    [
        ("t,range,bearing\n1,5,0\n\n0.5,5,0\n", ":4: time runs backwards, from 1 to 0.5"),
        ("t,range,bearing\n1,5,0\n2,-5,0\n", ":3: the range is -5 m"),
        ("t,range,bearing\n1,,0\n", ":2: range is missing"),
        ("t,range,bearing\n1,5,0\n2,5", ":3: bearing is missing"),
        ("t,range,bearing\n1,nan,0\n", ':2: range is "nan"'),
        ("t,range,bearing\n#N/A,5,0\n", ':2: t is "#N/A"'),
        ("t,range,bearing\n1,5,5,0,2\n", ":2: found 5 fields, but expected 3"),
        ("t,range,bearing\n1,5,45\n", ":2: bearing is 45, which is more than a turn in radians; say --degrees"),
        ("t,x,y\n1,5,0\n", "no column named range"),
        ("t,range,range,bearing\n1,5,6,0\n", ':1: two columns mean "range"'),
        ("t,range,bearing,sensor_yaw_mrad\n1,5,0,3\n", ':1: the unit of the column "sensor_yaw_mrad"'),
        ("t,range,bearing,sensor_x\n1,5,0,3\n", "only one of sensor_x and sensor_y"),
        ("1,5,0,3\n", ":1: found 4 fields, but no header"),
        ("t,range,bearing\n1,0,0\n2,0,0\n", "every range is 0"),
        ("t,range,bearing\n1,5,0\n2,9999,0\n3,9999,0\n4,6,0\n", "2 rows have a range of exactly 9999 m"),
        ("t,id,range,bearing\n1,a,5,0\n2,,5,0\n", ":3: id is missing"),
        ("t,id,range,bearing\n2,a,5,0\n1,b,5,0\n1,a,5,0\n", ":4: time runs backwards, from 2 to 1"),
        ("t,id,range,bearing\n2,1,5,0\n3,2,5,0\n1,3,5,0\n", "the row with id 3: time runs backwards"),
        (f"t,id,range,bearing\n1,{'a' * 64},5,0\n", "is longer than 63 bytes"),
        ("stamp_sec,stamp_nanosec,range,bearing\n1,5,5,0\n", "two columns mean"),
        ("t,range,bearing\n", "no row of the form"),
        ("", "no row of the form"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(tmp_path, text, message):
    (tmp_path / "in.csv").write_text(text)
    (tmp_path / "out.csv").write_text("earlier")
    done = relief_track("in.csv", *SIGMAS, "-o", "out.csv", cwd=tmp_path)
    assert done.returncode == 2 and "in.csv" in done.stderr and message in done.stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["in.csv", "-o", "out.csv"], "needs --sigma-range"),
        (["in.csv", *SIGMAS], "needs --output"),
        (["in.csv", *SIGMAS, "-o", "./in.csv"], "is an input too"),
        (["in.csv", "--demo"], "either a file"),
        (["--demo", "--sigma-range", "0"], "sigma_range is 0"),
        (["--demo", "--truth", "in.csv"], "--truth needs a file of readings"),
    ],
)
def test_bad_arguments(tmp_path, arguments, message):
    (tmp_path / "in.csv").write_text(CLEAN)
    done = relief_track(*arguments, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
    assert os.listdir(tmp_path) == ["in.csv"] and (tmp_path / "in.csv").read_text() == CLEAN


def test_the_truth_may_be_columns_or_a_file_with_its_own_times(tmp_path):
    rows = simulated_log()
    ours, summary = track(tmp_path, text_of(rows, CLEAN.split()[0] + ",true_x,true_y"))
    errors = np.hypot(*(ours[:, 1:3] - rows[:, 6:]).T)
    assert summary["readings"] == len(rows) and summary["error_m"] == pytest.approx(np.sqrt((errors**2).mean()))

    t = np.arange(10, 20.001, 0.01)
    (tmp_path / "gps.csv").write_text(text_of(np.c_[t, 80 * np.cos(t / 12 + 2), 80 * np.sin(t / 12 + 2)], "t,x,y"))
    _, summary = track(tmp_path, text_of(rows[:, :6]), "--truth", tmp_path / "gps.csv")
    assert summary["error_m"] == pytest.approx(np.sqrt((errors[abs(rows[:, 0] - 15) <= 5] ** 2).mean()), abs=1e-4)
    assert track(tmp_path, CLEAN)[1]["error_m"] is None


def with_column(name):
    return text_of(np.c_[ROWS[:, :3], np.ones(len(ROWS))], "t,range,bearing," + name)


@pytest.mark.parametrize(
    "cure, name",
    [
        ("sensor_yaw", name)
        for name in ["sensor_heading", "Heading (deg)", "egoYaw", "theta", "sensor_yw", "true_heading"]
    ]
    + [("sensor_yaw", name) for name in ["SENSORHEADING", "pose.orientation.w", "sensor_angle"]]
    + [("sensor_x", name) for name in ["x", "robot_x", "PosY", "senor_x", "Easting [m]", "lat"]]
    + [("to id", name) for name in ["MMSI", "vehicle_id", "target", "Subject #", "track_no", "tagID"]],
)
def test_a_column_that_looks_like_a_pose_or_an_id_is_refused_with_its_cure(tmp_path, cure, name):
    (tmp_path / "in.csv").write_text(with_column(name))
    done = relief_track("in.csv", *SIGMAS, "--json", cwd=tmp_path)
    assert done.returncode == 2 and f'in.csv:1: the column "{name}"' in done.stderr
    assert cure in done.stderr and done.stderr.endswith("put ignore_ before its name\n")
    track(tmp_path, with_column("ignore_" + name))


@pytest.mark.parametrize(
    "name", ["snr", "range_rate", "yaw_rate", "sensor_z", "sensor_id", "frame_id", "gt_yaw", "vel_x", "target_x"]
)
def test_other_columns_are_ignored(tmp_path, name):
    expected, _ = track(tmp_path, text_of(ROWS[:, :3], "t,range,bearing"))
    assert (track(tmp_path, with_column(name))[0] == expected).all()


def test_a_look_alike_beside_the_real_column_is_ignored(tmp_path):
    text = text_of(np.c_[ROWS, ROWS[:, :2]], CLEAN.split()[0] + ",heading,lat")
    assert (track(tmp_path, text)[0] == track(tmp_path, CLEAN)[0]).all()


@pytest.mark.parametrize("zeroed", [[1], [1, 2], [0, 1, 2, 3, 4, 5]])
def test_a_range_of_zero_is_no_reading(tmp_path, zeroed):
    rows = simulated_log()[:, :6]
    missed = [0, *range(100, 130), 299]
    expected, _ = track(tmp_path, text_of(np.delete(rows, missed, axis=0)), "--smooth")
    rows[np.ix_(missed, zeroed)] = 0
    ours, summary = track(tmp_path, text_of(rows), "--smooth")
    assert (ours == expected).all() and summary["no_returns"] == len(missed) and summary["wild"] == 0


@pytest.mark.parametrize("arguments", [[], ["--smooth"], ["--model", "ekf"]])
def test_a_log_whose_readings_fit_no_track_is_refused(tmp_path, arguments):
    """The bearings are in degrees, but are too small to give that away."""
    rng, t = np.random.default_rng(1), np.arange(300) / 10
    text = text_of(np.c_[t, 100 + t + rng.normal(0, 0.5, 300), t / 10 + rng.normal(0, 0.57, 300)], "t,range,bearing")
    (tmp_path / "in.csv").write_text(text)
    done = relief_track("in.csv", *SIGMAS, "-o", "out.csv", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and "of 300 readings fit no track" in done.stderr and "--degrees" in done.stderr
    assert not (tmp_path / "out.csv").exists()
    assert track(tmp_path, text, "--degrees", *arguments)[1]["restarts"] == 0


def test_a_log_with_much_clutter_is_tracked_on_request(tmp_path):
    rng, rows = np.random.default_rng(2), simulated_log()
    is_clutter = (rng.random(len(rows)) < 0.45) & (np.arange(len(rows)) > 10)
    rows[is_clutter, 1:3] = rng.uniform([10, -3], [200, 3], (is_clutter.sum(), 2))
    assert track(tmp_path, text_of(rows, CLEAN.split()[0] + ",true_x,true_y"), "--clutter")[1]["error_m"] < 1.5
    assert "say --clutter" in relief_track(tmp_path / "in.csv", *SIGMAS, "--json").stderr


def three_targets():
    """Rows as in simulated_log, and the target's number. The targets are 2 m apart, and are seen unequally often."""
    first = simulated_log()
    logs = [np.c_[first + [0, 2 * k, 0, 0, 0, 0, k, 0], np.full(len(first), k)] for k in range(3)]
    rows = np.vstack([logs[0], logs[1][1::2], logs[2][2::3]])
    return rows[np.argsort(rows[:, 0], kind="stable")]


def track_with_ids(folder, rows, ids, *arguments):
    with open(folder / "ids.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [["ID", *CLEAN.split()[0].split(",")], *([i, *row[:6]] for i, row in zip(ids, rows))]
        )
    done = relief_track(folder / "ids.csv", *SIGMAS, "-o", folder / "out.csv", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    with open(folder / "out.csv", newline="") as file:
        header, *table = csv.reader(file)
    assert header == "t,x,y,vx,vy,var_x,cov_xy,var_y,id".split(",")
    return np.array([row[:-1] for row in table], float), [row[-1] for row in table], json.loads(done.stdout)


@pytest.mark.parametrize("arguments", [[], ["--smooth"]])
@pytest.mark.parametrize("sorted_by_id", [False, True])
def test_each_id_gets_the_track_that_it_would_get_alone(tmp_path, sorted_by_id, arguments):
    rows = three_targets()
    if sorted_by_id:
        rows = rows[np.argsort(rows[:, 8], kind="stable")]
    ids = [["Ship, red", "007", "4001e3"][int(k)] for k in rows[:, 8]]
    ours, written_ids, summary = track_with_ids(tmp_path, rows, ids, *arguments)
    assert written_ids == ids and (summary["targets"], summary["restarts"]) == (3, 0)
    assert summary["seconds"] == pytest.approx(np.ptp(rows[:, 0]))
    for k in range(3):
        own = rows[:, 8] == k
        assert (ours[own] == track(tmp_path, text_of(rows[own, :6]), *arguments)[0]).all()


def test_a_whole_number_is_one_id_however_it_is_written(tmp_path):
    _, ids, summary = track_with_ids(tmp_path, ROWS[:4], ["7", "7.0", "7.000e+00", "7,0"])
    assert ids == ["7"] * 4 and summary["targets"] == 1


def test_an_id_that_counts_the_rows_is_not_a_target(tmp_path):
    text = text_of(np.c_[np.arange(len(ROWS)), ROWS], "id," + CLEAN.split()[0])
    assert (track(tmp_path, text)[0] == track(tmp_path, CLEAN)[0]).all()


def test_the_truth_the_picture_and_the_page_follow_the_ids(tmp_path):
    rows = three_targets()
    by_falling_id = rows[np.argsort(-rows[:, 8], kind="stable")]
    (tmp_path / "gps.csv").write_text(text_of(by_falling_id[:, [0, 6, 7, 8]], "t,x,y,id"))
    outputs = ["--picture", tmp_path / "ids.png", "--html", tmp_path / "ids.html"]
    ours, _, summary = track_with_ids(tmp_path, rows, rows[:, 8], "--truth", tmp_path / "gps.csv", *outputs)
    assert summary["error_m"] == pytest.approx(np.sqrt(((ours[:, 1:3] - rows[:, 6:8]) ** 2).sum(axis=1).mean()))
    assert all(f"estimate {k}" in json.dumps(Page(tmp_path / "ids.html").about) for k in range(3))
    pixels = np.asarray(Image.open(tmp_path / "ids.png").convert("RGB"), int)[:, :-280]  # without the legend
    for colour in [0, 114, 178], [213, 94, 0], [86, 180, 233]:
        assert (abs(pixels - colour).sum(axis=2) < 40).sum() > 500

    (tmp_path / "gps.csv").write_text(text_of(simulated_log()[:, [0, 6, 7]], "t,x,y"))
    done = relief_track("ids.csv", *SIGMAS, "--truth", "gps.csv", "--json", cwd=tmp_path)
    assert done.returncode == 2 and "gps.csv: the readings are of 3 targets" in done.stderr


def test_the_picture_shows_the_track_where_it_is_at_equal_scales(tmp_path):
    """An L of 60 m east and then 30 m north, so that a flip or a stretch shows."""
    t = np.arange(0, 90, 0.1)
    x, y = np.minimum(t, 60) + 1000, np.maximum(t - 60, 0)
    text = text_of(np.c_[t, np.hypot(x, y), np.arctan2(y, x)], "t,range,bearing")
    track(tmp_path, text, "--sigma-bearing", 1e-4, "--smooth", "--picture", tmp_path / "l.png")
    pixels = np.asarray(Image.open(tmp_path / "l.png"), int)[:, :-280]
    down, across = np.nonzero(abs(pixels - [0, 114, 178]).sum(axis=2) < 40)
    assert np.ptp(across) / np.ptp(down) == pytest.approx(2, rel=0.04)
    assert down[across.argmin()] > down.max() - 12 and across[down.argmin()] > across.max() - 12


def test_the_demo_needs_no_data(tmp_path):
    assert relief_track("--demo", cwd=tmp_path).returncode == 0
    assert Image.open(tmp_path / "relief-track-demo.png").width > 600
    summary = json.loads(relief_track("--demo", "--json", "--html", "page.html", cwd=tmp_path).stdout)
    assert summary["wild"] > 0 and summary["error_m"] < summary["reading_error_m"] / 3
    assert (tmp_path / "page.html").read_text().startswith("<!doctype html>")
