import numpy as np

from benchmark import Ensembler, Labels, Members, auroc

# Whole degrees round the circle, so weights may be negative. Nearest first: a tie changes the blend least.
_ANGLES = np.radians(sorted(range(-179, 181), key=abs))


class MaxAUC(Ensembler):
    """wang2018's blend: the weighted sum of standardised scores with the highest AUROC on val."""

    name = "max-auc"
    accepts = ("probability", "raw")
    scores = "raw"

    def fit(self, members: Members, labels: Labels) -> None:
        self.mean, deviation = members.scores.mean(axis=1, keepdims=True), members.scores.std(axis=1, keepdims=True)
        self.deviation = np.where(deviation > 0, deviation, 1)
        scores = (members.scores - self.mean) / self.deviation
        weights = [_best_weights(scores[:, known, j], labels.hard[known, j]) for j, known in enumerate(labels.known.T)]
        self.weights = np.array(weights).T

    def predict(self, members: Members) -> np.ndarray:
        return (self.weights[:, None] * (members.scores - self.mean) / self.deviation).sum(axis=0)


def _best_weights(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Turns the blend towards each further member in turn. With two members that tries every direction."""
    if len(set(truth)) < 2:
        return np.ones(len(scores))
    weights, *others = np.eye(len(scores))
    for other in others:
        blends = [np.cos(angle) * weights + np.sin(angle) * other for angle in _ANGLES]
        weights = max(blends, key=lambda blend: round(auroc(truth, blend @ scores), 12))
    return weights
