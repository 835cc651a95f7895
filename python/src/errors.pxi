# A status of the library becomes an exception with the library's message.


class Error(Exception):
    """What all of Relief's own exceptions have in common."""

    mapping = None  # see map_recording


class InputError(Error, ValueError):
    """An argument, a setting or a file is wrong."""


class UnavailableError(Error, RuntimeError):
    """This machine or build lacks what was asked for, or the GPU failed."""


class WriteError(Error, OSError):
    """Output could not be written."""


class NoResultError(Error):
    """The input was sound, but the job cannot be done with it."""


class ClosedError(Error, ValueError):
    """The object was closed, or belongs to another process."""


cdef str text_of(const char *text):
    """A message may quote a file's bytes, which need not be UTF-8."""
    return text.decode("utf-8", "replace")


cdef int check(relief_status status, const relief_error *error) except -1:
    if status == RELIEF_OK:
        return 0
    kinds = {
        RELIEF_BAD_INPUT: InputError,
        RELIEF_NO_MEMORY: MemoryError,
        RELIEF_UNAVAILABLE: UnavailableError,
        RELIEF_WRITE_FAILED: WriteError,
        RELIEF_NO_RESULT: NoResultError,
    }
    raise kinds[status](text_of(error.message))


cdef relief_status out_of_memory(relief_error *error) noexcept nogil:
    memcpy(error.message, b"out of memory", 14)
    return RELIEF_NO_MEMORY
