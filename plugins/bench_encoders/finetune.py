from typing import Any

from bench_encoders.frozen import Frozen
from benchmark import Batch, Count, Fraction, NonNegative, Positive, Rows, SupervisedEncoder, Whole, train_network


class Finetune(Frozen, SupervisedEncoder):
    """A timm model trained with labels on `train`, stopped early on `val`, then frozen."""

    name = "finetune"

    epochs: Whole = 10  # at most; 0 keeps the weights as they are
    min_steps: Whole = 0  # adds epochs on a small set
    patience: Count | None = 3
    batch_size: Count = 16
    lr: Positive | None = None  # 1e-4, or 1e-3 from scratch
    rotate: NonNegative = 0
    shift: Fraction = 0
    zoom: NonNegative = 0
    contrast: NonNegative = 0

    def needs_fit(self) -> bool:
        return self.epochs > 0

    def fit(self, train: Rows, val: Rows) -> None:
        from torch import nn
        from torch.nn.functional import binary_cross_entropy_with_logits

        classifier = nn.Sequential(self.network, nn.Linear(self.network.width, len(train.labels.names)))

        def loss(batch: Batch, epoch: int) -> Any:
            logits = classifier(batch.pixels).float()
            return binary_cross_entropy_with_logits(logits, batch.labels, weight=batch.known.float())

        changes = (self.rotate, self.shift, self.zoom, self.contrast)
        train_network(
            classifier,
            loss,
            train,
            val,
            self.runtime,
            epochs=self.epochs,
            batch_size=self.batch_size,
            lr=self.lr or (1e-3 if self.init == "scratch" else 1e-4),
            min_steps=self.min_steps,
            patience=self.patience,
            anneal=True,
            each_epoch=(lambda epoch: train.augmented(epoch, *changes)) if any(changes) else None,
            replay=True,
        )
