"""Runs steps in reused local processes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, Protocol

from benchmark.parallel import cores, process_pool
from benchmark.runner.device import Hardware, has_cuda_driver, resolve_hardware
from benchmark.runner.steps import Step, perform


class Executor(Protocol):
    def hardware(self, device: str, precision: str) -> Hardware:
        """What `--device` and `--precision` come to where the steps will run."""

    def warm_up(self, hardware: Hardware, libraries: Iterable[str]) -> None:
        """Start loading what the device's steps will need, and return at once."""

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
        self.pool = self.pool or process_pool(1)
        try:
            future = self.future = self.pool.submit(function, *arguments)
        except BrokenExecutor:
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
        if device == "cpu" or not has_cuda_driver():
            return resolve_hardware(device, precision)
        # Only torch can tell, and the worker must load it anyway.
        asked = Worker()
        try:
            hardware = asked.submit(resolve_hardware, device, precision).result()
        except BaseException:
            asked.close()
            raise
        self.workers[hardware.device] = asked
        return hardware

    def warm_up(self, hardware: Hardware, libraries: Iterable[str]) -> None:
        self.threads[hardware.device] = 1
        self.workers[hardware.device].submit(load_libraries, list(libraries))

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


def load_libraries(names: Iterable[str]) -> None:
    for name in names:
        with suppress(Exception):  # the step that needs it will say what is wrong
            import_module(name)
