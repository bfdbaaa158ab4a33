"""Chooses the quickest form of a network that agrees with it, and runs a few images at a time on each core."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from bench_encoders.networks.backbone import Features
from bench_encoders.networks.cpu.densenet import DenseNet
from bench_encoders.networks.cpu.resnet import ResNet
from benchmark import Runtime

Forward = Callable[[Tensor], Tensor]

_REBUILT: dict[str, type] = {
    **dict.fromkeys(("densenet121", "densenet161", "densenet169", "densenet201"), DenseNet),
    **dict.fromkeys(("resnet18", "resnet34"), ResNet),
}
_CACHED_PIXELS = 2 * 224**2  # whose activations stay in a core's caches
_WARM_UP = 2  # calls before the one at which TorchScript has fused the graph, which changes the rounding
_TOLERANCE = {"fp32": 1e-3, "bf16": 0.1}  # far above rounding, far below a wrong kernel


class CpuInference:
    """Every chunk has the same shape and one thread, so an image's features depend on neither batch nor cores."""

    def __init__(self, network: Features, runtime: Runtime, size: int) -> None:
        self.network, self.runtime = network, runtime
        self.architecture = network.model.pretrained_cfg["architecture"]
        parts = DenseNet.parts if _REBUILT.get(self.architecture) is DenseNet else 1
        self.shape = (parts * max(1, _CACHED_PIXELS // size**2), 1, size, size)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __call__(self, pixels: Tensor) -> Tensor:
        chunks = list(pixels.split(self.shape[0]))
        chunks[-1] = torch.cat([chunks[-1], pixels.new_zeros(-len(pixels) % self.shape[0], *self.shape[1:])])
        return torch.cat(list(self._cores.map(self._forward, chunks)))[: len(pixels)]

    @cached_property
    def _cores(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.runtime.threads, initializer=_start_thread)

    @cached_property
    def _forward(self) -> Forward:
        probe = torch.rand(self.shape, generator=torch.Generator().manual_seed(0))
        expected = self._cores.submit(self._plain, probe[-1:]).result().float()
        with suppress(Exception):  # a build of torch may lack the kernels, and tracing raises all sorts
            quick = self._cores.submit(self._rebuilt if self.architecture in _REBUILT else self._fused).result()
            found = self._cores.submit(quick, probe).result()[-1:].float()
            if (found - expected).norm() <= _TOLERANCE[self.runtime.precision] * expected.norm():
                return quick
        return self._plain

    def _plain(self, pixels: Tensor) -> Tensor:
        with self.runtime.autocast():
            return self.network(pixels)

    def _rebuilt(self) -> Forward:
        dtype = torch.bfloat16 if self.runtime.precision == "bf16" else torch.float32
        return _REBUILT[self.architecture](self.network, dtype)

    def _fused(self) -> Forward:
        example, before = torch.zeros(self.shape), torch.jit.onednn_fusion_enabled()
        try:
            with warnings.catch_warnings(action="ignore"):
                torch.jit.enable_onednn_fusion(True)
                with torch.autocast("cpu", torch.bfloat16, self.runtime.precision == "bf16", cache_enabled=False):
                    traced = torch.jit.trace(self.network, example, check_trace=False)
                fused = torch.jit.freeze(traced)
                for _ in range(_WARM_UP):
                    fused(example)
                return fused
        finally:
            torch.jit.enable_onednn_fusion(before)


def _start_thread() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
