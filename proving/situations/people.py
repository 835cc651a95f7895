"""People and vehicles that move near the robot."""


from proving.common import percent
from proving.staging.cases import Case, Results
from proving.staging.geometry import Box, floor, person
from proving.staging.motion import straight
from proving.staging.sensors import Camera, Lidar
from proving.staging.stage import Stage


def person_stops(stage: Stage) -> Results:
    """Someone walks to the edge of the view and stands there, while the robot drives on and loses sight of them."""
    x = stage.vary(4.3, 0.1)
    worst = 0.0
    for stop in (1.9, 2.1, 2.3):

        def scene(time: float) -> list[Box]:
            return [floor(), person(x, min(stop, 1.4 * time))]

        grid = stage.map(scene, Camera(), seconds=4, motion=straight(1))
        worst = max(worst, percent(grid.free[grid.within((x - 0.3, x + 0.3), (stop - 0.3, stop + 0.3))]))
    return {"% of their place free": (worst, 90)}


def person_crosses(stage: Stage) -> Results:
    """Someone crosses in front of a camera; a second later the ground that it sees again is free."""
    x = stage.vary(2.8, 0.2)

    def scene(time: float) -> list[Box]:
        return [floor(), person(x, 1.4 * time - 3)]

    grid = stage.map(scene, Camera(), seconds=4)
    return {"trail cells not free": ((~grid.free[grid.within((x - 0.4, x + 0.4), (-1.5, 0.9))]).sum(), 0)}


def passing_car(stage: Stage) -> Results:
    """A car passes beside a lidar that looks down on its roof. The road that was known is still known."""
    y = stage.vary(3.5, 0.3)

    def scene(time: float) -> list[Box]:
        return [floor(), Box((6 * time - 22, 6 * time - 17.5), (y - 0.9, y + 0.9), (0.2, stage.vary(1.6, 0.01)))]

    grid = stage.map(scene, Lidar(1.9, fan=(-35, 5)), seconds=7, motion=straight(0.7))
    return {"% of road not free": (percent(~grid.free[grid.within((0, 7), (y - 1, y + 1))]), 0.2)}


def person_keeps_pace(stage: Stage) -> Results:
    """Someone walks just ahead of the robot, at its own speed. They are no part of it, and stay lethal."""
    ahead = stage.vary(1.4, 0.2)

    def scene(time: float) -> list[Box]:
        return [floor(), person(ahead + 1.2 * time, 0)]

    grid = stage.map(scene, Lidar(), seconds=8, motion=straight(1.2))
    return {"% unmarked": (grid.unmarked(ahead + 9.4, (-0.15, 0.15)), 0)}


CASES: list[Case] = [person_stops, person_crosses, passing_car, person_keeps_pace]
