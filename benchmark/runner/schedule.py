"""Feeds steps to an executor as their inputs become ready, and shows progress."""

import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from benchmark.errors import CannotWrite
from benchmark.progress import bars, say
from benchmark.runner.executor import Executor
from benchmark.runner.steps import Step


def execute(steps: list[Step], executor: Executor) -> Iterator[tuple[Step, BaseException | None]]:
    """Yield each step as it ends, with its error if it has one. Steps that rest on a failed one are dropped."""
    waiting = sorted(steps, key=lambda step: not step.on_device)  # the device is the bottleneck: keep it busy
    unfinished = {step.key for step in steps}
    running: dict[Future, tuple[Step, Any]] = {}
    ended = 0
    with bars() as progress:
        while waiting or running:
            for step in list(waiting):
                if not any(need.key in unfinished for need in step.needs) and executor.has_room(step):
                    waiting.remove(step)
                    title = f"[{ended + len(running) + 1}/{len(steps)}] {step.title[:60]}"
                    running[executor.submit(step)] = step, progress.add_task(title, total=1)
            if not running:  # a worker is still warming up
                time.sleep(0.02)
            for future in wait(running, timeout=0.25, return_when=FIRST_COMPLETED).done:
                step, bar = running.pop(future)
                progress.remove_task(bar)
                ended += 1
                if isinstance(error := future.exception(), CannotWrite):
                    raise error
                if error:
                    waiting = [other for other in waiting if step not in other.lineage()]
                else:
                    unfinished.remove(step.key)
                say(
                    f"[{ended}/{len(steps)}] {step.title}: "
                    + ("failed" if error else f"{step.facts()['seconds']:.1f} s")
                )
                yield step, error
            for step, bar in running.values():
                progress.update(bar, completed=step.share_done())
