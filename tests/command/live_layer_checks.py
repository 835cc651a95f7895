"""Pictures and fields on live topics. test_layers_in_bags.py runs this in a network namespace of its own."""

import time

from live import LATCHED, Network, Node, Robot
from painted import PAINTER_LENS, PAINTER_MOUNT, PLACES, TERRAIN, WATER, assert_classes, assert_grid_map, class_picture
from ros import LIDAR_MOUNT, ROS2, grid_map_value
from test_layers_in_bags import PAINTED, painted_cloud

GRID = "/relief/grid_map"
TIMEOUT = 60  # seconds


def test_it_paints_publishes_and_saves(tmp_path):
    network = Network()
    robot = Robot()
    mounts = ("base_link", "lidar", LIDAR_MOUNT), ("base_link", "camera_optical", PAINTER_MOUNT)
    robot.publish("/tf_static", ROS2.tf(0, *mounts), LATCHED)
    robot.subscribe(GRID, "grid_map_msgs/msg/GridMap")
    rig = f"layers: [{TERRAIN}, colour]\nsensors: [{{name: net, type: image, topic: {PAINTED}, layers: terrain}}]"
    (tmp_path / "rig.yaml").write_text(rig)
    grids = []
    with Node(tmp_path, "--config", tmp_path / "rig.yaml") as node:
        for tick in range(10 * TIMEOUT):
            time.sleep(0.1)
            stamp = 1000 + tick / 10
            robot.publish("/tf", ROS2.tf(stamp + 0.05, ("odom", "base_link", [0, 0, 0, 0, 0, 0, 1])))
            robot.publish("/lidar/points", painted_cloud(stamp, 0))
            robot.publish("/net/out/camera_info", ROS2.camera_info(stamp, (120, 160), PAINTER_LENS))
            robot.publish(PAINTED, ROS2.image(stamp - 0.2, class_picture(0)))
            grids += [grid for grid, _ in robot.take(GRID)]
            if grids and grid_map_value(grids[-1], "terrain", *PLACES[WATER]) == WATER:
                break
        assert node.stop() == 0
    assert_grid_map(grids[-1])
    stamps = [(grid.header.stamp.sec, grid.header.stamp.nanosec) for grid in grids]
    assert stamps == sorted(stamps)
    assert_classes(tmp_path / "out")
    robot.participant.__del__()
    del network
