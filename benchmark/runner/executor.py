"""Runs steps in reused local processes."""

import os
import signal
import threading
import time
from concurrent.futures import Future
from typing import Any, Protocol

from benchmark.images.memo import cores
from benchmark.runner.steps import Step, perform

_ENVIRONMENT = {
    # Steps ask for threads themselves, so that results do not depend on what else is running.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
    # glibc would hand each batch's large blocks back to the kernel, and fault them in again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1),
}


class Executor(Protocol):
    def has_room(self, step: Step) -> bool: ...

    def submit(self, step: Step) -> Future: ...

    def close(self) -> None: ...


class LocalExecutor:
    """Each worker is a pool of one, so a crash fails only the step that caused it.

    Worker 0 takes every step that uses the device, so torch is loaded once.
    """

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or cores()
        self.workers: dict[int, Any] = {}
        self.work: dict[int, tuple[Step, Future]] = {}

    def has_room(self, step: Step) -> bool:
        busy = self._busy()
        threads = step.threads + sum(other.threads for other in busy.values())
        return not busy or (len(busy) < self.jobs and threads <= cores() and not (step.on_device and 0 in busy))

    def submit(self, step: Step) -> Future:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        busy = self._busy()
        slot = 0 if step.on_device else next(slot for slot in range(1, self.jobs + 1) if slot not in busy)
        if slot not in self.workers:
            self.workers[slot] = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT)
        try:
            future = self.workers[slot].submit(perform, step)
        except BrokenProcessPool:
            self.workers.pop(slot).shutdown()
            return self.submit(step)
        self.work[slot] = step, future
        return future

    def close(self) -> None:
        busy = self._busy()
        for slot, worker in self.workers.items():
            worker.shutdown(wait=slot in busy, kill_workers=slot in busy)

    def _busy(self) -> dict[int, Step]:
        return {slot: step for slot, (step, future) in self.work.items() if not future.done()}


def _start(parent: int) -> None:
    os.dup2(2, 1)  # what a plugin prints is no result
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=follow_parent, daemon=True).start()
