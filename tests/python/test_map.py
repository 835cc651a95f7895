"""The mapper and its queries, on the plane z = 0.1 y with a block."""

import gc
import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image

import relief
import scene
from conftest import LIDAR, all_bytes, cell_of, map_of
from scene import BLOCK_TOP, depth_image, lidar_scan

CAMERA = {
    "type": "depth",
    "mount": [0, -5, 2, 1, 0, 0, 0],
    "width": 80,
    "height": 60,
    "intrinsics": {"fx": 100, "fy": 100, "cx": 39.5, "cy": 29.5},
}


def test_queries_give_the_scene(mapper):
    xy = np.random.default_rng(1).uniform(-2, 2, (500, 2))
    np.testing.assert_allclose(mapper.heights_at(xy), 0.1 * xy[:, 1], atol=1e-3)
    np.testing.assert_allclose(mapper.normals_at(xy), np.tile([0, -0.1, 1] / np.hypot(0.1, 1), (500, 1)), atol=1e-3)
    assert np.isnan(mapper.heights_at([[0, 8], [1e300, 0], [np.nan, 0]])).all()
    assert mapper.heights_at([]).shape == (0,)


def test_a_layer_knows_where_it_lies(mapper):
    elevation = mapper.layer("elevation")
    assert cell_of(elevation, 3.35, 1.55) == pytest.approx(BLOCK_TOP, abs=1e-3)
    assert cell_of(elevation, 1.55, -2.35) == pytest.approx(-0.235, abs=1e-3)
    assert cell_of(mapper.layer("slope"), 1, 1) == pytest.approx(np.degrees(np.arctan(0.1)), abs=0.05)
    assert cell_of(mapper.layer("cost"), 3.05, 1.55) == relief.Cost.LETHAL
    assert cell_of(mapper.layer("reason"), 0, 8) == relief.Reason.UNKNOWN
    left, right, bottom, top = elevation.extent
    assert (left, bottom) == elevation.origin and (right - left, top - bottom) == pytest.approx((20, 20))
    assert elevation.unit == "m" and np.asarray(elevation) is elevation.values
    for name, about in relief.layers().items():
        assert mapper.layer(name).values.dtype == about.dtype

    copy = pickle.loads(pickle.dumps(elevation))
    assert (copy.name, copy.origin, copy.resolution) == ("elevation", elevation.origin, 0.1)
    np.testing.assert_array_equal(copy, elevation)


def test_arrays_outlive_frames_and_the_map():
    mapper = map_of(lidar_scan(0))
    arrays = [mapper.layer("elevation").values, mapper.terrain().normal_y, mapper.voxels()["z"]]
    before = [array.copy() for array in arrays]
    mapper.add_cloud(0, lidar_scan(0), 1, [50, 0, 9, 0, 0, 0, 1])
    mapper.close()
    del mapper
    gc.collect()
    map_of(lidar_scan(1) + 0.3).terrain()
    for array, copy in zip(arrays, before):
        np.testing.assert_array_equal(array, copy)


def padded(points, before, after, dtype="f4"):
    wide = np.full((len(points), before + 3 + after), 7, dtype)
    wide[:, before : before + 3] = points
    return wide[:, before : before + 3]


def unaligned(points):
    records = np.zeros(len(points), [("tag", "u1"), ("xyz", "f4", 3), ("ring", "u2")])
    records["xyz"] = points
    return records["xyz"]


LAYOUTS = {
    "doubles": lambda p: p.astype("f8"),
    "long doubles": lambda p: p.astype(np.longdouble),
    "big-endian": lambda p: p.astype(">f4"),
    "by columns": np.asfortranarray,
    "doubles by columns": lambda p: np.asfortranarray(p, "f8"),
    "first of four": lambda p: padded(p, 0, 1),
    "last of five": lambda p: padded(p, 2, 0),
    "far apart": lambda p: padded(p, 40, 40),
    "doubles of four": lambda p: padded(p, 1, 0, "f8"),
    "every other": lambda p: np.repeat(p, 2, axis=0)[1::2],
    "rows reversed": lambda p: p[::-1].copy()[::-1],
    "columns reversed": lambda p: p[:, ::-1].copy()[:, ::-1],
    "unaligned": unaligned,
    "read-only": lambda p: np.frombuffer(p.tobytes(), "f4").reshape(-1, 3),
    "lists": lambda p: p.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_points_gives_the_same_map(mapper, layout):
    assert all_bytes(map_of(LAYOUTS[layout](lidar_scan(0)))) == all_bytes(mapper)


def map_of_image(image):
    mapper = relief.Map({"sensors": [{"name": "camera", **CAMERA}]})
    for time in 0.0, 0.1, 0.2:
        mapper.add_depth(mapper.sensors["camera"], image, time, np.eye(4))
    return mapper


@pytest.mark.parametrize("dtype", ["u2", ">u2", "f4", "f8"])
@pytest.mark.parametrize(
    "layout", [np.array, np.asfortranarray, lambda i: np.pad(i, 3)[3:-3, 3:-3], lambda i: i[::-1].copy()[::-1]]
)
def test_every_layout_of_an_image_gives_the_scene(dtype, layout):
    image = (depth_image(0) * (0.001 if "f" in dtype else 1)).astype(dtype)
    xy = np.array([[0.3, -5.4], [-0.5, -4.6]])
    np.testing.assert_allclose(map_of_image(layout(image)).heights_at(xy), 0.1 * xy[:, 1], atol=0.003)


def test_a_matrix_and_a_quaternion_are_the_same_pose():
    yaw = 2.0
    matrix = np.eye(4)
    matrix[:2] = [[np.cos(yaw), -np.sin(yaw), 0, 500000], [np.sin(yaw), np.cos(yaw), 0, 4000000]]
    block = matrix[:2, :2] @ [3.3, 1.5] + matrix[:2, 3]
    for pose in matrix, np.asfortranarray(matrix), (500000, 4000000, 0, 0, 0, np.sin(yaw / 2), np.cos(yaw / 2)):
        mapper = relief.Map()
        lidar = mapper.add_sensor(LIDAR)
        for time in range(3):
            mapper.add_cloud(lidar, lidar_scan(0), time, pose)
        assert mapper.heights_at([block])[0] == pytest.approx(0.65, abs=0.02)


@pytest.mark.parametrize("layout", ["apart", "together", "doubles together"])
def test_times_deskew_a_scan(layout):
    """The base moves up the slope at 5 m/s, so without its times the ground would seem up to 5 cm too high."""
    points = lidar_scan(0)
    times = np.linspace(0, 0.1, len(points))
    points[:, 1] -= 5 * times
    if layout != "apart":
        records = np.zeros(len(points), [("time", "f4" if layout == "together" else "f8"), ("xyz", "f4", 3)])
        records["xyz"], records["time"] = points, times
        points, times = records["xyz"], records["time"]
    mapper = relief.Map({"map": {"corrections": "none"}})
    trajectory = [[5 + t, 0, 5 * t, 0, 0, 0, 0, 1] for t in (-0.1, 0, 0.1, 0.2)]
    mapper.add_cloud(mapper.add_sensor(LIDAR), points, 5, np.eye(4), times=times, trajectory=trajectory)
    np.testing.assert_allclose(mapper.heights_at([[1, -2], [1, 2]]), [-0.2, 0.2], atol=0.005)


def test_settings_reach_the_library(tmp_path):
    def block_cost(*arguments, **options):
        mapper = relief.Map(*arguments, **options)
        lidar = mapper.add_sensor(LIDAR)
        mapper.add_cloud(lidar, lidar_scan(0), 0, np.eye(4))
        return cell_of(mapper.layer("cost"), 0, 0), mapper.info()["cells"]

    (tmp_path / "rig.yaml").write_text("robot: {max_slope_deg: 3}\nmap: {size: 8}\n")
    lethal = relief.Cost.LETHAL
    assert block_cost()[0] < lethal
    assert block_cost({"robot": {"max_slope_deg": np.float32(3), "footprint": np.ones(2)}}) == (lethal, 200)
    assert block_cost({"robot.max_slope_deg": 3, "speed": {"max": 1}}) == (lethal, 200)
    assert block_cost({"map": {"size": 16}}, config=tmp_path / "rig.yaml") == (lethal, 160)


def test_the_help_is_the_commands():
    listed = json.dumps(json.loads(scene.relief("settings", "--json").stdout))
    for topic in "map", "lidar", "plan", "track", "fleet":
        for name, setting in relief.settings(topic).items():
            assert json.dumps(name) in listed and json.dumps(setting.help) in listed
    assert relief.settings("map")["robot.max_step"][:3] == (0.2, 0.02, 2)
    assert relief.settings("map")["robot.base_height"].default is None
    assert relief.settings("plan")["planner"].choices == ("hybrid", "lattice")
    assert relief.settings("lidar")["max_range"].default == 100


def test_reports(mapper):
    report = mapper.report()
    assert report["returns"] == len(lidar_scan(0)) == report["used"] + sum(report["dropped"].values())
    assert mapper.mount(0)["mount"] == pytest.approx(LIDAR["mount"], abs=1e-3)
    assert mapper.body(0) is None
    voxels = mapper.voxels()
    on_block = (abs(voxels["x"] - 3.3) < 0.3) & (abs(voxels["y"] - 1.5) < 0.5)
    np.testing.assert_allclose(voxels["z"], 0.1 * voxels["y"] + 0.5 * on_block, atol=0.06)
    assert on_block.any() and voxels["ground"][~on_block].all()


def test_costs_under_a_footprint(mapper):
    cost = mapper.layer("cost")
    beside, upon, unseen = cost.footprint_costs([[1.5, 1.5, 0], [2.6, 1.5, 0], [0, 6, 0]], (1, 0.5))
    assert beside <= relief.Cost.MAX_GRADED and (upon, unseen) == (relief.Cost.LETHAL, relief.Cost.UNKNOWN)
    assert cost.path_cost([[1.5, 1.5, 0], [5, 1.5, 0]], (1, 0.5)) == relief.Cost.LETHAL
    assert cost.path_cost([[1.5, -1, 0], [5, -1, 0]], (1, 0.5)) <= relief.Cost.MAX_GRADED


def test_a_picture_has_y_upwards_and_x_to_the_right():
    values = np.zeros((10, 10))
    values[5:, 5:] = 1
    values[:5, :5] = np.nan
    pixels = np.asarray(Image.open(io.BytesIO(relief.Layer(values, (500000, 4000000), 1, "mine")._repr_png_())))
    low, high = pixels[250, 300], pixels[250, 750]
    assert low.sum() + 300 < high.sum() and (pixels[700, 750] == low).all()
    assert tuple(pixels[700, 300]) == tuple(pixels[50, 120]) != tuple(low)


def test_every_layer_has_a_picture(mapper):
    pictures = {mapper.layer(name).png() for name in relief.layers()}
    assert len(pictures) == len(relief.layers()) and all(picture.startswith(b"\x89PNG") for picture in pictures)
    assert relief.Map().layer("elevation").png().startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", [relief.Map, relief.Mapping])
def test_a_resumed_map_goes_on_to_the_byte(kind, tmp_path):
    first = map_of(lidar_scan(0), kind)
    first.save(tmp_path / "state.relief")
    second = kind.resume(tmp_path / "state.relief")
    for mapper in first, second:
        mapper.add_cloud(0, lidar_scan(0.5), 1, [0.5, 0, 0, 0, 0, 0, 1])
    assert type(second) is kind and all_bytes(first) == all_bytes(second)


def test_a_mapping_keeps_what_left_the_window(tmp_path):
    mapping = map_of(lidar_scan(0), relief.Mapping, {"map": {"size": 8}, "robot": {"drive": "differential"}})
    ground = lidar_scan(0)[lidar_scan(0)[:, 0] < 2]
    for step in range(1, 30):
        mapping.add_cloud(0, ground, step, [-0.5 * step, 0, 0, 0, 0, 0, 1])
    assert mapping.totals()["frames"] == 32 and mapping.totals()["metres"] == pytest.approx(14.5)
    np.testing.assert_allclose(mapping.heights_at([[1, 2], [-15, -1]]), [0.2, -0.1], atol=0.002)
    assert cell_of(mapping.layer("elevation"), 3.35, 1.55) == pytest.approx(BLOCK_TOP, abs=0.002)
    assert mapping.layer("cost", (0.05, 0.05, 0.95, 1.95)).extent == pytest.approx((0, 1, 0, 2))

    mapping.write(tmp_path / "out")
    assert scene.value_at(tmp_path / "out/elevation.tif", 3.35, 1.55) == pytest.approx(BLOCK_TOP, abs=0.002)
    assert "drive: differential" in (tmp_path / "out/map_robot.yaml").read_text()
    with pytest.raises(relief.WriteError, match="map.png"):
        mapping.write(tmp_path / "out/map.png/below")
    with pytest.raises(relief.NoResultError, match="empty"):
        relief.Mapping().layer("cost")
