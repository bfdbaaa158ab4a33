from typing import Any

from benchmark import Batch, Encoder


class Concat(Encoder):
    """Two encoders' features side by side."""

    name = "concat"
    reads = ("inputs",)

    first: Encoder
    second: Encoder

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def encode(self, batch: Batch) -> Any:
        import torch

        return torch.cat(batch.inputs, dim=1)
