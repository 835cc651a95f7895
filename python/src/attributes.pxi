# Values for layers of the user's own, from points and from pictures.

cdef dict value_formats = {
    FLOAT32: RELIEF_FORMAT_F32,
    FLOAT64: RELIEF_FORMAT_F64,
    UINT8: RELIEF_FORMAT_U8,
    UINT16: RELIEF_FORMAT_U16,
    np.dtype(np.uint32): RELIEF_FORMAT_U32,
    np.dtype(np.int32): RELIEF_FORMAT_I32,
}


cdef bint has_rising_strides(cnp.ndarray array) noexcept:
    """Whether each step along an axis passes all that the later axes span."""
    cdef Py_ssize_t span = cnp.PyArray_ITEMSIZE(array)
    cdef int axis
    for axis in reversed(range(array.ndim)):
        if array.strides[axis] < span:
            return False
        span = array.strides[axis] * array.shape[axis]
    return True


cdef cnp.ndarray readable_values(cnp.ndarray array, str name, int axes, relief_value_format *format):
    """Gives an array that the library can read. One more axis than `axes` holds red, green and blue."""
    if array.ndim == axes:
        dtype = array.dtype if array.dtype in value_formats else FLOAT64
        format[0] = value_formats[dtype]
        return array if dtype == array.dtype and has_rising_strides(array) else np.array(array, dtype, order="C")
    if not has_type(array, cnp.NPY_UINT8):
        raise TypeError(f"{name} must hold colours as uint8, but holds {array.dtype}")
    format[0] = RELIEF_FORMAT_RGB8
    return array if array.strides[axes] == 1 and has_rising_strides(array) else np.array(array, order="C")


cdef inline bint has_axes(cnp.ndarray array, int axes) noexcept:
    """It may have one more, of RGB or RGBA."""
    return array.ndim == axes or (array.ndim == axes + 1 and 3 <= array.shape[axes] <= 4)


cdef cnp.ndarray lend_field(values, str name, Py_ssize_t count, relief_field *field):
    cdef cnp.ndarray array = numbers_of(values, name)
    if not has_axes(array, 1) or array.shape[0] != count:
        refuse_shape(array, name, f"({count},), or ({count}, 3) for colours")
    array = readable_values(array, name, 1, &field.format)
    field.values = cnp.PyArray_DATA(array)
    field.stride = array.strides[0]
    return array


cdef cnp.ndarray lend_picture(pixels, relief_picture *picture):
    cdef cnp.ndarray array = numbers_of(pixels, "picture")
    if not has_axes(array, 2) or not 0 < array.shape[0] * array.shape[1] <= RELIEF_MAX_POINTS:
        refuse_shape(array, "picture", "(height, width) of its camera, or (height, width, 3) for colours")
    array = readable_values(array, "picture", 2, &picture.format)
    picture.pixels = cnp.PyArray_DATA(array)
    picture.height = array.shape[0]
    picture.width = array.shape[1]
    picture.row_bytes = array.strides[0]
    picture.pixel_bytes = array.strides[1]
    return array


cdef dict numbers_of_attributes(const relief_map *map):
    cdef const relief_attribute_config *config = relief_map_attributes(map)
    return {text_of(config.list[i].name): i for i in range(config.count)}


cdef dict attribute_layers(const relief_map *map):
    """Whether each holds colours, by its name."""
    cdef relief_attribute_layer found[RELIEF_MAX_ATTRIBUTE_LAYERS]
    cdef int count = relief_attribute_layers(relief_map_attributes(map), found)
    return {text_of(found[i].name): found[i].type == RELIEF_ATTRIBUTE_COLOUR for i in range(count)}
