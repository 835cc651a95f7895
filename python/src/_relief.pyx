# cython: language_level=3, auto_pickle=False, embedsignature=False, annotation_typing=False
"""The binding of Relief's C libraries. It converts arguments and results, and holds no logic of its own.

Every call follows one pattern. It converts its arguments, releases the interpreter's lock, enters its handle, calls C,
copies what C only lends, and leaves the handle. No Python code runs while a handle is entered.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.ref cimport Py_INCREF
from libc.math cimport NAN, isnan
from libc.stdint cimport uint8_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy, memset, strlen
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from c_api cimport *

import collections
import collections.abc
import enum
import json
import os
import warnings

import numpy as np

cnp.import_array()

__version__ = RELIEF_VERSION.decode()

include "errors.pxi"
include "handle.pxi"
include "arrays.pxi"
include "settings.pxi"
include "attributes.pxi"
include "frames.pxi"
include "layer.pxi"
include "map.pxi"
include "mapping.pxi"
include "recording.pxi"
include "odometry.pxi"
include "legs.pxi"
include "plan.pxi"
include "navigate.pxi"
include "track.pxi"
include "fleet.pxi"
