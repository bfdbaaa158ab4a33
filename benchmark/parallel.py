"""Worker processes and threads."""

import atexit
import ctypes
import gc
import os
import platform
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ENVIRONMENT = {
    # Steps ask for threads themselves, so that results do not depend on what else is running.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"),
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(2**60),  # loky would take loaded libraries for a leak, and restart the worker
}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_freed_memory() -> None:
    """glibc would hand each batch's large blocks back to the kernel, and fault them in again.

    It holds for the whole process, so it is for those that are ours: not for a notebook's.
    """
    if platform.libc_ver()[0] == "glibc":
        mmap_max, trim_threshold = -4, -1  # from malloc.h
        ctypes.CDLL(None).mallopt(mmap_max, 0)
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)


def collect_seldom() -> None:
    """Python would search torch's million objects for cycles over and over as they load, and again on exit.

    Like `keep_freed_memory`, it is for processes that are ours.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def process_pool(size: int) -> Any:
    """Its processes end with this one, however that ends."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(size, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT)


def map_in_chunks(pool: Executor, work: Callable[[T], R], items: Sequence[T], size: int) -> Iterator[R]:
    """Starts at once. Handing out items one by one would cost more than the work on a small image."""
    size = max(1, size)
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    return chain.from_iterable(pool.map(partial(_each, work), chunks))


def _each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return [work(item) for item in items]


def _start(parent: int) -> None:
    keep_freed_memory()
    collect_seldom()
    os.dup2(2, 1)  # what a plugin prints is no result
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=follow_parent, daemon=True).start()
