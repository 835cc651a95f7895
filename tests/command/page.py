"""Reads the data in a report with Python's own base64 and zlib."""

import base64
import json
import math
import re
import zlib

import numpy as np


class Page:
    def __init__(self, path):
        self.text = path.read_text()
        self.blocks = dict(re.findall(r'<script type="text/plain" id="block-([\w-]+)">([\w+/]*)</script>', self.text))
        report = json.loads(self.bytes("report"))
        self.about = report["about"]
        self.palette = report["palette"]

    def bytes(self, name):
        return zlib.decompress(base64.b64decode(self.blocks[name] + "=="))

    def columns(self, name):
        """Decodes the varints and zigzag differences that src/view/report_page.c describes."""
        data = np.frombuffer(self.bytes(name), np.uint8).astype(np.int64)
        starts = np.flatnonzero(np.r_[True, data[:-1] < 128])
        digit = np.arange(len(data)) - np.repeat(starts, np.diff(np.r_[starts, len(data)]))
        codes = np.add.reduceat((data & 127) << 7 * digit, starts)
        columns = []
        while len(codes):
            count, decimals = codes[:2]
            own, codes = np.split(codes[2:], [count])
            zigzag = np.maximum(own - 2, 0)
            values = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)) / 10.0**decimals
            columns.append(np.select([own == 0, own == 1], [math.nan, math.inf], values))
        return columns

    def tile(self, level, x, y):
        """A tile's planes by name, with row 0 at the smallest y."""
        pyramid = self.about["pyramid"]
        planes = np.reshape(self.columns(f"{level}-{x}-{y}")[1:], (-1, pyramid["side"], pyramid["side"]))
        return dict(zip(pyramid["planes"], planes))

    def tiles(self):
        return [tuple(map(int, name.split("-"))) for name in self.blocks if name[0].isdigit()]

    def finest(self):
        """Each plane of level 0, over the map's extent and north up."""
        pyramid = self.about["pyramid"]
        column, row, width, height = self.about["extent"]
        side = pyramid["side"]
        planes = {name: np.full([side << pyramid["top"]] * 2, np.nan) for name in pyramid["planes"]}
        for level, x, y in self.tiles():
            if level > 0:
                continue
            for name, values in self.tile(0, x, y).items():
                planes[name][np.ix_(np.arange(side) + side * y, np.arange(side) + side * x)] = values
        cells = np.ix_(np.arange(height)[::-1] + row, np.arange(width) + column)
        return {name: plane[cells] for name, plane in planes.items()}
