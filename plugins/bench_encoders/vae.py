from typing import Any, Literal

from bench_encoders.variational import VariationalEncoder
from benchmark import Batch, Count, Input, NonNegative, Positive, Rows


class VAE(VariationalEncoder):
    """mvmff2024's convolutional VAE on pixels. Its feature is the latent."""

    name = "vae"
    reads = ("pixels", "seeds")

    size: Count = 224
    latent: Count = 32
    beta: NonNegative | Literal["schedule"] = 1.0
    loss: Literal["l1", "l2"] = "l2"
    epochs: Count = 50
    batch_size: Count | None = 128
    lr: Positive = 5e-4
    halve_on_plateau: bool = False

    def input(self) -> Input:
        return Input(self.size)

    def title(self) -> str:
        return f"vae {self.latent}, β {self.beta}"

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def front(self, train: Rows) -> tuple[Any, int]:
        from bench_encoders.networks.variational import pixel_encoder

        return pixel_encoder(self.size)

    def source(self, batch: Batch) -> Any:
        return batch.pixels
