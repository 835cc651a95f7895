"""trajectory.txt holds the pose of each frame that was mapped."""

import numpy as np

from scene import run_map


def test_each_frame_has_its_interpolated_pose(clean_map):
    expected = [[100 + x, x, 0, 0, 0, 0, 0, 1] for x in (0.1, 0.2, 0.6, 0.9)]
    np.testing.assert_allclose(np.loadtxt(clean_map / "trajectory.txt", delimiter=" "), expected, atol=1e-6)


def test_a_resumed_map_has_the_whole_trajectory(tmp_path, recording, clean_map):
    run_map(recording, tmp_path / "half", "--until", 0.5, "--save", tmp_path / "state")
    resumed = run_map(recording, tmp_path / "resumed", "--resume", tmp_path / "state")
    assert len(np.loadtxt(tmp_path / "half" / "trajectory.txt")) == 2
    assert (resumed / "trajectory.txt").read_text() == (clean_map / "trajectory.txt").read_text()
