# Lidar odometry.

cdef void destroy_odometry(void *pointer) noexcept nogil:
    relief_odometry_destroy(<relief_odometry *>pointer)


cdef cnp.ndarray copy_of_doubles(const void *numbers, Py_ssize_t rows, Py_ssize_t columns):
    return array_over(<void *>numbers, FLOAT64, rows, columns).copy()


@cython.final
cdef class ScanResult:
    """Where a scan was taken, in the odometry frame. Leave out one whose pose is None."""

    cdef relief_odometry_result c

    @property
    def outcome(self):
        """One of first, fitted, carried, too_few_points, no_fit, ambiguous and unconstrained."""
        return text_of(relief_scan_outcome_label(self.c.outcome).name)

    @property
    def is_lost(self):
        """No scan has been placed for 3 s."""
        return self.c.is_lost

    @property
    def is_imu_used(self):
        """The IMU helped to place this scan. It cannot if its samples do not cover the scan's time."""
        return self.c.imu.is_used

    @property
    def is_imu_rejected(self):
        """The IMU kept disagreeing with the scans, and is no longer used: check its mount, clock and units."""
        return self.c.imu.is_rejected

    @property
    def imu_time_offset(self):
        """Seconds that are added to the IMU's stamps, since the scans show that its clock is off."""
        return self.c.imu.time_offset

    @property
    def is_level_doubtful(self):
        """The lidar has no mount and no IMU, and seems tilted by over 35 degrees. The poses are then not level."""
        return self.c.is_level_doubtful

    @property
    def pose(self):
        """The base's x, y, z, qx, qy, qz and qw at the scan's time, or None if the scan could not be placed."""
        return copy_of_doubles(&self.c.pose, 8, 0)[1:] if self.c.is_placed else None

    @property
    def trajectory(self):
        """The base's poses across the sweep, for Map.add_cloud. None if the points had no times, or were not placed."""
        if not self.c.is_placed or not self.c.trajectory.count:
            return None
        return copy_of_doubles(self.c.trajectory.poses, self.c.trajectory.count, 8)

    @property
    def velocity(self):
        """Metres a second at the end of the sweep, in the base frame."""
        return copy_of_doubles(self.c.velocity, 3, 0)

    @property
    def angular_velocity(self):
        """Radians a second, likewise."""
        return copy_of_doubles(self.c.angular_velocity, 3, 0)

    @property
    def fit(self):
        """The share of the points that lie within 15 cm of a surface of the scans before."""
        return self.c.fit

    @property
    def covariance(self):
        """6 x 6, of the position and then a rotation vector, against the last scans. Their drift is not in it."""
        return copy_of_doubles(self.c.covariance, 6, 6)

    @property
    def weak_directions(self):
        """N x 6: the motions that the scan does not show, as along a corridor."""
        return copy_of_doubles(self.c.weak_directions, self.c.weak_count, 6)

    @property
    def up(self):
        """The direction against gravity, as far as it is known."""
        return copy_of_doubles(self.c.up, 3, 0)

    def __repr__(self):
        return f"<ScanResult: the scan {text_of(relief_scan_outcome_label(self.c.outcome).meaning)}>"


cdef class Odometry(Handle):
    """Finds the base's poses from a lidar's scans. An IMU, and poses from elsewhere, help if there are any.

    `settings` has the keys of rig.yaml. It uses the first lidar of `sensors`, `imu.mount` and `robot.body`.
    It gives a MappingWarning when it rejects the IMU, and when it begins to doubt which way is up.
    """

    cdef bint has_warned_of_imu, has_warned_of_level

    def __init__(self, settings=None, *, config=None):
        cdef Options options = Options(settings, config)
        cdef relief_odometry_config read
        cdef relief_odometry *created
        cdef relief_error error
        with nogil:
            status = relief_read_odometry_config(&options.c, &read, &error)
            if status == RELIEF_OK:
                status = relief_odometry_create(&read, &created, &error)
        check(status, &error)
        self.adopt(created, destroy_odometry)

    def add_imu(self, samples):
        """Rows of time, wx, wy, wz, ax, ay and az, with gravity. Before each scan, add them up to its sweep's end."""
        cdef cnp.ndarray rows = doubles_of(samples, "samples", ANY, 7)
        cdef const relief_imu_sample *first = <const relief_imu_sample *>doubles_in(rows)
        cdef size_t count = rows.shape[0]
        cdef size_t row = 0
        cdef relief_error error
        self.require_created()
        with nogil:
            odometry = <relief_odometry *>self.enter()
            while row < count and relief_odometry_add_imu(odometry, &first[row], &error) == RELIEF_OK:
                row += 1
            self.leave()
        if row < count:
            raise InputError(f"row {row} of samples: {text_of(error.message)}")

    def add_pose(self, double time, pose):
        """A pose of the base from other odometry, such as the wheels', in either form of Map.add_cloud."""
        cdef relief_pose read
        cdef relief_error error
        read_pose(pose, time, &read)
        self.require_created()
        with nogil:
            status = relief_odometry_add_pose(<relief_odometry *>self.enter(), &read, &error)
            self.leave()
        check(status, &error)

    def add_scan(self, points, double time, *, times=None):
        """Places a scan, whose points and times are as in Map.add_cloud."""
        cdef Frame frame = Frame.__new__(Frame)
        cdef ScanResult result = ScanResult.__new__(ScanResult)
        cdef relief_error error
        frame.set_cloud(points, times)
        self.require_created()
        with nogil:
            status = relief_odometry_add_scan(<relief_odometry *>self.enter(), &frame.c.cloud, time, &result.c, &error)
            self.leave()
        check(status, &error)
        if result.c.imu.is_rejected and not self.has_warned_of_imu:
            self.has_warned_of_imu = True
            warnings.warn("the IMU disagrees with the scans: check its mount, clock and units", MappingWarning)
        if result.c.is_level_doubtful and not self.has_warned_of_level:
            self.has_warned_of_level = True
            warnings.warn("the lidar seems tilted by over 35 degrees: give its mount, or an IMU", MappingWarning)
        return result
