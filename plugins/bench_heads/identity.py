import numpy as np

from benchmark import Encoder, Head, Samples


class Identity(Head):
    """Passes a one-column feature through, such as a reconstruction error. Several views are averaged."""

    name = "identity"
    scores = "raw"
    draws = False

    def declines_encoder(self, encoder: Encoder, views: int) -> str | None:
        return None if encoder.output == "score" else "identity needs an encoder that gives a single score"

    def fit(self, train: Samples, val: Samples) -> None:
        self.width = len(train.labels.names)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features.mean(axis=1, keepdims=True).repeat(self.width, axis=1)
