"""Times the node, by the CPU time of all its threads, while a client sends frames and takes the maps."""

import time
from pathlib import Path

from live import LATCHED, RELIABLE, ROS2, Node, Robot

from inputs import CAMERA_MOUNT, LIDAR_MOUNT, SCANS, Inputs, Times

PERIOD = 0.1  # seconds between frames
FIRST_FRAMES = 80  # These are not timed: the node is still finding its sensors, and waiting for poses.
FRAMES = 100
STILL = [0, 0, 0, 0, 0, 0, 1]
HEARTBEAT = "/relief/heartbeat"


def send_frame(robot: Robot, given: Inputs, feature: str) -> None:
    time.sleep(PERIOD - time.time() % PERIOD)
    stamp = time.time()
    if feature != "odometry":
        robot.publish("/odom", ROS2.odometry(stamp, STILL))
    if feature == "image":
        robot.publish("/camera/camera_info", ROS2.camera_info(stamp, given.image.shape, given.lens))
        robot.publish("/camera/depth", ROS2.image(stamp, given.image))
    else:
        robot.publish("/points", ROS2.cloud(stamp, given.scans[round(stamp / PERIOD) % SCANS]))


def seconds_a_frame(given: Inputs, folder: Path, feature: str) -> float:
    robot = Robot()
    mounts = ("base_link", "lidar", LIDAR_MOUNT), ("base_link", "camera_optical", CAMERA_MOUNT)
    robot.publish("/tf_static", ROS2.tf(0, *mounts), LATCHED)
    robot.subscribe(HEARTBEAT, "sensor_msgs/msg/PointCloud2", RELIABLE)
    robot.subscribe("/relief/occupancy", "nav_msgs/msg/OccupancyGrid")
    if feature == "footholds":
        robot.subscribe("/relief/footholds", "visualization_msgs/msg/MarkerArray")
    flags = ["--config", given.write_rig(folder, sensors=[])]
    if feature == "drive":
        robot.advertise("/goal_pose", "geometry_msgs/msg/PoseStamped")
        robot.subscribe("/cmd_vel", "geometry_msgs/msg/Twist", RELIABLE)
        flags += ["--drive", "--set", "clear_start=1"]
    with Node(folder, *flags) as node:
        for _ in range(FIRST_FRAMES):
            send_frame(robot, given, feature)
        if feature == "drive":
            robot.publish("/goal_pose", ROS2.pose(time.time(), [given.goal[0], *STILL[1:]]))
        robot.take(HEARTBEAT)
        mapped = 0
        start = node.processor_seconds()
        for _ in range(FRAMES):
            send_frame(robot, given, feature)
            mapped += len(robot.take(HEARTBEAT))
        seconds = node.processor_seconds() - start
    robot.participant.__del__()
    assert mapped > 0.9 * FRAMES, f"the node mapped only {mapped} of {FRAMES} frames"
    return seconds / mapped


def time_node(given: Inputs, folder: Path) -> Times:
    features = "scan", "image", "odometry", "footholds", "drive"
    return {feature: seconds_a_frame(given, folder, feature) for feature in features}
