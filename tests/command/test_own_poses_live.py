"""The live node finds and publishes poses only while nothing else gives any."""

from test_node import run_isolated


def test_the_node_without_poses():
    run_isolated("odometry_checks.py")
