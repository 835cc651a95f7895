"""Judges `relief track` on a manoeuvring vehicle, against the best constant-velocity EKF for the same readings.

Units are metres, seconds and radians. Readings have rows of time, range and bearing.
"""

import subprocess
import tempfile

import numpy as np

from proving.common import Array, Figures, Options, Random, wrap_angle

PERIOD = 0.1
SPEED = 10
LEGS = 12
SIGMA_RANGE = 3.0
SIGMA_BEARING = np.radians(1.0)
SETTLING_READINGS = 30  # The first readings hold no outlier and are not judged, since no filter knows the speed yet.
OUTLIER_SHARE = 0.01
OUTLIER_NOISE_FACTOR = 20
LOST_SHARE = 0.05

# The reference filter takes the best of these process noise densities, in m^2/s^3, with the truth in hand.
NOISE_DENSITIES = (1, 2, 4, 8, 16, 32)
GATE_SIGMAS = 5  # Without a gate, outliers would decide the comparison.


def true_path(rng: Random) -> Array:
    """Gives straight legs around the sensor, joined by turns of 15 to 40 degrees a second."""
    path = [np.array([200.0, 0.0])]
    heading = np.pi / 2

    def advance() -> None:
        path.append(path[-1] + SPEED * PERIOD * np.array([np.cos(heading), np.sin(heading)]))

    for _ in range(LEGS):
        for _ in range(rng.integers(150, 300)):
            advance()
        x, y = path[-1]
        turn = wrap_angle(np.arctan2(-y, -x) - rng.uniform(0.6, 1.1) - heading)
        steps = 1 + int(abs(turn) / (np.radians(rng.uniform(15, 40)) * PERIOD))
        for _ in range(steps):
            heading += turn / steps
            advance()
    return np.array(path[1:])


def simulate(rng: Random) -> tuple[Array, Array]:
    """Gives the readings, and the true position at each."""
    path = true_path(rng)
    noise = rng.standard_normal(path.shape) * [SIGMA_RANGE, SIGMA_BEARING]
    is_outlier = rng.random((len(path) - SETTLING_READINGS, 1)) < OUTLIER_SHARE
    noise[SETTLING_READINGS:] *= np.where(is_outlier, OUTLIER_NOISE_FACTOR, 1)
    polar = np.c_[np.hypot(*path.T), np.arctan2(path[:, 1], path[:, 0])] + noise
    readings = np.c_[PERIOD * np.arange(len(path)), abs(polar[:, 0]), wrap_angle(polar[:, 1])]
    kept = rng.random(len(path)) > LOST_SHARE
    return readings[kept], path[kept]


def constant_velocity_track(readings: Array, density: float) -> Array:
    """Runs the textbook extended Kalman filter on x, y, vx and vy."""
    _, distance, bearing = readings[0]
    state = np.array([distance * np.cos(bearing), distance * np.sin(bearing), 0, 0])
    covariance = np.diag([25.0, 25, 200, 200])
    reading_noise = np.diag([SIGMA_RANGE, SIGMA_BEARING]) ** 2
    track = [state[:2]]
    for dt, (_, distance, bearing) in zip(np.diff(readings[:, 0]), readings[1:]):
        transition = np.eye(4) + dt * np.eye(4, k=2)
        process_noise = density * np.kron([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]], np.eye(2))
        state = transition @ state
        covariance = transition @ covariance @ transition.T + process_noise

        x, y = state[:2]
        r = np.hypot(x, y)
        jacobian = np.array([[x / r, y / r, 0, 0], [-y / r**2, x / r**2, 0, 0]])
        innovation = np.array([distance - r, wrap_angle(bearing - np.arctan2(y, x))])
        information = np.linalg.inv(jacobian @ covariance @ jacobian.T + reading_noise)
        if innovation @ information @ innovation < GATE_SIGMAS**2:
            gain = covariance @ jacobian.T @ information
            state = state + gain @ innovation
            covariance = (np.eye(4) - gain @ jacobian) @ covariance
        track.append(state[:2])
    return np.array(track)


def rmse(errors: Array) -> float:
    return float(np.sqrt((errors[SETTLING_READINGS:] ** 2).sum(axis=1).mean()))


def nees(errors: Array, table: Array) -> float:
    """Gives the mean squared error in sigmas, which is 2 if the covariance is honest."""
    x, y = errors.T
    xx = table["var_x"]
    xy = table["cov_xy"]
    yy = table["var_y"]
    squared_sigmas = (yy * x**2 - 2 * xy * x * y + xx * y**2) / (xx * yy - xy * xy)
    return float(np.mean(squared_sigmas[SETTLING_READINGS:]))


def run_tracker(relief: str, readings: Array, flags: list[str]) -> Array:
    with tempfile.TemporaryDirectory() as scratch:
        log = f"{scratch}/readings.csv"
        output = f"{scratch}/track.csv"
        np.savetxt(log, readings, "%.6f", ",", header="t,range,bearing", comments="")
        noise = ["--sigma-range", str(SIGMA_RANGE), "--sigma-bearing", str(SIGMA_BEARING)]
        subprocess.run([relief, "track", log, *noise, "-o", output, *flags], check=True, stdout=subprocess.DEVNULL)
        return np.genfromtxt(output, delimiter=",", names=True)


def measure(case: str, seed: int, options: Options) -> Figures:
    """The area has only one case."""
    readings, truth = simulate(np.random.default_rng(seed))
    best = min(rmse(constant_velocity_track(readings, density) - truth) for density in NOISE_DENSITIES)
    figures = {"best_constant_velocity_m": best}
    for name in ("filtered", "smoothed"):
        table = run_tracker(options.relief, readings, ["--smooth"] if name == "smoothed" else [])
        errors = np.c_[table["x"], table["y"]] - truth
        figures[f"{name}_ratio"] = rmse(errors) / best
        figures[f"{name}_nees"] = nees(errors, table)
    return {name: round(value, 3) for name, value in figures.items()}
