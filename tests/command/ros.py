"""ROS messages and bags of the scene, written by the rosbags and mcap libraries."""

import io
import struct

import numpy as np
from mcap.writer import CompressionType, Writer as McapWriter
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from scene import depth_image, lidar_scan

LIVOX = {
    "livox_ros_driver2/msg/CustomPoint": "uint32 offset_time\nfloat32 x\nfloat32 y\nfloat32 z\nuint8 reflectivity\n"
    "uint8 tag\nuint8 line",
    "livox_ros_driver2/msg/CustomMsg": "std_msgs/Header header\nuint64 timebase\nuint32 point_num\nuint8 lidar_id\n"
    "uint8[3] rsvd\nlivox_ros_driver2/CustomPoint[] points",
}
FIELD_TYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}
LIDAR_MOUNT, CAMERA_MOUNT = [0, 0, 1.5, 0, 0, 0, 1], [0, -5, 2, 1, 0, 0, 0]
POSE_TIMES = [100, 100.25, 100.5, 100.75, 101]


def nanoseconds(time):
    return 1000 * round(time * 1e6)


class Ros:
    def __init__(self, version=2):
        self.version = version
        self.store = get_typestore(Stores.ROS2_JAZZY if version == 2 else Stores.ROS1_NOETIC)
        extra = {} if version == 2 else {"tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms"}
        for name, text in {**LIVOX, **extra}.items():
            self.store.register(get_types_from_msg(text, name))

    def new(self, name, *values):
        return self.store.types[name.replace("/", "/msg/")](*values)

    def encode(self, message, **options):
        if isinstance(message, tuple):
            return message[1]
        write = self.store.serialize_cdr if self.version == 2 else self.store.serialize_ros1
        return bytes(write(message, message.__msgtype__, **options))

    def header(self, time, frame):
        stamp = self.new("builtin_interfaces/Time", *divmod(nanoseconds(time), 10**9))
        return self.new("std_msgs/Header", *[0][: 2 - self.version], stamp, frame)

    def placed(self, kind, point, pose):
        parts = self.new(f"geometry_msgs/{point}", *pose[:3]), self.new("geometry_msgs/Quaternion", *pose[3:])
        return self.new(f"geometry_msgs/{kind}", *parts)

    def tf(self, time, *links):
        def stamped(parent, child, pose):
            placed = self.placed("Transform", "Vector3", pose)
            return self.new("geometry_msgs/TransformStamped", self.header(time, parent), child, placed)

        return self.new("tf2_msgs/TFMessage", [stamped(*link) for link in links])

    def pose(self, time, pose, frame="odom"):
        return self.new("geometry_msgs/PoseStamped", self.header(time, frame), self.placed("Pose", "Point", pose))

    def odometry(self, time, pose, child="base_link"):
        zero, spread = self.new("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
        twist = self.new("geometry_msgs/TwistWithCovariance", self.new("geometry_msgs/Twist", zero, zero), spread)
        placed = self.new("geometry_msgs/PoseWithCovariance", self.placed("Pose", "Point", pose), spread)
        return self.new("nav_msgs/Odometry", self.header(time, "odom"), child, placed, twist)

    def cloud(self, time, points, /, frame="lidar", layout="x:f4 y:f4 z:f4", rows=1, padding=0, order="<", **more):
        names, kinds = zip(*(field.split(":") for field in layout.split()))
        records = np.zeros(len(points), [(name, order + kind) for name, kind in zip(names, kinds)])
        for name, values in {**dict(zip("xyz", points.T)), **more}.items():
            records[name] = values
        fields = [
            self.new("sensor_msgs/PointField", name, records.dtype.fields[name][1], FIELD_TYPES[kind], 1)
            for name, kind in zip(names, kinds)
        ]
        data = np.pad(records.view("u1").reshape(rows, -1), ((0, 0), (0, padding)), constant_values=0x7F)
        shape = rows, len(points) // rows, fields, order == ">", records.itemsize, data.shape[1]
        return self.new("sensor_msgs/PointCloud2", self.header(time, frame), *shape, data.ravel(), False)

    def livox(self, time, points):
        points = [self.new("livox_ros_driver2/CustomPoint", 0, *point, 1, 2, 3) for point in points.tolist()]
        start = self.header(time, "lidar"), nanoseconds(time), len(points), 7, np.zeros(3, "u1")
        return self.new("livox_ros_driver2/CustomMsg", *start, points)

    def image(self, time, pixels, encoding="16UC1", frame="camera_optical", padding=0):
        data = np.pad(pixels.view("u1").reshape(len(pixels), -1), ((0, 0), (0, padding)))
        shape = *pixels.shape[:2], encoding, pixels.dtype.byteorder == ">", data.shape[1]
        return self.new("sensor_msgs/Image", self.header(time, frame), *shape, data.ravel())

    def compressed(self, time, form, data, scale=0, shift=0):
        data = np.frombuffer(struct.pack("<iff", 0, scale, shift) + data, "u1")
        return self.new("sensor_msgs/CompressedImage", self.header(time, "camera_optical"), form, data)

    def camera_info(self, time, size=(60, 80), lens=(100, 100, 39.5, 29.5), model="plumb_bob", d=(0,) * 5, binning=0):
        k = np.array([[lens[0], 0, lens[2]], [0, lens[1], lens[3]], [0, 0, 1.0]])
        numbers = np.array(d, float), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel(), binning, binning
        region = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        return self.new("sensor_msgs/CameraInfo", self.header(time, "camera_optical"), *size, model, *numbers, region)

    def mounts(self, time):
        return self.tf(time, ("base_link", "lidar", LIDAR_MOUNT), ("base_link", "camera_optical", CAMERA_MOUNT))

    def drive(self, scan=None, image=None, pose=None, mounts=None, depth_topic="/camera/depth/image", lateness=0.04):
        """The drive of the `recording` fixture, as rows of (time of recording, topic, message)."""
        scan = scan or (lambda t, x: self.cloud(t, lidar_scan(x)))
        image = image or (lambda t, x: self.image(t, depth_image(x)))
        pose = pose or (lambda t, p: ("/tf", self.tf(t, ("odom", "base_link", p))))
        rows = [
            (100, "/tf_static", mounts or self.mounts(0)),
            (100.2, "/camera/depth/camera_info", self.camera_info(1)),
        ]
        rows += [(t + lateness, *pose(t, [t - 100, 0, 0, 0, 0, 0, 1])) for t in POSE_TIMES]
        rows += [(100 + x + 0.15, "/lidar/points", scan(100 + x, x)) for x in (0.1, 0.6)]
        rows += [(100 + x, depth_topic, image(100 + x, x)) for x in (0.2, 0.9)]
        return sorted(rows, key=lambda row: row[0])

    def write_mcap(self, path, rows, compression="zstd", **options):
        with open(path, "wb") as file:
            writer = McapWriter(file, compression=CompressionType[compression.upper()], **{"chunk_size": 1, **options})
            writer.start()
            channels = {}
            for time, topic, message in rows:
                if topic not in channels:
                    schema = writer.register_schema(type_of(message), "", b"")
                    channels[topic] = writer.register_channel(topic, "cdr" if self.version == 2 else "ros1", schema)
                writer.add_message(channels[topic], nanoseconds(time), self.encode(message), nanoseconds(time))
            writer.finish()
        return path

    def write_bag(self, path, rows, storage="SQLITE3", compression=None):
        if self.version == 1:
            writer = rosbag1.Writer(path)
            writer.chunk_threshold = 1
            if compression:
                writer.set_compression(writer.CompressionFormat[compression])
        else:
            writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
            if compression:
                writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        with writer:
            connections = {}
            for time, topic, message in rows:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, type_of(message), typestore=self.store)
                writer.write(connections[topic], nanoseconds(time), self.encode(message))
        return path


def type_of(message):
    """A pair of a type and bytes stands for a message that is serialised already."""
    return message[0] if isinstance(message, tuple) else message.__msgtype__


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


def rvl(pixels):
    numbers, previous, values = [], 0, pixels.ravel().tolist()
    while values:
        zeros = next((i for i, value in enumerate(values) if value), len(values))
        end = next((i for i in range(zeros, len(values)) if not values[i]), len(values))
        numbers += [zeros, end - zeros]
        for value in values[zeros:end]:
            numbers.append(2 * abs(value - previous) - (value < previous))
            previous = value
        values = values[end:]
    digits = ""
    for number in numbers:
        octal = [int(digit) for digit in reversed(f"{number:o}")]
        digits += "".join(f"{digit + 8:x}" for digit in octal[:-1]) + str(octal[-1])
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return np.array([*pixels.shape[::-1], *words], "<u4").tobytes()


ROS1, ROS2 = Ros(1), Ros(2)


def grid_map_value(message, layer, x, y):
    """The matrix is column-major. Its rows run towards -x and its columns towards -y, from the map's corner."""
    info, matrix = message.info, message.data[message.layers.index(layer)]
    assert [dimension.label for dimension in matrix.layout.dim] == ["column_index", "row_index"]
    assert message.outer_start_index == message.inner_start_index == 0
    row = int((info.pose.position.x + info.length_x / 2 - x) // info.resolution)
    column = int((info.pose.position.y + info.length_y / 2 - y) // info.resolution)
    return matrix.data[column * matrix.layout.dim[1].size + row]


def occupancy_value(message, x, y):
    info, corner = message.info, message.info.origin.position
    return message.data[int((y - corner.y) // info.resolution) * info.width + int((x - corner.x) // info.resolution)]
