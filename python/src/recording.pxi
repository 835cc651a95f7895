# Mapping a bag, a folder or a cloud in one call.

# Seconds between two looks at Ctrl-C. Each needs the interpreter's lock, which another thread may hold for 5 ms.
cdef double PROGRESS_PERIOD = 0.1


class MappingWarning(UserWarning):
    """What `relief map` would print as a warning or as advice."""


@cython.final
@cython.internal
cdef class Progress:
    cdef object callback
    cdef object failure
    cdef double due

    cdef bint report(self, const char *work, size_t done, size_t total) noexcept with gil:
        try:
            PyErr_CheckSignals()
            if self.callback is not None:
                self.callback(text_of(work), done, total)
        except BaseException as failure:
            self.failure = failure
        return self.failure is None


cdef c_bool on_progress(const char *work, size_t done, size_t total, void *context) noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    cdef double seconds = now.tv_sec + 1e-9 * now.tv_nsec
    if seconds < (<Progress>context).due and done != total:
        return True
    (<Progress>context).due = seconds + PROGRESS_PERIOD
    return (<Progress>context).report(work, done, total)


def map_recording(path, settings=None, *, config=None, until=None, bint still=False, bint refine=False,
                  bint ignore_poses=False, bint trust_rig=False, progress=None):
    """Maps a bag, a recording folder or a single cloud, as `relief map` does with the flags of these names.

    It calls progress(work, done, total) about ten times a second; a total of 0 is unknown. After damage or lost
    tracking it raises, and the exception's `mapping` holds all the rest.
    """
    cdef bytes file = path_of(path, "path")
    cdef bytes title = os.path.basename(os.path.abspath(file))
    cdef const char *name = file
    cdef Options options = Options(settings, config)
    cdef Progress watcher = Progress.__new__(Progress)
    cdef Memory notes = Memory.__new__(Memory)
    cdef Mapping mapping = None
    cdef relief_mapping *created
    cdef relief_error error
    cdef relief_recording_options asked = options.c
    if until is not None:
        asked.stops_early = True
        asked.until = until
        if not asked.until >= 0:
            raise InputError(f"until is {until}, but must be 0 or more seconds")
    asked.stands_still = still
    asked.refines = refine
    asked.ignores_poses = ignore_poses
    asked.trusts_rig = trust_rig
    asked.on_progress = on_progress
    asked.progress_context = <void *>watcher
    watcher.callback = progress

    with nogil:
        status = relief_mapping_of_recording(name, &asked, &created, <char **>&notes.data, &error)
    if created:
        relief_mapping_set_title(created, title)
        mapping = Mapping.__new__(Mapping)
        mapping.take(created)
        mapping.options = options
    if watcher.failure is not None:
        raise watcher.failure
    if notes.data and strlen(<const char *>notes.data):
        warnings.warn(text_of(<const char *>notes.data).rstrip(), MappingWarning)
    try:
        check(status, &error)
    except Error as failure:
        failure.mapping = mapping
        raise
    return mapping
