"""What the frozen and the fine-tuned timm encoders share."""

from pathlib import Path
from typing import Any, Literal

from bench_encoders.weights import locate_weights
from benchmark import Count, Encoder, Input


class Backbone(Encoder):
    model: str
    init: str = "imagenet"  # or scratch, or a weights file
    size: Count = 224
    pool: Literal["model", "mean"] = "model"  # mean: average the last feature map, leaving out any dense layers
    normalize: bool = True  # by the model's mean and deviation; otherwise pixels lie in [0, 1]
    equalize: bool = False
    crop: Encoder | None = None
    pretraining: list[str] | None = None  # the datasets behind a weights file

    def input(self) -> Input:
        return Input(self.size, self.equalize, self.crop)

    def title(self) -> str:
        return f"{self.name} {self.model}"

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

        return self.runtime.place(Features(self)).eval()
