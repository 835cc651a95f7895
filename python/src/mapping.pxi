# A mapper that keeps its whole route.

cdef void destroy_mapping(void *pointer) noexcept nogil:
    relief_mapping_destroy(<relief_mapping *>pointer)


cdef const double *read_bounds(value, double *bounds) except? NULL:
    if value is None:
        return NULL
    read_doubles(value, "bounds", bounds, 4)
    return bounds


cdef class Mapping(Map):
    """A Map that also keeps what leaves its window. Its layers and heights cover the whole route."""

    cdef relief_mapping *mapping

    cdef int take(self, relief_mapping *mapping) except -1:
        self.adopt_map(mapping, destroy_mapping, relief_mapping_map(mapping), relief_mapping_rig(mapping))
        self.mapping = mapping
        self.robot = relief_mapping_robot(mapping)[0]
        self.survey = relief_mapping_survey(mapping)
        return 0

    cdef int open(self, const char *saved, const relief_rig *rig, const relief_robot_description *robot) except -1:
        cdef relief_mapping *created
        cdef relief_error error
        with nogil:
            if saved:
                status = relief_mapping_resume(saved, rig, &created, &error)
            else:
                status = relief_mapping_create(rig, &created, &error)
        check(status, &error)
        if robot:
            relief_mapping_set_robot(created, robot)
        return self.take(created)

    cdef relief_status call_save(self, const char *path, relief_error *error) noexcept nogil:
        return relief_mapping_save(self.mapping, path, error)

    cdef relief_status call_add_sensor(self, const relief_rig *rig, int *sensor, relief_error *error) noexcept nogil:
        return relief_mapping_add_sensor(self.mapping, rig.sensors[0].name, &rig.sensors[0].config, sensor, error)

    cdef relief_status call_add(self, const relief_frame *frame, relief_error *error) noexcept nogil:
        return relief_mapping_add(self.mapping, frame, error)

    cdef relief_status call_prepare_reading(self, relief_error *error) noexcept nogil:
        return relief_survey_capture(self.survey, error)

    cdef relief_status call_copy_layer(self, relief_layer layer, const char *attribute, const double *bounds,
                                       relief_grid *grid, relief_error *error) noexcept nogil:
        if attribute:
            return relief_survey_copy_attribute(self.survey, attribute, bounds, grid, error)
        return relief_survey_copy_layer(self.survey, layer, bounds, grid, error)

    cdef relief_status call_surfaces_at(self, const relief_surface_query *query, relief_error *error) noexcept nogil:
        return relief_survey_surfaces_at(self.survey, query, error)

    def layer(self, name, bounds=None):
        """A copy of one layer of all that is known, or of the bounds: the lowest x and y, and then the highest."""
        cdef double numbers[4]
        return self.copy_layer(name, read_bounds(bounds, numbers))

    def terrain(self, bounds=None):
        """A copy of the cost and the normals, to plan on. The bounds are as in layer()."""
        cdef double numbers[4]
        return self.copy_terrain(read_bounds(bounds, numbers))

    def write(self, folder):
        """Writes the folder that `relief map` would: GeoTIFFs, a Nav2 map, a picture and a report."""
        cdef bytes path = path_of(folder, "folder")
        cdef const char *name = path
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_mapping_write(self.mapping, name, &error)
            self.leave()
        check(status, &error)

    def check_rig(self, *, bint still=False):
        """Raises InputError, with the likely cause, if the frames so far show that a mount or the poses are wrong."""
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_mapping_check_rig(self.mapping, still, &error)
            self.leave()
        check(status, &error)

    def totals(self):
        """The frames so far, their first and last time, the route's seconds and metres, and the odometry's error."""
        cdef relief_mapping_totals totals
        self.require_created()
        with nogil:
            self.enter()
            totals = relief_mapping_sum_up(self.mapping)[0]
            self.leave()
        return totals
