"""The head contract: features become a score for each label."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from benchmark.contracts.encoder import Encoder
from benchmark.contracts.labels import LabelOptions, Labels
from benchmark.contracts.plugin import Count, Fraction, NonNegative, Whole

ScoreKind = Literal["probability", "raw"]


@dataclass(frozen=True)
class Samples:
    features: np.ndarray
    labels: Labels

    def __len__(self) -> int:
        return len(self.features)

    def take(self, rows: np.ndarray) -> "Samples":
        return Samples(self.features[rows], self.labels[rows])


class Head(LabelOptions):
    """Define `fit` and `predict`. The core sees to the parameters below."""

    kind = "head"
    scores: ClassVar[ScoreKind] = "probability"  # may be a property
    draws: ClassVar[bool] = True  # whether its fit depends on the seed
    parallel: ClassVar[bool] = False  # whether it can use several `runtime.threads` on a large set

    fit_on: str = "train"
    augment: Literal["none", "positives", "all"] = "none"
    copies: Count = 3  # augmented copies beside each original
    tta: Whole = 0  # augmented copies whose scores are averaged with the original's
    rotate: NonNegative = 10  # degrees
    shift: Fraction = 0.1  # share of the image's side
    resample: Literal["none", "smote", "smote-tomek", "smote-enn"] = "none"

    def declines_encoder(self, encoder: Encoder, views: int) -> str | None:
        """Why it cannot work on this encoder's output for that many views, if it cannot."""
        return None

    def fit(self, train: Samples, val: Samples) -> None:
        """Learn from `train`. `val` is for choices, such as a penalty's strength."""
        raise NotImplementedError

    def predict(self, features: np.ndarray) -> np.ndarray:
        """A row a sample and a column a label. Higher means more likely positive."""
        raise NotImplementedError
