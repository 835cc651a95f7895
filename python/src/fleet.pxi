# Fleets.

cdef cnp.dtype BODY = record_type(body_fields, sizeof(relief_fleet_body))

FleetState = enum.IntEnum(
    "FleetState",
    {"MOVING": RELIEF_FLEET_MOVING, "WAITING": RELIEF_FLEET_WAITING, "ARRIVED": RELIEF_FLEET_ARRIVED},
    module="relief",
)


cdef void destroy_fleet(void *pointer) noexcept nogil:
    relief_fleet_destroy(<relief_fleet *>pointer)


cdef int set_of_each_robot(const relief_setting *setting, value, relief_fleet_robot *robots,
                           Py_ssize_t count) except -1:
    """`value` holds a row for each robot, or is one number for all."""
    cdef relief_error error
    cdef Py_ssize_t i
    cdef int k
    name = setting.name.decode()
    cdef cnp.ndarray given = numbers_of(value, name)
    if given.ndim == 0 and setting.count == 1:
        given = np.broadcast_to(given, count)
    given = doubles_of(given, name, count, setting.count if setting.count > 1 else 0)
    for i in range(count):
        for k in range(setting.count):
            if relief_setting_set(setting, &robots[i], k, doubles_in(given)[i * setting.count + k], &error):
                raise InputError(f"robot {i}: {text_of(error.message)}")
    return 0


cdef Memory robots_of(dict values, Py_ssize_t count):
    cdef Memory memory = Memory.__new__(Memory)
    cdef const relief_setting *setting = relief_fleet_robot_settings()
    cdef Py_ssize_t i
    memory.data = calloc(count + 1, sizeof(relief_fleet_robot))
    if not memory.data:
        raise MemoryError()
    cdef relief_fleet_robot *robots = <relief_fleet_robot *>memory.data
    for i in range(count):
        robots[i] = relief_fleet_default_robot()
    while setting.name:
        value = values.get(setting.name.decode())
        if value is not None:
            set_of_each_robot(setting, value, robots, count)
        setting += 1
    return memory


cdef class Fleet(Handle):
    """Steers round robots from N x 2 starts to N x 2 goals, past each other and past obstacles.

    Each of settings("fleet_robot") is one number for all, or one for each robot. `obstacles` has rows of x, y and
    radius, and `cost` is a Layer whose hazards they avoid. settings("fleet") lists the rest.
    """

    cdef Py_ssize_t count

    def __init__(self, start, goal, settings=None, *, config=None, obstacles=None, Layer cost=None, radius=None,
                 max_speed=None, max_acceleration=None, priority=None):
        cdef relief_fleet_config read = relief_fleet_default_config()
        cdef relief_fleet_scene scene = relief_fleet_scene(NULL, 0, NULL, 0, NULL)
        cdef relief_grid grid
        cdef relief_fleet *created
        cdef relief_error error
        Options(settings, config).apply(relief_fleet_settings(), &read)

        cdef cnp.ndarray starts = doubles_of(start, "start", ANY, 2)
        values = dict(start=starts, goal=goal, radius=radius, max_speed=max_speed, max_acceleration=max_acceleration,
                      priority=priority)
        cdef Memory robots = robots_of(values, starts.shape[0])
        scene.robots = <const relief_fleet_robot *>robots.data
        scene.robot_count = starts.shape[0]
        # The library sizes its memory in one pass and fills it in another, so no other thread may reach these arrays.
        cdef cnp.ndarray discs = doubles_of([] if obstacles is None else obstacles, "obstacles", ANY, 3).copy()
        scene.obstacles = <const relief_fleet_disc *>doubles_in(discs)
        scene.obstacle_count = discs.shape[0]
        if cost is not None:
            kept = cost.lend(&grid, UINT8).copy()
            grid.values = cnp.PyArray_DATA(kept)
            scene.map = &grid

        with nogil:
            status = relief_fleet_create(&read, &scene, &created, &error)
        check(status, &error)
        self.adopt(created, destroy_fleet)
        self.count = scene.robot_count

    cdef Py_ssize_t index_of(self, Py_ssize_t robot) except -1:
        self.require_created()
        if not 0 <= robot < self.count:
            raise InputError(f"there is no robot {robot} among {self.count}")
        return robot

    def step(self):
        """Moves every robot for `dt`, and gives the number that have not arrived."""
        cdef relief_fleet *fleet
        cdef relief_error error
        self.require_created()
        with nogil:
            fleet = <relief_fleet *>self.enter()
            status = relief_fleet_step(fleet, &error)
            under_way = relief_fleet_under_way(fleet)
            self.leave()
        check(status, &error)
        return under_way

    def bodies(self):
        """A row for each robot: position, velocity, radius, max_acceleration, priority, and state as a FleetState."""
        cdef relief_fleet *fleet
        cdef Py_ssize_t i
        self.require_created()
        cdef cnp.ndarray bodies = new_array(BODY, self.count, 0)
        cdef relief_fleet_body *out = <relief_fleet_body *>cnp.PyArray_DATA(bodies)
        with nogil:
            fleet = <relief_fleet *>self.enter()
            for i in range(self.count):
                out[i] = relief_fleet_look(fleet, i)
            self.leave()
        return bodies

    def gaps(self):
        """Each robot's gap to the nearest robot or obstacle, in metres: negative in contact, and at most its radius."""
        self.require_created()
        cdef cnp.ndarray gaps = new_array(FLOAT64, self.count, 0)
        cdef double *out = <double *>cnp.PyArray_DATA(gaps)
        with nogil:
            relief_fleet_gaps(<relief_fleet *>self.enter(), out)
            self.leave()
        return gaps

    def locate(self, robot, position, double margin=0):
        """Corrects where a robot is. It and the others keep `margin` metres more apart from then on."""
        cdef double xy[2]
        cdef relief_error error
        read_doubles(position, "position", xy, 2)
        cdef size_t index = self.index_of(robot)
        with nogil:
            status = relief_fleet_locate(<relief_fleet *>self.enter(), index, xy, margin, &error)
            self.leave()
        check(status, &error)

    def send(self, robot, goal):
        """Gives a robot a new goal. One that is blocked or out of reach raises, and the old one stays."""
        cdef double xy[2]
        cdef relief_error error
        read_doubles(goal, "goal", xy, 2)
        cdef size_t index = self.index_of(robot)
        with nogil:
            status = relief_fleet_send(<relief_fleet *>self.enter(), index, xy, &error)
            self.leave()
        check(status, &error)

    def step_one(self, robot, others):
        """Steps one robot alone, among `others` that are rows of bodies(), and gives its own new row."""
        cdef relief_error error
        if not isinstance(others, np.ndarray) or others.dtype.names != BODY.names or others.ndim != 1:
            raise TypeError("others must be an array of rows of Fleet.bodies()")
        if len(others) > RELIEF_FLEET_MAX_ROBOTS:
            raise InputError(f"others has {len(others)} rows, but may have at most {RELIEF_FLEET_MAX_ROBOTS}")
        cdef cnp.ndarray rows = np.array(others, BODY)
        cdef const relief_fleet_body *first = <const relief_fleet_body *>cnp.PyArray_DATA(rows)
        cdef size_t count = cnp.PyArray_SIZE(rows)
        cdef cnp.ndarray moved = new_array(BODY, 1, 0)
        cdef relief_fleet_body *out = <relief_fleet_body *>cnp.PyArray_DATA(moved)
        cdef size_t index = self.index_of(robot)
        with nogil:
            status = relief_fleet_step_one(<relief_fleet *>self.enter(), index, first, count, out, &error)
            self.leave()
        check(status, &error)
        return moved[0]

    def report(self):
        """The steps so far, the moves that cleared jams, and the route fields that it holds with their bytes."""
        cdef relief_fleet_report report
        self.require_created()
        with nogil:
            report = relief_fleet_sum_up(<relief_fleet *>self.enter())
            self.leave()
        return report
