"""Tests PNG's five filters, and its chunks, on files that are written here from the specification."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from scene import layers, relief, run_map


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(pixels, filters):
    """Row i has the filter `filters[i]`. The data lies in chunks of 1,000 bytes."""
    rows = pixels.astype(">u2").view("u1").astype(int)
    padded = np.pad(rows, ((1, 0), (2, 0)))
    left, above, corner = padded[1:, :-2], padded[:-1, 2:], padded[:-1, :-2]
    nearest = np.argmin([abs(left + above - corner - one) for one in (left, above, corner)], axis=0)
    predictions = np.array([0 * left, left, above, (left + above) // 2, np.choose(nearest, [left, above, corner])])
    residuals = rows - predictions[filters % 5, np.arange(len(rows))]
    data = zlib.compress(np.c_[filters, residuals % 256].astype("u1").tobytes())
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *pixels.shape[::-1], 16, 0, 0, 0, 0)) + chunk(b"tEXt", b"a\0b")
    body = b"".join(chunk(b"IDAT", data[i : i + 1000]) for i in range(0, len(data), 1000))
    return b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b"")


@pytest.fixture
def noisy(recording):
    pixels = np.asarray(Image.open(recording / "a.png"))
    return (pixels + np.random.default_rng(1).integers(-9, 10, pixels.shape)).astype("u2")


def test_every_filter_gives_the_same_map(recording, noisy, tmp_path):
    maps = []
    for filters in (np.zeros(60, int), np.arange(60) % 5, np.full(60, 4), np.full(60, 3)):
        (recording / "a.png").write_bytes(png(noisy, filters))
        assert (np.asarray(Image.open(recording / "a.png")) == noisy).all()
        maps.append(layers(run_map(recording, tmp_path / "out")))
    assert all(other == maps[0] for other in maps)


def test_damage_is_reported(recording, noisy, tmp_path):
    whole = png(noisy, np.ones(60, int))
    for damaged in (png(noisy, np.full(60, 5)), whole[:-20], whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]):
        (recording / "a.png").write_bytes(damaged)
        result = relief("map", recording, "-o", tmp_path / "out")
        assert result.returncode == 2 and "a.png" in result.stderr
