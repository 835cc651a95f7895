"""A robot on Eclipse's Python DDS client, with the rosbags library's serialisation. It needs a network of its own."""

import ctypes
import os
import signal
import socket
import subprocess
import time
from functools import cache

import numpy as np
from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
from cyclonedds.core import Policy, Qos
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from rosbags.interfaces import Nodetype
from rosbags.typesys import get_types_from_msg

from ros import ROS2
from scene import RELIEF, lidar_scan

DOMAIN = 37
CONFIGURATION = """<Discovery><ParticipantIndex>auto</ParticipantIndex>
<Peers><Peer address="127.0.0.1"/></Peers></Discovery>
<Internal><SocketReceiveBufferSize max="16MB"/></Internal>
<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>"""
LATCHED = Qos(Policy.Reliability.Reliable(0), Policy.Durability.TransientLocal, Policy.History.KeepLast(64))
RELIABLE = Qos(Policy.Reliability.Reliable(0), Policy.History.KeepLast(64))
BEST_EFFORT = Qos(Policy.Reliability.BestEffort)
for name, fields in {
    "GridMapInfo": "float64 resolution\nfloat64 length_x\nfloat64 length_y\ngeometry_msgs/Pose pose",
    "GridMap": "std_msgs/Header header\ngrid_map_msgs/GridMapInfo info\nstring[] layers\nstring[] basic_layers\n"
    "std_msgs/Float32MultiArray[] data\nuint16 outer_start_index\nuint16 inner_start_index",
}.items():
    ROS2.store.register(get_types_from_msg(fields, f"grid_map_msgs/msg/{name}"))


@cache
def dds_type(name):
    """The client checks samples against the whole type, but rosbags serialises them, being many times faster."""

    def field_type(kind, detail):
        if kind == Nodetype.BASE:
            return {"string": str, "bool": bool, "char": types.uint8}.get(detail[0]) or getattr(types, detail[0])
        if kind == Nodetype.NAME:
            return dds_type(detail)
        inner = field_type(*detail[0])
        return types.array[inner, detail[1]] if kind == Nodetype.ARRAY else types.sequence[inner]

    fields = {field: field_type(*kind) for field, kind in ROS2.store.fielddefs[name][1]}
    folder = "srv" if name.endswith(("_Request", "_Response")) else "msg"
    made = make_idl_struct(name.split("/")[-1], name.replace("/msg/", f"::{folder}::dds_::") + "_", fields)
    made.serialize = lambda self, **_: self.serialised
    made.deserialize = classmethod(lambda cls, data, **_: wrap_serialised(cls, data))
    return made


def wrap_serialised(kind, serialised):
    sample = object.__new__(kind)
    sample.serialised = serialised
    return sample


class Network:
    def __init__(self):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "DDS may run only where there is just loopback"
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        self.domain = Domain(DOMAIN, CONFIGURATION)


class Robot:
    def __init__(self):
        self.participant = DomainParticipant(DOMAIN)
        self.writers = {}
        self.readers = {}
        self.start = time.monotonic()
        self.sent = {}  # when each topic was last published, in nanoseconds
        self.earlier = set()
        self.earlier = {publication.key for publication in self.publications()}

    def topic(self, name, kind):
        return Topic(self.participant, "rt" + name if name.startswith("/") else name, dds_type(kind))

    def advertise(self, name, kind, qos=RELIABLE):
        self.writers[name] = DataWriter(self.participant, self.topic(name, kind), qos)

    def publish(self, name, message, qos=BEST_EFFORT):
        if name not in self.writers:
            self.advertise(name, message.__msgtype__, qos)
        sample = wrap_serialised(dds_type(message.__msgtype__), ROS2.encode(message))
        self.sent[name] = time.time_ns()
        self.writers[name].write(sample)

    def subscribe(self, name, kind, qos=LATCHED):
        self.readers[name] = kind, DataReader(self.participant, self.topic(name, kind), qos)

    def take(self, name):
        """Pairs of a message and the time at which it was published."""
        kind, reader = self.readers[name]
        samples = [sample for sample in reader.take(64) if sample.sample_info.valid_data]
        return [(ROS2.store.deserialize_cdr(s.serialised, kind), s.sample_info.source_timestamp) for s in samples]

    def publications(self):
        """Nodes that were killed before this robot began are left out. DDS takes a while to notice their end."""
        found = BuiltinDataReader(self.participant, BuiltinTopicDcpsPublication).read(1000)
        return [p for p in found if p.sample_info.valid_data and p.key not in self.earlier]

    def drive(self, seconds, camera=True, lidar=True, poses=True, until=lambda: False):
        """A 848 x 480 camera at 30 Hz, a lidar at 10 Hz, and poses at 30 Hz, along x at 5 cm a second.

        Returns the time at which the frame of each stamp was published.
        """
        down = (np.arange(480)[:, None] - 239.5) / 800 + np.zeros(848)
        image = np.round(1000 * 2.5 / (1 - 0.1 * down)).astype("u2")
        frames = {}
        for tick in range(round(30 * seconds)):
            time.sleep(1 / 30 - (time.monotonic() - self.start) % (1 / 30))
            stamp = round(1000 + time.monotonic() - self.start, 3)
            x = 0.05 * (stamp - 1000)
            if poses:
                self.publish("/tf", ROS2.tf(stamp + 0.002, ("odom", "base_link", [x, 0, 0, 0, 0, 0, 1])))
            if camera:
                self.publish("/camera/depth/camera_info", ROS2.camera_info(stamp, (480, 848), (800, 800, 423.5, 239.5)))
                self.publish("/camera/depth/image", ROS2.image(stamp, image))
                frames[stamp] = self.sent["/camera/depth/image"]
            if lidar and tick % 3 == 0:
                self.publish("/lidar/points", ROS2.cloud(stamp + 0.001, lidar_scan(x)))
                frames[round(stamp + 0.001, 3)] = self.sent["/lidar/points"]
            if until():
                break
        return frames


class Node:
    """A running `relief node`, which is killed at the end of a `with` block."""

    def __init__(self, folder, *flags, **environment):
        self.log = folder / "node.log"
        environment = {**os.environ, "ROS_DOMAIN_ID": str(DOMAIN), "ROS_LOCALHOST_ONLY": "1", **environment}
        with self.log.open("w") as log:
            command = [RELIEF, "node", "-o", folder / "out", *flags]
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def has_logged(self, words):
        return words in self.log.read_text()

    def processor_seconds(self):
        clock = ctypes.c_int()
        assert ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)) == 0
        return time.clock_gettime(clock.value)

    def stop(self, stop_signal=signal.SIGINT):
        self.process.send_signal(stop_signal)
        return self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        print(self.log.read_text())
