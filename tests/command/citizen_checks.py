"""The live node's names, parameters and neighbours. test_node.py runs these in a network namespace of their own."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from rosbags.typesys import get_types_from_msg

from live import RELIABLE, Network, Node
from live_checks import GRID, OCCUPANCY, TIMEOUT, TYPES
from ros import ROS2
from rover import Rover
from scene import RELIEF

SERVICES = {
    "list_parameters": ("ListParameters", "string[] prefixes\nuint64 depth", "ListParametersResult result"),
    "get_parameters": ("GetParameters", "string[] names", "ParameterValue[] values"),
    "describe_parameters": ("DescribeParameters", "string[] names", "ParameterDescriptor[] descriptors"),
    "set_parameters": ("SetParameters", "Parameter[] parameters", "SetParametersResult[] results"),
}
# ROS's middleware for Cyclone starts each request and response with these two numbers.
for service, request, response in SERVICES.values():
    for side, fields in (("Request", request), ("Response", response)):
        name = f"rcl_interfaces/msg/{service}_{side}"
        ROS2.store.register(get_types_from_msg(f"uint64 client\nint64 number\n{fields}", name))

VIEWER = """import time, live, live_checks
network = live.Network()
viewer = live.Robot()
for name in (live_checks.GRID, live_checks.OCCUPANCY):
    viewer.subscribe(name, live_checks.TYPES[name])
while True:
    for grid, _ in viewer.take(live_checks.GRID):
        print(grid.header.stamp.sec, flush=True)
    time.sleep(0.05)
"""


@pytest.fixture(scope="module", autouse=True)
def network():
    return Network()


@pytest.fixture
def robots():
    made = []
    yield made
    for robot in made:
        robot.participant.__del__()


def run_together(rovers, is_done):
    deadline = time.monotonic() + TIMEOUT
    while not is_done():
        assert time.monotonic() < deadline
        for rover in rovers:
            rover.step()


def call(robot, node_name, service, *fields):
    kind = f"rcl_interfaces/msg/{SERVICES[service][0]}"
    replies = f"rr{node_name}/{service}Reply"
    robot.subscribe(replies, kind + "_Response", RELIABLE)
    for _ in range(10 * TIMEOUT):
        request = ROS2.store.types[kind + "_Request"](7, 8, *fields)
        robot.publish(f"rq{node_name}/{service}Request", request, RELIABLE)
        time.sleep(0.1)
        for response, _ in robot.take(replies):
            assert (response.client, response.number) == (7, 8)
            return response
    pytest.fail(f"{service} was not answered")


def test_two_robots_stay_apart(robots, tmp_path):
    """Their frames have the same names. The third robot has a node, but is not switched on."""
    robots += [Rover("/a", real_time=True), Rover("/b", real_time=True)]
    robots[1].place[0] = 100
    for rover in robots:
        rover.subscribe(f"{rover.space}/relief/occupancy", TYPES[OCCUPANCY])
    robots[0].subscribe("/diagnostics", TYPES["/diagnostics"])
    for name in "abc":
        (tmp_path / name).mkdir()
    a, b, c = (Node(tmp_path / name, "--ros-args", "-r", f"__ns:=/{name}") for name in "abc")
    with a, b, c:
        for rover in robots:
            maps = []
            run_together(robots, lambda: maps.extend(rover.take(f"{rover.space}/relief/occupancy")) or maps)
            assert maps[-1][0].info.origin.position.x == pytest.approx(rover.place[0] - 10, abs=2)
        run_together(robots, lambda: c.has_logged("lies outside the namespace /c"))
        names = set()
        diagnostics = robots[0].take
        run_together(
            robots, lambda: names.update(m.status[0].name for m, _ in diagnostics("/diagnostics")) or len(names) == 3
        )
        assert names == {"a/relief: map", "b/relief: map", "c/relief: map"}
        assert not a.has_logged("/b/points is mapped") and not b.has_logged("/a/points is mapped")
        assert not c.has_logged("is mapped")


def test_it_looks_outside_its_namespace_on_a_network_with_one_robot(robots, tmp_path):
    robots.append(Rover(real_time=True))
    with Node(tmp_path, "--ros-args", "-r", "__ns:=/rover") as node:
        run_together(robots, lambda: node.has_logged('/points is mapped as sensor "lidar"'))


def test_it_takes_names_and_parameters_and_shows_them(robots, tmp_path):
    robots += [Rover("/a", real_time=True), Rover("/b", real_time=True)]
    rover = robots[0]
    rover.subscribe("/map", TYPES[OCCUPANCY])
    file = tmp_path / "parameters.yaml"
    file.write_text(
        "/**:\n  ros__parameters: {baud_rate: 9600, map: {size: 8.0}}\n"
        "fleet:\n  mapper:\n    ros__parameters:\n      robot: {max_step: 0.3, footprint: [1.0, 0.5]}\n"
        "/other: {ros__parameters: {map.size: 5}}\n"
    )
    rules = "__ns:=/fleet __node:=mapper ~/occupancy:=/map points:=/b/points odom:=/b/odom /tf_static:=/b/tf_static"
    remapping = [word for rule in rules.split() for word in ("-r", rule)]
    parameters = ["--params-file", file, "-p", "robot.max_step:=0.12", "--log-level", "info"]
    with Node(tmp_path, "--ros-args", *remapping, "--", "--set", "map.size=4", "--ros-args", *parameters) as node:
        maps = []
        run_together(robots, lambda: maps.extend(rover.take("/map")) or maps)
        assert maps[0][0].info.width == 80 and node.has_logged("parameters.yaml:2 is left to other nodes")

        listed = call(rover, "/fleet/mapper", "list_parameters", [], 0).result
        values = dict(zip(listed.names, call(rover, "/fleet/mapper", "get_parameters", listed.names).values))
        assert {"robot", "sensors.lidar"} <= set(listed.prefixes) and len(set(listed.names)) == len(listed.names)
        assert (values["robot.max_step"].type, values["robot.max_step"].double_value) == (3, 0.12)
        assert list(values["robot.footprint"].double_array_value) == [1, 0.5]
        assert (values["use_sim_time"].type, values["use_sim_time"].bool_value) == (1, False)
        assert values["compute.threads"].integer_value == 1
        assert values["sensors.lidar.topic"].string_value == "/b/points"
        assert values["ros.pose_topic"].string_value == "/b/odom"
        described = call(rover, "/fleet/mapper", "describe_parameters", ["map.size", "none"]).descriptors
        assert [(one.name, one.type, one.read_only) for one in described] == [("map.size", 3, True), ("", 0, True)]
        change = ROS2.new("rcl_interfaces/Parameter", "map.size", values["map.size"])
        assert not call(rover, "/fleet/mapper", "set_parameters", [change]).results[0].successful


def throttle(process):
    """Lets 10 Mbit/s through to the process's sockets, which is an eighth of what the maps need."""
    sockets = subprocess.check_output(["ss", "--udp", "--listening", "--numeric", "--processes"], text=True)
    ports = [re.search(r":(\d+) ", line)[1] for line in sockets.splitlines() if f"pid={process.pid}," in line]
    rules = ["qdisc add dev lo root handle 1: htb", "class add dev lo parent 1: classid 1:1 htb rate 10mbit"]
    rules += [f"filter add dev lo parent 1: protocol ip u32 match ip dport {port} 0xffff flowid 1:1" for port in ports]
    if not ports or subprocess.run(["tc", "-batch", "-"], input="\n".join(rules) + "\n", text=True).returncode:
        pytest.skip("this kernel cannot shape traffic")


@pytest.mark.parametrize("trouble", ["frozen", "slow"])
def test_a_viewer_in_trouble_holds_up_no_map(robots, tmp_path, trouble):
    """The viewer prints the stamp of each GridMap. While it is frozen, DDS counts it as alive for ten seconds."""
    if trouble == "slow" and "libddsc.so.0" not in subprocess.check_output(["ldd", RELIEF], text=True):
        pytest.skip("only with Cyclone DDS 0.10 does each subscriber have a queue")
    rover = Rover(real_time=True)
    robots.append(rover)
    for name in (GRID, OCCUPANCY):
        rover.subscribe(name, TYPES[name])
    seen = tmp_path / "stamps"
    with seen.open("w") as output:
        viewer = subprocess.Popen([sys.executable, "-B", "-c", VIEWER], stdout=output, cwd=Path(__file__).parent)
    try:
        with Node(tmp_path):
            rover.run_until(seen.read_text)
            if trouble == "slow":
                throttle(viewer)
            else:
                viewer.send_signal(signal.SIGSTOP)
            since = rover.time + 1
            counts = {GRID: 0, OCCUPANCY: 0}
            for name in counts:
                rover.take(name)
            for _ in range(80):
                rover.step()
                for name in counts:
                    counts[name] += len(rover.take(name))
            assert min(counts.values()) > 12  # There were 40 frames. At the slow viewer's pace, 5 maps would come.
            if trouble == "slow":
                rover.run_until(lambda: int(seen.read_text().split()[-1]) > since)
    finally:
        viewer.kill()
        viewer.wait()
        subprocess.run("tc qdisc delete dev lo root".split(), capture_output=True)


@pytest.mark.parametrize(
    "words, message",
    [
        ("-r __ns:=rover", "a namespace starts with a slash"),
        ("-p robot.max_stepp:=0.1", 'the nearest is "robot.max_step"'),
        ("-p use_sim_time:=maybe", "must be true or false"),
        ("--params-file missing.yaml", "missing.yaml"),
        ("-r __ns:=/a --drive", "put Relief's own flags before --ros-args"),
        ("-- --drive --still", "needs live poses"),
    ],
)
def test_a_wrong_argument_is_named(tmp_path, words, message):
    with Node(tmp_path, "--ros-args", *words.split()) as node:
        assert node.process.wait(60) == 2 and node.has_logged(message)
