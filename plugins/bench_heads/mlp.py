from typing import Any, Literal

from bench_heads.neural import Neural
from bench_heads.scaling import FARTHEST
from benchmark import Count, Fraction, NonNegative, Positive


class MLP(Neural):
    """wang2018's network: two dense layers with batch normalisation and dropout, on cross-entropy or focal loss."""

    name = "mlp"

    loss: Literal["ce", "focal"] = "ce"
    alpha: Fraction = 0.1  # focal: the positives' weight
    gamma: NonNegative = 0.1
    width: Count = 512
    l1: NonNegative = 1e-5
    patience: Count | None = 20
    batch_size: Count = 62
    lr: Positive = 3e-5

    def build(self, features: int, labels: int) -> Any:
        from torch import nn

        return nn.Sequential(
            *(nn.BatchNorm1d(features), nn.Hardtanh(-FARTHEST, FARTHEST)),
            *(nn.Dropout(0.25), nn.Linear(features, self.width), nn.ReLU()),
            *(nn.BatchNorm1d(self.width), nn.Dropout(0.5), nn.Linear(self.width, self.width), nn.ReLU()),
            *(nn.BatchNorm1d(self.width), nn.Dropout(0.5), nn.Linear(self.width, labels)),
        )

    def cell_losses(self, logits: Any, targets: Any) -> Any:
        from torch.nn.functional import logsigmoid

        if self.loss == "ce":
            return super().cell_losses(logits, targets)
        # In logs, since (1 - p) ** gamma has no finite slope at p = 1.
        log_p, log_q = logsigmoid(logits), logsigmoid(-logits)
        positive = self.alpha * (self.gamma * log_q).exp() * log_p
        negative = (1 - self.alpha) * (self.gamma * log_p).exp() * log_q
        return -(targets * positive + (1 - targets) * negative)

    def penalty(self) -> Any:
        return self.l1 * sum(weights.abs().sum() for weights in self.network.parameters() if weights.ndim > 1)
