# The library allows one thread at a time in each of its objects. A Handle owns one, and makes threads take turns.

cdef extern from "pthread.h" nogil:
    ctypedef struct pthread_mutex_t:
        pass
    int pthread_mutex_init(pthread_mutex_t *, const void *)
    int pthread_mutex_lock(pthread_mutex_t *)
    int pthread_mutex_unlock(pthread_mutex_t *)
    int pthread_atfork(void (*)() noexcept nogil, void (*)() noexcept nogil, void (*)() noexcept nogil)

ctypedef void (*destructor_of_handle)(void *) noexcept nogil

# A forked child lacks an object's threads, and would share its scratch file with the parent. So it may not use it.
cdef unsigned forks = 0


cdef void count_fork() noexcept nogil:
    global forks
    forks += 1


pthread_atfork(NULL, NULL, count_fork)


cdef class Handle:
    """An object of the C library. Threads may share it, and take turns. close() frees it, as does its last use."""

    cdef void *pointer  # NULL once it is closed
    cdef void *owned  # the same, until it is destroyed
    cdef int borrowers  # other objects of the library that it must outlive
    cdef destructor_of_handle destroy
    cdef unsigned forks_at_creation
    cdef pthread_mutex_t lock
    # The next thread holds this while it waits. Otherwise a thread that calls in a loop would never let it in.
    cdef pthread_mutex_t turnstile
    cdef object __weakref__

    def __cinit__(self):
        self.forks_at_creation = forks
        pthread_mutex_init(&self.lock, NULL)
        pthread_mutex_init(&self.turnstile, NULL)

    def __dealloc__(self):
        self.shut()

    cdef int adopt(self, void *pointer, destructor_of_handle destroy) except -1:
        """Set a subclass's fields straight after this. They then stay as they are while the object lives."""
        if self.destroy:
            destroy(pointer)
            raise TypeError(f"this {type(self).__name__} was initialised before; create another")
        self.destroy = destroy
        self.owned = pointer
        self.pointer = pointer
        return 0

    cdef int require_created(self) except -1:
        """Call this before releasing the interpreter's lock, and before reading a subclass's fields."""
        if self.forks_at_creation != forks:
            raise ClosedError(f"this {type(self).__name__} belongs to the parent process; create one in this process")
        if not self.destroy:
            raise ClosedError(f"this {type(self).__name__} was not initialised")
        return 0

    cdef void take_turn(self) noexcept nogil:
        pthread_mutex_lock(&self.turnstile)
        pthread_mutex_lock(&self.lock)
        pthread_mutex_unlock(&self.turnstile)

    cdef int refuse_closed(self) except -1 with gil:
        raise ClosedError(f"this {type(self).__name__} is closed")

    cdef void *try_to_enter(self) noexcept nogil:
        """Call this without the interpreter's lock. If it gives NULL, the handle is closed, and is not entered."""
        self.take_turn()
        cdef void *pointer = self.pointer
        if not pointer:
            self.leave()
        return pointer

    cdef void *enter(self) except NULL nogil:
        cdef void *pointer = self.try_to_enter()
        if not pointer:
            self.refuse_closed()
        return pointer

    cdef void leave(self) noexcept nogil:
        pthread_mutex_unlock(&self.lock)

    cdef void destroy_if_unused(self) noexcept nogil:
        if self.owned and not self.pointer and not self.borrowers:
            self.destroy(self.owned)
            self.owned = NULL

    cdef void shut(self) noexcept nogil:
        if self.forks_at_creation != forks:
            return
        self.take_turn()
        self.pointer = NULL
        self.destroy_if_unused()
        self.leave()

    def close(self):
        """Frees it, once any call of another thread has returned. Arrays that it gave stay valid."""
        if self.destroy:
            with nogil:
                self.shut()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def __reduce__(self):
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")
