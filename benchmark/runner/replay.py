"""Replays a training step from a CUDA graph. On small batches, kernels take longer to launch than to run."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from benchmark.contracts.encoder import Batch

if TYPE_CHECKING:
    from torch import Tensor


class Replay:
    """Calls `step` on the first batch of each shape, and replays its kernels on the later ones."""

    def __init__(self, step: Callable[[Batch], Tensor]) -> None:
        self.step = step
        self.recordings: dict[tuple[Any, ...], tuple[Any, Batch, Tensor] | None] = {}
        self.memory: Any = None  # shared, since only one graph runs at a time

    def __call__(self, batch: Batch) -> Tensor:
        shapes = tuple(tensor.shape for tensor in vars(batch).values())
        if shapes not in self.recordings:
            loss, waited = self._watched(batch)
            self.recordings[shapes] = None if waited else self._record(batch)
            return loss
        if (recording := self.recordings[shapes]) is None:
            return self.step(batch)
        graph, slots, loss = recording
        for name, tensor in vars(batch).items():
            getattr(slots, name).copy_(tensor)
        graph.replay()
        return loss.clone()

    def _watched(self, batch: Batch) -> tuple[Tensor, bool]:
        """The loss, and whether Python waited for the GPU. A network that does may branch on values."""
        import torch

        with warnings.catch_warnings(record=True, action="always") as caught:
            torch.cuda.set_sync_debug_mode("warn")
            try:
                loss = self.step(batch)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        return loss, any("called a synchronizing" in str(warning.message) for warning in caught)

    def _record(self, batch: Batch) -> tuple[Any, Batch, Tensor]:
        import torch

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self.memory):  # records without running
            loss = self.step(batch)
        self.memory = graph.pool()
        return graph, batch, loss
