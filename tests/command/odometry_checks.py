"""The live node without poses. test_own_poses_live.py runs these in a network namespace of their own."""

import time
from itertools import count

import numpy as np
import pytest
from cyclonedds.core import Policy, Qos
from cyclonedds.sub import DataReader

from lap import EPOCH, MOUNT, YARD, circle, imu
from live import LATCHED, Network, Node, Robot
from ros import ROS2
from scene import summary
from staged import CAMERA_MOUNT, INTRINSICS, depth, numbers, pose, scan

TIMEOUT = 60  # seconds
ODOMETRY = "/relief/odometry"
GRID = "/relief/grid_map"
SLOWNESS = 0.2  # of the lap's speed, so that a scan that gets lost on a busy machine does not matter


@pytest.fixture(scope="module")
def network():
    return Network()


class Rover(Robot):
    """It stands at the start of the lap until `has_started`, and publishes its lidar and a /tf without odometry."""

    def __init__(self):
        super().__init__()
        self.ticks = count()
        self.random = np.random.default_rng(1)
        self.has_started = False
        self.lap_time = 0
        self.truth = {}  # by stamp
        links = [("base_footprint", "base_link", pose(z=0.25)), ("base_link", "lidar", MOUNT)]
        links.append(("base_link", "camera_optical", CAMERA_MOUNT))
        self.publish("/tf_static", ROS2.tf(0, *((*link[:2], numbers(link[2])) for link in links)), LATCHED)
        self.subscribe(GRID, "grid_map_msgs/msg/GridMap")
        self.subscribe("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
        for name, kind in (ODOMETRY, "nav_msgs/msg/Odometry"), ("/tf", "tf2_msgs/msg/TFMessage"):
            reader = DataReader(self.participant, self.topic(name, kind), Qos(Policy.History.KeepLast(64)))
            self.readers[name] = kind, reader

    def run(self, until, poses=False, camera=False, gravity=None, is_blind=False):
        for _ in range(10 * TIMEOUT):
            time.sleep(0.1)
            stamp = round(EPOCH + next(self.ticks) / 10, 1)
            self.lap_time += 0.1 * SLOWNESS * self.has_started
            self.truth[stamp] = base = circle(self.lap_time)
            links = [("base_link", "wheel", numbers(pose(pitch=stamp % 90)))]
            links += [("odom", "base_footprint", numbers(pose(100, 0, -0.25) @ base))] * poses
            self.publish("/tf", ROS2.tf(stamp, *links))
            for step in range(10 if gravity else 0):
                self.publish("/lidar/imu", imu(ROS2, [stamp + step / 100, 0, 0, 0, *gravity], "lidar"))
            if camera:
                self.publish("/camera/depth", ROS2.image(stamp, depth(YARD, base @ CAMERA_MOUNT, self.random)))
                self.publish("/camera/camera_info", ROS2.camera_info(stamp, (120, 160), [*INTRINSICS.values()]))
            points = self.random.uniform(-15, 15, (3000, 3)) if is_blind else scan(YARD, base @ MOUNT, self.random)
            self.publish("/lidar/points", ROS2.cloud(stamp, points))
            if until():
                return
        pytest.fail("the node did not get there in time")

    def run_for(self, scans, **what):
        ticks = count(1)
        self.run(lambda: next(ticks) == scans, **what)

    def links(self):
        """The node's transforms since the last call, by parent and child."""
        links = (link for message, _ in self.take("/tf") for link in message.transforms)
        return {(link.header.frame_id, link.child_frame_id): link for link in links if link.child_frame_id != "wheel"}

    def position_at(self, header):
        return self.truth[round(header.stamp.sec + header.stamp.nanosec / 1e9, 1)][:3, 3]


@pytest.fixture
def rover(network):
    rover = Rover()
    yield rover
    rover.participant.__del__()


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def test_it_makes_and_publishes_poses_until_the_robots_own_come(rover, tmp_path):
    with Node(tmp_path) as node:
        rover.run(lambda: rover.take(ODOMETRY), camera=True)
        assert node.has_logged("there are no poses") and node.has_logged("found from the scans")
        rover.has_started = True
        rover.run_for(50, camera=True)
        odometry = rover.take(ODOMETRY)[-1][0]
        assert (odometry.header.frame_id, odometry.child_frame_id) == ("odom", "base_link")
        assert xyz(odometry.pose.pose.position) == pytest.approx(rover.position_at(odometry.header), abs=0.05)
        assert odometry.pose.pose.position.x > 0.2 and odometry.twist.twist.linear.x > 0.1
        assert node.has_logged("levelled by the ground")
        link = rover.links()["odom", "base_footprint"]
        assert xyz(link.transform.translation) == pytest.approx(rover.position_at(link.header) - [0, 0, 0.25], abs=0.05)
        assert "the poses come from the lidar" in rover.take("/diagnostics")[-1][0].status[0].message
        offered = next(p for p in rover.publications() if p.topic_name == "rt" + ODOMETRY)
        assert ROS2.store.hash_rihs01("nav_msgs/msg/Odometry") in str(offered.qos)

        rover.run(lambda: node.has_logged("the map starts again"), poses=True)
        rover.take(ODOMETRY)
        rover.run(lambda: any(grid.info.pose.position.x > 90 for grid, _ in rover.take(GRID)), poses=True)
        assert not rover.take(ODOMETRY) and node.stop() == 0
    assert "odometry" not in summary(tmp_path / "out")
    assert np.loadtxt(tmp_path / "out" / "trajectory.txt", ndmin=2)[:, 1].min() > 90

    # The state from before the handover opens, and holds the camera's frames too.
    with Node(tmp_path, "--resume", tmp_path / "out" / "state.relief.lidar") as node:
        rover.run(lambda: node.has_logged('sensor "camera"'), poses=True, camera=True)
        node.stop()
    rows = np.loadtxt(tmp_path / "out" / "trajectory.txt")
    own_times = rows[rows[:, 1] < 90, 0]
    assert len(own_times) > 1.5 * len(set(own_times))


def test_it_publishes_no_poses_while_the_robot_does(rover, tmp_path):
    with Node(tmp_path) as node:
        rover.run(lambda: rover.take(GRID), poses=True)
        assert not [p for p in rover.publications() if p.topic_name == "rt" + ODOMETRY] and node.stop() == 0


def test_on_request_it_ignores_the_robots_poses_uses_an_imu_and_knows_when_it_is_lost(rover, tmp_path):
    feeds = {"poses": True, "gravity": list(pose(pitch=8)[:3, :3] @ [0, 0, 9.81])}
    with Node(tmp_path, "--ignore-poses", "--set", "imu.topic=/lidar/imu") as node:
        rover.run(lambda: rover.take(ODOMETRY), **feeds)
        rover.run_for(20, **feeds)
        turn = rover.take(ODOMETRY)[-1][0].pose.pose.orientation
        assert np.degrees(2 * turn.y / turn.w) == pytest.approx(-8, abs=1.5)
        assert ("base_link", "lidar_odom") in rover.links() and rover.take(GRID)[-1][0].header.frame_id == "lidar_odom"
        rover.run(lambda: node.has_logged("tracking was lost"), is_blind=True, **feeds)
        assert node.stop() == 0
    odometry = summary(tmp_path / "out")["odometry"]
    assert odometry["levelled_by"] == "imu" and odometry["lost_after"]["position"] == pytest.approx([0, 0, 0], abs=0.1)


def test_it_says_that_it_rejects_an_imu_and_that_the_map_is_then_wrong(rover, tmp_path):
    """The IMU's gravity is sideways, and it feels no turn."""
    feeds = {"gravity": [0, 9.81, 0]}
    with Node(tmp_path, "--ignore-poses", "--set", "imu.topic=/lidar/imu") as node:
        rover.run(lambda: rover.take(ODOMETRY), **feeds)
        rover.run(lambda: node.has_logged("check imu.mount"), **feeds)
        rover.has_started = True
        rover.run(lambda: node.has_logged("so it is not used"), **feeds)
        rover.run(lambda: node.has_logged("had tilted the map"), **feeds)
