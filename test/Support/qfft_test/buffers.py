"""Memory between two guard pages, so that a stray access crashes or leaves a trace."""

import ctypes
import enum
import mmap

import numpy as np

from .abi import Fault

_PROT_NONE = 0
_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


class Placement(enum.Enum):
    AGAINST_END = enum.auto()
    AGAINST_START = enum.auto()
    ONE_ELEMENT_IN = enum.auto()


class GuardedBuffer:
    def __init__(self, size, alignment, placement, fill):
        page = mmap.PAGESIZE
        usable = -(-(size + alignment) // page) * page
        pages = np.frombuffer(mmap.mmap(-1, usable + 2 * page), np.uint8)
        for guard in (pages[:page], pages[-page:]):
            if _mprotect(guard.ctypes.data, page, _PROT_NONE) != 0:
                raise OSError("cannot protect a guard page")
        start = {
            Placement.AGAINST_END: (usable - size) // alignment * alignment,
            Placement.AGAINST_START: 0,
            Placement.ONE_ELEMENT_IN: alignment,
        }[placement]
        inside = pages[page:-page]
        inside[:] = fill
        self.bytes = inside[start : start + size]
        self.pointer = ctypes.c_void_p(inside.ctypes.data + start)
        self._margins = (inside[:start], inside[start + size :])
        self._fill = fill

    def check_margins(self, role):
        if any((margin != self._fill).any() for margin in self._margins):
            raise Fault(f"wrote outside {role}")
