"""The live node drives a rover over DDS. test_node.py runs these in a network namespace of their own."""

import math
import signal
from contextlib import contextmanager

import numpy as np
import pytest

from lap import YARD
from live import LATCHED, RELIABLE, Network, Node
from ros import ROS2
from rover import HALF_WIDTH, LIDAR_HEIGHT, PERIOD, RIG, TWIST_STAMPED, Rover, level_pose
from staged import pose, scan

STOP = (0, 0)


@pytest.fixture(scope="module", autouse=True)
def network():
    return Network()


@contextmanager
def started(folder, rover, *ros_arguments, drives=True):
    (folder / "rig.yaml").write_text(RIG)
    flags = ["--config", folder / "rig.yaml", *["--drive"] * drives]
    try:
        with Node(folder, *flags, "--ros-args", "-p", "use_sim_time:=true", *ros_arguments) as node:
            rover.run_until(lambda: node.has_logged('sensor "lidar"'))
            yield node
    finally:
        rover.participant.__del__()


def test_it_drives_round_a_boulder_to_its_goal(tmp_path):
    rover = Rover("/rover")
    with started(tmp_path, rover, "-r", "__ns:=/rover") as node:
        assert not rover.commands
        rover.set_off()
        first_tick, first_command = rover.ticks, len(rover.commands)
        rover.run_until(lambda: rover.state.startswith("arrived"))
        assert math.dist(rover.place[:2], (6, 0)) < 0.4 and rover.command == STOP
        assert rover.clearance > HALF_WIDTH and rover.ticks - first_tick < 40 / PERIOD
        assert len(rover.commands) - first_command >= rover.ticks - first_tick - 1

        path = next(path for path, _ in rover.take("/rover/relief/path") if path.poses)
        end = path.poses[-1].pose.position
        assert path.header.frame_id == "odom" and math.dist((end.x, end.y), (6, 0)) < 0.4
        rover.take("/rover/relief/state_marker")
        rover.run_until(lambda: any(m.text.startswith("arrived") for m, _ in rover.take("/rover/relief/state_marker")))
        offered = {p.topic_name: str(p.qos) for p in rover.publications()}
        for name, (kind, _) in rover.readers.items():
            assert f"typehash={ROS2.store.hash_rihs01(kind)};" in offered["rt" + name]
        assert node.stop() == 0


def test_it_takes_a_list_in_another_frame_and_stamps_its_commands(tmp_path):
    """The map's origin lies at (0, -1) in the odometry frame, and its x axis points along y."""
    rover = Rover(command_type=TWIST_STAMPED)
    mounts = ("base_link", "lidar", [0, 0, 0.8, 0, 0, 0, 1]), ("map", "odom", level_pose(1, 0, -math.pi / 2))
    rover.publish("/tf_static", ROS2.tf(0, *mounts), LATCHED)
    with started(tmp_path, rover):
        rover.send_goals([(1, -1.5, -math.pi / 2), (-1, -1.5, math.pi)], "map")
        rover.run_until(lambda: "goal 2 of 2" in rover.state)
        assert math.dist(rover.place[:2], (1.5, 0)) < 0.4
        rover.run_until(lambda: rover.state.startswith("arrived"))
        assert math.dist(rover.place[:2], (1.5, -2)) < 0.4 and math.sin(rover.place[2]) < -0.9
        header = rover.commands[-1][0].header
        assert header.frame_id == "base_link"
        assert header.stamp.sec + header.stamp.nanosec / 1e9 == pytest.approx(rover.time, abs=1)
        types = [p.type_name for p in rover.publications() if p.topic_name == "rt/cmd_vel"]
        assert types == ["geometry_msgs::msg::dds_::TwistStamped_"]


def test_it_stops_when_cancelled_or_given_a_goal_that_it_cannot_take(tmp_path):
    rover = Rover()
    with started(tmp_path, rover):
        for interrupt, state in (
            (lambda: rover.send("cancel_goal", ROS2.new("std_msgs/Empty")), "idle"),
            (lambda: rover.send_goals([]), "idle"),
            (
                lambda: rover.send_goal(1, 1, frame="moon"),
                "failed: the goal is refused: /tf does not lead from its frame",
            ),
            (lambda: rover.send_goal(math.nan, 1), "failed: the goal is refused: it holds a number that is not finite"),
        ):
            rover.set_off(20, -10)
            interrupt()
            rover.run_until(lambda: rover.state.startswith(state))
            for _ in range(20):
                rover.step()
            assert rover.command == STOP and rover.state.startswith(state)


def test_it_stops_when_the_frames_or_the_clock_stop(tmp_path):
    rover = Rover()
    rover.subscribe("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    rover.subscribe("/relief/heartbeat", "sensor_msgs/msg/PointCloud2", RELIABLE)
    with started(tmp_path, rover):
        rover.set_off(20, -10)
        rover.wait_until(lambda: rover.command == STOP and "clock" in rover.state)
        rover.run_until(lambda: rover.command[0] > 0.3)
        beat = rover.take("/relief/heartbeat")[-1][0]
        assert beat.header.frame_id == "base_link" and list(beat.data.view("<f4")) == [0, 0, 1000]

        blinded_at = rover.time
        rover.run_until(lambda: rover.command == STOP and "frames" in rover.state, lidar=False)
        assert rover.time - blinded_at < 2

        def levels():
            return [[status.level for status in message.status] for message, _ in rover.take("/diagnostics")]

        rover.run_until(lambda: [2, 2] in levels(), lidar=False)
        stamps = [beat.header.stamp for beat, _ in rover.take("/relief/heartbeat")]
        assert all(stamp.sec + stamp.nanosec / 1e9 < blinded_at + 0.001 for stamp in stamps)


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGTSTP])
def test_its_last_command_is_a_stop(tmp_path, stop_signal):
    rover = Rover()
    with started(tmp_path, rover, "-p", "navigation.odometry_timeout:=2") as node:
        rover.set_off()
        assert node.stop(stop_signal) == 0
        rover.listen()
        assert rover.command == STOP and rover.state == "idle: the node has stopped the robot"


def test_it_ignores_a_latched_goal_from_before_its_start(tmp_path):
    rover = Rover()
    rover.advertise("/goal_pose", "geometry_msgs/msg/PoseStamped", LATCHED)
    rover.publish("/goal_pose", ROS2.pose(0, level_pose(6, 0, 0)))
    with started(tmp_path, rover):
        for _ in range(10):
            rover.step()
        assert not rover.commands
        rover.set_off()


def test_without_drive_it_offers_no_command(tmp_path):
    rover = Rover()
    with started(tmp_path, rover, drives=False) as node:
        for _ in range(10):
            rover.publish("/goal_pose", ROS2.pose(rover.time, level_pose(6, 0, 0)))
            rover.step()
        offered = [p.topic_name for p in rover.publications()]
        assert "rt/relief/occupancy" in offered and "rt/cmd_vel" not in offered
        assert node.stop() == 0 and not rover.listen()


class RoverAmongSheds(Rover):
    """It has no odometry. In a blizzard its scans are full of returns, but fit nothing."""

    def __init__(self):
        super().__init__(has_odometry=False)
        self.is_in_blizzard = False

    def scan(self):
        if self.is_in_blizzard:
            return self.random.uniform(-15, 15, (3000, 3))
        x, y, yaw = self.place
        around = scan(YARD, pose(x, y, LIDAR_HEIGHT, yaw=math.degrees(yaw)), self.random)
        near = super().scan()
        return np.r_[near[np.hypot(*near.T[:2]) < 3.5], around[np.hypot(*around.T[:2]) > 3.5]]


def test_it_drives_by_its_own_poses_and_stops_when_tracking_is_lost(tmp_path):
    rover = RoverAmongSheds()
    with started(tmp_path, rover) as node:
        rover.set_off()
        rover.is_in_blizzard = True
        blinded_at = rover.time
        rover.run_until(lambda: rover.command == STOP and rover.state.startswith("halted"))
        assert rover.time - blinded_at < 1 and "the newest scan" in rover.state
        stopped_at = rover.place.copy()
        rover.run_until(lambda: "tracking was lost" in rover.state)
        assert np.array_equal(rover.place, stopped_at)

        rover.is_in_blizzard = False
        rover.run_until(lambda: rover.state.startswith("arrived"))
        assert math.dist(rover.place[:2], (6, 0)) < 0.4 and rover.clearance > HALF_WIDTH
        assert node.stop() == 0
