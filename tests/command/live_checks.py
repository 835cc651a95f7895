"""The live node against another DDS client. test_node.py runs these in a network namespace of their own."""

import json
import signal
import time

import numpy as np
import pytest

from live import LATCHED, Network, Node, Robot
from ros import ROS2, grid_map_value, occupancy_value
from scene import run_map, value_at

TIMEOUT = 30  # seconds
GRID = "/relief/grid_map"
OCCUPANCY = "/relief/occupancy"
TYPES = {
    GRID: "grid_map_msgs/msg/GridMap",
    OCCUPANCY: "nav_msgs/msg/OccupancyGrid",
    "/diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
}


@pytest.fixture(scope="module")
def network():
    return Network()


@pytest.fixture
def robot(network):
    robot = Robot()
    robot.publish("/tf_static", ROS2.mounts(0), LATCHED)
    for name, kind in TYPES.items():
        robot.subscribe(name, kind)
    yield robot
    robot.participant.__del__()


def wait_for(node, words):
    for _ in range(10 * TIMEOUT):
        if node.has_logged(words):
            return
        time.sleep(0.1)
    pytest.fail(f"the node never said: {words}")


def status_of(robot):
    status = robot.take("/diagnostics")[-1][0].status[0]
    return status, {value.key: float(value.value) for value in status.values}


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_it_maps_publishes_and_saves(robot, tmp_path, stop_signal):
    robot.subscribe("ros_discovery_info", "rmw_dds_common/msg/ParticipantEntitiesInfo")
    with Node(tmp_path, "--set", "robot.turning_radius=2") as node:
        robot.drive(TIMEOUT, until=lambda: node.has_logged('sensor "camera"') and node.has_logged('sensor "lidar"'))
        robot.drive(2)
        grid = robot.take(GRID)[-1][0]
        occupancy = robot.take(OCCUPANCY)[-1][0]
        assert grid.header.frame_id == "odom" and occupancy_value(occupancy, 3.05, 1.55) == 100
        for x, y, height in ((3.35, 1.55, 0.655), (3.35, -1.55, -0.155), (0.35, -5.05, -0.505)):
            assert grid_map_value(grid, "elevation", x, y) == pytest.approx(height, abs=0.005)
        assert status_of(robot)[1]["frames"] > 0
        for name, kind in TYPES.items():
            offered = next(p for p in robot.publications() if p.topic_name == "rt" + name)
            assert f"typehash={ROS2.store.hash_rihs01(kind)};" in str(offered.qos)
        assert node.stop(stop_signal) == 0
    assert value_at(tmp_path / "out" / "elevation.tif", 3.35, 1.55) == pytest.approx(0.655, abs=0.005)
    assert "turning_radius: 2\n" in (tmp_path / "out" / "map_robot.yaml").read_text()

    frames = json.loads((tmp_path / "out" / "summary.json").read_text())["frames"]
    with Node(tmp_path, "--resume", tmp_path / "out" / "state.relief") as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged('sensor "lidar"'))
        robot.drive(0.5, camera=False)
        assert node.stop(stop_signal) == 0
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["frames"] >= frames
    assert value_at(tmp_path / "out" / "elevation.tif", 0.35, -5.05) == pytest.approx(-0.505, abs=0.005)


def test_a_killed_node_has_saved_all_but_the_last_ten_seconds(robot, recording, tmp_path):
    """It goes on from a map of another place, and is killed twice. Only its camera sees the ground at y = -5."""
    state = tmp_path / "out" / "state.relief"
    (recording / "poses.txt").write_text("100 50 0 0 0 0 0 1\n101 51 0 0 0 0 0 1\n")
    run_map(recording, tmp_path / "first", "--save", state)
    for camera in (False, True):
        with Node(tmp_path, "--resume", state) as node:
            robot.take(OCCUPANCY)
            robot.drive(TIMEOUT, camera=camera, until=lambda: node.has_logged('sensor "lidar"'))
            robot.drive(3, camera=camera)
            frames = status_of(robot)[1]["frames"]
            robot.drive(10, camera=False)
            assert node.stop(signal.SIGKILL) == -signal.SIGKILL and not node.has_logged("not saved")
        out = run_map(recording, tmp_path / "resumed", "--resume", state)
        assert json.loads((out / "summary.json").read_text())["frames"] >= frames > 4
        assert value_at(out / "elevation.tif", 3.35, 1.55) == pytest.approx(0.655, abs=0.01)
        assert value_at(out / "elevation.tif", 53.35, 1.55) == pytest.approx(0.655, abs=0.03)
    x = 0.05 * (time.monotonic() - robot.start - 11)
    assert value_at(out / "elevation.tif", x, -5.05) == pytest.approx(-0.505, abs=0.01)


def test_a_node_that_maps_nothing_leaves_the_state_untouched(robot, tmp_path):
    state = tmp_path / "site.relief"
    state.write_text("earlier")
    with Node(tmp_path, "--save", state, "--set", "sensors.lidar.min_range=50") as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged("no return is used"))
        assert node.stop() == 1 and node.has_logged("the map is empty")
    assert state.read_text() == "earlier" and sorted(tmp_path.iterdir()) == [node.log, state]


def test_it_says_when_it_cannot_save_and_goes_on_mapping(robot, tmp_path):
    state = tmp_path / "out" / "state.relief"
    with Node(tmp_path) as node:
        robot.drive(TIMEOUT, camera=False, until=state.exists)
        robot.drive(1, camera=False)
        state.unlink()
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged("not saved: cannot write"))
        robot.take(GRID)
        robot.drive(1.5, camera=False)
        status = status_of(robot)[0]
        assert status.level == 2 and "not saved: cannot write" in status.message and robot.take(GRID)
        assert node.stop() == 0 and state.exists()


@pytest.mark.parametrize("is_trusted", [False, True])
def test_it_names_a_wrong_mount_and_loses_nothing(robot, recording, tmp_path, is_trusted):
    state = tmp_path / "site.relief"
    run_map(recording, tmp_path / "first", "--save", state)
    saved = state.read_bytes()
    flags = ["--resume", state, "--save", state, "--set", "sensors.lidar.mount=[0,0,1.5,1,0,0,0]"]
    with Node(tmp_path, *flags, *["--trust-rig"] * is_trusted) as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged('sensor "lidar"'))
        robot.drive(2, camera=False)
        status, values = status_of(robot)
        assert values["frames"] > 10 and ("mount is upside down" in status.message) != is_trusted
        assert node.has_logged("wrong map: sensor lidar: the floor is not under the robot") != is_trusted
        assert node.stop() == (0 if is_trusted else 2)
    if not is_trusted:
        assert status.level != 0 and state.read_bytes() == saved and (tmp_path / "site.relief.partial").exists()


def test_it_says_why_there_is_no_map_and_takes_a_late_sensor(robot, tmp_path):
    with Node(tmp_path) as node:
        robot.publish("/odom", ROS2.odometry(0, [np.nan] * 7))  # so the node waits, and finds no poses of its own
        wait_for(node, "no map: there is no PointCloud2")
        robot.drive(TIMEOUT, camera=False, poses=False, until=lambda: node.has_logged("no map: there are no poses"))
        robot.drive(1, camera=False, poses=False)
        status = status_of(robot)[0]
        assert status.level == 2 and "there are no poses" in status.message and not robot.take(GRID)
        robot.drive(TIMEOUT, camera=False, until=lambda: robot.take(GRID))
        robot.drive(TIMEOUT, until=lambda: node.has_logged('sensor "camera"'))
        robot.drive(TIMEOUT, poses=False, until=lambda: node.has_logged("no map: the frames have no pose"))
        wait_for(node, "no map: no frame has arrived on")
        assert node.has_logged('sensor "camera"') and node.has_logged("the frames have no pose") and node.stop() == 0


def test_it_proposes_a_size_when_most_returns_fall_outside_the_window(robot, tmp_path):
    with Node(tmp_path, "--set", "map.size=3") as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged('sensor "lidar"'))
        robot.drive(2, camera=False)
        status = status_of(robot)[0]
        start = "mapping; most returns on /lidar/points fall outside the window, and map.size "
        assert status.level == 0 and status.message.startswith(start)
        assert 8 <= float(status.message.removeprefix(start).split()[0]) <= 16


def test_it_names_a_range_topic_that_it_cannot_read_even_if_that_starts_late(robot, tmp_path):
    scan = ROS2.new("sensor_msgs/LaserScan", ROS2.header(1000, "lidar"), *[0] * 7, np.ones(3, "f4"), np.ones(0, "f4"))
    with Node(tmp_path) as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged('sensor "lidar"'))
        robot.publish("/scan", scan)
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged("/scan is left out"))
        assert node.has_logged("/scan is left out: Relief cannot read its type")


def test_it_drops_old_frames_when_it_falls_behind(robot, tmp_path):
    with Node(tmp_path) as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: robot.take(OCCUPANCY))
        node.process.send_signal(signal.SIGSTOP)
        for stamp in np.arange(1100, 1102, 0.1):
            robot.publish("/tf", ROS2.tf(stamp, ("odom", "base_link", [0, 0, 0, 0, 0, 0, 1])))
        for stamp in np.arange(1100.1, 1101.1, 0.025):
            robot.publish("/lidar/points", ROS2.cloud(stamp, np.array([[2, 0, -1.5]])))
        node.process.send_signal(signal.SIGCONT)
        wait_for(node, "no map: no frame has arrived on")
        newest = robot.take(OCCUPANCY)[-1][0].header.stamp
        assert (newest.sec, round(newest.nanosec / 1e6)) == (1101, 75) and status_of(robot)[1]["dropped"] > 0


@pytest.mark.parametrize(
    "environment",
    [dict(ROS_DOMAIN_ID="38"), dict(ROS_LOCALHOST_ONLY="0", ROS_AUTOMATIC_DISCOVERY_RANGE="OFF")],
    ids=str,
)
def test_it_keeps_to_its_domain_and_range(robot, tmp_path, environment):
    with Node(tmp_path, **environment) as node:
        robot.drive(TIMEOUT, until=lambda: node.has_logged("no map"))
        assert (
            node.stop() == 1
            and node.has_logged("nothing is published in ROS domain")
            and not (tmp_path / "out").exists()
        )


def test_the_localhost_range_finds_the_robot(robot, tmp_path):
    with Node(tmp_path, ROS_LOCALHOST_ONLY="0", ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST") as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: node.has_logged('sensor "lidar"'))
        assert node.has_logged('sensor "lidar"')


@pytest.mark.parametrize("name, value", [("ROS_DOMAIN_ID", "x"), ("ROS_STATIC_PEERS", '"/><Peer')])
def test_a_wrong_variable_is_named(network, tmp_path, name, value):
    with Node(tmp_path, ROS_LOCALHOST_ONLY="0", **{name: value}) as node:
        assert node.process.wait(60) == 2 and node.has_logged(name)
