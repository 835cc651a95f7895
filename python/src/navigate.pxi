# The navigator. The library locks it itself, so a frame never waits for this handle, nor a command for the map's.

cdef cnp.dtype MOVER = record_type(mover_fields, sizeof(relief_mover))


cdef void destroy_follower(void *pointer) noexcept nogil:
    (<Map>(<follower *>pointer).map).remove_follower(<follower *>pointer)


@cython.final
cdef class Command:
    """What the wheels should do now, and why. The robot is asked to move only while "driving" or "recovering"."""

    cdef relief_navigation c

    @property
    def speed(self):
        """Metres a second, negative backwards."""
        return self.c.speed

    @property
    def yaw_rate(self):
        """Radians a second, positive to the left."""
        return self.c.yaw_rate

    @property
    def steering(self):
        """Radians: the same turn, for a robot that takes a steering angle."""
        return self.c.steering

    @property
    def state(self):
        """One of idle, planning, driving, waiting, recovering, halted, arrived and failed."""
        return text_of(relief_navigator_state_name(self.c.state))

    @property
    def reason(self):
        return text_of(self.c.reason)

    @property
    def goal_index(self):
        """Of the goal that it drives to, or ended at."""
        return self.c.goal_index

    @property
    def remaining(self):
        """Metres along the path; 0 without one."""
        return self.c.remaining

    @property
    def lag(self):
        """Seconds from a command to the wheels, as measured so far."""
        return self.c.lag

    @property
    def movers(self):
        """The nearest things that it has seen move: rows of time, x, y, vx, vy and radius."""
        return array_over(self.c.movers, MOVER, self.c.mover_count, 0).copy()

    def __repr__(self):
        return f"<Command {self.state}: {self.speed:g} m/s, {self.yaw_rate:g} rad/s; {self.reason}>"


cdef int require_footprint(relief_robot_description robot, Options options) except -1:
    """A Map's state keeps no robot, nor does an early Mapping's, and the default one may be smaller than the real."""
    cdef relief_navigator_config unused = relief_navigator_default_config()
    cdef relief_error error
    cdef relief_recording_options file = options.c
    file.setting_count = 0
    check(relief_read_settings_and_robot(&file, relief_navigator_settings(), &unused, &robot, &error), &error)
    is_in_dict = any([text.startswith(b"robot.footprint=") for text in options.texts])
    if not is_in_dict and isnan(relief_robot_value(&robot, "robot.footprint")):
        raise InputError("the resumed map has no robot.footprint, so give the navigator the robot's settings or config")
    return 0


@cython.no_gc_clear
cdef class Navigator(Handle):
    """Drives a robot to its goals. It sees every frame that goes into `map` from now on.

    Its settings go over the map's, which hold the robot of its recording or its saved state. See settings("navigate").
    It plans on a thread of its own. With `plan_in_line` it does so while a frame is added, as a simulator needs.
    """

    cdef Map map

    def __init__(self, Map map not None, settings=None, *, config=None, bint plan_in_line=False):
        cdef relief_navigator_config read = relief_navigator_default_config()
        cdef relief_error error
        cdef follower *created
        cdef Options options
        map.require_created()
        cdef Options own = Options(settings, config)
        if map.is_resumed:
            require_footprint(map.robot, own)
        check(relief_robot_apply(&map.robot, relief_navigator_settings(), &read, &error), &error)
        for options in map.options, own:
            if options is not None:
                check(relief_read_navigator_config(&options.c, &read, &error), &error)
        if plan_in_line:
            read.planning = RELIEF_PLANNING_IN_LINE
        with nogil:
            map.enter()
            status = map.add_follower(&read, &created, &error)
            map.leave()
        check(status, &error)
        self.adopt(created, destroy_follower)
        self.map = map

    def __dealloc__(self):
        self.shut()  # while it still holds the map

    cdef relief_navigator *enter_navigator(self) except NULL nogil:
        return (<follower *>self.enter()).navigator

    def add_odometry(self, double time, pose):
        """Give it every pose of the base as soon as it comes, in either form of Map.add_cloud."""
        cdef relief_pose read
        cdef relief_error error
        read_pose(pose, time, &read)
        self.require_created()
        with nogil:
            status = relief_navigator_add_odometry(self.enter_navigator(), &read, &error)
            self.leave()
        check(status, &error)

    def set_goals(self, goals):
        """Rows of x and y, and optionally a yaw, to drive to in turn. Earlier goals go, even if these are refused."""
        cdef cnp.ndarray rows
        cdef relief_error error
        try:
            rows = rows_with_defaults(goals, "goals", 2, 3, NAN).copy()  # they must stay as they were checked
        except BaseException:
            self.cancel()
            raise
        cdef const relief_placement *first = <const relief_placement *>doubles_in(rows)
        cdef size_t count = rows.shape[0]
        self.require_created()
        with nogil:
            status = relief_navigator_set_goals(self.enter_navigator(), first, count, &error)
            self.leave()
        check(status, &error)

    def cancel(self):
        """Drops all goals. The next command is a stop."""
        self.require_created()
        with nogil:
            relief_navigator_cancel(self.enter_navigator())
            self.leave()

    def command(self, double time):
        """Call it every sampling.period, with or without a goal. If it raises, stop the robot."""
        cdef Command command = Command.__new__(Command)
        cdef relief_error error
        self.require_created()
        with nogil:
            status = relief_navigate(self.enter_navigator(), time, &command.c, &error)
            self.leave()
        check(status, &error)
        return command

    def path(self):
        """The path that it follows, in the rows of Planner.plan. It is empty if there is none."""
        cdef cnp.ndarray poses
        cdef relief_path_pose *out
        cdef size_t room = 0
        cdef size_t count = 0
        self.require_created()
        while True:  # a new plan may come between two tries
            poses = new_array(PATH_POSE, room, 0)
            out = <relief_path_pose *>cnp.PyArray_DATA(poses)
            with nogil:
                count = relief_navigator_path(self.enter_navigator(), out, room)
                self.leave()
            if count == room:
                return poses
            room = count
