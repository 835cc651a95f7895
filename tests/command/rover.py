"""A differential rover with a lidar, on level ground with one boulder. It drives as the live node tells it."""

import math
import time

import numpy as np

from live import LATCHED, RELIABLE, Robot
from ros import ROS2

TIMEOUT = 60  # seconds of real time, for anything that must happen
PERIOD = 0.05
BOULDER = np.array([3.0, 0.1, 0.0])
BOULDER_RADIUS = 0.5
LIDAR_HEIGHT = 0.8
HALF_WIDTH = 0.25
TWIST = "geometry_msgs/msg/Twist"
TWIST_STAMPED = "geometry_msgs/msg/TwistStamped"
RIG = """robot: {drive: differential, footprint: [0.6, 0.5], height: 0.9, max_step: 0.1}
speed: {max: 1.2}
clear_start: 1
"""
OUTPUTS = {"state": "std_msgs/msg/String", "path": "nav_msgs/msg/Path", "state_marker": "visualization_msgs/msg/Marker"}


def level_pose(x, y, yaw):
    return [x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)]


class Rover(Robot):
    """With `real_time` it follows the system's clock. Otherwise it publishes /clock, and waits for each command."""

    def __init__(self, space="", command_type=TWIST, real_time=False, rings=32, has_odometry=True):
        super().__init__()
        self.space = space
        self.real_time = real_time
        self.has_odometry = has_odometry
        self.place = np.zeros(3)  # x, y and yaw
        self.command = (0.0, 0.0)
        self.commands = []  # each message, with the time at which it was published
        self.ticks = 0
        self.time = 100.0
        self.state = ""
        self.clearance = math.inf  # the least so far, from the base to the boulder
        self.random = np.random.default_rng(1)
        self.downs = np.arctan2(LIDAR_HEIGHT, np.geomspace(0.4, 7, rings))
        self.publish(
            f"{space}/tf_static", ROS2.tf(0, ("base_link", "lidar", [0, 0, LIDAR_HEIGHT, 0, 0, 0, 1])), LATCHED
        )
        self.subscribe(f"{space}/cmd_vel", command_type, RELIABLE)
        for name, kind in OUTPUTS.items():
            self.subscribe(f"{space}/relief/{name}", kind)
        self.advertise(f"{space}/goal_pose", "geometry_msgs/msg/PoseStamped")
        self.advertise(f"{space}/goal_poses", "nav_msgs/msg/Path")
        self.advertise(f"{space}/cancel_goal", "std_msgs/msg/Empty")

    def scan(self):
        around = np.linspace(0, 2 * np.pi, 360, endpoint=False) + self.random.uniform(0, 0.02)
        around, down = (grid.ravel() for grid in np.meshgrid(around, self.downs * self.random.uniform(0.95, 1.05)))
        rays = np.c_[np.cos(down) * np.cos(around), np.cos(down) * np.sin(around), -np.sin(down)]
        x, y, yaw = self.place
        offset = complex(*(BOULDER[:2] - [x, y])) * np.exp(-1j * yaw)
        centre = np.array([offset.real, offset.imag, BOULDER[2] - LIDAR_HEIGHT])
        along = rays @ centre
        inside = BOULDER_RADIUS**2 - centre @ centre + along**2
        to_boulder = np.where((inside > 0) & (along > 0), along - np.sqrt(abs(inside)), np.inf)
        return rays * np.minimum(LIDAR_HEIGHT / np.sin(down), to_boulder)[:, None]

    def listen(self):
        """Tells whether a command has come."""
        for message, _ in self.take(f"{self.space}/relief/state"):
            self.state = message.data
        taken = self.take(f"{self.space}/cmd_vel")
        self.commands += taken
        for message, _ in taken:
            twist = getattr(message, "twist", message)
            self.command = twist.linear.x, twist.angular.z
        return bool(taken)

    def step(self, lidar=True):
        self.ticks += 1
        self.time = time.time() if self.real_time else 100 + PERIOD * self.ticks
        if self.has_odometry:
            self.publish(f"{self.space}/odom", ROS2.odometry(self.time, level_pose(*self.place)))
        if lidar and self.ticks % 2:
            self.publish(f"{self.space}/points", ROS2.cloud(self.time, self.scan()))
        if self.real_time:
            time.sleep(PERIOD - time.time() % PERIOD)
            self.listen()
        else:
            self.publish("/clock", ROS2.new("rosgraph_msgs/Clock", ROS2.header(self.time, "").stamp))
            deadline = time.monotonic() + (2 if self.commands else PERIOD)
            while not self.listen() and time.monotonic() < deadline:
                time.sleep(0.001)
        speed, yaw_rate = self.command
        self.place += PERIOD * np.array([speed * math.cos(self.place[2]), speed * math.sin(self.place[2]), yaw_rate])
        self.clearance = min(self.clearance, math.dist(self.place[:2], BOULDER[:2]) - BOULDER_RADIUS)

    def run_until(self, is_done, **options):
        deadline = time.monotonic() + TIMEOUT
        while not is_done():
            assert time.monotonic() < deadline, f"at {self.place}: {self.state}"
            self.step(**options)

    def wait_until(self, is_done):
        """It publishes nothing meanwhile."""
        deadline = time.monotonic() + TIMEOUT
        while not is_done():
            assert time.monotonic() < deadline, self.state
            time.sleep(0.01)
            self.listen()

    def send(self, name, message):
        """It first waits for the node to listen."""
        self.run_until(self.writers[f"{self.space}/{name}"].get_matched_subscriptions)
        self.publish(f"{self.space}/{name}", message)

    def send_goal(self, x, y, yaw=0, frame="odom"):
        self.send("goal_pose", ROS2.pose(self.time, level_pose(x, y, yaw), frame))

    def send_goals(self, goals, frame="odom"):
        poses = [ROS2.pose(self.time, level_pose(*goal), "") for goal in goals]
        self.send("goal_poses", ROS2.new("nav_msgs/Path", ROS2.header(self.time, frame), poses))

    def set_off(self, x=6, y=0):
        self.send_goal(x, y)
        self.run_until(lambda: self.command[0] > 0.3)
