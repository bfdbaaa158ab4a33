from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from bench_encoders.pretrained import Pretrained
from bench_encoders.weights import locate_weights
from benchmark import Batch, Count, Encoder, Input, Positive

_FUSED_FROM = 128  # px; smaller images seldom repay the second that fusing takes


class Frozen(Pretrained):
    """The pooled features of any timm model, with its weights left as they are."""

    name = "timm"

    init: str = "imagenet"  # or scratch, or a weights file
    size: Count = 224
    pool: Literal["model", "avg", "max", "token"] = "model"  # all but the first pool the last feature map or tokens
    key: str | None = None  # where the weights lie in a nested checkpoint, with dots between levels
    strip_prefix: str = ""  # keeps the weights whose names start so, without it
    mean: list[float] | float | None = None  # the model's own, if absent
    std: list[Positive] | Positive | None = None
    equalize: bool = False
    crop: Encoder | None = None

    def input(self) -> Input:
        return Input(self.size, self.equalize, self.crop)

    def prepare(self, download: bool) -> list[Path] | None:
        return locate_weights(self.model, self.init, download)

    def needs_seed(self) -> bool:
        return self.init == "scratch" or self.needs_fit()

    def pretrained_on(self) -> tuple[str, ...] | None:
        if self.pretraining is not None:
            return tuple(self.pretraining)
        if self.init == "imagenet":  # tags such as clip_laion2b name web-scale data, which may hold anything
            tag = self.model.partition(".")[2]
            return ("imagenet",) if tag.endswith("in1k") and "_ft_" not in tag else None
        return () if self.init == "scratch" else None

    def build(self) -> Any:
        from bench_encoders.networks.backbone import Features

        return Features(self)

    @cached_property
    def inference(self) -> Any:
        if not self.splits_batches():
            return self.network.forward

        from bench_encoders.networks.cpu.inference import CpuInference

        return CpuInference(self.network, self.runtime, self.size)

    def splits_batches(self) -> bool:
        return self.runtime.device == "cpu" and self.size >= _FUSED_FROM

    def encode(self, batch: Batch) -> Any:
        return self.inference(batch.pixels)
