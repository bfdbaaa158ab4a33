"""Runs steps on a Dask cluster whose workers share this machine's folders and environment."""

import multiprocessing
import os
import sys
import threading
import uuid
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmark.errors import InputError, Unavailable
from benchmark.progress import say
from benchmark.runner.device import Hardware, resolve_hardware
from benchmark.runner.executor import Worker
from benchmark.runner.steps import Step, perform
from benchmark.setups.places import Places

_GPU = {"GPU": 1}
_local = threading.local()


class ClusterExecutor:
    """Dask places each step, and places it again if its worker dies."""

    def __init__(self, address: str, jobs: int | None, places: Places) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise Unavailable(
                "--scheduler needs a package that is not installed. Run: pip install distributed"
            ) from None
        try:
            self.client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self.jobs, self.places, self.run = jobs, places, uuid.uuid4().hex
        self.futures: list[Future] = []

    def hardware(self, device: str, precision: str) -> Hardware:
        """A worker is asked, since a login node may have no GPU."""
        if not self.client.nthreads():
            say("Waiting for a worker…")
            self.client.wait_for_workers(1)
        resources = self.client.run(_resources).values()
        on_gpu = device != "cpu" and any("GPU" in offered for offered in resources)
        if device.startswith("cuda") and not on_gpu:
            raise InputError('No worker offers a GPU. Start one for each card with --resources "GPU=1".')
        folders = [self.places.work, self.places.cache("steps")]
        arguments = (device.replace("auto", "cuda") if on_gpu else device.replace("auto", "cpu"), precision, folders)
        return self.client.submit(_probe, *arguments, resources=_GPU if on_gpu else None, pure=False).result()

    def warm_up(self, hardware: Hardware, libraries: Iterable[str]) -> None:
        """Which worker will get the first step is not known."""

    def has_room(self, step: Step) -> bool:
        self.futures = [future for future in self.futures if not future.done()]
        return self.jobs is None or len(self.futures) < self.jobs

    def submit(self, step: Step) -> Future:
        import cloudpickle

        executor = self.client.get_executor(pure=False, resources=_GPU if step.hardware.family == "cuda" else None)
        self.futures.append(executor.submit(_relay, self.run, str(self.places.work), sys.path, cloudpickle.dumps(step)))
        return self.futures[-1]

    def close(self) -> None:
        self.client.close()


def _resources(dask_worker: Any) -> dict[str, float]:
    return dict(dask_worker.state.total_resources)


def _probe(device: str, precision: str, folders: list[Path]) -> Hardware:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"The cluster's workers do not see {folder}. They must share it, under the same path.")
    return replace(resolve_hardware(device, precision), cards=1)


def _relay(run: str, folder: str, path: list[str], step: bytes) -> None:
    """Hand the step to a process of this run's own.

    A Dask worker outlives runs, so it would hold on to a plugin's old code, and its threads would share seeds.
    """
    multiprocessing.current_process().daemon = False  # Dask starts its workers as daemons, which may have no children
    if getattr(_local, "run", None) != run:
        if hasattr(_local, "worker"):
            _local.worker.close()
        _local.run, _local.worker = run, Worker()
    _local.worker.submit(_perform_packed, folder, path, step).result()


def _perform_packed(folder: str, path: list[str], step: bytes) -> None:
    import cloudpickle

    os.chdir(folder)
    sys.path += [entry for entry in path if entry not in sys.path]  # for --plugin files
    perform(cloudpickle.loads(step))
