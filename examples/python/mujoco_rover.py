"""A two-wheeled rover with a lidar, in MuJoCo, drives round a wall that it has never seen. It needs no display."""

import sys

import mujoco
import numpy as np
from numpy.typing import NDArray

import relief

WHEEL_RADIUS = 0.15
TRACK_WIDTH = 0.6
LIDAR_HEIGHT = 0.7  # over the axle, which is the base
GOAL = (9, 0)
WORLD = f"""<mujoco><option timestep="0.005" integrator="implicitfast"/><worldbody>
  <geom type="plane" size="0 0 1"/>
  <geom name="wall" type="box" pos="4.5 0 0.4" size="0.2 1.5 0.4"/>
  <body name="rover" pos="0 0 {WHEEL_RADIUS}"><freejoint/>
    <geom group="1" type="box" size="0.35 0.25 0.05" mass="20"/>
    <geom group="1" size="0.05" pos="0.3 0 -0.098" mass="0.1" condim="1" priority="1"/>
    <geom group="1" size="0.05" pos="-0.3 0 -0.098" mass="0.1" condim="1" priority="1"/>
    <body pos="0 0.3 0"><joint name="left" axis="0 1 0"/><geom group="1" size="{WHEEL_RADIUS}" mass="2"/></body>
    <body pos="0 -0.3 0"><joint name="right" axis="0 1 0"/><geom group="1" size="{WHEEL_RADIUS}" mass="2"/></body>
  </body></worldbody>
  <actuator><velocity joint="left" kv="20"/><velocity joint="right" kv="20"/></actuator></mujoco>"""

model = mujoco.MjModel.from_xml_string(WORLD)
data = mujoco.MjData(model)
down, around = np.meshgrid(np.radians(np.linspace(-5, 55, 32)), np.radians(np.arange(0, 360, 2)))
beams = np.stack([np.cos(down) * np.cos(around), np.cos(down) * np.sin(around), -np.sin(down)], axis=-1).reshape(-1, 3)


def scan(pose: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points of one sweep, in the lidar's frame. Its beams pass through the rover, which is in group 1."""
    origin = (pose @ [0, 0, LIDAR_HEIGHT, 1])[:3]
    directions = (beams @ pose[:3, :3].T).ravel()
    groups = np.array([1, 0, 0, 0, 0, 0], np.uint8)
    hits, ranges = np.zeros(len(beams), np.int32), np.zeros(len(beams))
    mujoco.mj_multiRay(model, data, origin, directions, groups, 1, -1, hits, ranges, None, len(beams), 30)
    return (beams * ranges[:, None])[ranges > 0]


robot = {"drive": "differential", "footprint": [0.8, 0.9], "base_height": WHEEL_RADIUS, "max_step": 0.08}
mapper = relief.Mapping({"robot": {**robot, "track_width": TRACK_WIDTH, "mass_height": 0.2}, "speed": {"max": 1}})
lidar = mapper.add_sensor({"type": "lidar", "mount": [0, 0, LIDAR_HEIGHT, 0, 0, 0, 1]})
# A simulator runs ahead of real time, so it waits for each plan. A robot leaves that to the navigator's own thread.
navigator = relief.Navigator(mapper, {"clear_start": 1}, plan_in_line=True)
navigator.set_goals([GOAL])

for tick in range(1200):  # a minute, in steps of 50 ms
    mujoco.mj_forward(model, data)
    pose = np.eye(4)
    pose[:3] = np.c_[data.body("rover").xmat.reshape(3, 3), data.body("rover").xpos]
    navigator.add_odometry(data.time, pose)
    if tick % 2 == 0:
        mapper.add_cloud(lidar, scan(pose), data.time, pose)
    command = navigator.command(data.time)
    if command.state in ("arrived", "failed"):
        break
    data.ctrl = (command.speed + command.yaw_rate * TRACK_WIDTH / 2 * np.array([-1, 1])) / WHEEL_RADIUS
    mujoco.mj_step(model, data, nstep=10)
    if model.geom("wall").id in data.contact.geom:
        sys.exit("The rover hit the wall.")

print(f"{command.state} at ({pose[0, 3]:.2f}, {pose[1, 3]:.2f}) after {data.time:.1f} s: {command.reason}")
sys.exit(command.state != "arrived")
