from pathlib import Path
from typing import Any

from bench_encoders.pretrained import Pretrained
from bench_encoders.weights import from_url, own_file
from benchmark import Batch, Input, Unavailable, unknown


class XRV(Pretrained):
    """A DenseNet121 of TorchXRayVision, on the central square with values from -1024 to 1024."""

    name = "torchxrayvision"
    requires = {"torchxrayvision": "torchxrayvision"}

    init: str = "published"  # or scratch, or a weights file

    def input(self) -> Input:
        return Input(224, mean=(0.5,), std=(1 / 2048,), short_side=224)

    def needs_seed(self) -> bool:
        return self.init == "scratch"

    def pretrained_on(self) -> tuple[str, ...] | None:
        return () if self.init == "scratch" else super().pretrained_on()

    def prepare(self, download: bool) -> list[Path] | None:
        from torchxrayvision.models import model_urls

        if self.model not in (known := [name for name in model_urls if name.startswith("densenet")]):
            raise unknown("TorchXRayVision model", self.model, known)
        if self.init != "published":
            return [] if self.init == "scratch" else [own_file(self.init)]
        try:
            path = from_url(model_urls[self.model]["weights_url"], download)
        except OSError as error:
            raise Unavailable(
                f"The weights of {self.model} could not be downloaded ({type(error).__name__}). "
                "Add init=scratch to start from random weights, or init=FILE to use weights that you have."
            ) from None
        return [path] if path else None

    def build(self) -> Any:
        from torchxrayvision.models import DenseNet

        from bench_encoders.networks.checkpoints import load_strictly

        if self.init == "published":  # a pickle, which the library itself loads from its own release
            return DenseNet(weights=self.model, cache_dir=str(self.runtime.files[0].parent)).features
        features = DenseNet().features
        if self.init != "scratch":
            load_strictly(features, self.runtime.files[0], prefix="features")
        return features

    def encode(self, batch: Batch) -> Any:
        return self.network(batch.pixels).relu().float().mean((2, 3))
