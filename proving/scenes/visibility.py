"""Notes when each cell had been seen well enough that a map must know it. Lengths are in metres."""

import numpy as np

from proving.common import Array
from proving.scenes.ray_caster import GROUND
from proving.scenes.world import HAZARDS, World

CELL = 0.1
HALF_CELLS = 320  # The grid covers 64 m around the start, in the odometry frame.
MIN_FRAMES = 3  # One or two frames might be noise.
MIN_WALKER_RETURNS = 20

# A hazard counts where it is clearly higher than the robot's step, and clearly lower than the robot.
HAZARD_HEIGHTS = (0.25, 1.3)
# The mound counts on its flank, away from its foot and its top, where a fitted slope is gentler.
FLANK_DEPTH = 0.65
FLANK_HALF_WIDTH = 0.35


class Visibility:
    def __init__(self) -> None:
        cells = (2 * HALF_CELLS) ** 2
        self.frames = {kind: np.zeros(cells, "i4") for kind in ("ground", "hazard")}
        self.seen_since = {kind: np.full(cells, np.inf, "f4") for kind in self.frames}
        self.walkers: list[tuple[float, int]] = []  # The time and the walker's index, for each good view of one.

    def add_frame(self, world: World, time: float, points: Array, hits: Array) -> None:
        for walker in range(len(world.walkers(time))):
            if (hits == len(world.boxes) + walker).sum() >= MIN_WALKER_RETURNS:
                self.walkers.append((time, walker))

        # The ground comes last, because GROUND is the index -1.
        kinds = np.array([box.kind for box in world.boxes_at(time)] + ["ground"])
        x, y, z = points.T
        height = z - world.ground(x, y)
        on_flank = (hits == GROUND) & (abs(world.mound_distance(x, y) + FLANK_DEPTH) < FLANK_HALF_WIDTH)
        on_hazard = np.isin(kinds, HAZARDS)[hits] & (height > HAZARD_HEIGHTS[0]) & (height < HAZARD_HEIGHTS[1])
        on_ground = np.isin(kinds, ("ground", "slab"))[hits]

        column, row = (np.floor(world.to_odometry(points)[:, :2] / CELL).astype(int) + HALF_CELLS).T
        cells = row * 2 * HALF_CELLS + column
        for kind, chosen in (("ground", on_ground), ("hazard", on_hazard | on_flank)):
            self.frames[kind][np.unique(cells[chosen])] += 1
            np.minimum(self.seen_since[kind], time, out=self.seen_since[kind], where=self.frames[kind] >= MIN_FRAMES)
