"""Writes clouds for the tests. LAS is written by laspy, and PCD and PLY by the code here."""

import struct

import laspy
import numpy as np


def lzf(data):
    """Writes a repeated run of 16 bytes as a copy and any other as a literal, so that both kinds of token occur."""
    window = 8192
    out = bytearray()
    last_start = {}
    for start in range(0, len(data), 16):
        run = data[start : start + 16]
        distance = start - last_start[run] - 1 if run in last_start else window
        if distance < window:
            out += bytes([7 << 5 | distance >> 8, 16 - 9, distance & 255])
        else:
            out += bytes([len(run) - 1]) + run
        last_start[run] = start
    return bytes(out)


def pcd(points, encoding):
    header = (
        f"VERSION 0.7\nFIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nWIDTH {len(points)}\nHEIGHT 1\nDATA {encoding}\n".encode()
    )
    if encoding == "ascii":
        return header + "".join(f"{x:.17g} {y:.17g} {z:.17g}\n" for x, y, z in points).encode()
    if encoding == "binary":
        return header + points.astype("<f8").tobytes()
    packed = lzf(points.T.astype("<f8").tobytes())
    return header + struct.pack("<II", len(packed), 24 * len(points)) + packed


def ply(points, encoding):
    """One element comes before the vertices, and one after."""
    header = (
        f"ply\nformat {encoding} 1.0\ncomment by a test, with commas; and more\nelement camera 1\nproperty short zoom\n"
        f"element vertex {len(points)}\nproperty uchar red\nproperty double z\nproperty float64 y\nproperty double x\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    if encoding == "ascii":
        return (
            header + ("7\n" + "".join(f"9 {z:.17g} {y:.17g} {x:.17g}\n" for x, y, z in points) + "3 0 1 2\n").encode()
        )
    table = np.zeros(len(points), [("red", "u1"), ("zyx", ">f8" if "big" in encoding else "<f8", 3)])
    table["zyx"] = points[:, ::-1]
    return header + bytes(2) + table.tobytes() + bytes(1)


def write_las(path, points, point_format=6, records=(), late_records=(), **fields):
    header = laspy.LasHeader(point_format=point_format, version="1.4" if point_format >= 6 else "1.2")
    header.scales = [2**-12] * 3
    header.offsets = np.floor(points[0])
    header.vlrs.extend(laspy.VLR("LASF_Projection", number, record_data=data) for number, data in records)
    las = laspy.LasData(header)
    las.evlrs = laspy.vlrs.vlrlist.VLRList(laspy.VLR("LASF_Projection", n, record_data=d) for n, d in late_records)
    las.x, las.y, las.z = points.T
    for name, values in fields.items():
        las[name] = values
    las.write(path)
    return path


def geo_keys(*pairs):
    """Makes the LAS record of GeoTIFF keys from pairs of a key and its value."""
    words = [1, 1, 0, len(pairs)] + [word for key, value in pairs for word in (key, 0, 1, value)]
    return 34735, struct.pack(f"<{len(words)}H", *words)
