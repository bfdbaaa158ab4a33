"""The adapter that makes a head of any scikit-learn classifier."""

from typing import Any, ClassVar, Literal

import numpy as np

from benchmark.contracts.head import Head, Samples
from benchmark.stats.ranks import auroc


class Classifier(Head):
    """Define `candidates`. Each label gets its own model, fitted on the rows where it is known."""

    memory_order: ClassVar[Literal["C", "F"]] = "C"  # in which the estimators fit quickest

    def candidates(self) -> list[Any]:
        """Unfitted estimators. The one with the best AUROC on `val` is kept, the earlier on a tie."""
        raise NotImplementedError

    def shares_model(self) -> bool:
        """Whether to fit one multi-output model, where no training cell is ignored."""
        return False

    def fit(self, train: Samples, val: Samples) -> None:
        hard, known = train.labels.hard, train.labels.known
        rates = [hard[known[:, j], j].mean() if known[:, j].any() else 0.0 for j in range(hard.shape[1])]
        self.constants = np.array(rates)  # the score of a label with one class
        varied = [j for j, rate in enumerate(rates) if 0 < rate < 1]
        together = self.shares_model() and len(varied) > 1 and known[:, varied].all()
        groups = [varied] if together else [[j] for j in varied]
        self.models = [(columns, self._best(train, val, columns)) for columns in groups]

    def predict(self, features: np.ndarray) -> np.ndarray:
        scores = np.tile(self.constants, (len(features), 1))
        for columns, model in self.models:
            scores[:, columns] = self._score(model, features)
        return scores

    def _best(self, train: Samples, val: Samples, columns: list[int]) -> Any:
        train = train.take(np.flatnonzero(train.labels.known[:, columns].all(axis=1)))
        features, targets = np.asarray(train.features, order=self.memory_order), train.labels.hard[:, columns]
        models = [m.fit(features, targets if len(columns) > 1 else targets[:, 0]) for m in self.candidates()]
        for model in models:
            # Threads add up a forest's trees in whatever order they finish, which changes the last bits.
            model.set_params(**{name: 1 for name in model.get_params() if name.endswith("n_jobs")})
        if len(models) == 1 or not len(val):
            return models[0]

        def worth(model: Any) -> float:
            scores = self._score(model, val.features)
            known, hard = val.labels.known, val.labels.hard
            return np.nansum([auroc(hard[known[:, j], j], scores[known[:, j], i]) for i, j in enumerate(columns)])

        return max(models, key=worth)

    def _score(self, model: Any, features: np.ndarray) -> np.ndarray:
        if not hasattr(model, "predict_proba"):
            return model.decision_function(features).reshape(len(features), -1)
        chances = model.predict_proba(features)
        return np.column_stack([p[:, 1] for p in (chances if isinstance(chances, list) else [chances])])
