"""Resolves `--device` and `--precision`, without loading torch where there is plainly no GPU."""

import ctypes
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.errors import InputError, unknown
from benchmark.parallel import cores

PRECISIONS = ("auto", "fp32", "bf16")


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    precision: str = "fp32"
    cards: int = 1  # from `device` on
    cores: int = field(default_factory=cores)

    @property
    def device_threads(self) -> int:
        """A step on a GPU leaves cores for the other cards, and for heads."""
        return self.cores if self.device == "cpu" else max(1, min(4, self.cores // (self.cards + 1)))

    @property
    def family(self) -> str:
        return self.device.partition(":")[0]


def check_options(device: str, precision: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise unknown("device", device, ("auto", "cpu", "cuda", "cuda:0"))
    if precision not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)


def resolve_hardware(device: str, precision: str) -> Hardware:
    check_options(device, precision)
    cards = [] if device == "cpu" else _cuda_generations()
    if device == "cpu" or (device == "auto" and not cards):
        device, native, count = "cpu", _cpu_has_bf16(), 1
    else:
        index = int(device.partition(":")[2] or 0)
        if index >= len(cards):
            raise InputError(f"--device {device} was asked for, but torch finds {len(cards)} CUDA devices here.")
        # Cards of several generations would round differently, and a result would depend on which one was free.
        count = len(cards) if ":" not in device and len(set(cards)) == 1 else 1
        device, native = f"cuda:{index}", cards[index] >= 8
    return Hardware(device, ("bf16" if native else "fp32") if precision == "auto" else precision, count)


def has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _cuda_generations() -> list[int]:
    if not has_cuda_driver():
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [torch.cuda.get_device_capability(index)[0] for index in range(count)]


def _cpu_has_bf16() -> bool:
    """Emulated bf16 is slower than fp32."""
    info = Path("/proc/cpuinfo")
    return info.exists() and bool(re.search(r"\b(avx512|amx)_bf16\b", info.read_text()))
