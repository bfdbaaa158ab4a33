from typing import Any

import numpy as np

from benchmark import Ensembler, Labels, Members, Positive


class Stacking(Ensembler):
    """A logistic regression for each label over the members' scores, fitted on val."""

    name = "stacking"
    accepts = ("probability", "raw")

    c: Positive = 1.0  # the inverse of the L2 penalty

    def fit(self, members: Members, labels: Labels) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        self.models: dict[int, Any] = {}
        self.unfitted = []
        for j, known in enumerate(labels.known.T):
            if len(set(labels.hard[known, j])) == 2:
                model = make_pipeline(StandardScaler(), LogisticRegression(C=self.c, max_iter=1000))
                self.models[j] = model.fit(members.scores[:, known, j].T, labels.hard[known, j])
            else:
                self.unfitted.append(labels.names[j])

    def predict(self, members: Members) -> np.ndarray:
        scores = np.full(members.scores.shape[1:], 0.5)
        for j, model in self.models.items():
            scores[:, j] = model.predict_proba(members.scores[:, :, j].T)[:, 1]
        return scores

    def remarks(self) -> list[str]:
        return [f"val has one class of {name}, so its score is a constant." for name in self.unfitted]
