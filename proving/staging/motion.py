"""Ways for the robot to move along x. Each gives the base's pose for a time in seconds."""

from typing import Callable

import numpy as np

from proving.common import Array
from proving.staging.geometry import pose

Motion = Callable[[float], Array]


def standing(time: float) -> Array:
    return pose()


def straight(speed: float, stop: float = np.inf) -> Motion:
    return lambda time: pose(min(speed * time, stop))


def over_profile(height: Callable[[float], float], speed: float, wheelbase: float = 0.8) -> Motion:
    """Both axles follow the ground, whose height is given for each x."""

    def motion(time: float) -> Array:
        rear = height(speed * time - wheelbase / 2)
        front = height(speed * time + wheelbase / 2)
        return pose(speed * time, 0, (rear + front) / 2, pitch=np.degrees(np.arctan2(rear - front, wheelbase)))

    return motion


def trot(speed: float) -> Motion:
    """A legged robot's base bounces by 2 cm, pitches by 3 degrees and rolls by 2."""

    def motion(time: float) -> Array:
        phase = 13 * time
        return pose(speed * time, 0, 0.02 * np.sin(2 * phase), pitch=3 * np.sin(phase), roll=2 * np.sin(phase + 1))

    return motion
