"""Runs steps in reused local processes."""

import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, Protocol

from benchmark.images.memo import cores
from benchmark.runner.device import Hardware, resolve_hardware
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
    def hardware(self, device: str, precision: str) -> Hardware:
        """What `--device` and `--precision` come to where the steps will run."""

    def has_room(self, step: Step) -> bool: ...

    def submit(self, step: Step) -> Future: ...

    def close(self) -> None: ...


class Worker:
    """A pool of one process, so a crash fails only the step that caused it."""

    def __init__(self) -> None:
        self.pool: Any = None
        self.future: Future | None = None

    @property
    def busy(self) -> bool:
        return self.future is not None and not self.future.done()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        self.pool = self.pool or ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT)
        try:
            future = self.future = self.pool.submit(function, *arguments)
        except BrokenProcessPool:
            self.close()
            return self.submit(function, *arguments)
        return future

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown(wait=self.busy, kill_workers=self.busy)
        self.pool = None


class LocalExecutor:
    """Each device has one worker for all of its steps, so torch is loaded once. Heads have workers of their own."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or cores()
        self.workers: dict[str, Worker] = defaultdict(Worker)
        self.threads: dict[str, int] = {}

    def hardware(self, device: str, precision: str) -> Hardware:
        return resolve_hardware(device, precision)

    def has_room(self, step: Step) -> bool:
        used = [self.threads[name] for name, worker in self.workers.items() if worker.busy]
        return not used or (len(used) < self.jobs and sum(used) + step.threads <= cores() and bool(self._free(step)))

    def submit(self, step: Step) -> Future:
        name = self._free(step)[0]
        self.threads[name] = step.threads
        if step.on_device:
            step = replace(step, hardware=replace(step.hardware, device=name))
        return self.workers[name].submit(perform, step)

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    def _free(self, step: Step) -> list[str]:
        if not step.on_device:
            names = [f"heads {number}" for number in range(self.jobs)]
        elif step.hardware.cards > 1:
            names = [f"cuda:{number}" for number in range(step.hardware.cards)]
        else:
            names = [step.hardware.device]
        return [name for name in names if not self.workers[name].busy]


def _start(parent: int) -> None:
    os.dup2(2, 1)  # what a plugin prints is no result
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=follow_parent, daemon=True).start()
