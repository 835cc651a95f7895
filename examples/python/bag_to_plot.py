"""Usage: bag_to_plot.py BAG PICTURE.png. Maps a bag or a recording folder, and plots its elevation and its hazards."""

import sys

import matplotlib.pyplot as plt
import numpy as np

import relief

mapping = relief.map_recording(sys.argv[1], {"robot": {"max_step": 0.15}})
elevation = mapping.layer("elevation")
is_lethal = mapping.layer("cost").values == relief.Cost.LETHAL

image = plt.imshow(elevation.values, extent=elevation.extent, origin="lower")
plt.imshow(np.where(is_lethal, 1, np.nan), extent=elevation.extent, origin="lower", cmap="autumn")
plt.colorbar(image, label=f"elevation ({elevation.unit}); lethal ground is red")
plt.xlabel("x (m)")
plt.ylabel("y (m)")
plt.savefig(sys.argv[2])
