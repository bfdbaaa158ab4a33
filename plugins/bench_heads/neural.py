"""What the two neural heads share."""

from typing import Any

import numpy as np

from benchmark import Count, Head, Positive, Samples, auroc, train_network


class Neural(Head):
    epochs: Count = 200
    patience: Count | None = None  # epochs without a better AUROC on val before it stops
    batch_size: Count = 128
    lr: Positive = 1e-3

    def build(self, features: int, labels: int) -> Any:
        """A network that gives one logit a label."""
        raise NotImplementedError

    def cell_losses(self, logits: Any, targets: Any) -> Any:
        from torch.nn.functional import binary_cross_entropy_with_logits

        return binary_cross_entropy_with_logits(logits, targets, reduction="none")

    def penalty(self) -> Any:
        return 0

    def fit(self, train: Samples, val: Samples) -> None:
        import torch

        torch.manual_seed(self.runtime.seed)
        self.network = self.build(train.features.shape[1], len(train.labels.names))

        def loss(batch: Samples, epoch: int) -> Any:
            features, targets, known = map(torch.from_numpy, (batch.features, batch.labels.soft, batch.labels.known))
            return (self.cell_losses(self.network(features), targets) * known).mean() + self.penalty()

        def disorder() -> float:
            """Resampling shifts the prevalence, so the loss on val would favour a network that has barely learnt."""
            scores, hard = self.predict(val.features), val.labels.hard
            aurocs = [auroc(hard[known, j], scores[known, j]) for j, known in enumerate(val.labels.known.T)]
            return np.nan if np.isnan(aurocs).all() else 1 - float(np.nanmean(aurocs))

        options: dict[str, Any] = {"batch_size": self.batch_size, "lr": self.lr, "patience": self.patience}
        train_network(self.network, loss, train, val, self.runtime, epochs=self.epochs, watch=disorder, **options)

    def predict(self, features: np.ndarray) -> np.ndarray:
        import torch

        with torch.no_grad():
            return self.network(torch.from_numpy(features)).double().sigmoid().numpy()
