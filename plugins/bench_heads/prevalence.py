import numpy as np

from benchmark import Encoder, Head, Samples


class Prevalence(Head):
    """Gives every sample the training prevalence: the baseline that knows nothing."""

    name = "prevalence"
    draws = False

    def declines_encoder(self, encoder: Encoder, views: int) -> str | None:
        return None if encoder.reads == ("metadata",) else "prevalence ignores features, and is on every board already"

    def fit(self, train: Samples, val: Samples) -> None:
        known = train.labels.known
        self.rates = (train.labels.hard * known).sum(axis=0) / known.sum(axis=0).clip(min=1)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.tile(self.rates, (len(features), 1))
