from typing import Annotated, Any

from pydantic import Field

from benchmark import Batch, Count, Encoder, Input, NonNegative, Positive, Rows, train_network

Side = Annotated[int, Field(ge=8, multiple_of=8)]


class Autoencoder(Encoder):
    """wang2018's sparse denoising autoencoder, trained on normal images. Its feature is the reconstruction error."""

    name = "autoencoder"
    fit_reads = ("labels",)
    output = "score"
    after_fit = ("test_noise",)

    size: Side = 512
    equalize: bool = True
    crop: Encoder | None = None
    noise: NonNegative = 0.01
    test_noise: NonNegative | None = None  # for the diagnosis; `noise` if absent
    l1: NonNegative = 1e-5
    patch: Side | None = 64  # trains on random patches; null for whole images
    steps: Count = 4000
    batch_size: Count = 62
    lr: Positive = 1e-4

    def input(self) -> Input:
        return Input(self.size, self.equalize, self.crop)

    def title(self) -> str:
        return f"autoencoder, noise {self.noise}"

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def fit(self, train: Rows, val: Rows) -> None:
        from bench_encoders.networks.autoencoder import build_autoencoder, noisy, random_patches, sparse_loss

        self.network = build_autoencoder()

        def loss(batch: Batch, epoch: int) -> Any:
            images = random_patches(batch.pixels, min(self.patch or self.size, self.size))
            return sparse_loss(self.network, self.network(noisy(images, self.noise)), images, self.l1)

        train, val = _normal(train), _normal(val)
        options: dict[str, Any] = {"batch_size": self.batch_size, "lr": self.lr, "min_steps": self.steps}
        train_network(self.network, loss, train, val, self.runtime, epochs=1, **options)

    def rebuild(self, images: Any) -> Any:
        import torch

        # The errors are about 0.001, which bf16's rounding would swamp.
        with torch.autocast(images.device.type, enabled=False):
            return self.network(images)

    def encode(self, batch: Batch) -> Any:
        return self.error(batch, 0)[:, None]

    def error(self, batch: Batch, noise: float) -> Any:
        from bench_encoders.networks.autoencoder import noisy

        return (self.rebuild(noisy(batch.pixels, noise)) - batch.pixels).square().mean((1, 2, 3))

    def diagnose(self, splits: dict[str, Rows]) -> dict[str, Any]:
        import torch

        from bench_encoders.networks.autoencoder import noisy

        noise = self.noise if self.test_noise is None else self.test_noise
        cases = {
            "train": (_normal(splits["train"]), 0.0),
            "test": (splits["test"], 0.0),
            "noisy": (splits["test"], noise),
        }
        found: dict[str, Any] = {}
        for name, (rows, deviation) in cases.items():
            errors = torch.cat([self.error(batch, deviation) for batch in rows.spread(2048).batches(4)])
            found |= {f"{name}_mse": errors.mean().item(), f"{name}_mse_sd": errors.std(correction=0).item()}
        shown = next(splits["test"].spread(6).batches(6)).pixels
        corrupted = noisy(shown, noise)
        return found | {"reconstructions": torch.stack([shown, corrupted, self.rebuild(corrupted)])[:, :, 0]}


def _normal(rows: Rows) -> Rows:
    return rows.where((rows.labels.known & (rows.labels.hard == 0)).all(axis=1))
