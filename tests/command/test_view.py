"""The live view's checks need the node, so they too run in a network namespace that holds only loopback."""

from test_node import run_isolated


def test_the_live_view():
    run_isolated("view_checks.py")
