"""ROS messages and bags of the test scene, written by the rosbags and mcap libraries.

A pose is a list of x, y, z, qx, qy, qz and qw. A bag is a list of rows of (time of recording, topic, message).
"""

import io
import struct

import numpy as np
from mcap.writer import CompressionType, Writer as McapWriter
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from scene import depth_image, lidar_scan

EXTRA_TYPES = {
    "livox_ros_driver2/msg/CustomPoint": "uint32 offset_time\nfloat32 x\nfloat32 y\nfloat32 z\nuint8 reflectivity\n"
    "uint8 tag\nuint8 line",
    "livox_ros_driver2/msg/CustomMsg": "std_msgs/Header header\nuint64 timebase\nuint32 point_num\nuint8 lidar_id\n"
    "uint8[3] rsvd\nlivox_ros_driver2/CustomPoint[] points",
    "point_cloud_interfaces/msg/CompressedPointCloud2": "std_msgs/Header header\nuint32 height\nuint32 width\n"
    "sensor_msgs/PointField[] fields\nbool is_bigendian\nuint32 point_step\nuint32 row_step\n"
    "uint8[] compressed_data\nbool is_dense\nstring format",
}
EXTRA_ROS1_TYPES = {"tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms"}
POINT_FIELD_DATATYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}
LIDAR_MOUNT = [0, 0, 1.5, 0, 0, 0, 1]
CAMERA_MOUNT = [0, -5, 2, 1, 0, 0, 0]
POSE_TIMES = [100, 100.25, 100.5, 100.75, 101]


def nanoseconds(time):
    return 1000 * round(time * 1e6)


def type_of(message):
    """A pair of a type's name and bytes stands for a message that is serialised already."""
    return message[0] if isinstance(message, tuple) else message.__msgtype__


class Ros:
    """Makes the messages and bags of one version of ROS."""

    def __init__(self, version):
        self.version = version
        self.store = get_typestore(Stores.ROS2_JAZZY if version == 2 else Stores.ROS1_NOETIC)
        extra_types = EXTRA_TYPES if version == 2 else {**EXTRA_TYPES, **EXTRA_ROS1_TYPES}
        for name, definition in extra_types.items():
            self.store.register(get_types_from_msg(definition, name))

    def new(self, name, *fields, **named_fields):
        return self.store.types[name.replace("/", "/msg/")](*fields, **named_fields)

    def encode(self, message, **options):
        if isinstance(message, tuple):
            return message[1]
        serialise = self.store.serialize_cdr if self.version == 2 else self.store.serialize_ros1
        return bytes(serialise(message, message.__msgtype__, **options))

    def header(self, time, frame):
        stamp = self.new("builtin_interfaces/Time", *divmod(nanoseconds(time), 10**9))
        sequence = {"seq": 0} if self.version == 1 else {}
        return self.new("std_msgs/Header", stamp=stamp, frame_id=frame, **sequence)

    def bare_pose(self, pose):
        position = self.new("geometry_msgs/Point", *pose[:3])
        return self.new("geometry_msgs/Pose", position, self.new("geometry_msgs/Quaternion", *pose[3:]))

    def transform(self, time, parent, child, pose):
        translation = self.new("geometry_msgs/Vector3", *pose[:3])
        transform = self.new("geometry_msgs/Transform", translation, self.new("geometry_msgs/Quaternion", *pose[3:]))
        return self.new("geometry_msgs/TransformStamped", self.header(time, parent), child, transform)

    def tf(self, time, *links):
        """Each link is (parent, child, pose)."""
        return self.new("tf2_msgs/TFMessage", [self.transform(time, *link) for link in links])

    def pose(self, time, pose, frame="odom"):
        return self.new("geometry_msgs/PoseStamped", self.header(time, frame), self.bare_pose(pose))

    def odometry(self, time, pose, child="base_link"):
        zero = self.new("geometry_msgs/Vector3", 0, 0, 0)
        covariance = np.zeros(36)
        twist = self.new("geometry_msgs/TwistWithCovariance", self.new("geometry_msgs/Twist", zero, zero), covariance)
        estimate = self.new("geometry_msgs/PoseWithCovariance", self.bare_pose(pose), covariance)
        return self.new("nav_msgs/Odometry", self.header(time, "odom"), child, estimate, twist)

    def cloud(self, time, points, /, frame="lidar", layout="x:f4 y:f4 z:f4", rows=1, padding=0, order="<", **values):
        """`padding` is the bytes after each row, and `values` fills other fields than x, y and z."""
        datatypes = dict(field.split(":") for field in layout.split())
        records = np.zeros(len(points), [(name, order + datatype) for name, datatype in datatypes.items()])
        for name, column in {**dict(zip("xyz", points.T)), **values}.items():
            records[name] = column
        fields = [
            self.new("sensor_msgs/PointField", name, records.dtype.fields[name][1], POINT_FIELD_DATATYPES[datatype], 1)
            for name, datatype in datatypes.items()
        ]
        data = np.pad(records.view("u1").reshape(rows, -1), ((0, 0), (0, padding)), constant_values=0x7F)
        return self.new(
            "sensor_msgs/PointCloud2",
            header=self.header(time, frame),
            height=rows,
            width=len(points) // rows,
            fields=fields,
            is_bigendian=order == ">",
            point_step=records.itemsize,
            row_step=data.shape[1],
            data=data.ravel(),
            is_dense=False,
        )

    def compressed_cloud(self, cloud, format_name, compress):
        shared = "header height width fields is_bigendian point_step row_step is_dense".split()
        return self.new(
            "point_cloud_interfaces/CompressedPointCloud2",
            compressed_data=np.frombuffer(compress(cloud.data.tobytes()), "u1"),
            format=format_name,
            **{name: getattr(cloud, name) for name in shared},
        )

    def livox(self, time, points, tags=0):
        tagged = zip(points.tolist(), np.broadcast_to(tags, len(points)).tolist())
        return self.new(
            "livox_ros_driver2/CustomMsg",
            header=self.header(time, "lidar"),
            timebase=nanoseconds(time),
            point_num=len(points),
            lidar_id=7,
            rsvd=np.zeros(3, "u1"),
            points=[self.new("livox_ros_driver2/CustomPoint", 0, *point, 1, tag, 3) for point, tag in tagged],
        )

    def image(self, time, pixels, encoding="16UC1", frame="camera_optical", padding=0):
        data = np.pad(pixels.view("u1").reshape(len(pixels), -1), ((0, 0), (0, padding)))
        return self.new(
            "sensor_msgs/Image",
            header=self.header(time, frame),
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding=encoding,
            is_bigendian=pixels.dtype.byteorder == ">",
            step=data.shape[1],
            data=data.ravel(),
        )

    def compressed_image(self, time, format_name, data):
        header = self.header(time, "camera_optical")
        return self.new("sensor_msgs/CompressedImage", header, format_name, np.frombuffer(data, "u1"))

    def compressed_depth(self, time, format_name, data, scale=0, shift=0):
        return self.compressed_image(time, format_name, struct.pack("<iff", 0, scale, shift) + data)

    def packed_image(self, image, format_name, compress):
        """An Image as image_transport's zstd and zlib plugins send it."""
        encoding = image.encoding.encode()
        layout = struct.pack("<IIBII", image.height, image.width, image.is_bigendian, image.step, len(encoding))
        data = np.frombuffer(layout + encoding + compress(image.data.tobytes()), "u1")
        return self.new("sensor_msgs/CompressedImage", image.header, format_name, data)

    def camera_info(self, time, size=(60, 80), lens=(100, 100, 39.5, 29.5), model="plumb_bob", d=(0,) * 5, binning=0):
        """`size` is the height and the width, and `lens` is fx, fy, cx and cy. ROS 1 has other names for the fields."""
        fx, fy, cx, cy = lens
        k = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])
        r = np.eye(3)
        p = np.c_[k, np.zeros(3)]
        roi = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        matrices = np.array(d, float), k.ravel(), r.ravel(), p.ravel()
        header = self.header(time, "camera_optical")
        return self.new("sensor_msgs/CameraInfo", header, *size, model, *matrices, binning, binning, roi)

    def mounts(self, time):
        return self.tf(time, ("base_link", "lidar", LIDAR_MOUNT), ("base_link", "camera_optical", CAMERA_MOUNT))

    def drive(self, scan=None, image=None, pose=None, mounts=None, depth_topic="/camera/depth/image", lateness=0.04):
        """The drive of the `recording` fixture, as a bag.

        `scan` and `image` make a message from a stamp and the robot's x. `pose` makes a topic and a message from a
        stamp and a pose. The poses are recorded `lateness` seconds after their stamps.
        """
        scan = scan or (lambda t, x: self.cloud(t, lidar_scan(x)))
        image = image or (lambda t, x: self.image(t, depth_image(x)))
        pose = pose or (lambda t, base: ("/tf", self.tf(t, ("odom", "base_link", base))))
        rows = [
            (100, "/tf_static", mounts or self.mounts(0)),
            (100.2, "/camera/depth/camera_info", self.camera_info(1)),
        ]
        rows += [(t + lateness, *pose(t, [t - 100, 0, 0, 0, 0, 0, 1])) for t in POSE_TIMES]
        rows += [(100 + x + 0.15, "/lidar/points", scan(100 + x, x)) for x in (0.1, 0.6)]
        rows += [(100 + x, depth_topic, image(100 + x, x)) for x in (0.2, 0.9)]
        return sorted(rows, key=lambda row: row[0])

    def write_mcap(self, path, rows, compression="zstd", chunk_size=1, **options):
        with open(path, "wb") as file:
            writer = McapWriter(file, chunk_size, CompressionType[compression.upper()], **options)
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


ROS1 = Ros(1)
ROS2 = Ros(2)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


def rvl_numbers(values):
    """Each run is its count of zeros, its count of readings, and each reading's zigzag difference from the last."""
    previous = 0
    while values:
        zeros = next((i for i, value in enumerate(values) if value), len(values))
        end = next((i for i in range(zeros, len(values)) if not values[i]), len(values))
        yield zeros
        yield end - zeros
        for value in values[zeros:end]:
            yield 2 * abs(value - previous) - (value < previous)
            previous = value
        values = values[end:]


def rvl(pixels):
    """A number becomes its octal digits, the lowest first, with 8 added to all but the last."""
    nibbles = ""
    for number in rvl_numbers(pixels.ravel().tolist()):
        digits = [int(digit) for digit in reversed(f"{number:o}")]
        nibbles += "".join(f"{digit + 8:x}" for digit in digits[:-1]) + str(digits[-1])
    words = [int(nibbles[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(nibbles), 8)]
    height, width = pixels.shape
    return np.array([width, height, *words], "<u4").tobytes()


def grid_map_value(message, layer, x, y):
    """The matrix is column-major. Its rows run towards -x and its columns towards -y, from the map's corner."""
    info = message.info
    matrix = message.data[message.layers.index(layer)]
    assert [dimension.label for dimension in matrix.layout.dim] == ["column_index", "row_index"]
    assert message.outer_start_index == message.inner_start_index == 0
    row = int((info.pose.position.x + info.length_x / 2 - x) // info.resolution)
    column = int((info.pose.position.y + info.length_y / 2 - y) // info.resolution)
    return matrix.data[column * matrix.layout.dim[1].size + row]


def occupancy_value(message, x, y):
    info = message.info
    row = int((y - info.origin.position.y) // info.resolution)
    column = int((x - info.origin.position.x) // info.resolution)
    return message.data[row * info.width + column]
