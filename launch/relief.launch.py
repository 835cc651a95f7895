"""Starts the node, as in: ros2 launch relief relief.launch.py config:=rig.yaml drive:=true namespace:=rover"""

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

ARGUMENTS = {
    "config": ("", "a rig.yaml that describes the robot"),
    "params_file": ("", "a ROS parameter file, whose settings go over those of config"),
    "output": ("", "the folder for the map; the default is relief-DATE-TIME"),
    "drive": ("false", "take goals on goal_pose, and publish commands on cmd_vel"),
    "namespace": ("", "the robot's namespace"),
    "use_sim_time": ("false", "take the time from /clock"),
}
SECONDS_TO_SAVE = "60"  # The node writes its map when it ends, and launch would kill it after ten seconds.


def start_node(context: Any) -> list[Any]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    words = ["node"]
    for flag in ("config", "output"):
        if given[flag]:
            words += [f"--{flag}", given[flag]]
    if IfCondition(given["drive"]).evaluate(context):
        words.append("--drive")
    parameters = [given["params_file"]] if given["params_file"] else []
    if IfCondition(given["use_sim_time"]).evaluate(context):
        parameters.append({"use_sim_time": True})
    node = Node(
        package="relief",
        executable="relief",
        arguments=words,
        namespace=given["namespace"] or None,
        parameters=parameters,
        output="screen",
        sigterm_timeout=SECONDS_TO_SAVE,
    )
    return [node]


def generate_launch_description() -> Any:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start_node)])
