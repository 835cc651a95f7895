# The tracker.

cdef cnp.dtype ESTIMATE = record_type(estimate_fields, sizeof(relief_estimate))

ReadingUse = enum.IntEnum(
    "ReadingUse",
    {
        "USED": RELIEF_READING_USED,
        "WILD": RELIEF_READING_WILD,
        "STARTED": RELIEF_READING_STARTED,
        "ABSENT": RELIEF_READING_ABSENT,
    },
    module="relief",
)


cdef void destroy_tracker(void *pointer) noexcept nogil:
    relief_tracker_destroy(<relief_tracker *>pointer)


cdef void destroy_batch(void *pointer) noexcept nogil:
    relief_track_batch_destroy(<relief_track_batch *>pointer)


cdef relief_track_config track_config_of(settings, config) except *:
    cdef relief_track_config read = relief_track_default_config()
    Options(settings, config).apply(relief_track_settings(), &read)
    return read


@cython.final
@cython.freelist(4)
cdef class Estimate:
    """A vehicle's state in the world frame, in metres and seconds."""

    cdef relief_estimate c

    @property
    def time(self):
        return self.c.time

    @property
    def x(self):
        return self.c.x

    @property
    def y(self):
        return self.c.y

    @property
    def vx(self):
        return self.c.vx

    @property
    def vy(self):
        return self.c.vy

    @property
    def covariance(self):
        """4 x 4, of x, y, vx and vy."""
        return array_over(self.c.covariance, FLOAT64, 4, 4).copy()

    @property
    def use(self):
        """What became of the reading at this time."""
        return ReadingUse(<int>self.c.use)

    def __repr__(self):
        return f"<Estimate at {self.time:.10g} s: ({self.x:g}, {self.y:g}) moving at ({self.vx:g}, {self.vy:g})>"


cdef class Tracker(Handle):
    """Tracks one vehicle from its range and bearing. It needs sigma_range and sigma_bearing: see settings("track")."""

    def __init__(self, settings=None, *, config=None):
        cdef relief_track_config read = track_config_of(settings, config)
        cdef relief_tracker *created
        cdef relief_error error
        check(relief_tracker_create(&read, &created, &error), &error)
        self.adopt(created, destroy_tracker)

    def start(self, double time, state, covariance):
        """Starts afresh from a known x, y, vx and vy. Without this call, the first reading starts the track."""
        cdef double numbers[4]
        cdef relief_estimate known
        cdef relief_error error
        read_doubles(state, "state", numbers, 4)
        matrix = doubles_of(covariance, "covariance", 4, 4)
        known.time = time
        known.x, known.y, known.vx, known.vy = numbers[0], numbers[1], numbers[2], numbers[3]
        memcpy(known.covariance, doubles_in(matrix), sizeof(known.covariance))
        self.require_created()
        with nogil:
            status = relief_tracker_start(<relief_tracker *>self.enter(), &known, &error)
            self.leave()
        check(status, &error)

    def add(self, double time, double range, double bearing, sensor=None):
        """Takes a reading in metres and radians, from a sensor at x, y and yaw, or else at the origin."""
        cdef relief_placement at = relief_placement(0, 0, 0) if sensor is None else placement_of(sensor, "sensor")
        cdef relief_reading reading = relief_reading(time, range, bearing, at.x, at.y, at.yaw)
        cdef Estimate estimate = Estimate.__new__(Estimate)
        cdef relief_error error
        self.require_created()
        with nogil:
            status = relief_tracker_add(<relief_tracker *>self.enter(), &reading, &estimate.c, &error)
            self.leave()
        check(status, &error)
        return estimate

    def predict(self, double time):
        """Looks ahead, and changes nothing. None if the track has not started, or `time` is before its last."""
        cdef Estimate estimate = Estimate.__new__(Estimate)
        self.require_created()
        with nogil:
            is_known = relief_tracker_predict(<relief_tracker *>self.enter(), time, &estimate.c)
            self.leave()
        return estimate if is_known else None


def track(readings, settings=None, *, config=None, bint smooth=False):
    """Tracks a whole log: rows of time, range and bearing, and optionally the sensor's x, y and yaw.

    It gives a row for each, with the fields of an Estimate. With `smooth`, each rests on the later readings too.
    """
    cdef relief_track_config read = track_config_of(settings, config)
    cdef cnp.ndarray rows = rows_with_defaults(readings, "readings", 3, 6, 0)
    cdef size_t count = rows.shape[0]
    cdef relief_error error
    cdef const relief_reading *first = <const relief_reading *>doubles_in(rows)
    cdef cnp.ndarray estimates = new_array(ESTIMATE, count, 0)
    cdef relief_estimate *out = <relief_estimate *>cnp.PyArray_DATA(estimates)
    with nogil:
        if smooth:
            status = relief_track_smooth(&read, first, count, out, &error)
        else:
            status = relief_track_filter(&read, first, count, out, &error)
    check(status, &error)
    return estimates


cdef class TrackBatch(Handle):
    """Thousands of trackers that step together in vector registers. Their model must be "ekf"."""

    cdef Py_ssize_t tracks

    def __init__(self, Py_ssize_t tracks, settings=None, *, config=None):
        cdef relief_track_config read = track_config_of(settings, config)
        cdef relief_track_batch *created
        cdef relief_error error
        with nogil:
            status = relief_track_batch_create(&read, max(tracks, 0), &created, &error)
        check(status, &error)
        self.adopt(created, destroy_batch)
        self.tracks = tracks

    def add(self, double time, ranges, bearings, sensor=None):
        """Takes a reading of every track, from one sensor as in Tracker.add. A range of NaN was not seen."""
        cdef relief_placement at = relief_placement(0, 0, 0) if sensor is None else placement_of(sensor, "sensor")
        cdef relief_error error
        self.require_created()
        kept_ranges = doubles_of(ranges, "ranges", self.tracks, 0)
        kept_bearings = doubles_of(bearings, "bearings", self.tracks, 0)
        cdef relief_sweep sweep
        sweep = relief_sweep(time, doubles_in(kept_ranges), doubles_in(kept_bearings), at.x, at.y, at.yaw)
        self.require_created()
        with nogil:
            status = relief_track_batch_add(<relief_track_batch *>self.enter(), &sweep, &error)
            self.leave()
        check(status, &error)

    def estimates(self):
        """A row for each track, with the fields of an Estimate. They are NaN for one that has had no reading."""
        cdef relief_track_batch *batch
        cdef Py_ssize_t i
        self.require_created()
        cdef cnp.ndarray estimates = new_array(ESTIMATE, self.tracks, 0)
        cdef relief_estimate *out = <relief_estimate *>cnp.PyArray_DATA(estimates)
        with nogil:
            batch = <relief_track_batch *>self.enter()
            for i in range(self.tracks):
                if not relief_track_batch_estimate(batch, i, &out[i]):
                    memset(&out[i], 0xFF, sizeof(relief_estimate))  # a double of all ones is NaN
                    out[i].use = RELIEF_READING_ABSENT
            self.leave()
        return estimates
