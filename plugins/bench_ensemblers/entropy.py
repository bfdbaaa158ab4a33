import numpy as np

from benchmark import Ensembler, Members


class Entropy(Ensembler):
    """crespi2021's mean, in which each probability weighs one minus its entropy in bits."""

    name = "entropy"

    def predict(self, members: Members) -> np.ndarray:
        from scipy.special import entr

        scores = members.scores
        weights = (1 - (entr(scores) + entr(1 - scores)) / np.log(2)).clip(min=0)
        weights = np.where(weights.sum(axis=0) > 0, weights, 1)  # all at 0.5: the plain mean
        return (weights * scores).sum(axis=0) / weights.sum(axis=0)
