# Footholds and the height scan, for legged robots.

Foothold = collections.namedtuple("Foothold", "centre normal area roughness outline insets", module="relief")
Foothold.__doc__ = """A planar region. Its outline is a polygon, and its insets are the polygons where a foot may go.

A polygon is a list of rings of N x 3 vertices: the outer one, and then its holes.
"""


cdef void destroy_finder(void *pointer) noexcept nogil:
    relief_footholds_destroy(<relief_footholds *>pointer)


# The regions are only lent, so they are written as one series of doubles, with a count before each list.
ctypedef struct series:
    double *numbers  # NULL to measure it
    size_t at


cdef inline void put_numbers(series *out, const void *numbers, size_t count) noexcept nogil:
    if out.numbers:
        memcpy(out.numbers + out.at, numbers, count * sizeof(double))
    out.at += count


cdef inline void put_number(series *out, double number) noexcept nogil:
    put_numbers(out, &number, 1)


cdef void put_polygon(series *out, const relief_polygon *polygon) noexcept nogil:
    cdef size_t i
    put_number(out, polygon.ring_count)
    for i in range(polygon.ring_count):
        put_number(out, polygon.rings[i].count)
        put_numbers(out, polygon.rings[i].vertices, 3 * polygon.rings[i].count)


cdef void put_regions(series *out, const relief_foothold_set *found) noexcept nogil:
    cdef size_t i, k
    put_number(out, found.count)
    for i in range(found.count):
        region = &found.regions[i]
        put_numbers(out, region.centre, 3)
        put_numbers(out, region.normal, 3)
        put_number(out, region.area)
        put_number(out, region.roughness)
        put_polygon(out, &region.outline)
        put_number(out, region.inset_count)
        for k in range(region.inset_count):
            put_polygon(out, &region.insets[k])


cdef inline double take_number(series *source) noexcept:
    source.at += 1
    return source.numbers[source.at - 1]


cdef cnp.ndarray take_array(series *source, Memory owner, Py_ssize_t rows, Py_ssize_t columns):
    cdef cnp.ndarray array = array_over(source.numbers + source.at, FLOAT64, rows, columns)
    cnp.set_array_base(array, owner)
    source.at += rows * max(columns, 1)
    return array


cdef list take_polygon(series *source, Memory owner):
    rings = []
    for _ in range(<size_t>take_number(source)):
        rings.append(take_array(source, owner, <Py_ssize_t>take_number(source), 3))
    return rings


cdef object take_region(series *source, Memory owner):
    centre = take_array(source, owner, 3, 0)
    normal = take_array(source, owner, 3, 0)
    area = take_number(source)
    roughness = take_number(source)
    outline = take_polygon(source, owner)
    insets = []
    for _ in range(<size_t>take_number(source)):
        insets.append(take_polygon(source, owner))
    return Foothold(centre, normal, area, roughness, outline, insets)


cdef class Footholds(Handle):
    """Finds the planar regions of the terrain, for a footstep planner. settings("footholds") lists its settings."""

    def __init__(self, settings=None, *, config=None):
        cdef relief_footholds_config read = relief_footholds_default_config()
        cdef relief_footholds *created
        cdef relief_error error
        cdef Options options = Options(settings, config)
        check(relief_read_footholds_config(NULL, &options.c, &read, &error), &error)
        check(relief_footholds_create(&read, &created, &error), &error)
        self.adopt(created, destroy_finder)

    def find(self, Map map not None):
        """A Foothold for each region of the map's window."""
        cdef Memory memory = Memory.__new__(Memory)
        cdef series written = series(NULL, 0)
        cdef relief_foothold_set found
        cdef relief_error error
        self.require_created()
        map.require_created()
        with nogil:
            finder = <relief_footholds *>self.enter()
            if not map.try_to_enter():
                self.leave()
                map.refuse_closed()
            status = relief_footholds_find(finder, map.map, &found, &error)
            map.leave()
            if status == RELIEF_OK:
                put_regions(&written, &found)
                memory.data = malloc(written.at * sizeof(double))
                written = series(<double *>memory.data, 0)
                put_regions(&written, &found)
            self.leave()
        check(status, &error)
        if not memory.data:
            raise MemoryError()
        written.at = 0
        regions = []
        for _ in range(<size_t>take_number(&written)):
            regions.append(take_region(&written, memory))
        return regions


cdef class HeightScan:
    """The heights about the base that a walking policy observes, in the way of "isaac_lab" or "legged_gym".

    settings("isaac_lab") and settings("legged_gym") list the settings with each one's defaults.
    """

    cdef relief_height_scan_config config

    def __cinit__(self):
        self.config = relief_height_scan_default_config(RELIEF_SCAN_ISAAC_LAB)

    def __init__(self, convention="isaac_lab", settings=None, *, config=None):
        conventions = {"isaac_lab": RELIEF_SCAN_ISAAC_LAB, "legged_gym": RELIEF_SCAN_LEGGED_GYM}
        if convention not in conventions:
            raise InputError(f"convention is {convention!r}, but must be one of: {', '.join(conventions)}")
        cdef relief_height_scan_config read = relief_height_scan_default_config(conventions[convention])
        Options(settings, config).apply(relief_height_scan_settings(), &read)
        self.config = read

    def scan(self, elevation, pose):
        """Scans a Map's window or an elevation Layer. It gives the values, and whether each point's ground is known."""
        cdef relief_height_scan_config config = self.config
        cdef Map map = elevation if isinstance(elevation, Map) else None
        cdef relief_grid grid
        cdef relief_pose base
        cdef relief_error error
        read_pose(pose, 0, &base)
        if map is not None:
            map.require_created()
        elif isinstance(elevation, Layer) and cnp.PyArray_ISFLOAT(grid_values(elevation.values)):
            kept = (<Layer>elevation).lend(&grid, FLOAT32)
        else:
            raise TypeError(f"elevation must be a Map or a Layer of heights, but is {elevation!r:.80}")
        cdef cnp.ndarray values = new_array(FLOAT32, config.points[0] * config.points[1], 0)
        cdef cnp.ndarray known = new_array(BOOL, values.shape[0], 0)
        cdef float *values_out = <float *>cnp.PyArray_DATA(values)
        cdef uint8_t *known_out = <uint8_t *>cnp.PyArray_DATA(known)
        with nogil:
            if map is not None:
                map.enter()
                grid = relief_map_layer(map.map, RELIEF_LAYER_ELEVATION)
            status = relief_height_scan(&config, &grid, &base, values_out, known_out, &error)
            if map is not None:
                map.leave()
        check(status, &error)
        return values, known
