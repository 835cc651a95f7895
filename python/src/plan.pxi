# The planners.

cdef cnp.dtype PATH_POSE = record_type(path_pose_fields, sizeof(relief_path_pose))


class NoPathError(NoResultError):
    """`outcome` is "start_blocked", "goal_blocked", "no_path", or "limit_reached" where a path may still exist."""

    outcome = "no_path"


cdef int check_plan(relief_status status, const relief_path *path, const relief_error *error) except -1:
    if status != RELIEF_NO_RESULT:
        return check(status, error)
    outcomes = {
        RELIEF_PLAN_START_BLOCKED: "start_blocked",
        RELIEF_PLAN_GOAL_BLOCKED: "goal_blocked",
        RELIEF_PLAN_NO_PATH: "no_path",
        RELIEF_PLAN_LIMIT_REACHED: "limit_reached",
    }
    failure = NoPathError(text_of(error.message))
    failure.outcome = outcomes[path.outcome]
    raise failure


cdef void destroy_planner(void *pointer) noexcept nogil:
    relief_planner_destroy(<relief_planner *>pointer)


cdef relief_plan_setup default_plan_setup() noexcept:
    return relief_plan_setup(relief_plan_default_config(), relief_terrain_default_options())


cdef int read_plan_setup(const char *folder, Options options, relief_plan_setup *setup) except -1:
    cdef relief_error error
    with nogil:
        status = relief_read_plan_setup(folder, &options.c, setup, &error)
    return check(status, &error)


cdef relief_plan_request request_of(start, goal, double speed) except *:
    return relief_plan_request(placement_of(start, "start"), placement_of(goal, "goal"), speed)


cdef class Planner(Handle):
    """Finds paths by hybrid A* or on a state lattice. settings("plan") lists its settings.

    `config` may be a whole rig.yaml, of which it uses the robot. `primitives` names a lattice file of Nav2's.
    On a Map, its settings go over that map's robot.
    """

    cdef relief_plan_setup setup
    cdef Options options
    cdef object primitives
    cdef bytes robot  # the description that its settings went over, if that was a Map's
    cdef Planner delegate  # for the robot of the last Map that had one

    def __init__(self, settings=None, *, config=None, primitives=None):
        self.open(NULL, NULL, Options(settings, config), primitives)

    cdef int open(self, const char *folder, const relief_robot_description *robot, Options options, primitives) except -1:
        cdef relief_plan_setup setup = default_plan_setup()
        cdef relief_lattice lattice
        cdef relief_planner *created
        cdef relief_error error
        if primitives is not None:
            file = path_of(primitives, "primitives")
            check(relief_lattice_load(file, &lattice, &error), &error)
            setup.config.planner = RELIEF_PLANNER_LATTICE
            setup.config.lattice.primitives = &lattice
            setup.config.robot.turning_radius = lattice.turning_radius
        if robot:
            check(relief_read_plan_setup_over(robot, &options.c, &setup, &error), &error)
        else:
            read_plan_setup(folder, options, &setup)
        if primitives is not None and setup.config.planner != RELIEF_PLANNER_LATTICE:
            raise InputError('primitives needs the planner "lattice"')
        with nogil:
            status = relief_planner_create(&setup.config, &created, &error)
        check(status, &error)
        self.adopt(created, destroy_planner)
        self.setup = setup
        self.setup.config.lattice.primitives = NULL  # the planner has its own copy
        self.options = options
        self.primitives = primitives
        return 0

    cdef Planner for_robot_of(self, Map map):
        cdef bytes robot = (<const char *>&map.robot)[:sizeof(relief_robot_description)]
        cdef Planner delegate = self.delegate
        self.require_created()
        with nogil:
            self.enter()  # it raises if this one is closed
            self.leave()
        if delegate is None or delegate.robot != robot:
            delegate = Planner.__new__(Planner)
            delegate.open(NULL, &map.robot, self.options, self.primitives)
            delegate.robot = robot
            self.delegate = delegate
        return delegate

    def close(self):
        """Frees it, once any call of another thread has returned. Arrays that it gave stay valid."""
        self.delegate = None
        Handle.close(self)

    cdef cnp.ndarray search(self, const relief_terrain *terrain, const relief_plan_map *loaded,
                            const relief_plan_request *request):
        cdef Memory poses = Memory.__new__(Memory)
        cdef relief_planner *planner
        cdef relief_path path
        cdef relief_error error
        self.require_created()
        with nogil:
            planner = <relief_planner *>self.enter()
            if terrain:
                status = relief_plan(planner, terrain, request, &path, &error)
            else:
                status = relief_plan_on_map(planner, loaded, request, &path, &error)
            if status == RELIEF_OK:
                status = poses.copy(path.poses, path.count * sizeof(relief_path_pose), &error)
            self.leave()
        check_plan(status, &path, &error)
        return poses.as_array(PATH_POSE, path.count, 0)

    def plan(self, terrain, start, goal, *, double speed=0):
        """Plans on a Map, a Terrain or a cost Layer, from x, y and yaw at `speed` to another x, y and yaw.

        It gives rows of x, y, yaw, curvature, speed, distance, time, direction and cost, or raises NoPathError.
        """
        cdef relief_plan_request request = request_of(start, goal, speed)
        cdef relief_terrain lent
        kept = lend_terrain(terrain, &lent)
        if isinstance(terrain, Map) and (<Map>terrain).robot.count:
            return self.for_robot_of(terrain).search(&lent, NULL, &request)
        return self.search(&lent, NULL, &request)


def plan(path, start, goal, settings=None, *, config=None, primitives=None):
    """Like Planner.plan, on a saved map of any size. As in `relief plan`, a map folder's own robot comes first."""
    cdef relief_plan_request request = request_of(start, goal, 0)
    cdef bytes file = path_of(path, "path")
    cdef const char *name = file
    cdef Planner planner = Planner.__new__(Planner)
    cdef relief_plan_map *loaded
    cdef relief_error error
    planner.open(name, NULL, Options(settings, config), primitives)
    with nogil:
        status = relief_plan_map_load(name, &planner.setup.terrain, &planner.setup.config, request.start, &loaded,
                                      &error)
    check(status, &error)
    try:
        return planner.search(NULL, loaded, &request)
    finally:
        relief_plan_map_destroy(loaded)
