"""Chromium watches the live node's map. test_view.py runs this in a network namespace of its own."""

import re
import shutil
import threading
import time

import numpy as np
import pytest

from browser import Browser
from live import LATCHED, Network, Node, Robot
from ros import ROS2
from scene import lidar_scan

TIMEOUT = 120  # seconds
LETHAL = (70, 10, 70)
ABOVE_GROUND = (0, 90, 190)
PATH = (230, 0, 126)
BLOCK = (2.9, 0.9), (3.7, 2.1)  # its lowest and highest x and y
REASON = re.compile("Lethal: (obstacle|overhang|step)")
ADDRESS = "http://127.0.0.1:8740/"


@pytest.fixture(scope="module")
def network():
    return Network()


@pytest.fixture
def browser(network, tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    running = Browser(tmp_path / "profile", 760, 480)
    yield running
    running.close()


class Rover(threading.Thread):
    """Scans at 5 Hz from wherever `x` says. The scene's block is there only while `has_block` is set."""

    def __init__(self):
        super().__init__()
        self.robot = Robot()
        self.robot.publish("/tf_static", ROS2.mounts(0), LATCHED)
        self.x = 0
        self.has_block = False
        self.goal = None  # x and y, sent with each scan until it is taken back
        self.is_stopping = threading.Event()

    def run(self):
        while not self.is_stopping.wait(0.2 - time.monotonic() % 0.2):
            stamp = round(time.time(), 3)
            points = lidar_scan(self.x)
            if not self.has_block:
                points[:, 2] = 0.1 * points[:, 1] - 1.5
            for offset in -0.01, 0.01:
                self.robot.publish("/tf", ROS2.tf(stamp + offset, ("odom", "base_link", [self.x, 0, 0, 0, 0, 0, 1])))
            self.robot.publish("/lidar/points", ROS2.cloud(stamp, points))
            if goal := self.goal:
                self.robot.publish("/goal_pose", ROS2.pose(stamp, [*goal, 0, 0, 0, 0, 1]), LATCHED)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.is_stopping.set()
        self.join()
        self.robot.participant.__del__()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def alert_of(browser):
    return browser.run("document.getElementById('alert')?.textContent ?? ''")


def number_in(text):
    return float(re.search(r"-?[\d.]+", text.replace("−", "-"))[0])


def fact(browser, name):
    return number_in(browser.pairs("#facts").get(name, "0"))


def middle_of(browser, colour, tolerance):
    pixels = browser.find(colour, tolerance)
    return tuple(np.median(pixels, axis=0)) if len(pixels) > 8 else None


def shows_within(browser, colour, tolerance, low, high):
    """Points at the middle of what has the colour, and reads the place from the tooltip. The scene may move
    meanwhile, so try it until it holds."""
    pixel = middle_of(browser, colour, tolerance)
    if not pixel:
        return False
    browser.point(pixel)
    place = np.array([number_in(part) for part in browser.pairs("#tip").get("Place", "99, 99").split(",")])
    return (low < place).all() and (place < high).all()


def test_chromium_watches_the_map_change(browser, tmp_path):
    with Node(tmp_path, "--view", "--set", "map.size=14") as node:
        wait_until(lambda: node.has_logged(f"the live view is at {ADDRESS}"))
        browser.call("Page.navigate", url=ADDRESS)
        wait_until(lambda: alert_of(browser).startswith("No map: "))

        with Rover() as rover:
            wait_until(lambda: fact(browser, "Mapped") >= 53)  # of 9 m by 6 m
            wait_until(lambda: 4 < number_in(browser.pairs("#robot")["lidar"] + " 0") < 6)
            browser.press("From above")
            assert fact(browser, "Lethal") == 0 and not middle_of(browser, LETHAL, 12)

            rover.has_block = True
            wait_until(lambda: shows_within(browser, LETHAL, 12, *BLOCK) and REASON.fullmatch(browser.text("#tip b")))

            browser.press("Show the latest returns")
            wait_until(lambda: shows_within(browser, ABOVE_GROUND, 0, *BLOCK))
            assert number_in(browser.pairs("#fates")["above ground"]) == pytest.approx(100 * 0.6 / 54, abs=0.2)

            rover.x = 0.8
            wait_until(lambda: browser.pairs("#robot")["Place"] == "x 0.80 m, y 0.00 m")
            assert fact(browser, "Route") == 0.8

        wait_until(lambda: "no frame has arrived" in alert_of(browser))
        wait_until(lambda: browser.pairs("#robot")["lidar"].startswith("silent for"))
        assert not browser.problems()
        assert node.stop() == 0
    wait_until(lambda: alert_of(browser).startswith("No connection"))

    # The page finds a node that was started again, and shows no more of the old map.
    with Node(tmp_path, "--view"):
        wait_until(lambda: alert_of(browser).startswith("No map: "))
        assert browser.pairs("#facts") == {}


def test_it_shows_the_state_and_the_path_of_a_node_that_drives(browser, tmp_path):
    with Node(tmp_path, "--view", "--drive", "--set", "map.size=14") as node, Rover() as rover:
        wait_until(lambda: node.has_logged(ADDRESS))
        browser.call("Page.navigate", url=ADDRESS)
        wait_until(lambda: fact(browser, "Mapped") >= 53)
        browser.press("From above")
        assert browser.pairs("#facts")["State"] in ("idle", "halted") and not middle_of(browser, PATH, 12)
        rover.goal = (4, 0)
        wait_until(lambda: browser.pairs("#facts")["State"] not in ("idle", "halted"))
        rover.goal = None
        wait_until(lambda: shows_within(browser, PATH, 12, (1, -0.5), (4, 0.5)))


def test_the_returns_show_a_lidar_that_is_upside_down(browser, tmp_path):
    with Node(tmp_path, "--view", "--set", "sensors.lidar.mount=[0,0,1.5,1,0,0,0]") as node, Rover():
        wait_until(lambda: node.has_logged(ADDRESS))
        browser.call("Page.navigate", url=ADDRESS)
        wait_until(lambda: "upside down" in alert_of(browser) and browser.pairs("#facts"))
        browser.press("Show the latest returns")
        fates = wait_until(lambda: browser.pairs("#fates"))
        assert number_in(fates.get("ground", "0")) < 10 and not browser.problems()


def test_a_wrong_address_is_named(network, tmp_path):
    with Node(tmp_path, "--view-address", "127.0.0.1:port") as node:
        assert node.process.wait(TIMEOUT) == 2 and node.has_logged("the view's address")
