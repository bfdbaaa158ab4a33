"""Quick inference on a CPU: fused kernels, and a few images at a time on each core."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from benchmark import Runtime

_CHUNK_PIXELS = 2 * 224**2  # whose activations stay in a core's caches
_WARM_UP = 3  # calls until TorchScript has fused the graph, which changes the rounding
_TOLERANCE = {"fp32": 1e-3, "bf16": 0.1}  # far above rounding, far below a wrong kernel


class CpuInference:
    """Every chunk has the same shape and one thread, so an image's features depend on neither batch nor cores."""

    def __init__(self, network: nn.Module, runtime: Runtime, size: int) -> None:
        self.network, self.runtime = network, runtime
        self.shape = (max(1, _CHUNK_PIXELS // size**2), 1, size, size)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __call__(self, pixels: Tensor) -> Tensor:
        padding = pixels.new_zeros(-len(pixels) % self.shape[0], *self.shape[1:])
        chunks = torch.cat([pixels, padding]).view(-1, *self.shape)
        return torch.cat(list(self._cores.map(self._forward, chunks)))[: len(pixels)]

    @cached_property
    def _cores(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.runtime.threads, initializer=_start_thread)

    @cached_property
    def _forward(self) -> Callable[[Tensor], Tensor]:
        return self._cores.submit(self._fused).result() or self._plain

    def _plain(self, pixels: Tensor) -> Tensor:
        with self.runtime.autocast():
            return self.network(pixels)

    def _fused(self) -> Callable[[Tensor], Tensor] | None:
        """None if the network cannot be traced, or if the fused graph disagrees with it on a probe."""
        example, probe = torch.rand(2, *self.shape, generator=torch.Generator().manual_seed(0))
        before = torch.jit.onednn_fusion_enabled()
        try:
            with warnings.catch_warnings(action="ignore"):
                torch.jit.enable_onednn_fusion(True)
                with torch.autocast("cpu", torch.bfloat16, self.runtime.precision == "bf16", cache_enabled=False):
                    traced = torch.jit.trace(self.network, example, check_trace=False)
                fused = torch.jit.freeze(traced)
                found = [fused(probe).float() for _ in range(_WARM_UP)]
        except Exception:  # tracing raises all sorts
            return None
        finally:
            torch.jit.enable_onednn_fusion(before)
        unfused, last = found[0], found[-1]
        return fused if (last - unfused).norm() <= _TOLERANCE[self.runtime.precision] * unfused.norm() else None


def _start_thread() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
