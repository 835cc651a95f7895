# Layers and terrains: grids that Python owns.

Cost = enum.IntEnum(
    "Cost",
    {
        "MAX_GRADED": RELIEF_COST_MAX_GRADED,
        "INSCRIBED": RELIEF_COST_INSCRIBED,
        "LETHAL": RELIEF_COST_LETHAL,
        "UNKNOWN": RELIEF_COST_UNKNOWN,
    },
    module="relief",
)


cdef object list_reasons():
    values = {relief_reason_label(<relief_reason>i).name.decode().upper(): i for i in range(RELIEF_REASON_COUNT)}
    return enum.IntEnum("Reason", {**values, "UNKNOWN": RELIEF_REASON_UNKNOWN}, module="relief")


Reason = list_reasons()

LayerInfo = collections.namedtuple("LayerInfo", "dtype unit meaning", module="relief")
LayerInfo.__doc__ = "What a layer holds. Unknown is NaN in a layer of floats, and 255 in one of bytes."


cdef dict describe_layers():
    described = {}
    for i in range(RELIEF_LAYER_COUNT):
        about = relief_layer_describe(<relief_layer>i)
        dtype = UINT8 if about.value_bytes == 1 else FLOAT32
        described[about.name.decode()] = LayerInfo(dtype, text_of(about.unit), text_of(about.meaning))
    return described


cdef dict layer_infos = describe_layers()
cdef dict layer_numbers = {name: number for number, name in enumerate(layer_infos)}


def layers():
    """The type, unit and meaning of each layer, by its name."""
    return dict(layer_infos)


cdef class Layer:
    """A grid that knows where it lies. values[row, column] has its rows along y and its columns along x.

    To plan on a cost grid of your own, give it as uint8. Unknown is NaN among floats, and 255 among bytes.
    Colours have a third axis of red, green, blue and alpha, which is 0 where they are unknown.
    """

    cdef readonly str name
    cdef readonly object values
    cdef relief_grid place  # only its resolution and origin are set

    def __cinit__(self):
        self.name = ""

    def __init__(self, values, origin, double resolution, str name not None="cost"):
        cdef relief_grid grid
        if not 1e-4 <= resolution <= 1e4:
            raise InputError(f"resolution is {resolution:g}, but must be from 0.0001 to 10000 m")
        read_doubles(origin, "origin", grid.origin, 2)
        if not abs(grid.origin[0]) + abs(grid.origin[1]) <= 1e10:
            raise InputError(f"origin is ({grid.origin[0]:g}, {grid.origin[1]:g}), but must lie within 1e10 m")
        grid.resolution = resolution
        self.values = grid_values(values)
        self.place = grid
        self.name = name

    @property
    def origin(self):
        """The lowest x and y of values[0, 0], in metres."""
        return self.place.origin[0], self.place.origin[1]

    @property
    def resolution(self):
        """The side of a cell, in metres."""
        return self.place.resolution

    @property
    def extent(self):
        """Left, right, bottom and top, as Matplotlib's imshow takes them with origin="lower"."""
        rows, columns = self.values.shape[:2]
        x, y = self.origin
        return x, x + columns * self.resolution, y, y + rows * self.resolution

    @property
    def unit(self):
        return layer_infos[self.name].unit if self.name in layer_infos else ""

    cdef cnp.ndarray lend(self, relief_grid *grid, cnp.dtype dtype):
        """Keep the result for as long as the grid is used. Users may reshape the values, so they are checked anew."""
        cdef cnp.ndarray array = grid_values(self.values)
        if dtype is None:
            dtype = FLOAT32 if cnp.PyArray_ISFLOAT(array) else UINT8
        elif array.ndim == 3:
            raise TypeError(f"the layer {self.name!r} holds colours")
        if dtype is UINT8 and not has_type(array, cnp.NPY_UINT8):
            raise TypeError(f"the layer {self.name!r} holds {array.dtype}, but costs are uint8")
        array = packed(array, dtype)
        grid[0] = self.place
        grid.values = cnp.PyArray_DATA(array)
        grid.height = array.shape[0]
        grid.width = array.shape[1]
        return array

    def footprint_costs(self, placements, footprint):
        """Of a cost layer: the worst cost under a rectangle (length, width) centred on each row of x, y and yaw."""
        cdef relief_grid grid
        cdef double size[2]
        cdef Py_ssize_t i
        read_doubles(footprint, "footprint", size, 2)
        cdef cnp.ndarray rows = doubles_of(placements, "placements", ANY, 3)
        cdef const relief_placement *at = <const relief_placement *>doubles_in(rows)
        cdef Py_ssize_t count = rows.shape[0]
        cdef cnp.ndarray costs = new_array(UINT8, count, 0)
        cdef uint8_t *out = <uint8_t *>cnp.PyArray_DATA(costs)
        kept = self.lend(&grid, UINT8)
        with nogil:
            for i in range(count):
                out[i] = relief_footprint_cost(&grid, size[0], size[1], at[i])
        return costs

    def path_cost(self, placements, footprint):
        """Of a cost layer: the worst cost under the rectangle as it sweeps along the rows of x, y and yaw."""
        cdef relief_grid grid
        cdef double size[2]
        read_doubles(footprint, "footprint", size, 2)
        cdef cnp.ndarray rows = doubles_of(placements, "placements", ANY, 3)
        cdef const relief_placement *at = <const relief_placement *>doubles_in(rows)
        cdef Py_ssize_t count = rows.shape[0]
        kept = self.lend(&grid, UINT8)
        with nogil:
            cost = relief_path_cost(&grid, size[0], size[1], at, count)
        return cost

    def png(self):
        """A picture with axes in metres and a legend, as the bytes of a PNG file. A notebook shows it by itself."""
        cdef relief_named_grid drawn
        cdef relief_error error
        cdef Memory picture = Memory.__new__(Memory)
        cdef cnp.ndarray kept = self.lend(&drawn.grid, None)
        cdef bytes name = self.name.encode("utf-8", "replace")
        cdef bytes unit = self.unit.encode()
        drawn.name = name
        drawn.unit = unit
        if kept.ndim == 3:
            drawn.type = RELIEF_CELL_COLOUR
        else:
            drawn.type = RELIEF_CELL_FLOAT if cnp.PyArray_ISFLOAT(kept) else RELIEF_CELL_BYTE
        with nogil:
            status = relief_layer_picture(&drawn, &picture.data, &picture.size, &error)
        check(status, &error)
        return (<const char *>picture.data)[: picture.size]

    def _repr_png_(self):
        return self.png()

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __reduce__(self):
        return Layer, (self.values, self.origin, self.resolution, self.name)

    def __repr__(self):
        x, y = self.origin
        cells = " x ".join(map(str, np.shape(self.values)[:2]))
        return f"<Layer {self.name!r}: {cells} cells of {self.resolution:g} m from ({x:.10g}, {y:.10g})>"


cdef cnp.ndarray grid_values(values):
    cdef cnp.ndarray array = numbers_of(values, "values")
    cdef bint has_colours = array.ndim == 3 and array.shape[2] == 4 and has_type(array, cnp.NPY_UINT8)
    if not (array.ndim == 2 or has_colours) or not 0 < array.shape[0] * array.shape[1] <= RELIEF_MAX_GRID_CELLS:
        refuse_shape(array, "values", f"(rows, columns), with 1 to {RELIEF_MAX_GRID_CELLS} cells")
    if not cnp.PyArray_ISFLOAT(array) and not has_type(array, cnp.NPY_UINT8):
        raise TypeError(f"values must be uint8 or floats, but are {array.dtype}")
    return array


cdef Layer layer_of(str name, const relief_grid *grid, cnp.ndarray values):
    cdef Layer layer = Layer.__new__(Layer)
    layer.name = name
    layer.values = values
    layer.place = grid[0]
    return layer


cdef class Terrain:
    """Ground to drive on: a cost layer, and the x and y of the normals laid out like it. Without those it is level."""

    cdef readonly Layer cost
    cdef readonly object normal_x, normal_y

    def __init__(self, Layer cost not None, normal_x=None, normal_y=None):
        cdef relief_terrain terrain
        self.cost = cost
        self.normal_x = None if normal_x is None else numbers_of(normal_x, "normal_x")
        self.normal_y = None if normal_y is None else numbers_of(normal_y, "normal_y")
        self.lend(&terrain)

    @staticmethod
    def load(path, settings=None, *, config=None):
        """Reads a folder from `relief map`, a Nav2 map.yaml or a GeoTIFF of heights, for the robot in the settings."""
        cdef bytes file = path_of(path, "path")
        cdef const char *name = file
        cdef relief_plan_setup setup = default_plan_setup()
        cdef relief_terrain loaded
        cdef relief_error error
        read_plan_setup(name, Options(settings, config), &setup)
        with nogil:
            status = relief_terrain_load(name, &setup.terrain, &loaded, &error)
        check(status, &error)
        try:
            cost = layer_of("cost", &loaded.cost, copy_of_cells(loaded.cost.values, UINT8, &loaded.cost))
            return Terrain(
                cost,
                copy_of_cells(loaded.normal_x, FLOAT32, &loaded.cost),
                copy_of_cells(loaded.normal_y, FLOAT32, &loaded.cost),
            )
        finally:
            relief_terrain_free(&loaded)

    cdef list lend(self, relief_terrain *terrain):
        """Keep the result for as long as the terrain is used."""
        cdef cnp.ndarray normals
        cdef Layer cost = self.cost
        if cost is None:
            raise ClosedError("this Terrain was not initialised")
        kept = [cost.lend(&terrain.cost, UINT8)]
        terrain.normal_x = terrain.normal_y = NULL
        if self.normal_x is None and self.normal_y is None:
            return kept
        for name, value in ("normal_x", self.normal_x), ("normal_y", self.normal_y):
            if value is None:
                raise InputError(f"{name} is missing: a terrain needs both normals or neither")
            normals = numbers_of(value, name)
            check_shape(normals, name, terrain.cost.height, terrain.cost.width)
            kept.append(packed(normals, FLOAT32))
        terrain.normal_x = <const float *>cnp.PyArray_DATA(kept[1])
        terrain.normal_y = <const float *>cnp.PyArray_DATA(kept[2])
        return kept

    def _repr_png_(self):
        return self.cost.png() if self.cost is not None else None

    def __reduce__(self):
        return Terrain, (self.cost, self.normal_x, self.normal_y)


cdef cnp.ndarray copy_of_cells(const void *values, cnp.dtype dtype, const relief_grid *grid):
    return array_over(<void *>values, dtype, grid.height, grid.width).copy() if values else None


cdef list lend_terrain(source, relief_terrain *terrain):
    """Keep the result for as long as the terrain is used."""
    if isinstance(source, Map):
        source = source.terrain()
    elif isinstance(source, Layer):
        source = Terrain(source)
    if not isinstance(source, Terrain):
        raise TypeError(f"terrain must be a Map, a Terrain or a cost Layer, but is a {type(source).__name__}")
    return (<Terrain>source).lend(terrain)
