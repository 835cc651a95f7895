"""Situations that real robots meet, staged with exact geometry and mapped with default settings.

Most follow a public bug report about another program, which the case names. The seed varies the sizes, the noise, and
how the scene lies on the grid. Lengths are in metres and times in seconds. The robot starts at the origin, facing x.
"""

from proving.situations import changes, people, poses, sensor_faults, slopes, thin, vegetation

SITUATIONS = changes.CASES + people.CASES + thin.CASES + slopes.CASES + poses.CASES + sensor_faults.CASES
VEGETATION = vegetation.CASES
