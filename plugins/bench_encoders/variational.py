"""What the two variational autoencoders share: loss, training, features and diagnosis."""

from typing import Any, Literal

import numpy as np

from benchmark import Batch, Count, Encoder, NonNegative, Positive, Rows, Whole, train_network

_DIAGNOSED = 512  # images a split


def scheduled_beta(epoch: int) -> float:
    """crespi2021's, with epochs counted from 0."""
    return 0.0 if epoch < 3 else 0.005 * 1.2**epoch


class VariationalEncoder(Encoder):
    after_fit = ("feature",)

    latent: Count = 100
    beta: NonNegative | Literal["schedule"] = "schedule"
    loss: Literal["l1", "l2"] = "l1"
    epochs: Count = 10
    min_steps: Whole = 0  # adds epochs on a small set
    batch_size: Count | None = None  # from 8 on a small set to 32 on a large one
    lr: Positive = 7.5e-4
    halve_on_plateau: bool = True
    feature: Literal["mean", "sample"] = "mean"

    def front(self, train: Rows) -> tuple[Any, int]:
        """The network from `source` to the layer before the latent, and that layer's width."""
        raise NotImplementedError

    def source(self, batch: Batch) -> Any:
        raise NotImplementedError

    def fit(self, train: Rows, val: Rows) -> None:
        from bench_encoders.networks.variational import Variational

        self.network = Variational(*self.front(train), self.latent, self.input().size, self.beta == "schedule")
        train_network(
            self.network,
            self.objective,
            train,
            val,
            self.runtime,
            epochs=self.epochs,
            batch_size=self.batch_size or int(np.clip(len(train) // 64, 8, 32)),
            lr=self.lr,
            min_steps=self.min_steps,
            halve_on_plateau=self.halve_on_plateau,
        )

    def objective(self, batch: Batch, epoch: int) -> Any:
        import torch

        from bench_encoders.networks.variational import divergence, reconstruction_error, sample

        mean, log_variance = self.network.posterior(self.source(batch))
        rebuilt = self.network.decoder(sample(mean, log_variance, torch.randn_like(mean)))
        beta = scheduled_beta(epoch) if self.beta == "schedule" else self.beta
        return (reconstruction_error(rebuilt, batch.pixels, self.loss) + beta * divergence(mean, log_variance)).mean()

    def encode(self, batch: Batch) -> Any:
        from bench_encoders.networks.variational import sample

        mean, log_variance = self.network.posterior(self.source(batch))
        if self.feature == "mean":
            return mean
        noise = np.array([np.random.default_rng(seed).standard_normal(self.latent) for seed in batch.seeds])
        return sample(mean, log_variance, mean.new_tensor(noise))

    def diagnose(self, splits: dict[str, Rows]) -> dict[str, Any]:
        """Errors for each pixel on test images, beside those of answering with the mean training image."""
        import torch

        from bench_encoders.networks.variational import divergence

        train, test = (rows.spread(_DIAGNOSED) for rows in (splits["train"], splits["test"]))
        average = sum(batch.pixels.sum(0) for batch in train.batches()) / len(train)
        measures, sheet = [], None
        for batch in test.batches():
            mean, log_variance = self.network.posterior(self.source(batch))
            rebuilt = self.network.decoder(mean)
            errors = [(guess - batch.pixels).abs().mean((1, 2, 3)) for guess in (rebuilt, average)]
            measures.append(torch.stack([*errors, divergence(mean, log_variance)]))
            sheet = torch.stack([batch.pixels[:8, 0], rebuilt[:8, 0]]) if sheet is None else sheet
        error, baseline, kl = torch.cat(measures, dim=1).mean(1).tolist()
        return {"reconstruction_mae": error, "mean_image_mae": baseline, "kl": kl, "reconstructions": sheet}
