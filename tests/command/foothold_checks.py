"""The node's foothold markers, read by rosbags. test_footholds.py runs this in a network namespace of its own."""

import numpy as np
import pytest

from live import LATCHED, Network, Node, Robot
from ros import ROS2

TOPIC = "/relief/footholds"
TYPE = "visualization_msgs/msg/MarkerArray"
TIMEOUT = 30  # seconds


def vertices(marker):
    origin = marker.pose.position
    return np.array([[p.x, p.y, p.z] for p in marker.points]) + [origin.x, origin.y, origin.z]


def test_markers_come_once_something_subscribes(tmp_path):
    network = Network()  # noqa: F841 (It must outlive the robot.)
    robot = Robot()
    robot.publish("/tf_static", ROS2.mounts(0), LATCHED)
    robot.subscribe("/relief/occupancy", "nav_msgs/msg/OccupancyGrid")
    with Node(tmp_path, "--set", "footholds.margin=0.2") as node:
        robot.drive(TIMEOUT, camera=False, until=lambda: robot.take("/relief/occupancy"))
        last_unheard = max(robot.drive(0.5, camera=False).values())
        robot.subscribe(TOPIC, TYPE)
        heard = []
        robot.drive(TIMEOUT, camera=False, until=lambda: heard.extend(robot.take(TOPIC)) or heard)
        offered = next(p for p in robot.publications() if p.topic_name == "rt" + TOPIC)
        assert node.stop() == 0
    robot.participant.__del__()
    assert f"typehash={ROS2.store.hash_rihs01(TYPE)};" in str(offered.qos)
    message, sent_at = heard[0]
    assert sent_at > last_unheard  # The topic is latched, so an earlier message would have come first.

    outlines, insets = message.markers
    assert (outlines.ns, insets.ns) == ("outlines", "insets")
    for marker, edge in ((outlines, 3), (insets, 3 - 0.1 - 0.2)):
        assert (marker.header.frame_id, marker.type, marker.action) == ("odom", marker.LINE_LIST, marker.ADD)
        assert marker.color.a == 1 and marker.scale.x > 0 and not marker.mesh_use_embedded_materials
        x, y, z = vertices(marker).T
        over_ground = z - 0.1 * y
        assert np.minimum(abs(over_ground), abs(over_ground - 0.5)).max() < 0.02
        assert (x.min(), y.max()) == pytest.approx((-edge, edge), abs=0.01)
