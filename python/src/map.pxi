# The mapper and its queries. The cdef methods that a Mapping overrides run while the handle is entered.

cdef cnp.dtype VOXEL = record_type(voxel_fields, sizeof(relief_voxel))


cdef void destroy_map(void *pointer) noexcept nogil:
    relief_map_destroy(<relief_map *>pointer)


# A navigator in its map's list.
cdef struct follower:
    relief_navigator *navigator
    void *map
    follower *next


ctypedef struct voxel_list:
    relief_voxel *voxels
    size_t count, capacity
    bint lacks_memory


cdef void append_voxel(const relief_voxel *voxel, void *context) noexcept nogil:
    cdef voxel_list *found = <voxel_list *>context
    cdef size_t capacity = 2 * found.capacity + 1024
    cdef void *grown
    if found.count == found.capacity:
        grown = realloc(found.voxels, capacity * sizeof(relief_voxel))
        if not grown:
            found.lacks_memory = True
            return
        found.voxels = <relief_voxel *>grown
        found.capacity = capacity
    found.voxels[found.count] = voxel[0]
    found.count += 1


cdef dict numbers_of_sensors(const relief_rig *rig):
    return {text_of(rig.sensors[i].name): i for i in range(rig.sensor_count)}


cdef class Map(Handle):
    """Turns depth images, lidar scans and poses into terrain layers, in a window that slides with the robot.

    `settings` has the keys of rig.yaml, and goes over the file `config`. settings("map") lists them.
    """

    cdef relief_map *map
    cdef relief_survey *survey  # NULL but in a Mapping
    cdef follower *followers
    cdef dict sensor_numbers
    cdef dict attribute_numbers
    cdef dict attribute_layers
    cdef Options options
    cdef relief_robot_description robot  # all that is known to be set of it, wherever that came from
    cdef bint is_resumed

    def __init__(self, settings=None, *, config=None):
        cdef relief_rig rig
        cdef relief_robot_description robot
        cdef Options options = Options(settings, config)
        options.read_rig(&rig, &robot)
        self.open(NULL, &rig, &robot)
        self.options = options

    @classmethod
    def resume(cls, path, settings=None, *, config=None):
        """Goes on from a file of save(). With settings, those must list the sensors too."""
        cdef Map self = cls.__new__(cls)
        cdef bytes file = path_of(path, "path")
        cdef relief_rig rig
        cdef relief_robot_description robot
        if settings is None and config is None:
            self.open(file, NULL, NULL)
        else:
            self.options = Options(settings, config)
            self.options.read_rig(&rig, &robot)
            self.open(file, &rig, &robot)
        self.is_resumed = True
        return self

    cdef int open(self, const char *saved, const relief_rig *rig, const relief_robot_description *robot) except -1:
        cdef relief_map *created
        cdef relief_error error
        with nogil:
            if saved:
                status = relief_map_resume(saved, rig, &created, &error)
            else:
                status = relief_map_create_for_rig(rig, &created, &error)
        check(status, &error)
        self.adopt_map(created, destroy_map, created, rig)
        if robot:
            self.robot = robot[0]
        return 0

    cdef int adopt_map(self, void *owner, destructor_of_handle destroy, relief_map *map,
                       const relief_rig *rig) except -1:
        sensors = numbers_of_sensors(rig) if rig else {}
        attributes = numbers_of_attributes(map)
        own_layers = attribute_layers(map)
        self.adopt(owner, destroy)
        self.map = map
        self.sensor_numbers = sensors
        self.attribute_numbers = attributes
        self.attribute_layers = own_layers
        return 0

    cdef relief_status call_save(self, const char *path, relief_error *error) noexcept nogil:
        return relief_map_save(self.map, path, error)

    def save(self, path):
        """Writes the state, for resume(). An older file is replaced only once the new one is whole."""
        cdef bytes file = path_of(path, "path")
        cdef const char *name = file
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = self.call_save(name, &error)
            self.leave()
        check(status, &error)

    # ---- Sensors and frames ----

    @property
    def sensors(self):
        """The number of each sensor, by its name."""
        self.require_created()
        return dict(self.sensor_numbers)

    cdef relief_status call_add_sensor(self, const relief_rig *rig, int *sensor, relief_error *error) noexcept nogil:
        return relief_map_add_sensor(self.map, &rig.sensors[0].config, sensor, error)

    def add_sensor(self, settings):
        """Takes an entry of rig.yaml's `sensors`, and gives its number. See settings("lidar") and settings("depth")."""
        cdef relief_rig rig
        cdef relief_robot_description robot
        cdef relief_error error
        cdef int sensor = 0
        self.require_created()
        if not isinstance(settings, collections.abc.Mapping):
            raise TypeError(f"a sensor's settings must be a dict, but are a {type(settings).__name__}")
        Options({"sensors": [{"name": f"sensor{len(self.sensor_numbers)}", **settings}]}, None).read_rig(&rig, &robot)
        name = text_of(rig.sensors[0].name)
        if "name" in settings and name in self.sensor_numbers:
            raise InputError(f"two sensors are named {name}")
        with nogil:
            self.enter()
            status = self.call_add_sensor(&rig, &sensor, &error)
            self.leave()
        check(status, &error)
        self.sensor_numbers.setdefault(name, sensor)
        return sensor

    cdef relief_status call_add(self, const relief_frame *frame, relief_error *error) noexcept nogil:
        return relief_map_add_frame(self.map, frame, error)

    cdef int add(self, Frame frame, int sensor, double time, pose, trajectory) except -1:
        cdef relief_error error
        frame.c.sensor = sensor
        read_pose(pose, time, &frame.c.pose)
        if trajectory is not None:
            read_trajectory(trajectory, &frame.c.trajectory)
        self.require_created()
        with nogil:
            self.enter()
            status = self.call_add(&frame.c, &error)
            if status == RELIEF_OK and not frame.c.picture.pixels:
                status = self.tell_followers(&frame.c, &error)
            self.leave()
        return check(status, &error)

    cdef int number_of_attribute(self, name) except -1:
        self.require_created()
        if name not in self.attribute_numbers:
            raise InputError(f"{name!r} is not among the map's own `layers`: {list(self.attribute_numbers)}")
        return self.attribute_numbers[name]

    def add_cloud(self, int sensor, points, double time, pose, *, times=None, trajectory=None, dict fields=None):
        """Adds a scan of N x 3 points in the lidar's frame. `pose` is the base's at `time`.

        A pose is a 4 x 4 matrix, or x, y, z, qx, qy, qz, qw. To deskew, give each point's `times` in seconds after
        `time`, and a `trajectory` around them: 2 to 32 rows of time, x, y, z, qx, qy, qz, qw.
        `fields` gives the map's own `layers` their values by name: N numbers, or N x 3 bytes of red, green and blue.
        """
        cdef Frame frame = Frame.__new__(Frame)
        if times is not None and trajectory is None:
            raise InputError("times needs a trajectory, to deskew the points with")
        frame.set_cloud(points, times)
        if fields:
            for name, values in fields.items():
                frame.set_field(self.number_of_attribute(name), str(name), values)
        self.add(frame, sensor, time, pose, trajectory)

    def add_depth(self, int sensor, image, double time, pose, *, trajectory=None):
        """Adds a depth image of floats in metres, or of uint16 in units of depth_scale. The rest is as in add_cloud."""
        cdef Frame frame = Frame.__new__(Frame)
        frame.set_image(image)
        self.add(frame, sensor, time, pose, trajectory)

    def add_picture(self, int sensor, picture, double time, pose, *, layer):
        """Paints one of the map's own `layers` on the ground that a camera sees, with numbers or with RGB bytes."""
        cdef Frame frame = Frame.__new__(Frame)
        frame.c.picture.attribute = self.number_of_attribute(layer)
        frame.arrays = lend_picture(picture, &frame.c.picture)
        self.add(frame, sensor, time, pose, None)

    # ---- Navigators ----

    cdef relief_status add_follower(self, const relief_navigator_config *config, follower **added,
                                    relief_error *error) noexcept nogil:
        cdef follower *created = <follower *>malloc(sizeof(follower))
        if not created:
            return out_of_memory(error)
        status = relief_navigator_create(config, self.map, self.survey, &created.navigator, error)
        if status != RELIEF_OK:
            free(created)
            return status
        created.map = <void *>self
        created.next = self.followers
        self.followers = added[0] = created
        self.borrowers += 1
        return RELIEF_OK

    cdef relief_status tell_followers(self, const relief_frame *frame, relief_error *error) noexcept nogil:
        cdef relief_status status = RELIEF_OK
        cdef follower *each = self.followers
        while each and status == RELIEF_OK:
            status = relief_navigator_add_frame(each.navigator, frame, error)
            each = each.next
        return status

    cdef void remove_follower(self, follower *leaving) noexcept nogil:
        """Unlike the other two, this takes its own turn, since the map may be closed by now."""
        self.take_turn()
        cdef follower **link = &self.followers
        while link[0] != leaving:
            link = &link[0].next
        link[0] = leaving.next
        relief_navigator_destroy(leaving.navigator)
        free(leaving)
        self.borrowers -= 1
        self.destroy_if_unused()
        self.leave()

    # ---- Layers ----

    cdef relief_status call_copy_layer(self, relief_layer layer, const char *attribute, const double *bounds,
                                       relief_grid *grid, relief_error *error) noexcept nogil:
        """It copies the attribute's layer unless that is NULL. The grid's values are then the caller's to free."""
        cdef relief_frame_report report
        cdef relief_grid lent
        lent = relief_map_attribute(self.map, attribute) if attribute else relief_map_layer(self.map, layer)
        cdef size_t value_bytes = sizeof(float) if attribute else relief_layer_describe(layer).value_bytes
        cdef size_t size = value_bytes * lent.width * lent.height
        if not lent.values:
            status = relief_map_report(self.map, &report, error)
            return out_of_memory(error) if status == RELIEF_OK else status
        grid[0] = lent
        grid.values = malloc(size)
        if not grid.values:
            return out_of_memory(error)
        memcpy(<void *>grid.values, lent.values, size)
        return RELIEF_OK

    cdef relief_status call_prepare_reading(self, relief_error *error) noexcept nogil:
        return RELIEF_OK

    cdef Layer copy_layer(self, name, const double *bounds):
        cdef Memory memory = Memory.__new__(Memory)
        cdef relief_layer number = RELIEF_LAYER_COUNT
        cdef const char *attribute = NULL
        cdef relief_grid grid
        cdef relief_error error
        self.require_created()
        name = str(name)
        if name in layer_numbers:
            number = layer_numbers[name]
        elif name in self.attribute_layers:
            encoded = name.encode()
            attribute = encoded
        else:
            raise InputError(f"there is no layer {name!r}; there are: {', '.join(self.layers)}")
        with nogil:
            self.enter()
            status = self.call_prepare_reading(&error)
            if status == RELIEF_OK:
                status = self.call_copy_layer(number, attribute, bounds, &grid, &error)
            self.leave()
        check(status, &error)
        memory.data = <void *>grid.values
        if attribute and self.attribute_layers[name]:
            values = memory.as_array(UINT8, grid.height, 4 * grid.width).reshape(grid.height, grid.width, 4)
        else:
            values = memory.as_array(FLOAT32 if attribute else layer_infos[name][0], grid.height, grid.width)
        return layer_of(name, &grid, values)

    @property
    def layers(self):
        """The names of its layers: those of relief.layers(), and then its own."""
        self.require_created()
        return [*layer_numbers, *self.attribute_layers]

    def layer(self, name):
        """A copy of one layer of the window."""
        return self.copy_layer(name, NULL)

    cdef Terrain copy_terrain(self, const double *bounds):
        cdef Memory cost = Memory.__new__(Memory)
        cdef Memory normal_x = Memory.__new__(Memory)
        cdef Memory normal_y = Memory.__new__(Memory)
        cdef Terrain terrain = Terrain.__new__(Terrain)
        cdef relief_grid grids[3]
        cdef relief_error error
        memset(grids, 0, sizeof(grids))
        self.require_created()
        with nogil:
            self.enter()
            status = self.call_prepare_reading(&error)
            if status == RELIEF_OK:
                status = self.call_copy_layer(RELIEF_LAYER_COST, NULL, bounds, &grids[0], &error)
            if status == RELIEF_OK:
                status = self.call_copy_layer(RELIEF_LAYER_NORMAL_X, NULL, bounds, &grids[1], &error)
            if status == RELIEF_OK:
                status = self.call_copy_layer(RELIEF_LAYER_NORMAL_Y, NULL, bounds, &grids[2], &error)
            self.leave()
        cost.data = <void *>grids[0].values
        normal_x.data = <void *>grids[1].values
        normal_y.data = <void *>grids[2].values
        check(status, &error)
        terrain.cost = layer_of("cost", &grids[0], cost.as_array(UINT8, grids[0].height, grids[0].width))
        terrain.normal_x = normal_x.as_array(FLOAT32, grids[1].height, grids[1].width)
        terrain.normal_y = normal_y.as_array(FLOAT32, grids[2].height, grids[2].width)
        return terrain

    def terrain(self):
        """A copy of the cost and the normals, all as of one frame, to plan on."""
        return self.copy_terrain(NULL)

    def _repr_png_(self):
        return self.layer("cost").png()

    # ---- Queries, in the odometry frame ----

    cdef relief_status call_surfaces_at(self, const relief_surface_query *query, relief_error *error) noexcept nogil:
        return relief_map_surfaces_at(self.map, query, error)

    cdef cnp.ndarray surfaces_at(self, xy, bint wants_normals):
        cdef cnp.ndarray points = doubles_of(xy, "xy", ANY, 2)
        cdef relief_surface_query query = relief_surface_query(doubles_in(points), points.shape[0], NULL, NULL)
        cdef relief_error error
        cdef cnp.ndarray answers
        if wants_normals:
            answers = new_array(FLOAT32, query.count, 3)
            query.normals = <float *>cnp.PyArray_DATA(answers)
        else:
            answers = new_array(FLOAT64, query.count, 0)
            query.heights = <double *>cnp.PyArray_DATA(answers)
        self.require_created()
        with nogil:
            self.enter()
            status = self.call_prepare_reading(&error)
            if status == RELIEF_OK:
                status = self.call_surfaces_at(&query, &error)
            self.leave()
        check(status, &error)
        return answers

    def heights_at(self, xy):
        """The height in metres at each of N x 2 points, or NaN where the ground is unknown."""
        return self.surfaces_at(xy, False)

    def normals_at(self, xy):
        """The unit normal at each of N x 2 points, as N x 3, or NaN where the ground is unknown."""
        return self.surfaces_at(xy, True)

    def voxels(self):
        """Every occupied voxel of the window, with the fields x, y, z and ground."""
        cdef voxel_list found = voxel_list(NULL, 0, 0, False)
        cdef Memory memory = Memory.__new__(Memory)
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_map_voxels(self.map, append_voxel, &found, &error)
            self.leave()
        memory.data = found.voxels
        check(out_of_memory(&error) if found.lacks_memory else status, &error)
        return memory.as_array(VOXEL, found.count, 0)

    def report(self):
        """What became of the newest frame: its returns used and dropped by cause, the odometry's error, and timings."""
        cdef relief_frame_report report
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_map_report(self.map, &report, &error)
            self.leave()
        check(status, &error)
        dropped = {}
        for i in range(RELIEF_DROP_COUNT):
            dropped[relief_drop_label(<relief_drop>i).name.decode()] = report.dropped[i]
        milliseconds = {}
        for i in range(RELIEF_STAGE_COUNT):
            if report.stages[i].name:
                milliseconds[report.stages[i].name.decode()] = report.stages[i].milliseconds
        return {
            "returns": report.returns,
            "used": report.used,
            "dropped": dropped,
            "aligned": report.aligned,
            "window_dropped": report.window_dropped,
            "height_error": report.height_error,
            "tilt_error": report.tilt_error,
            "size_to_hold": report.size_to_hold,
            "milliseconds": milliseconds,
        }

    def mount(self, int sensor):
        """The sensor's corrected `mount`, that correction as `rotation_deg`, and the `time_offset` of its stamps."""
        cdef relief_mount_estimate estimate
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_map_mount(self.map, sensor, &estimate, &error)
            self.leave()
        check(status, &error)
        return estimate

    def body(self, int sensor):
        """A box for robot.body around the parts of the robot that the sensor sees, or None."""
        cdef relief_body_estimate estimate
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            status = relief_map_body(self.map, sensor, &estimate, &error)
            self.leave()
        check(status, &error)
        return <object>estimate.box if estimate.is_found else None

    def info(self):
        """The window's cells and resolution, the memory that it takes, and the hardware that it runs on."""
        cdef relief_map_info info
        cdef Memory hardware = Memory.__new__(Memory)
        cdef relief_error error
        self.require_created()
        with nogil:
            self.enter()
            info = relief_map_describe(self.map)
            status = hardware.copy(info.hardware, strlen(info.hardware) + 1, &error)
            self.leave()
        check(status, &error)
        return {
            "cells": info.cells,
            "resolution": info.resolution,
            "memory_bytes": info.memory_bytes,
            "device_bytes": info.device_bytes,
            "hardware": text_of(<const char *>hardware.data),
        }
