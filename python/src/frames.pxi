# Poses, scans and images as the library takes them.

cdef int read_pose(value, double time, relief_pose *pose) except -1:
    cdef relief_error error
    cdef cnp.ndarray array = numbers_of(value, "pose")
    cdef bint is_matrix = array.ndim == 2 and array.shape[0] == 4 and array.shape[1] == 4
    if not is_matrix and not (array.ndim == 1 and array.shape[0] == 7):
        refuse_shape(array, "pose", "(4, 4), or (7,) for x, y, z, qx, qy, qz, qw")
    array = packed(array, FLOAT64)
    if is_matrix:
        if relief_pose_from_matrix(doubles_in(array), time, pose, &error) != RELIEF_OK:
            raise InputError(f"pose: {text_of(error.message)}")
        return 0
    pose.time = time
    memcpy(pose.position, doubles_in(array), sizeof(pose.position))
    memcpy(pose.orientation, doubles_in(array) + 3, sizeof(pose.orientation))
    return 0


cdef int read_trajectory(value, relief_trajectory *trajectory) except -1:
    cdef cnp.ndarray rows = doubles_of(value, "trajectory", ANY, 8)
    if not 2 <= rows.shape[0] <= RELIEF_MAX_TRAJECTORY_POSES:
        raise InputError(f"trajectory has {rows.shape[0]} poses, but needs from 2 to {RELIEF_MAX_TRAJECTORY_POSES}")
    trajectory.count = rows.shape[0]
    memcpy(trajectory.poses, doubles_in(rows), trajectory.count * sizeof(relief_pose))
    return 0


cdef cnp.ndarray strided_floats(value, str name, Py_ssize_t rows, Py_ssize_t columns, strided_numbers *numbers):
    cdef cnp.ndarray array = numbers_of(value, name)
    check_shape(array, name, rows, columns)
    if not has_type(array, cnp.NPY_FLOAT32) and not has_type(array, cnp.NPY_FLOAT64):
        array = packed(array, FLOAT64)
    numbers.first = cnp.PyArray_BYTES(array)
    numbers.row_step = array.strides[0]
    numbers.column_step = array.strides[1] if columns else 0
    numbers.are_doubles = has_type(array, cnp.NPY_FLOAT64)
    return array


cdef void find_memory_around(cnp.ndarray array, point_arrays *arrays) noexcept:
    """A view of some columns may be read in whole rows if the array that it was taken from is one block."""
    while cnp.PyArray_BASE(array) and cnp.PyArray_Check(<object>cnp.PyArray_BASE(array)):
        array = <cnp.ndarray>cnp.PyArray_BASE(array)
    arrays.begin = cnp.PyArray_BYTES(array)
    arrays.end = arrays.begin + (cnp.PyArray_NBYTES(array) if cnp.PyArray_ISONESEGMENT(array) else 0)


@cython.final
@cython.internal
cdef class Frame:
    """Keeps the arrays that a relief_frame points to."""

    cdef relief_frame c
    cdef object arrays
    cdef void *copy

    def __dealloc__(self):
        free(self.copy)

    cdef int set_cloud(self, points, times) except -1:
        cdef point_arrays arrays
        arrays.times.first = NULL
        cdef cnp.ndarray xyz = strided_floats(points, "points", ANY, 3, &arrays.xyz)
        arrays.count = xyz.shape[0]
        self.arrays = xyz if times is None else (xyz, strided_floats(times, "times", arrays.count, 0, &arrays.times))
        find_memory_around(xyz, &arrays)
        with nogil:
            has_memory = relief_python_cloud(&arrays, &self.c.cloud, &self.copy)
        if not has_memory:
            raise MemoryError()
        return 0

    cdef int set_field(self, int attribute, str name, values) except -1:
        self.arrays = self.arrays, lend_field(values, name, self.c.cloud.count, &self.c.cloud.fields[attribute])
        return 0

    cdef int set_image(self, image) except -1:
        cdef cnp.ndarray array = numbers_of(image, "image")
        if array.ndim != 2 or not 0 < cnp.PyArray_SIZE(array) <= RELIEF_MAX_POINTS:
            refuse_shape(array, "image", "(height, width) of its camera")
        cdef bint is_float = cnp.PyArray_ISFLOAT(array)
        if not is_float and cnp.PyArray_TYPE(array) != cnp.NPY_UINT16:
            raise TypeError(f"image must hold floats in metres or uint16 in units of depth_scale, not {array.dtype}")
        cdef cnp.dtype dtype = FLOAT32 if is_float else UINT16
        cdef Py_ssize_t pixel_bytes = dtype.itemsize
        cdef bint has_whole_rows = array.strides[1] == pixel_bytes and array.strides[0] >= array.shape[1] * pixel_bytes
        if not (has_whole_rows and has_type(array, dtype.type_num) and cnp.PyArray_ISALIGNED(array)):
            array = packed(array, dtype)
        self.arrays = array
        self.c.image.pixels = cnp.PyArray_DATA(array)
        self.c.image.height = array.shape[0]
        self.c.image.width = array.shape[1]
        self.c.image.row_bytes = array.strides[0]
        self.c.image.format = RELIEF_DEPTH_F32 if is_float else RELIEF_DEPTH_U16
        return 0
