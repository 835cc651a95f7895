# NumPy arrays in and out.

cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(cnp.PyTypeObject *, cnp.dtype, int, const cnp.npy_intp *, const cnp.npy_intp *, void *,
                                int, void *)
    object PyArray_View(cnp.ndarray, void *, void *)
    cnp.PyTypeObject PyArray_Type

cdef enum:
    ANY = -1  # in a shape: any length

cdef cnp.dtype BOOL = np.dtype(bool)
cdef cnp.dtype UINT8 = np.dtype(np.uint8)
cdef cnp.dtype UINT16 = np.dtype(np.uint16)
cdef cnp.dtype FLOAT32 = np.dtype(np.float32)
cdef cnp.dtype FLOAT64 = np.dtype(np.float64)


cdef cnp.ndarray numbers_of(value, str name):
    """Gives a view of our own, whose shape and type no other thread can change."""
    cdef cnp.ndarray array
    if cnp.PyArray_CheckExact(value):
        array = PyArray_View(<cnp.ndarray>value, NULL, NULL)
    elif isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; use its filled() or compressed()")
    else:
        try:
            array = np.asarray(value).view()
        except ValueError as cause:
            raise InputError(f"{name} must be an array of numbers: {cause}") from None
    if not (cnp.PyArray_ISFLOAT(array) or cnp.PyArray_ISINTEGER(array)):
        raise TypeError(f"{name} must hold real numbers, but holds {array.dtype}")
    return array


cdef int refuse_shape(cnp.ndarray array, str name, str wanted) except -1:
    raise InputError(f"{name} must have the shape {wanted}, but has {(<object>array).shape}")


cdef int check_shape(cnp.ndarray array, str name, Py_ssize_t rows, Py_ssize_t columns) except -1:
    """With 0 columns it has one dimension. The limit comes before any copy, since a view may be far larger than RAM."""
    cdef bint fits = array.ndim == (2 if columns else 1) and (rows == ANY or array.shape[0] == rows)
    if not fits or (columns and array.shape[1] != columns):
        refuse_shape(array, name, f"({'N' if rows == ANY else rows},{f' {columns}' if columns else ''})")
    if array.shape[0] > RELIEF_MAX_POINTS:
        raise InputError(f"{name} has {array.shape[0]} rows, but one call takes at most {RELIEF_MAX_POINTS}")
    return 0


cdef inline bint has_type(cnp.ndarray array, int type_number) noexcept:
    return cnp.PyArray_TYPE(array) == type_number and cnp.PyArray_ISNOTSWAPPED(array)


cdef cnp.ndarray packed(cnp.ndarray array, cnp.dtype dtype):
    """It copies only an array that has another type or layout."""
    if has_type(array, dtype.type_num) and cnp.PyArray_ISCARRAY_RO(array):
        return array
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(array, dtype, order="C")


cdef cnp.ndarray doubles_of(value, str name, Py_ssize_t rows, Py_ssize_t columns):
    cdef cnp.ndarray array = numbers_of(value, name)
    if columns and rows == ANY and array.ndim == 1 and array.shape[0] == 0:
        return np.empty((0, columns))  # an empty list has no columns to count
    check_shape(array, name, rows, columns)
    return packed(array, FLOAT64)


cdef cnp.ndarray rows_with_defaults(value, str name, int fewest, int columns, double default):
    """Rows of doubles, of which only the first `fewest` need be given."""
    cdef cnp.ndarray given = numbers_of(value, name)
    if given.ndim != 2 or (given.shape[1] != fewest and given.shape[1] != columns):
        refuse_shape(given, name, f"(N, {fewest}) or (N, {columns})")
    given = doubles_of(given, name, ANY, given.shape[1])
    if given.shape[1] == columns:
        return given
    rows = np.full((given.shape[0], columns), default)
    rows[:, :fewest] = given
    return rows


cdef inline const double *doubles_in(cnp.ndarray array) noexcept:
    return <const double *>cnp.PyArray_DATA(array)


cdef int read_doubles(value, str name, double *out, int count) except -1:
    """A tuple of floats is read without making an array, which would take longer than a tracker's step."""
    cdef int i = 0
    if type(value) is tuple and len(<tuple>value) == count:
        for item in <tuple>value:
            if type(item) is not float:
                break
            out[i] = <double>item
            i += 1
    if i < count:
        array = doubles_of(value, name, count, 0)
        memcpy(out, doubles_in(array), count * sizeof(double))
    return 0


cdef relief_placement placement_of(value, str name) except *:
    cdef double numbers[3]
    read_doubles(value, name, numbers, 3)
    return relief_placement(numbers[0], numbers[1], numbers[2])


cdef cnp.ndarray array_over(void *data, cnp.dtype dtype, Py_ssize_t rows, Py_ssize_t columns):
    """With 0 columns it has one dimension. With no data, NumPy allocates it."""
    cdef cnp.npy_intp shape[2]
    shape[0] = rows
    shape[1] = columns
    Py_INCREF(dtype)  # NumPy takes this reference
    return PyArray_NewFromDescr(&PyArray_Type, dtype, 2 if columns else 1, shape, NULL, data,
                                cnp.NPY_ARRAY_CARRAY if data else 0, NULL)


cdef inline cnp.ndarray new_array(cnp.dtype dtype, Py_ssize_t rows, Py_ssize_t columns):
    return array_over(NULL, dtype, rows, columns)


@cython.final
@cython.internal
cdef class Memory:
    """Owns what was allocated without the interpreter's lock, and later serves as the base of its array."""

    cdef void *data
    cdef size_t size

    def __dealloc__(self):
        free(self.data)

    cdef relief_status copy(self, const void *lent, size_t size, relief_error *error) noexcept nogil:
        self.data = malloc(size or 1)
        if not self.data:
            return out_of_memory(error)
        if size:
            memcpy(self.data, lent, size)
        self.size = size
        return RELIEF_OK

    cdef cnp.ndarray as_array(self, cnp.dtype dtype, Py_ssize_t rows, Py_ssize_t columns):
        cdef cnp.ndarray array = array_over(self.data, dtype, rows, columns)
        cnp.set_array_base(array, self)
        return array


cdef cnp.dtype record_type(const record_field *field, size_t size):
    """A struct as NumPy's type of a row."""
    names = []
    formats = []
    offsets = []
    while field.name:
        shape = (field.rows, field.count // field.rows) if field.rows else (field.count,) if field.count else ()
        names.append(field.name.decode())
        formats.append((field.type.decode(), shape))
        offsets.append(field.offset)
        field += 1
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size}, align=True)
