"""Tools for short drives through scenes of boxes, which the situations are written with."""
