"""Slips that users make, and forms that they bring. Each must give the right result, or a refusal that names the cause.

Lengths are in metres and times in seconds.
"""

from proving.mistakes import planning, recordings, states

MISTAKES = recordings.CASES + states.CASES + planning.CASES
