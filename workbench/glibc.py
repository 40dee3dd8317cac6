"""Settings of glibc's allocator. On any other system these do nothing."""

import sys

#: These are the numbers by which `mallopt` knows its settings.
TOP_PAD, MMAP_THRESHOLD, ARENA_MAX = -2, -3, -8


def set_allocator(setting: int, value: int) -> None:
    _call("mallopt", setting, value)


def give_memory_back() -> None:
    """glibc keeps what has been freed, unless it is asked."""
    _call("malloc_trim", 0)


def _call(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if found := getattr(ctypes.CDLL(None), function, None):
            found(*arguments)
