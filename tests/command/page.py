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
        self.about, self.palette = report["about"], report["palette"]

    def bytes(self, name):
        return zlib.decompress(base64.b64decode(self.blocks[name] + "=="))

    def columns(self, name):
        data = np.frombuffer(self.bytes(name), np.uint8).astype(np.int64)
        starts = np.flatnonzero(np.r_[True, data[:-1] < 128])
        digit = np.arange(len(data)) - np.repeat(starts, np.diff(np.r_[starts, len(data)]))
        codes, columns = np.add.reduceat((data & 127) << 7 * digit, starts), []
        while len(codes):
            count, decimals = codes[:2]
            own, codes = np.split(codes[2:], [count])
            zigzag = np.maximum(own - 2, 0)
            values = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)) / 10.0**decimals
            columns.append(np.select([own == 0, own == 1], [math.nan, math.inf], values))
        return columns

    def level(self, level):
        """Each plane of a level of the pyramid as one array, with row 0 at the least y."""
        pyramid = self.about["pyramid"]
        side = pyramid["side"]
        planes = {name: np.full([side << pyramid["top"] - level] * 2, np.nan, "f4") for name in pyramid["planes"]}
        for name in self.blocks:
            if name.startswith(f"{level}-"):
                x, y = (side * int(part) for part in name.split("-")[1:])
                for plane, values in zip(planes.values(), self.columns(name)[1:]):
                    plane[np.ix_(range(y, y + side), range(x, x + side))] = values.reshape(side, side)
        return planes
