from dataclasses import replace
from typing import Any

from bench_encoders.variational import VariationalEncoder
from benchmark import Batch, Count, Encoder, Input, Rows


class BetaVAE(VariationalEncoder):
    """A β-VAE over a backbone's features, whose decoder rebuilds the image. Its feature is the latent."""

    name = "betavae"
    reads = ("inputs", "seeds")
    fit_reads = ("pixels",)

    backbone: Encoder
    decoder_size: Count | None = None  # the backbone's size

    def input(self) -> Input:
        seen = self.backbone.input()
        return replace(seen, size=self.decoder_size or seen.size, mean=(0.0,), std=(1.0,))

    def title(self) -> str:
        return f"betavae {self.latent}, β {self.beta}, on {self.backbone.title()}"

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def front(self, train: Rows) -> tuple[Any, int]:
        import torch

        from bench_encoders.networks.variational import Standardise

        features = torch.from_numpy(train.inputs[0])
        return Standardise(features), features.shape[1]

    def source(self, batch: Batch) -> Any:
        return batch.inputs[0]
