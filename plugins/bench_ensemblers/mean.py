import numpy as np

from benchmark import Ensembler, Members


class Mean(Ensembler):
    """The plain mean of the members' probabilities."""

    name = "mean"

    def predict(self, members: Members) -> np.ndarray:
        return members.scores.mean(axis=0)
